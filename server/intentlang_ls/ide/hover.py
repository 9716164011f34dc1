"""Describes the name or attribute under the pointer."""

from intentlang_ls.common.text import markdown_text, quoted
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.describe import describe_attribute, describe_declaration
from intentlang_ls.ide.names import Occurrence, definitions, occurrence_at
from intentlang_ls.model.idempotence import IDEMPOTENT
from intentlang_ls.model.references import LOCAL_KINDS
from intentlang_ls.model.schema import overridden_attribute
from intentlang_ls.model.source import Span
from intentlang_ls.scenario.runtime_names import RuntimeName


def hover(cursor: Cursor, runtime: RuntimeName | None = None) -> tuple[Span, str] | None:
    """Returns the span under the cursor and its description in Markdown, if it has one."""
    occurrence = occurrence_at(cursor)
    if occurrence and (text := _describe_name(cursor, occurrence, runtime)):
        return occurrence.span, text
    path = cursor.ancestry()
    if not path:
        return None
    node, row = path[-1]
    token = next((each for each in node.tokens if each.text and cursor.touches(each)), None)
    if node.kind == "override":
        row = overridden_attribute(path[-2].node.tokens[0].text, node.tokens[0].text)
    elif [each.node.kind for each in path] == ["skill", "metadata", "entry"]:
        row = IDEMPOTENT if node.values[0].value == IDEMPOTENT.spelling else row
    if not token or not row or not row.spelling or token.text in ("{", "}"):
        return None
    if "\n" in token.text:  # The reader of a long prompt wants nothing in the way.
        return None
    return cursor.span(token.start, token.end), f"**`{row.spelling}`**\n\n{describe_attribute(row)}"


def _describe_name(cursor: Cursor, occurrence: Occurrence, runtime: RuntimeName | None) -> str:
    found = definitions(cursor.project, occurrence)
    if not found:
        return ""
    kind, name, owner = found[0].kind, found[0].name, found[0].owner
    if kind in LOCAL_KINDS:
        return f"**{kind} {markdown_text(quoted(name))}** of {markdown_text(owner.label)}"
    program = next(each for each in cursor.programs if owner in each.members)
    return describe_declaration(program, owner, runtime)
