"""Finds the fenced `ias` blocks of a Markdown text, and where their lines stand in it."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from intentlang_ls.syntax.document import Position, Range
from intentlang_ls.syntax.tree import LINE_BREAK

MARKDOWN_SUFFIXES = (".md", ".markdown")
_LANGUAGES = ("ias", "intentlang")
_OPENING = re.compile(rf"(?:```|~~~)[ \t]*(?:{'|'.join(_LANGUAGES)})\b", re.IGNORECASE)


class Marker(StrEnum):
    """What an author says of a block that is no whole, valid file. These are AgentSpec's words."""

    FRAGMENT = "fragment"
    INVALID = "invalid"
    NOVALIDATE = "novalidate"


# The signs of the quotes and lists that a block is in may come before the comment.
_MARKER_LINE = re.compile(rf"[\s\d>*+.)-]*<!--\s*({'|'.join(Marker)})\s*-->\s*")


class FencedBlock(NamedTuple):
    """The code between two fences, without the indentation and `>` signs around it."""

    # Its lines end with LF, whatever those of the Markdown end with.
    text: str
    marker: Marker | None
    # The number of the Markdown's line that follows the opening fence, from zero.
    first_line: int
    # These are the block's lines as the Markdown has them.
    written: list[str]
    # How many characters the Markdown has before each line. A tab that is only partly
    # indentation has become spaces, which can make this negative.
    shifts: list[int]
    # This is what a new line must start with to stay in the block.
    margin: str

    def position(self, inside: Position) -> Position:
        """Returns where a position of the block's text is in the Markdown."""
        line, column = inside
        if line >= len(self.written):
            return Position(self.first_line + len(self.written) - 1, len(self.written[-1]))
        return Position(self.first_line + line, max(column + self.shifts[line], 0))

    def range(self, inside: Range) -> Range:
        return Range(self.position(inside.start), self.position(inside.end))

    def written_line(self, number: int) -> str:
        """Returns one of the block's lines by its number in the Markdown."""
        return self.written[number - self.first_line]

    def written_as(self, text: str) -> list[str]:
        """Returns the Markdown's lines for another text. Those that stay are spelt as they were."""
        spellings = dict(zip(_lines(self.text), self.written, strict=True))
        return [
            spellings.get(line, self.margin + line if line else self.margin.rstrip())
            for line in _lines(text)
        ]


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def may_have_blocks(markdown: str) -> bool:
    """Tells without parsing whether anything looks like the start of a block."""
    return _OPENING.search(markdown) is not None


def fenced_blocks(markdown: str) -> Iterator[FencedBlock]:
    """Yields the `ias` blocks in the order of the text, except those that are blank."""
    if not may_have_blocks(markdown):
        return
    # The parser is slow to import, and most runs meet no block.
    from intentlang_ls.syntax.commonmark import PARSER

    markdown = markdown.removeprefix("\ufeff")
    lines = LINE_BREAK.split(markdown)
    for token in PARSER.parse(markdown):
        if token.type != "fence" or not token.map or not token.content.strip():
            continue
        language, *words = token.info.lower().split() or [""]
        if language not in _LANGUAGES:
            continue
        fence, inside = token.map[0], _lines(token.content)
        written = lines[fence + 1 : fence + 1 + len(inside)]
        shifts = [len(whole) - len(code) for whole, code in zip(written, inside, strict=True)]
        margin = re.sub(r"[^>\t]", " ", lines[fence].partition(token.markup)[0])
        marker = _marker(lines[fence - 1] if fence else "", words)
        yield FencedBlock(token.content, marker, fence + 1, written, shifts, margin)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _marker(line_before: str, words_after_language: list[str]) -> Marker | None:
    if comment := _MARKER_LINE.fullmatch(line_before):
        return Marker(comment[1])
    return next((each for each in Marker if each in words_after_language), None)
