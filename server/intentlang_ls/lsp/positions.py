"""The one place that knows position encodings. Everywhere else a column counts characters."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache, partial
from itertools import accumulate

from lsprotocol import types

from intentlang_ls.model.source import Span
from intentlang_ls.syntax.document import Document, Position, Range
from intentlang_ls.syntax.tree import Chunk, count_line_breaks

_WIDE = {"utf-8": re.compile("[^\x00-\x7f]"), "utf-16": re.compile("[\U00010000-\U0010ffff]")}
_BLOCK = 4096
_LONE_CR = re.compile(r"\r(?!\n)")


@lru_cache(maxsize=16)
def _wide_characters(text: str, encoding: str) -> tuple[list[int], list[int]]:
    """Returns the offsets of multi-unit characters, and the count of extra units before each."""
    found = list(_WIDE[encoding].finditer(text))
    is_bytes = encoding == "utf-8"
    extra = (len(each[0].encode(errors="surrogatepass")) - 1 if is_bytes else 1 for each in found)
    return [each.start() for each in found], list(accumulate(extra, initial=0))


def _line_start(text: str, line: int) -> int:
    """Returns where a line starts, or the end of the text if it has fewer. Blocks are skipped."""
    start = 0
    while (breaks := text.count("\n", start, start + _BLOCK)) < line:
        start, line = start + _BLOCK, line - breaks
        if start >= len(text):
            return len(text)
    block = text[start : start + _BLOCK]
    return start + len(block) - len(block.split("\n", line)[-1])


class Positions:
    """Converts between our positions and the client's, whose columns count code units."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding

    def units(self, text: str, start: int, end: int) -> int:
        """Returns the length of `text[start:end]` in the client's code units."""
        if text.isascii() or self._encoding not in _WIDE:
            return end - start
        offsets, extra = _wide_characters(text, self._encoding)
        return end - start + extra[bisect_left(offsets, end)] - extra[bisect_left(offsets, start)]

    def read(self, document: Document, position: types.Position) -> Position:
        """Converts a position of the client. One inside a character means its start."""
        chunk, start = document.offset(Position(position.line, 0))
        column = position.character
        if not chunk.text.isascii():
            ends = range(start, chunk.line_around(start)[1] + 1)
            column = (
                bisect_right(ends, column, key=lambda end: self.units(chunk.text, start, end)) - 1
            )
        return Position(position.line, column)

    def read_range(self, document: Document, range: types.Range) -> Range:
        start, end = sorted(self.read(document, each) for each in (range.start, range.end))
        return Range(start, end)

    def at(self, document: Document, chunk: Chunk, offset: int) -> tuple[int, int]:
        """Returns the client's line and column for an offset in a chunk."""
        line, column = document.position(chunk, offset)
        return line, self.units(chunk.text, offset - column, offset)

    def range(self, span: Span) -> types.Range:
        document = span.file.document
        start, end = (self.at(document, span.chunk, each) for each in (span.start, span.end))
        return types.Range(types.Position(*start), types.Position(*end))

    def offset_in_text(self, text: str, position: types.Position) -> int:
        """Converts a position of the client. One past the end of a line or text means that end."""
        text = _LONE_CR.sub("\n", text)
        start = _line_start(text, position.line)
        line = text[start:].partition("\n")[0].removesuffix("\r")
        ends = range(len(line) + 1)
        return start + bisect_right(ends, position.character, key=partial(self.units, line, 0)) - 1

    def json_range(self, span: Span) -> dict[str, dict[str, int]]:
        """Works like `range`, for long lists, where lsprotocol's types take most of the time."""

        def position(offset: int) -> dict[str, int]:
            line, column = self.at(span.file.document, span.chunk, offset)
            return {"line": line, "character": column}

        return {"start": position(span.start), "end": position(span.end)}

    def range_in_text(self, text: str, start: int, end: int) -> types.Range:
        def position(offset: int) -> types.Position:
            line_start = max(text.rfind(mark, 0, offset) for mark in "\r\n") + 1
            line = count_line_breaks(text, 0, offset)
            return types.Position(line, self.units(text, line_start, offset))

        return types.Range(position(start), position(end))
