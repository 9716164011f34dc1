"""Finds names that are declared twice, and attributes that a later one replaces."""

from collections.abc import Iterator

from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import NAMED_KINDS
from intentlang_ls.model.source import Declaration, SourceFile, local_names
from intentlang_ls.rules.edits import remove
from intentlang_ls.rules.rule import Finding, Fix, Level, Related, Rule
from intentlang_ls.syntax.tree import Node, Token

DUPLICATE_NAME = Rule(
    "duplicate-name",
    Level.ERROR,
    finds="One name for two declarations of a kind in one file, or for two steps of a pipeline.",
    consequence="The toolchain refuses to deploy the program.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" }
        agent "triage" { prompt system model "claude-haiku-latest" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
)
SHADOWED_NAME = Rule(
    "shadowed-name",
    Level.WARNING,
    finds="One name declared in two files of a program. References mean the importer's "
    "declaration, or else the later import's.",
    consequence="Changes to the other declaration have no effect.",
    bad="""
        import "./team.ias"
        agent "triage" { prompt system model "gpt-4o" }
        # team.ias
        package "support"
        agent "triage" { prompt system model "claude-haiku-latest" }""",
    good="""
        import "./team.ias"
        agent "triage" { prompt system model "gpt-4o" }
        # team.ias
        package "support"
        agent "spare" { prompt system model "claude-haiku-latest" }""",
)
DUPLICATE_ATTRIBUTE = Rule(
    "duplicate-attribute",
    Level.WARNING,
    finds="A value that a later one in the same block replaces.",
    consequence="Whoever reads or edits the first one is misled.",
    fixes="Remove the earlier one. Safe.",
    has_safe_fixes=True,
    bad='agent "triage" { prompt system model "gpt-4o" max_turns 3 max_turns 5 }',
    good='agent "triage" { prompt system model "gpt-4o" max_turns 5 }',
    tag="faded",
)


def _first_in_each_file(
    program: Program, declaration: Declaration
) -> dict[SourceFile, Declaration]:
    kind, name = declaration.kind, declaration.name
    same = program.declarations(kind, name)
    if len(same) < 2:
        return {}
    return program.memo.get(
        ("first in each file", kind, name),
        lambda: {each.file: each for each in reversed(program.declarations(kind, name))},
    )


@DUPLICATE_NAME.checks(*NAMED_KINDS)
def check_declarations(program: Program, declaration: Declaration) -> Iterator[Finding]:
    first = _first_in_each_file(program, declaration).get(declaration.file, declaration)
    if first is not declaration:
        yield Finding(
            declaration.name_span,
            f"This file declares the {declaration.kind} {quoted(declaration.name)} twice",
            "Rename or remove one.",
            (Related(first.name_span, "first declared here"),),
        )


@DUPLICATE_NAME.checks("pipeline")
def check_steps(program: Program, pipeline: Declaration) -> Iterator[Finding]:
    seen: dict[str, Token] = {}
    for name in local_names(pipeline, "step"):
        if name.value and (first := seen.setdefault(name.value, name)) is not name:
            related = Related(pipeline.span(first), "first declared here")
            message = f"This pipeline has two steps named {quoted(name.value)}"
            yield Finding(pipeline.span(name), message, "Rename or remove one.", (related,))


@SHADOWED_NAME.checks(*NAMED_KINDS)
def check_files(program: Program, declaration: Declaration) -> Iterator[Finding]:
    by_file = _first_in_each_file(program, declaration)
    if len(by_file) > 1 and program.resolve(declaration.kind, declaration.name) is declaration:
        others = [each for each in by_file.values() if each is not declaration]
        yield Finding(
            declaration.name_span,
            f"This hides the {declaration.kind} {quoted(declaration.name)} of "
            f"{quoted(others[-1].file.name)}: every reference means this one",
            "Rename one of them.",
            tuple(Related(each.name_span, "never used") for each in others[-5:]),
        )


@DUPLICATE_ATTRIBUTE.checks()
def check_attributes(program: Program, declaration: Declaration) -> Iterator[Finding]:
    for earlier, later in declaration.replaced:
        yield _replaced(declaration, earlier, later)


def _replaced(declaration: Declaration, earlier: Node, later: Node) -> Finding:
    span = declaration.span(earlier)

    def fixes() -> Iterator[Fix]:
        # Removing a block would take the comments inside it along.
        comments = span.chunk.comments() if earlier.braces else ()
        if not any(span.start < comment.start < span.end for comment in comments):
            yield Fix("Remove the earlier one", [remove(span)], safe=not declaration.damaged)

    return Finding(
        span,
        f"This {code(earlier.tokens[0].text)} has no effect, because a later one replaces it",
        "Remove one of them.",
        (Related(declaration.span(later), "this one counts"),),
        fixes,
    )
