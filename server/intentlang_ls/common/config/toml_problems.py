"""Says why a text is not TOML, for the command line and the editors alike.

A repair is given only once it has been tried: it mends every slip of its statement, the result is
TOML, each value that it respells has its key's type, and no key is lost.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from operator import eq
from typing import Any, NamedTuple

from intentlang_ls.common.config.key_paths import home_of, type_at
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import KeyPath, dotted
from intentlang_ls.common.config.toml_draft import QUOTES, TomlDraft
from intentlang_ls.common.config.toml_layout import (
    Extent,
    Layout,
    Part,
    PartKind,
    Replacement,
    Statement,
    TomlProblem,
    scalar_value,
)
from intentlang_ls.common.config.toml_values import is_value_of, objection, respelling
from intentlang_ls.common.config.value_types import ListOf, MapOf, ValueType
from intentlang_ls.common.text import code

_ERROR_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
# A string may lack its quote before any of these, or at the start of a key or value.
_QUOTE_PLACE = re.compile(r"(?<=\S)(?=[ \t]*(?:[,}\]#=]|\r?$))|(?:^|[=\[{,])[ \t]*(?=\w)", re.M)
_STRAY_QUOTE = re.compile("['“”‘’]")
_SWALLOWED_KEY = re.compile(r"\w\s*=(?!=)")
# Each slip reads its statement again, so these bound the work for a text that is no TOML at all.
_MOST_SLIPS = 30
_LONGEST_MENDED = 4000


def toml_problems(
    draft: TomlDraft, schema: ValueType[Any] | None, first_line: int = 1
) -> Iterator[TomlProblem]:
    """Yields at most one problem for each line, and some exactly if tomllib refuses the text.

    `first_line` is the line of its file on which the draft starts.
    """
    if draft.error is None:
        return
    layout = draft.layout
    extents = [each.extent for each in layout.problems] + [x.extent for x in draft.malformed]
    starts = [each.extent.start for each in layout.statements]
    broken = sorted({bisect_right(starts, each.start) - 1 for each in extents})
    taken = {layout.line_of(each.start) for each in extents}
    # Where a broken line follows an open bracket, nobody can tell which of the two holds what.
    cut = {a for a, b in pairwise(broken) if b == a + 1 and layout.statements[a].is_open}
    for index in broken:
        may_mend = cut.isdisjoint([index - 1, index])
        yield from _statement_problems(
            draft.text, layout.statements[index], schema, may_mend=may_mend
        )
    for part in draft.repeats:
        if (line := layout.line_of(part.extent.start)) not in taken:
            taken.add(line)
            yield _repeat_problem(draft, part, schema, first_line)
    if not taken:
        yield _rare_problem(draft, draft.error)


def _statement_problems(
    whole: str, statement: Statement, schema: ValueType[Any] | None, *, may_mend: bool
) -> Iterator[TomlProblem]:
    start, text = statement.extent.start, whole[slice(*statement.extent)]
    reading = _Reading(TomlDraft(text), statement.table, schema)
    slips, mended = reading.slips(), reading.mended() if may_mend else None
    if mended is not None and "\r\n" in whole:
        mended = re.sub("\r?\n", "\r\n", mended)
    line_of = reading.draft.layout.line_of
    for _, on_line in groupby(slips, key=lambda each: line_of(each.extent.start)):
        extent, message, own = next(on_line)
        repair = shown = None if mended is None else _difference(text, mended, extent)
        if repair and "\n" in repair.text + text[repair.start : repair.end]:
            # A repair of several lines is too long to quote, but that of one value is not.
            shown = own if own and (own.start, own.end) == extent else None
        if shown and shown.text:
            message += f" Write {code(shown.text)}."
        yield TomlProblem(extent.shifted(start), message, repair and repair.shifted(start))


class _Reading(NamedTuple):
    """One statement, read by itself."""

    draft: TomlDraft
    table: KeyPath
    schema: ValueType[Any] | None

    def slips(self) -> list[TomlProblem]:
        """Returns the slips line by line, and on a line the likeliest cause of the others first."""
        draft, layout = self.draft, self.draft.layout
        slips = [*map(self._value_slip, draft.malformed), *layout.problems]
        # An inner slip, such as a comma in a string, hides the brackets around it.
        slips.sort(key=lambda each: (each.extent.end, -each.extent.start))
        if slips and (cause := self._missing_quote() or self._missing_brackets()):
            slips.insert(0, cause)
        return sorted(slips, key=lambda each: layout.line_of(each.extent.start))

    def mended(self) -> str | None:
        """Returns the statement with all its slips mended, or None if that cannot be done."""
        if len(self.draft.text) > _LONGEST_MENDED:
            return None
        reading = self
        for _ in range(_MOST_SLIPS):
            if reading.draft.error is None:
                return reading.draft.text if self._keeps_keys(reading.draft) else None
            repair = next((each.repair for each in reading.slips()), None)
            if repair is None:
                return None
            reading = self._replace(draft=TomlDraft(repair.applied_to(reading.draft.text)))
        return None

    def _keeps_keys(self, mended: TomlDraft) -> bool:
        """Returns whether each key is still there, and no added brace has left one astray."""
        # A curly quote that is left may have been meant to end its string, before another key.
        if _keys(self.draft) - _keys(mended) or re.search("[“”]", mended.text):
            return False
        has_new_brace = mended.text.count("}") > self.draft.text.count("}")
        return not (has_new_brace and self.schema) or all(map(self._type_at, mended.layout.keys))

    def _type_at(self, path: KeyPath) -> ValueType[Any] | None:
        return type_at(self.schema, (*self.table, *path)) if self.schema else None

    def _value_slip(self, part: Part) -> TomlProblem:
        text, wanted = self.draft.text[slice(*part.extent)], self._type_at(part.path)
        if text[0] in "\"'":
            message = "This string is not valid. Write a backslash in it as `\\\\`."
            is_closed = len(text) > 1 and text.endswith(text[0])
            return TomlProblem(part.extent, message if is_closed else "This string is not closed.")
        message = f"{code(text)} is not a TOML value."
        if text != text.strip():
            message = "A space here is not a plain one."
        if (meant := respelling(text, wanted)) is not None:
            return TomlProblem(part.extent, message, Replacement(*part.extent, meant))
        if wanted and (reason := objection(text, wanted, part.path)):
            message += f" {reason.partition(', not ')[0].rstrip('.?')}."
        return TomlProblem(part.extent, message)

    def _missing_quote(self) -> TomlProblem | None:
        """Finds the one quote with which the statement is TOML. Its lack misplaces all after it."""
        text = self.draft.text
        if len(text) > _LONGEST_MENDED or not any(each in text for each in "\"'"):
            return None
        for repair in _quote_repairs(text):
            if scalar_value(f"0\n{repair.applied_to(text)}") is None:
                continue
            layout = Layout(mended := repair.applied_to(text))
            word = layout.word_at(repair.start)
            string = mended[slice(*word.extent)] if word else ""
            wanted = self._type_at(word.path) if word and word.kind is PartKind.SCALAR else None
            is_quoted = string.startswith(repair.text) and string.endswith(repair.text)
            if not (
                word and is_quoted and repair.start in (word.extent.start, word.extent.end - 1)
            ):
                continue
            if not _SWALLOWED_KEY.search(string) and is_value_of(string, wanted):
                extent = Extent(word.extent.start, word.extent.end + len(text) - len(mended))
                return TomlProblem(extent, "This string needs a quote at each end.", repair)
        return None

    def _missing_brackets(self) -> TomlProblem | None:
        """Finds a list or a table that is written without its brackets."""
        text, parts = self.draft.text, self.draft.layout.parts
        value = next((each for each in parts if each.kind is not PartKind.KEY), None)
        if value is None or value.kind is not PartKind.SCALAR or value.extent.start == len(text):
            return None
        extent, wanted = Extent(value.extent.start, len(text)), self._type_at(value.path)
        written = text[extent.start :]
        if isinstance(wanted, ListOf) and "=" not in written:
            repair = Replacement(*extent, f"[{written.removesuffix(']')}]")
            return TomlProblem(extent, "A list stands in square brackets.", repair)
        if isinstance(wanted, TableOf | MapOf) and re.match(r"""("[^"]*"|[\w-]+) *=""", written):
            repair = Replacement(*extent, f"{{ {written.removesuffix('}').rstrip()} }}")
            return TomlProblem(extent, "A table stands in braces.", repair)
        return None


def _quote_repairs(text: str) -> Iterator[Replacement]:
    """Yields each way to turn another kind of quote into a plain one, or to add one."""
    yield from (Replacement(*each.span(), '"') for each in _STRAY_QUOTE.finditer(text))
    for quote in "\"'":
        if text.count(quote) % 2:
            places = (each.end() for each in _QUOTE_PLACE.finditer(text))
            yield from (Replacement(place, place, quote) for place in places)


def _keys(draft: TomlDraft) -> Counter[str]:
    """Counts the keys that have their `=`. Without one, a word may be a piece of a string."""
    keys = (each for each in draft.layout.parts if each.kind is PartKind.KEY)
    given = (each for each in keys if draft.text[each.extent.end :].lstrip().startswith("="))
    return Counter(str(each.path[-1]).strip(QUOTES) for each in given)


def _difference(text: str, mended: str, marked: Extent) -> Replacement:
    """Returns the whole words in which two texts differ, together with the marked ones."""
    start = min(_shared_length(text, mended), marked.start)
    same_end = _shared_length(text[start:][::-1], mended[start:][::-1])
    end = max(len(text) - same_end, marked.end)
    while start and text[start - 1] not in " \t\n[{":
        start -= 1
    return Replacement(start, end, mended[start : len(mended) - (len(text) - end)])


def _shared_length(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _repeat_problem(
    draft: TomlDraft, part: Part, schema: ValueType[Any] | None, first_line: int
) -> TomlProblem:
    header = ""
    if schema and part.kind is PartKind.HEADER:
        wanted = type_at(schema, part.path)
        if isinstance(wanted, ListOf) and part.path not in draft.layout.values:
            header = f"[[{dotted(part.path)}]]"
        elif wanted is None and (home := home_of(schema, part.path)):
            header = home.own_header
    if header:
        message = f"This header may stand only once. Write {code(header)} for each."
        return TomlProblem(part.extent, message, Replacement(*part.extent, header))
    paths = (part.path[:length] for length in range(len(part.path), 0, -1))
    line = next((draft.layout.lines[each] for each in paths if each in draft.layout.lines), 1)
    name = code(dotted(part.path[-1:]) or dotted(part.path))
    message = f"{name} is given on line {first_line - 1 + line} already. Keep only one."
    return TomlProblem(part.extent, message)


def _rare_problem(draft: TomlDraft, error: str) -> TomlProblem:
    """Words a breach of one of TOML's rarer rules as tomllib does."""
    place, starts = _ERROR_PLACE.search(error), draft.layout.line_starts
    start = starts[min(int(place[1]), len(starts)) - 1] if place and place[1] else 0
    line = re.split("[\r\n]", draft.text[start:], maxsplit=1)[0]
    return TomlProblem(Extent(start, start + len(line)), f"{_ERROR_PLACE.sub('', error)}.")
