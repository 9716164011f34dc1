"""Finds where the parts of a TOML text are, even in one that is half typed.

Neither tomllib nor tomlkit says where a value is, and both stop at the first error. So one pass
over the tokens follows the headers, dotted keys, inline tables and arrays, and notes each by its
path. After a problem it carries on with the next line.
"""

import re
import tomllib
from bisect import bisect_right
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from intentlang_ls.common.config.origin import KeyPath
from intentlang_ls.common.text import code

_TOKEN = re.compile(
    r'''#.*|"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5}|"(?:[^"\\\r\n]|\\[^\r\n])*+"?'''
    r"""|'''[\s\S]*?'{3,5}|'[^'\r\n]*+'?|[\w-]++|[^ \t\r]"""
)
# No line inside a valid array starts like this.
_HEADER_LINE = re.compile(r"\n[ \t]*+\[[\[ \t]*+(?!(?:true|false|inf|nan)\b)[A-Za-z]")
_KEY_START = re.compile(r"""[\w"'-]""")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
# A key with its `=`, or with a colon as in JSON. A bare `agent:triage` is a value.
_PAIR_START = re.compile(rf"""{_KEY}(?:\.{_KEY}){{0,20}}+[ \t]*+(?:=(?!=)|:[ "'])""")
# A comma in a number, as in `1,000` or `0,3`. A key may be a number too, as in `{1=5,2=3}`.
_COMMA_IN_NUMBER = re.compile(r"(?<=\d),\d++(?![ \t]*+=)")
_CLOSERS = {"[": "]", "{": "}"}
_DEEPEST = 50


class Extent(NamedTuple):
    """A piece of the text, by offsets."""

    start: int
    end: int

    def shifted(self, distance: int) -> "Extent":
        return Extent(self.start + distance, self.end + distance)


class PartKind(Enum):
    """What a part of the text is."""

    # A whole header, with its brackets.
    HEADER = auto()
    # One name of a header, or of a key, which may have several with dots between them.
    HEADER_KEY = auto()
    KEY = auto()
    INLINE_TABLE = auto()
    ARRAY = auto()
    # A string, number, boolean or date, or whatever stands in the place of one, even nothing.
    SCALAR = auto()


class Part(NamedTuple):
    """A header, key or value."""

    kind: PartKind
    path: KeyPath
    extent: Extent


class Replacement(NamedTuple):
    """New text for a piece of a document, by offsets."""

    start: int
    end: int
    text: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]

    def shifted(self, distance: int) -> "Replacement":
        return Replacement(self.start + distance, self.end + distance, self.text)


class TomlProblem(NamedTuple):
    """A piece of the text that is not TOML."""

    extent: Extent
    message: str
    repair: Replacement | None = None


class Statement(NamedTuple):
    """A header, or a key with its value, and whatever follows on the same line but a comment."""

    extent: Extent
    # The table that it stands in.
    table: KeyPath
    # Whether it leaves a bracket open, so that the next line may be meant as part of it.
    is_open: bool


class Layout:
    """Where the parts of a TOML text are, by their paths."""

    def __init__(self, text: str) -> None:
        reader = _Reader(text)
        # These are in the order of the text.
        self.parts = reader.parts
        self.statements = reader.statements
        # The slips of punctuation. Each repair mends its own slip, and is a guess until tried.
        self.problems = reader.problems
        # Every place where the last key of a path is written.
        self.keys: dict[KeyPath, list[Extent]] = {}
        self.values: dict[KeyPath, Extent] = {}
        self.headers: dict[KeyPath, Extent] = {}
        # The line, from 1, on which each path first occurs.
        self.lines: dict[KeyPath, int] = {}
        self.line_starts = [0, *(each.end() for each in re.finditer("\n", text))]
        for kind, path, extent in self.parts:
            self.lines.setdefault(path, self.line_of(extent.start))
            if kind in (PartKind.KEY, PartKind.HEADER_KEY):
                self.keys.setdefault(path, []).append(extent)
            else:
                (self.headers if kind is PartKind.HEADER else self.values).setdefault(path, extent)

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def word_at(self, offset: int) -> Part | None:
        """Returns the key or scalar that touches this offset."""
        words = (
            p for p in self.parts if p.kind in (PartKind.KEY, PartKind.HEADER_KEY, PartKind.SCALAR)
        )
        return next((p for p in words if p.extent.start <= offset <= p.extent.end), None)


def comments_in(text: str) -> list[tuple[int, str]]:
    """Returns each comment with its offset."""
    return [(each.start(), each[0]) for each in _TOKEN.finditer(text) if each[0][0] == "#"]


def ends_in_string(text: str) -> bool:
    """Returns whether a string of several lines is begun and not closed."""
    empty = (each for each in _TOKEN.finditer(text) if each[0] in ('""', "''"))
    return any(text.startswith(each[0][0], each.end()) for each in empty)


def scalar_value(text: str) -> object:
    """Returns the value that this text spells, or None if it is not TOML."""
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"key = {text}")["key"]
    return None


def _bracket_pairs(tokens: list[re.Match[str]]) -> dict[int, int]:
    """Maps the index of each bracket that is closed before the next header to that of its end."""
    pairs = {}
    unclosed: dict[str, list[int]] = {"]": [], "}": []}
    for index, token in enumerate(tokens):
        if token[0] in _CLOSERS:
            unclosed[_CLOSERS[token[0]]].append(index)
        elif unclosed.get(token[0]):
            pairs[unclosed[token[0]].pop()] = index
        elif _HEADER_LINE.match(token.string, token.start()):
            unclosed = {"]": [], "}": []}
    return pairs


class _Reader:
    def __init__(self, text: str) -> None:
        self.parts: list[Part] = []
        self.problems: list[TomlProblem] = []
        self.statements: list[Statement] = []
        self._text = text
        # Every line ends in a token, the last one too.
        self._tokens = [each for each in _TOKEN.finditer(text + "\n") if each[0][0] != "#"]
        self._pairs = _bracket_pairs(self._tokens)
        self._index = 0
        # Whether the statement leaves a bracket open, and has a table in braces on several lines.
        self._is_open = self._is_split = False
        self._array_lengths: dict[KeyPath, int] = {}
        table: KeyPath = ()
        while self._index < len(self._tokens):
            if self._next != "\n":
                table = self._read_statement(table)
            self._index += 1

    @property
    def _next(self) -> str:
        return self._tokens[self._index][0]

    @property
    def _end(self) -> int:
        """Returns where the last token that was taken ends."""
        return self._tokens[self._index - 1].end()

    @property
    def _start(self) -> int:
        """Returns where the next token starts."""
        return self._tokens[self._index].start()

    def _advance(self) -> Extent:
        self._index += 1
        return Extent(*self._tokens[self._index - 1].span())

    def _take(self, mark: str) -> bool:
        return self._next == mark and bool(self._advance())

    def _skip_to(self, *ends: str) -> Extent:
        if self._next in ends:
            return Extent(self._end, self._end)
        start = self._advance().start
        while self._next not in ends:
            self._advance()
        return Extent(start, self._end)

    def _problem(self, extent: Extent, message: str, repair: str | None = None) -> None:
        replacement = None if repair is None else Replacement(*extent, repair)
        self.problems.append(TomlProblem(extent, message, replacement))

    def _read_statement(self, table: KeyPath) -> KeyPath:
        """Returns the table in which the next statement stands."""
        start, following = self._start, table
        self._is_open = self._is_split = False
        if self._next == "[":
            following = self._read_header() or table
        else:
            self._read_pair(table, ends=("\n",))
        if self._next != "\n":
            self._read_surplus()
        self.statements.append(Statement(Extent(start, self._end), table, self._is_open))
        return following

    def _read_surplus(self) -> None:
        """Reads what follows a whole statement on its line."""
        end, start = self._end, self._start
        while self._next in (",", ";"):
            self._advance()
        if self._next == "\n":
            self._problem(Extent(start, self._end), "A line does not end in a separator.", "")
        elif _PAIR_START.match(self._text, self._start):
            repair = Replacement(end, self._start, "\r\n" if "\r\n" in self._text else "\n")
            message = f"{code(self._next)} needs a line of its own."
            self.problems.append(TomlProblem(self._skip_to("\n"), message, repair))
        else:
            self._problem(
                Extent(start, self._skip_to("\n").end), "The line should end before this."
            )

    def _read_header(self) -> KeyPath:
        start = self._advance().start
        is_array = self._take("[")
        if not _KEY_START.match(self._next):
            self._problem(Extent(start, self._skip_to("\n").end), "Name a table in this header.")
            return ()
        name_start = self._start
        path = self._read_key((), PartKind.HEADER_KEY)
        name = self._text[name_start : self._end]
        if self._next not in ("]", "\n"):
            extent = Extent(name_start, self._skip_to("]", "\n").end)
            self._problem(
                extent, "A name with other signs than `-` and `_` needs quotes. Add them."
            )
        closers = 0
        while self._take("]"):
            closers += 1
        extent = Extent(start, self._end)
        is_item = is_array or path in self._array_lengths
        if is_item != is_array or closers != (2 if is_array else 1):
            header = f"[[{name}]]" if is_item else f"[{name}]"
            self._problem(extent, "The brackets are wrong.", header)
        if is_item:
            self._array_lengths[path] = self._array_lengths.get(path, 0) + 1
            path = self._last_item(path)
        self.parts.append(Part(PartKind.HEADER, path, extent))
        return path

    def _last_item(self, path: KeyPath) -> KeyPath:
        """Resolves a header's key that names an array of tables to the latest of those."""
        return (*path, self._array_lengths[path] - 1) if path in self._array_lengths else path

    def _read_key(self, path: KeyPath, kind: PartKind) -> KeyPath:
        for _ in range(_DEEPEST):
            text, extent = self._next, self._advance()
            name = text if _BARE_KEY.fullmatch(text) else scalar_value(text)
            if not isinstance(name, str):
                self._problem(extent, "This name needs a quote at each end.")
                name = text.strip("\"'")
            path = (*self._last_item(path), name)
            self.parts.append(Part(kind, path, extent))
            if not self._take("."):
                break
            if not _KEY_START.match(self._next):
                self._problem(Extent(extent.start, self._end), "Write a name after the dot.")
                break
        return path

    def _read_pair(self, table: KeyPath, ends: tuple[str, ...]) -> None:
        if not _KEY_START.match(self._next):
            self._problem(
                self._skip_to(*ends), "Write `key = value` here, or `#` before a comment."
            )
            return
        start = self._start
        path = self._read_key(table, PartKind.KEY)
        key = self._text[start : self._end]
        has_equals = self._take("=")
        if self._next in ends:
            message = f"{code(key)} has no value. Write {code(f'{key} = VALUE')}."
            self._problem(Extent(start, self._end), message)
        elif not has_equals:
            self._take(":")
            message = f"{code(key)} needs `=` before its value."
            self._problem(Extent(start, self._end), message, f"{key} =")
        self._read_value(path, ends)

    def _read_value(self, path: KeyPath, ends: tuple[str, ...]) -> None:
        if self._next not in _CLOSERS:
            self.parts.append(Part(PartKind.SCALAR, path, self._read_scalar(ends)))
            return
        kind = PartKind.ARRAY if self._next == "[" else PartKind.INLINE_TABLE
        closer, last = _CLOSERS[self._next], self._pairs.get(self._index)
        place, start = len(self.parts), self._advance().start
        if len(path) < _DEEPEST:
            self._read_contents(path, closer, is_closed=last is not None)
        elif last is not None:
            self._index = last
        else:
            self._skip_to("\n")
        if not self._take(closer):
            repair = Replacement(self._end, self._end, closer if closer == "]" else " }")
            self._is_open = True
            # After a comma, the table may be meant to go on in the next line.
            is_cut = closer == "}" and self._text[self._end - 1] in ",;"
            extent, message = Extent(start, self._end), f"This has no closing `{closer}`."
            self.problems.append(TomlProblem(extent, message, None if is_cut else repair))
        self.parts.insert(place, Part(kind, path, Extent(start, self._end)))

    def _read_contents(self, path: KeyPath, closer: str, *, is_closed: bool) -> None:
        """Reads what stands between brackets. Where they are not closed, it ends with the items."""
        count, is_table = 0, closer == "}"
        # Where the last item ends, until a comma follows it.
        item_end: int | None = None
        comma: Extent | None = None
        while self._next != closer and (is_closed or self._next != "]"):
            if self._next == "\n":
                if not self._cross_lines(is_table=is_table, is_closed=is_closed):
                    break
            elif self._next in (",", ";"):
                sign, comma = self._next, self._advance()
                if item_end is None:
                    self._problem(comma, "Nothing stands before this separator.", "")
                elif sign == ";":
                    self._problem(comma, "A comma separates these, not a semicolon.", ",")
                item_end = None
            else:
                if item_end is not None:
                    self.problems.append(self._missing_comma(item_end))
                if is_table:
                    self._read_pair(path, ends=(",", ";", closer, "\n"))
                else:
                    self._read_value((*path, count), ends=(",", ";", closer, "\n"))
                count, item_end, comma = count + 1, self._end, None
        if is_table and comma and self._next == closer:
            self._problem(comma, "A table in braces has no comma at its end.", "")

    def _missing_comma(self, item_end: int) -> TomlProblem:
        extent = Extent(*self._tokens[self._index].span())
        if extent.start == item_end:
            return TomlProblem(extent, f"A quote or a comma is missing before {code(self._next)}.")
        message = f"A comma is missing before {code(self._next)}."
        return TomlProblem(extent, message, Replacement(item_end, item_end, ","))

    def _cross_lines(self, *, is_table: bool, is_closed: bool) -> bool:
        """Moves on to the next line that is not empty, if the brackets go on there."""
        following = range(self._index, len(self._tokens))
        index = next((each for each in following if self._tokens[each][0] != "\n"), None)
        if index is None:
            return False
        start = self._tokens[index].start()
        is_item = self._tokens[index][0][0] in "{\"'" and not _PAIR_START.match(self._text, start)
        if not is_closed and (is_table or not is_item):
            return False
        if is_table and not self._is_split:
            self._is_split = True
            gap, last = Extent(self._end, start), self._tokens[self._index - 1]
            repair = None if "#" in self._text[slice(*gap)] else Replacement(*gap, " ")
            message = "A table in braces stands on one line."
            self.problems.append(TomlProblem(Extent(*last.span()), message, repair))
        self._index = index
        return True

    def _read_scalar(self, ends: tuple[str, ...]) -> Extent:
        """Reads a string, which is one token, or a number or date, which may be several."""
        if self._next in ends:
            return Extent(self._end, self._end)
        is_string, start = self._next[0] in "\"'", self._advance().start
        while not (is_string or self._is_past_scalar(ends)):
            self._advance()
        return Extent(start, self._end)

    def _is_past_scalar(self, ends: tuple[str, ...]) -> bool:
        text, start = self._text, self._start
        if self._next in ends:
            return "}" not in ends or not _COMMA_IN_NUMBER.match(text, start)
        # The next key or item starts here, though no comma or line break stands before it.
        return start > self._end and ("]" in ends or bool(_PAIR_START.match(text, start)))
