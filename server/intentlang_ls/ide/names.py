"""Finds where names are declared and used, for navigation and rename."""

from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.common.graphs import reachable
from intentlang_ls.ide.cursor import Cursor, walk
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.references import LOCAL_KINDS, placeholders
from intentlang_ls.model.schema import NAMED_KINDS
from intentlang_ls.model.source import Declaration, Span, local_names
from intentlang_ls.syntax.tree import Node

_LOCAL_KIND_OF = {"pipeline": "step", "prompt": "variable"}


class Occurrence(NamedTuple):
    """One place where a name is declared or used."""

    kind: str
    name: str
    span: Span
    node: Node
    owner: Declaration
    declares: bool = False
    # The name of the prompt, for a variable in an environment's override of that prompt.
    overridden: str = ""

    @property
    def prompt(self) -> str:
        """Returns the name of the prompt that a variable belongs to. Other kinds have none."""
        return self.overridden or self.owner.name if self.kind == "variable" else ""

    @property
    def bare_span(self) -> Span:
        """Returns the span without its quotes."""
        span, text = self.span, self.span.text
        is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
        return span.between(span.start + 1, span.end - 1) if is_quoted else span


def occurrences_in(owner: Declaration) -> Iterator[Occurrence]:
    if owner.kind in NAMED_KINDS and owner.name:
        yield Occurrence(owner.kind, owner.name, owner.name_span, owner.node, owner, declares=True)
    if local := _LOCAL_KIND_OF.get(owner.kind):
        for token in local_names(owner, local):
            if token.text:
                yield Occurrence(
                    local, token.value, owner.span(token), owner.node, owner, declares=True
                )
    for each in owner.references:
        if each.kind in NAMED_KINDS or each.kind in LOCAL_KINDS:
            yield Occurrence(each.kind, each.name, owner.span(each), each.node, owner)
    if owner.kind == "environment":
        yield from _variables_in_overrides(owner)
    # A line with a slip means nothing to the rules, but a rename must not leave it behind.
    for node, attribute in walk(owner) if owner.damaged else ():
        if node.broken and attribute and attribute.refers:
            for token in attribute.values_in(node):
                if token.value:
                    yield Occurrence(attribute.refers, token.value, owner.span(token), node, owner)


def _variables_in_overrides(environment: Declaration) -> Iterator[Occurrence]:
    for overlay in environment.node.all("overlay"):
        kind, prompt = overlay.values
        for node in overlay.all("override"):
            if (kind.text, node.values[0].text) != ("prompt", "content"):
                continue
            for each in placeholders(node, enforced=False):
                span = environment.span(each)
                yield Occurrence(each.kind, each.name, span, node, environment, False, prompt.value)


def occurrence_at(cursor: Cursor) -> Occurrence | None:
    found = occurrences_in(cursor.declaration) if cursor.declaration else ()
    return next((each for each in found if cursor.touches(each.span)), None)


def definitions(project: Project, target: Occurrence) -> list[Occurrence]:
    """Returns the declarations that a name means, which may differ from program to program."""
    owners = [target.owner]
    if target.overridden or (target.kind not in LOCAL_KINDS and not target.declares):
        kind, name = ("prompt", target.prompt) if target.prompt else (target.kind, target.name)
        found = (each.resolve(kind, name) for each in project.programs_of(target.span.file))
        owners = list(dict.fromkeys(filter(None, found)))
    return [each for owner in owners for each in _matching(owner, target) if each.declares]


def programs_sharing(project: Project, target: Occurrence) -> list[Program]:
    """Returns the programs that a rename affects, since one file may be part of several."""

    def through_files(program: Program) -> Iterator[Program]:
        for file in {each.file for each in _holders(program, target)} - followed:
            followed.add(file)
            yield from project.programs_of(file)

    followed = {target.span.file}
    return list(reachable(project.programs_of(target.span.file), through_files))


def all_occurrences(project: Project, target: Occurrence) -> list[Occurrence]:
    programs = programs_sharing(project, target)
    owners = {owner for each in programs for owner in _holders(each, target)}
    return _in_order({target.owner, *owners}, target)


def occurrences_in_file(project: Project, target: Occurrence) -> list[Occurrence]:
    file, owners = target.span.file, {target.owner}
    for program in project.programs_of(file)[:1]:
        owners.update(each for each in _holders(program, target) if each.file is file)
    return _in_order(owners, target)


def _in_order(owners: set[Declaration], target: Occurrence) -> list[Occurrence]:
    ordered = sorted(owners, key=lambda each: (str(each.file.path), each.order))
    return [each for owner in ordered for each in _matching(owner, target)]


def _matching(owner: Declaration, target: Occurrence) -> list[Occurrence]:
    wanted = target.kind, target.name, target.prompt
    return [each for each in occurrences_in(owner) if (each.kind, each.name, each.prompt) == wanted]


def _holders(program: Program, target: Occurrence) -> Iterator[Declaration]:
    """Yields the declarations that declare or use the target's name."""
    kind, name = target.kind, target.name
    if kind in LOCAL_KINDS:
        # Only a variable reaches beyond its declaration, to the overrides of its prompt.
        prompt = program.resolve("prompt", target.prompt)
        if prompt and (target.overridden or prompt is target.owner):
            yield prompt
            yield from program.referrers("prompt", prompt.name, by="environment")
        return
    yield from program.declarations(kind, name)
    for by in program.referring_kinds(kind, name):
        yield from program.referrers(kind, name, by)
    for file in program.files:
        for chunk in file.chunks_with_errors:
            yield from (each for each in file.declarations_in(chunk) if _matching(each, target))
