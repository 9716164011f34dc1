"""Keeps a text parsed while it is edited, as a list of chunks.

Each chunk records how many lines its parse looked ahead. An edit is parsed from the first chunk
that looked at the edited line, until a new chunk ends where an old one began. Chunks that come out
the same keep their identity, so what was computed from them stays valid.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from intentlang_ls.syntax.parser import ParsedChunk, parse_chunk
from intentlang_ls.syntax.tree import Chunk

# Chunks that look no further than this many lines are found by their place, and need no list.
_NEAR = 50


class Position(NamedTuple):
    """A line and a character, both from zero. Lines end at LF, CRLF or CR, as in LSP."""

    line: int
    column: int


class Range(NamedTuple):
    """The text from `start` up to, but not including, `end`."""

    start: Position
    end: Position


class ChunkChange(NamedTuple):
    """The chunks that one edit took out of a document, and those that it put in."""

    removed: list[Chunk]
    added: list[Chunk]


class Document:
    """A parsed text. After any edits, its chunks equal those of a fresh parse."""

    def __init__(self, text: str) -> None:
        self.chunks = [parse_chunk("", 0).chunk]
        self.line_count = 1
        self.length = 0
        # A chunk's first line is counted from the top before `_gap` and, as a negative number,
        # from the bottom after it. So an edit at the gap renumbers no other chunk.
        self._first_lines = {self.chunks[0]: 0}
        self._gap = 1
        # How many lines past its first one the parse of each chunk looked at.
        self._lookahead = {self.chunks[0]: 0}
        # The chunks whose lookahead is more than `_NEAR` lines.
        self._long_lookaheads: set[Chunk] = set()
        self.set_text(text)

    @property
    def text(self) -> str:
        return "".join(chunk.text for chunk in self.chunks)

    @property
    def end(self) -> Position:
        return self.position(self.chunks[-1], len(self.chunks[-1].text))

    @property
    def newline(self) -> str:
        """Returns the line end that new text should use, which is that of the first line."""
        first_line, line_feed, _ = self.chunks[0].text.partition("\n")
        return "\r\n" if line_feed and first_line.endswith("\r") else "\n"

    def first_line(self, chunk: Chunk) -> int:
        line = self._first_lines[chunk]
        return line if line >= 0 else line + self.line_count

    def position(self, chunk: Chunk, offset: int) -> Position:
        line, column = chunk.locate(offset)
        return Position(self.first_line(chunk) + line, column)

    def range(self, chunk: Chunk, start: int, end: int) -> Range:
        return Range(self.position(chunk, start), self.position(chunk, end))

    def offset(self, position: Position) -> tuple[Chunk, int]:
        """Returns the chunk and offset of a position, clamped to the end of its line or text."""
        chunk = self.chunks[self._index_at(position.line)]
        if position.line >= self.line_count:
            return chunk, len(chunk.text)
        start, end = chunk.line_span(position.line - self.first_line(chunk))
        return chunk, min(start + position.column, end)

    def line(self, number: int) -> str:
        chunk, offset = self.offset(Position(number, 0))
        return chunk.text[offset : chunk.line_around(offset)[1]]

    def chunks_in(self, lines: Range) -> list[Chunk]:
        return self.chunks[self._index_at(lines.start.line) : self._index_at(lines.end.line) + 1]

    def set_text(self, text: str) -> ChunkChange:
        return self.edit(Range(Position(0, 0), self.end), text)

    def edit(self, replaced: Range, text: str) -> ChunkChange:
        start, end = sorted(replaced)
        (head, head_end), (tail, tail_start) = self.offset(start), self.offset(end)
        edited = self._index_at(start.line)
        first = self._first_affected(edited, min(start.line, self.line_count - 1))
        before = "".join(chunk.text for chunk in self.chunks[first:edited]) + head.text[:head_end]
        window = before + text + tail.text[tail_start:]
        return self._reparse(first, self._index_at(end.line) + 1, window)

    def _index_at(self, line: int) -> int:
        return bisect_right(self.chunks, line, key=self.first_line) - 1

    def _first_affected(self, edited: int, line: int) -> int:
        """Returns the index of the first chunk whose parse looked at `line`."""
        nearby = self.chunks[max(min(self._index_at(line - _NEAR), edited - 1), 0) : edited]
        starts = [
            self.first_line(chunk)
            for chunk in (*self._long_lookaheads, *nearby)
            if self.first_line(chunk) + self._lookahead[chunk] >= line
        ]
        return min(edited, bisect_left(self.chunks, min(starts, default=line), key=self.first_line))

    def _reparse(self, first: int, stop: int, window: str) -> ChunkChange:
        """Parses `window`, which replaces `chunks[first:stop]`, and on up to an old chunk."""
        total = len(self.chunks)
        resume_at = {len(window): stop} if stop < total else {}
        fresh: list[ParsedChunk] = []
        position, wanted = 0, 1
        if first > 0:  # only the very start of a text may hold a byte-order mark
            window, position = "\n" + window, 1
            resume_at = {offset + 1: index for offset, index in resume_at.items()}
        while True:
            more = self.chunks[stop : stop + wanted]
            offset = len(window)
            for stop, chunk in enumerate(more, stop + 1):  # noqa: B020
                offset += len(chunk.text)
                if stop < total:
                    resume_at[offset] = stop
            window += "".join(chunk.text for chunk in more)
            while True:
                parsed = parse_chunk(window, position)
                if parsed.examined >= len(window) and stop < total:
                    break
                fresh.append(parsed)
                position += len(parsed.chunk.text)
                if parsed.is_last:
                    return self._splice(first, total, fresh)
                if position in resume_at:
                    return self._splice(first, resume_at[position], fresh)
            wanted *= 4

    def _splice(self, first: int, stop: int, fresh: list[ParsedChunk]) -> ChunkChange:
        """Puts `fresh` in place of `chunks[first:stop]`, and keeps the chunks that are the same."""
        old, new = self.chunks[first:stop], [each.chunk for each in fresh]
        leading = _count_same(old, new)
        trailing = _count_same(old[leading:][::-1], new[leading:][::-1])
        change = ChunkChange(old[leading : len(old) - trailing], new[leading : len(new) - trailing])
        new = old[:leading] + change.added + old[len(old) - trailing :]

        self._move_gap(stop)
        line = self.first_line(old[0])
        for chunk in old:
            del self._first_lines[chunk], self._lookahead[chunk]
            self._long_lookaheads.discard(chunk)
            self.line_count -= chunk.line_breaks
            self.length -= len(chunk.text)
        for chunk, parsed in zip(new, fresh, strict=True):
            self._first_lines[chunk], self._lookahead[chunk] = line, parsed.lookahead
            if parsed.looked_far and parsed.lookahead > _NEAR:
                self._long_lookaheads.add(chunk)
            line += chunk.line_breaks
            self.line_count += chunk.line_breaks
            self.length += len(chunk.text)
        self.chunks[first:stop] = new
        self._gap = first + len(new)
        return change

    def _move_gap(self, index: int) -> None:
        shift = self.line_count if index > self._gap else -self.line_count
        for chunk in self.chunks[min(index, self._gap) : max(index, self._gap)]:
            self._first_lines[chunk] += shift
        self._gap = index


def _count_same(old: list[Chunk], new: list[Chunk]) -> int:
    """Counts the chunks at the start that were parsed again to the same result."""
    for count, (before, after) in enumerate(zip(old, new, strict=False)):
        if before.text != after.text or before.errors != after.errors:
            return count
        # Where an unclosed string is taken to end depends on the text that follows.
        if before.errors and [t.text for t in before.tokens] != [t.text for t in after.tokens]:
            return count
    return min(len(old), len(new))
