"""Takes apart JSON that is laid out on many lines, or too large to be parsed at once."""

import json
import re
from collections.abc import Iterable, Iterator

MAX_ENTRY_LENGTH = 32 * 2**20
# The patterns below match within this many characters.
_LOOKAHEAD = 1024
_NOT_SPACE = re.compile(r"\S")
_LINE_END = re.compile(r"\n")
_OBJECT_OR_LIST = re.compile(r'\{\s*["}]|\[\s*[{\]]')
# Tempo gives the same export under other names.
_EXPORT = re.compile(r'\{\s*(?:"trace"\s*:\s*\{\s*)?"(?:resourceSpans|batches)"')
# The APIs of Jaeger and Langfuse give a page of entries.
_PAGE = re.compile(r'\{\s*"data"\s*:\s*(?=\[\s*\{)')
# A quote within a string has a backslash before it, so only a key can match.
_SPANS = re.compile(r'"spans"\s*:\s*(?=\[)')
_DECODER = json.JSONDecoder()


class DamagedLog(Exception):
    """The line on which a log cannot be read further, and the reason."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{line}: {problem}")
        self.problem = problem


class Scanner:
    """Parses JSON incrementally, and holds little more than one entry in memory."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._text = ""
        self._position = 0
        self._lines_dropped = 0

    def entries(self) -> Iterator[object]:
        """Yields each object, a list or page as its items, and an export as one for each span.

        A line of other output between them is yielded as None.
        """
        while first := self._peek():
            if not _OBJECT_OR_LIST.match(self._text, self._position):
                self._skip_past(_LINE_END)
                yield None
            elif first == "[":
                yield from self._items()
            elif page := _PAGE.match(self._text, self._position):
                self._position = page.end()
                yield from self._items()
                self._skip_rest_of_object()
            elif _EXPORT.match(self._text, self._position):
                while self._skip_past(_SPANS):
                    for span in self._items():
                        yield {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
            else:
                yield self._value()

    def _items(self) -> Iterator[object]:
        self._position += 1
        while (first := self._peek()) != "]":
            if first == ",":
                self._position += 1
            else:
                yield self._value()
        self._position += 1

    def _skip_rest_of_object(self) -> None:
        while (first := self._peek()) != "}":
            if first in (",", ":"):
                self._position += 1
            else:
                self._value()
        self._position += 1

    def _value(self) -> object:
        while True:
            try:
                value, self._position = _DECODER.raw_decode(self._text, self._position)
                return value
            except json.JSONDecodeError as error:
                if self._unread >= MAX_ENTRY_LENGTH:
                    problem = f"not JSON, or an entry of more than {MAX_ENTRY_LENGTH >> 20} MiB"
                    raise self._damage(error.pos, problem) from None
                # The text doubles, so that a long entry is parsed only a few times.
                if not self._read_up_to(2 * self._unread + 1):
                    problem = f"not JSON: {error.msg.removesuffix(' at')}"
                    raise self._damage(error.pos, problem) from None
            except (ValueError, RecursionError):
                raise self._damage(self._position, "nested too deeply, or a huge number") from None

    def _peek(self) -> str:
        """Moves to the next character that is no space, and returns it, or "" at the end."""
        if not self._skip_past(_NOT_SPACE):
            return ""
        self._position -= 1
        self._read_up_to(_LOOKAHEAD)
        return self._text[self._position]

    def _skip_past(self, pattern: re.Pattern[str]) -> bool:
        while not (match := pattern.search(self._text, self._position)):
            self._position = max(self._position, len(self._text) - _LOOKAHEAD)
            if not self._read_up_to(self._unread + 1):
                self._position = len(self._text)
                return False
        self._position = match.end()
        return True

    @property
    def _unread(self) -> int:
        return len(self._text) - self._position

    def _read_up_to(self, length: int) -> bool:
        """Reads until so many characters are unread, and returns whether it read any."""
        has_read = False
        while self._unread < length and (chunk := next(self._chunks, "")):
            self._lines_dropped += self._text.count("\n", 0, self._position)
            self._text, self._position = self._text[self._position :] + chunk, 0
            has_read = True
        return has_read

    def _damage(self, position: int, problem: str) -> DamagedLog:
        return DamagedLog(self._lines_dropped + self._text.count("\n", 0, position) + 1, problem)
