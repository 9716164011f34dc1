"""Reads a table of calls, as a spreadsheet or a database saves it, as one entry for each row."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import StringIO
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple

from intentlang_ls.common.text import quoted
from intentlang_ls.logs.json_lines import JsonObject, parse_line
from intentlang_ls.logs.scanner import MAX_ENTRY_LENGTH, DamagedLog
from intentlang_ls.logs.spans.langfuse import respelt_header

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 30
_FRACTION = re.compile(r"\d+([.,])(\d{1,2}|\d{4,})|0([.,])\d{3}")
_THOUSANDS_OR_FRACTION = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SLASHED_DATE = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)/\d{4}\b")
_NAMED_DATE = re.compile(r"\d\d?[ -][A-Z][a-z]{2,8}[ -]\d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4}")
_NAMED_DATE_FORMATS = ("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_CLOCK_FORMATS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
_COLUMN_NAME = re.compile(r"(?:[^\W\d]|@)[\w .()\[\]/$%#?-]{0,60}")


class AmbiguousNumber(str):
    """A cell such as `1.250`, in a table that does not show what its decimal mark is."""

    __slots__ = ()


class Header(NamedTuple):
    """Where the names of a table's columns stand."""

    separator: str
    # How many rows, such as a title, come before it.
    row: int
    # The mark of the fractions in the opening rows, if they have any and agree.
    decimal_mark: str | None = None
    # The format of a date such as `01/05/2026`, if the others show whether the day comes first.
    date_format: str | None = None


def find_header(head: str) -> Header | None:
    """Returns the first of the opening rows with the most names in it, if it has two or more."""
    opening = list(islice(StringIO(head), _ROWS_SEARCHED))
    names: Counter[Header] = Counter()
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            for number, row in enumerate(csv.reader(opening, delimiter=separator)):
                found = {cell for cell in row if _COLUMN_NAME.fullmatch(cell.strip())}
                names[Header(separator, number)] = len(found)
    header = max(names, key=lambda each: (names[each], -each.row), default=None)
    if header is None or names[header] < 2:
        return None
    return header._replace(
        decimal_mark=_decimal_mark(opening, header.separator), date_format=_date_format(head)
    )


def _date_format(text: str) -> str | None:
    formats = {
        "%d/%m/%Y" if int(first) > 12 else "%m/%d/%Y"
        for first, second in _SLASHED_DATE.findall(text)
        if max(int(first), int(second)) > 12
    }
    return formats.pop() if len(formats) == 1 else None


def _as_iso_time(cell: str, date_formats: Iterable[str]) -> str:
    """Returns a date in ISO 8601, or the cell as it is where no format fits."""
    for date, clock in product(date_formats, _CLOCK_FORMATS):
        with suppress(ValueError):
            return datetime.strptime(cell, date + clock).replace(tzinfo=UTC).isoformat()
    return cell


def _decimal_mark(lines: list[str], separator: str) -> str | None:
    marks = set()
    with suppress(csv.Error):
        for cell in chain.from_iterable(csv.reader(lines, delimiter=separator)):
            if fraction := _FRACTION.fullmatch(cell.strip()):
                marks.add(fraction[1] or fraction[3])
    return marks.pop() if len(marks) == 1 else None


def read_rows(lines: Iterable[str], header: Header) -> Iterator[JsonObject]:
    """Yields each row below the header by the names of its columns. An empty cell is None."""
    csv.field_size_limit(MAX_ENTRY_LENGTH)
    # Unless the reader is strict, a quote that is never closed swallows the rows below it.
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    try:
        written = next(islice(rows, header.row, None), [])
        names = respelt_header(written)
        if twice := [name for name, count in Counter(names).items() if name and count > 1]:
            raise DamagedLog(reader.line_num, f"two columns are named {quoted(twice[0])}")
        for cells in rows:
            if any(cells[len(names) :]):
                problem = "more cells than the header has; a text with the separator needs quotes"
                raise DamagedLog(reader.line_num, problem)
            if any(cells) and cells != written:
                yield {
                    name: _value(cell, header) for name, cell in zip_longest(names, cells) if name
                }
    except csv.Error as error:
        raise DamagedLog(reader.line_num, f"not CSV: {error}") from None


def _value(cell: str | None, header: Header) -> object:
    """Returns a cell's text, with a number or date in one spelling, or the object in its JSON."""
    if cell and cell.startswith("{") and (value := parse_line(cell)) is not None:
        return value
    if cell and header.date_format and _SLASHED_DATE.match(cell):
        return _as_iso_time(cell, [header.date_format])
    if cell and _NAMED_DATE.match(cell):
        return _as_iso_time(cell, _NAMED_DATE_FORMATS)
    if cell and (number := _THOUSANDS_OR_FRACTION.fullmatch(cell)):
        if header.decimal_mark:
            return cell.replace(number[1], "." if number[1] == header.decimal_mark else "")
        # Semicolons come from countries where a point may set thousands apart.
        if number[1] == "," or header.separator == ";":
            return AmbiguousNumber(cell)
    return cell or None
