"""Renames a name wherever it is used."""

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import quoted, with_article
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.names import (
    Occurrence,
    all_occurrences,
    definitions,
    occurrence_at,
    programs_sharing,
)
from intentlang_ls.model.project import Project
from intentlang_ls.model.references import LOCAL_KINDS
from intentlang_ls.model.schema import PRIMITIVE_TYPES
from intentlang_ls.model.source import Span
from intentlang_ls.model.step_outputs import READING_NODES
from intentlang_ls.rules.edits import rewrite_name
from intentlang_ls.rules.rule import Edit
from intentlang_ls.syntax.tree import Node, string_literal


def renamable_at(cursor: Cursor) -> Occurrence | None:
    """Returns the name at the cursor, if the project declares it.

    A variable always counts, since a prompt without a `variables` block declares its variables by
    using them.
    """
    target = occurrence_at(cursor)
    is_ours = target and (target.kind == "variable" or definitions(cursor.project, target))
    return target if is_ours else None


def rename(project: Project, target: Occurrence, name: str) -> list[Edit]:
    if name == target.name:
        return []
    if problem := _problem(project, target, name):
        raise UserError(f"Cannot rename to {quoted(name)}: {problem}.")
    return [_edit(each, name) for each in all_occurrences(project, target)]


def _edit(occurrence: Occurrence, name: str) -> Edit:
    span, node = occurrence.span, occurrence.node
    if node.kind in READING_NODES:
        return Edit(*_accessor(span, node, name))
    if occurrence.overridden:
        return Edit(span, string_literal(name)[1:-1])
    return rewrite_name(span, node, name)


def _problem(project: Project, target: Occurrence, name: str) -> str:
    """Returns why the target cannot take this name, or an empty string if it can."""
    kind = target.kind
    if not name.strip():
        return "a name cannot be empty"
    if kind == "server" and "/" in name:
        return "`tool mcp` would take the name to end at the slash"
    if kind == "variable" and (name != name.strip() or "{" in name or "}" in name):
        return "it could not stand between `{{` and `}}`"
    if kind == "type" and name in PRIMITIVE_TYPES:
        return "that is a built-in type"
    if kind in LOCAL_KINDS:
        # A variable that is used is thereby declared.
        namesakes = all_occurrences(project, target._replace(name=name))
        if any(each.declares or kind == "variable" for each in namesakes):
            holder = "prompt" if kind == "variable" else "pipeline"
            return f"this {holder} has {with_article(kind)} of that name"
        return ""
    for program in programs_sharing(project, target):
        if other := program.resolve(kind, name):
            return f"{other.file.name} declares {with_article(kind)} of that name"
    return ""


def _accessor(span: Span, node: Node, name: str) -> tuple[Span, str]:
    """Returns the `.NAME` or `[NAME]` around `span`, and the text that reads `name` in its place.

    After a dot the evaluator takes a hyphen for a minus, so such a name goes in brackets.
    """
    text = span.chunk.text
    start = max(text.rfind(mark, 0, span.start) for mark in ".[")
    is_dotted = text[start] == "."
    whole = span.between(start, span.end if is_dotted else text.index("]", span.end) + 1)
    if is_dotted and name.isidentifier():
        return whole, f".{name}"
    if node.kind == "expression":
        return whole, f"[{string_literal(name)}]"
    key = string_literal(name) if "'" in name else f"'{string_literal(name)[1:-1]}'"
    dot = "." if text[start - 1] == "?" else ""
    return whole, string_literal(f"{dot}[{key}]")[1:-1]
