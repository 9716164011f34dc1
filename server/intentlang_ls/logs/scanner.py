"""Takes apart JSON that is laid out on many lines, or too large to be parsed at once."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

MAX_ENTRY_LENGTH = 32 * 2**20
# The patterns below match within this many characters.
_LOOKAHEAD = 1024
_NOT_SPACE = re.compile(r"\S")
_EXPORT = re.compile(r'\{\s*"resourceSpans"')
# A quote within a string has a backslash before it, so only a key can match.
_SPANS = re.compile(r'"spans"\s*:\s*(?=\[)')
_DECODER = json.JSONDecoder()


class DamagedJson(Exception):
    """The line on which the scanner could not go on, and the reason."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{line}: {problem}")


class Scanner:
    """Parses JSON incrementally, and holds little more than one entry in memory."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = codecs.iterdecode(chunks, "utf-8-sig")
        self._text = ""
        self._position = 0
        self._lines_dropped = 0

    def entries(self) -> Iterator[object]:
        """Yields each value, a list as its items, and an OTLP export as one for each span."""
        while first := self._peek():
            if first == "[":
                yield from self._items()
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
        try:
            while self._unread < length and (chunk := next(self._chunks, "")):
                self._lines_dropped += self._text.count("\n", 0, self._position)
                self._text, self._position = self._text[self._position :] + chunk, 0
                has_read = True
        except UnicodeDecodeError as error:
            self._lines_dropped += error.object.count(b"\n", 0, error.start)
            raise self._damage(len(self._text), "not UTF-8") from None
        return has_read

    def _damage(self, position: int, problem: str) -> DamagedJson:
        return DamagedJson(self._lines_dropped + self._text.count("\n", 0, position) + 1, problem)
