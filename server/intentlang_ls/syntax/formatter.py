"""Lays a file out afresh, changing nothing but white space.

The tree is flattened into pieces of text, each with the break that belongs before it. The gap
between two pieces is then rewritten to that break, keeping its comments and one blank line at most.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.syntax.directives import read_directives
from intentlang_ls.syntax.document import Document
from intentlang_ls.syntax.tree import Node, Token

_INDENT = "  "
_VERBATIM = ("expression", "deny", "allow", "require")
# These parts start an indented line without braces around them, as in the toolchain's formatter.
_CONTINUATIONS = {
    "parameter": ("description",),
    "rule": ("message", "when"),
    "case": ("input", "expect", "scoring", "tags"),
}
_GAP_LINE = re.compile(r"([ \t\r]*+)(.*)")


class _Break(Enum):
    """The white space that belongs before a piece."""

    NONE = auto()
    SPACE = auto()
    LINE = auto()
    FIRST_LINE = auto()  # the first line of a block, or of the file
    CLOSING_LINE = auto()
    DECLARATION = auto()


class _Piece(NamedTuple):
    """A token, or a node that is copied as it stands."""

    before: _Break
    depth: int
    start: int
    end: int


def format_document(document: Document) -> str:
    """Returns the formatted text. Raises `UserError` if the document has a syntax error."""
    _require_valid_syntax(document)
    text, newline = document.text, document.newline
    position = len(text) - len(text.removeprefix("\ufeff"))
    output = [text[:position]]
    base, is_first = 0, True
    for chunk in document.chunks:
        # Splitting a line would move an ignore comment away from what it silences.
        pinned = [each.covers for each in read_directives(chunk) if each.covers]
        for node in chunk.nodes:
            opening = _Break.FIRST_LINE if is_first else _Break.DECLARATION
            for piece in _pieces(chunk.text, node, opening, 0):
                gap = text[position : base + piece.start]
                stays = gap and "\n" not in gap and any(piece.start in line for line in pinned)
                if stays and not is_first and piece.before is not _Break.NONE:
                    output.append(" ")
                else:
                    output.append(_separator(gap, piece, is_first).replace("\n", newline))
                output.append(chunk.text[piece.start : piece.end])
                position, is_first = base + piece.end, False
        base += len(chunk.text)
    ending = _separator(text[position:] + "\n", _Piece(_Break.LINE, 0, 0, 0), is_first).rstrip()
    output.append((ending + "\n" if ending or not is_first else "").replace("\n", newline))
    return "".join(output)


def _require_valid_syntax(document: Document) -> None:
    is_first = True
    for chunk in document.chunks:
        errors = [(error.start, error.message) for error in chunk.errors]
        for node in chunk.nodes:
            if node.kind == "package" and not is_first:
                errors.append((node.start, "`package` must come first"))
            is_first = False
        if errors:
            line = document.position(chunk, errors[0][0]).line + 1
            raise UserError(
                f"not formatted, because of a syntax error on line {line}: {errors[0][1]}"
            )


def _pieces(text: str, node: Node, before: _Break, depth: int) -> Iterator[_Piece]:
    if node.kind in _VERBATIM:
        yield _Piece(before, depth, node.start, node.end)
        return
    braces = node.braces
    on_one_line = node.kind == "with" and "\n" not in text[node.start : node.end]
    previous: Token | Node | None = None
    inside = False
    parts: list[Token | Node] = [*node.tokens, *node.children]
    for part in sorted(parts, key=lambda each: each.start):
        if isinstance(part, Node):
            if inside and not on_one_line:
                first = braces and previous is braces[0]
                yield from _pieces(
                    text, part, _Break.FIRST_LINE if first else _Break.LINE, depth + 1
                )
            elif part.kind in _CONTINUATIONS.get(node.kind, ()):
                yield from _pieces(text, part, _Break.LINE, depth + 1)
            else:
                yield from _pieces(text, part, _Break.SPACE, depth)
        else:
            if previous is None:
                pass
            elif part.kind == "}" and not on_one_line:
                before = _Break.CLOSING_LINE
            elif part.kind in (",", ":", "]", "(", ")") or previous.kind in ("[", "("):
                before = _Break.NONE
            else:
                before = _Break.SPACE
            inside = part.kind == "{"
            yield _Piece(before, depth, part.start, part.end)
        previous = part


def _separator(gap: str, piece: _Piece, at_file_start: bool) -> str:
    """Returns what replaces `gap`, the white space and comments before a piece."""
    lines = [(m[1], m[2].rstrip()) for line in gap.split("\n") if (m := _GAP_LINE.match(line))]
    before, indent = piece.before, _INDENT * piece.depth
    if before in (_Break.NONE, _Break.SPACE) and not any(comment for _, comment in lines):
        return " " if before is _Break.SPACE else ""
    result = ""
    if not at_file_start:
        spacing, comment = lines.pop(0)
        result = f"{spacing.replace(chr(13), '') or ' '}{comment}\n" if comment else "\n"
    comment_indent = indent + _INDENT if before is _Break.CLOSING_LINE else indent
    blank, blank_allowed = before is _Break.DECLARATION, before is not _Break.FIRST_LINE
    for _, comment in lines[:-1]:
        if comment:
            if blank:
                result += "\n"
            result += f"{comment_indent}{comment}\n"
            blank, blank_allowed = False, True
        else:
            blank = blank_allowed
    keeps_blank = before in (_Break.LINE, _Break.FIRST_LINE, _Break.DECLARATION)
    if blank and keeps_blank:
        result += "\n"
    return result + indent
