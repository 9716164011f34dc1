"""Edits that keep the layout and comments around them."""

import re
from itertools import count

from intentlang_ls.model.declaration import Declaration
from intentlang_ls.model.program import Program
from intentlang_ls.model.span import Span
from intentlang_ls.rules.rule import Edit
from intentlang_ls.syntax.lexer import is_word
from intentlang_ls.syntax.table import KEYWORDS
from intentlang_ls.syntax.tree import Node, string_literal

_ONLY_COMMENT = re.compile(r"[ \t]*+(?:(?:#|//).*)?")


def indent_of(span: Span) -> str:
    line = span.chunk.text[slice(*span.chunk.line_around(span.start))]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _rest_of_line(span: Span) -> str:
    return span.chunk.text[span.end : span.chunk.line_around(span.end)[1]]


def _start_of_line(span: Span) -> str:
    return span.chunk.text[span.chunk.line_around(span.start)[0] : span.start]


def remove(span: Span) -> Edit:
    """Takes the whole line along if nothing else is on it. A comment stays."""
    before, after = _start_of_line(span), _rest_of_line(span)
    start, end = span.start, span.end
    if before.strip() or after.strip():
        if before.strip():
            return Edit(span.between(start - len(before) + len(before.rstrip()), end), "")
        return Edit(span.between(start, end + len(after) - len(after.lstrip())), "")
    next_line = span.chunk.text.find("\n", end) + 1 or len(span.chunk.text)
    return Edit(span.between(start - len(before), next_line), "")


def insert_after(span: Span, attribute: str) -> Edit:
    rest = _rest_of_line(span)
    if _start_of_line(span).strip() or not _ONLY_COMMENT.fullmatch(rest):
        return Edit(span.between(span.end, span.end), f" {attribute}")
    end = span.end + len(rest)
    return Edit(span.between(end, end), f"\n{indent_of(span)}{attribute}")


def insert_before(span: Span, attribute: str) -> Edit:
    separator = " " if _start_of_line(span).strip() else f"\n{indent_of(span)}"
    return Edit(span.between(span.start, span.start), attribute + separator)


def add_declaration(after: Declaration, text: str) -> Edit:
    """`text` is indented by two spaces, and takes on the indentation of its neighbour."""
    inner = after.node.children[-1:]
    if unit := indent_of(after.span(inner[0])) if inner else "":
        text = re.sub(r"(?m)^(?:  )+", lambda match: unit * (len(match[0]) // 2), text)
    end = len(after.chunk.text.rstrip("\r\n"))
    return Edit(after.name_span.between(end, end), f"\n\n{text}")


def rename(span: Span, node: Node, name: str) -> Edit:
    """Writes `name` over a name or a reference to it, bare where that was and can stay bare."""
    literal = string_literal(name)
    if node.kind in ("tool_mcp", "content"):
        return Edit(span, literal[1:-1])
    stays_bare = not span.text.startswith('"') and is_word(name) and name not in KEYWORDS
    return Edit(span, name if stays_bare else literal)


def unused_name(program: Program, kind: str, wanted: str) -> str:
    names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if not program.declares(kind, name))
