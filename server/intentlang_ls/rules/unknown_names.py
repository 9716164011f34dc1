"""Decides what to say and offer when a name resolves to nothing."""

from collections.abc import Iterator
from functools import partial

from intentlang_ls.common.text import quoted, with_article
from intentlang_ls.model.agent import is_model_name
from intentlang_ls.model.imports import spelling_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.agent_edits import leads_to, new_agent
from intentlang_ls.rules.backups import new_backup
from intentlang_ls.rules.edits import add_declaration, insert_after, insert_before, replace_name
from intentlang_ls.rules.repeats import repeats_of, repeats_of_setting
from intentlang_ls.rules.rule import Finding, Fix
from intentlang_ls.syntax.tree import Node, string_literal

_SKELETONS = {
    "prompt": ['content "TODO"'],
    "skill": [
        'description "TODO"',
        *("input {", "  query string required", "}"),
        *("output {", "  result string", "}"),
        *("tool command {", '  binary "TODO"', "}"),
    ],
    "guardrail": ['mode "warn"', 'keywords ["TODO"]'],
    "secret": ["env(TODO)"],
    "server": ['transport "stdio"', 'command "TODO"'],
}


def unknown_name(
    program: Program, user: Declaration, node: Node, span: Span, kind: str, name: str, message: str
) -> Finding:
    """Returns the finding for a name that nothing declares, with advice and fixes.

    `user` is the agent or other declaration that makes the reference.
    """
    unprefixed = name.partition(".")[2]
    own_name = user.name if user.kind == kind else None
    match = program.nearest(kind, name, excluding=own_name)
    others = (k for k in ("agent", "prompt", "skill", "pipeline") if program.declares(k, name))
    if program.declares(kind, unprefixed):
        match, advice = unprefixed, f"An import's alias is no prefix: write {quoted(unprefixed)}."
    elif match is not None:
        advice = f"Did you mean {quoted(match)}?"
    elif other := next(others, None):
        advice = f"{quoted(name)} is {with_article(other)}, not {with_article(kind)}."
    elif kind == "agent" and is_model_name(name):
        advice = "That looks like a model. Name an agent that uses it, or list it in `models`."
    else:
        advice = "Declare it, or import the file that does."
    fixes = partial(_fixes, program, user, node, span, kind, name, match)
    return Finding(span, message, advice, fixes=fixes)


def _fixes(
    program: Program,
    user: Declaration,
    node: Node,
    span: Span,
    kind: str,
    name: str,
    match: str | None,
) -> Iterator[Fix]:
    falls_back = user.kind == kind == "agent" and node.kind in ("fallback", "override")
    primary = program.agent_of(user) if falls_back else None
    if match is not None and not (
        user.kind == kind == "agent" and leads_to(program, match, user.name)
    ):
        replaced = [replace_name(span, node, match)]
        yield from (
            repeats_of_setting(program, primary, "fallback", match).allowed(replaced)
            if primary
            else replaced
        )
    yield from _import_fixes(program, span, kind, name)
    if name and (text := _skeleton(program, user, node, kind, name)):
        created = [Fix(f"Create the {kind} {quoted(name)}", [add_declaration(user, text)])]
        # A new fallback gets the skills of the agent that it stands in for.
        yield from (
            repeats_of(program, primary, runs_again=True).allowed(created) if primary else created
        )


def _import_fixes(program: Program, span: Span, kind: str, name: str) -> Iterator[Fix]:
    file, first = span.file, span.file.first_declaration
    for other in sorted(program.project_files(), key=lambda each: str(each.path)):
        if not (file.path and other.path and first) or other in program.files:
            continue
        if any((each.kind, each.name) == (kind, name) for each in other.declarations):
            line = f"import {string_literal(spelling_of(file.path, other.path))}"
            if imports := file.imports:
                edit = insert_after(imports[-1].span(imports[-1].node), line)
            elif first.kind == "package":
                edit = add_declaration(first, line)
            else:
                edit = insert_before(first.span(first.node), line)
            yield Fix(f"Import {quoted(spelling_of(file.path, other.path))}", [edit])


def _skeleton(program: Program, user: Declaration, node: Node, kind: str, name: str) -> str | None:
    if kind == user.kind == "agent" and node.kind in ("fallback", "override"):
        return new_backup(program, name, user)
    if kind == "agent":
        models = [user] if user.kind == "agent" else program.all("agent")[:1]
        model = name if is_model_name(name) else ""
        return new_agent(program, name, models[0], model=model) if models else None
    body = "".join(f"  {line}\n" for line in _SKELETONS.get(kind, ()))
    return f"{kind} {string_literal(name)} {{\n{body}}}" if body else None
