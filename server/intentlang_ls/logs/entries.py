"""Streams the entries of a log's file, whether they stand on lines, in a document or in a table."""

import re
from collections.abc import Iterator
from functools import partial
from io import StringIO
from itertools import chain
from typing import TextIO

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.logs.containers import prefix_length
from intentlang_ls.logs.inputs import LogFile, open_log_file
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.line_values import values_on_lines
from intentlang_ls.logs.scanner import MAX_ENTRY_LENGTH, DamagedLog, Scanner
from intentlang_ls.logs.spreadsheets import Header, find_header, read_rows

_CHUNK_LENGTH = 2**20
_ENTRIES_BETWEEN_REPORTS = 100
# A list of objects that goes on after its first line, or an object whose keys do.
_DOCUMENT = re.compile(r'\s*+(?:\[\s*+(?:\]|\{(?!.*\][ \t]*+\n))|\{(?:.*[\[{,])?[ \t]*+\n[ \t"])')
# In a cell of CSV, the quotes of JSON are doubled.
_JSON_KEY = re.compile(r'\{\s*"[^"]')
_TABLE_NAME = re.compile(r"\.[ct]sv\b", re.IGNORECASE)


def read_entries(file: LogFile, progress: Progress) -> Iterator[JsonObject]:
    """Yields each entry of a file, and an empty object for a line or item that is no object."""
    try:
        with open_log_file(file) as (text, bytes_read):
            for number, value in enumerate(_values(text, file.path.name)):
                if number % _ENTRIES_BETWEEN_REPORTS == 0:
                    progress(min(bytes_read(), file.size), file.size)
                yield value if isinstance(value, dict) else {}
            progress(file.size, file.size)
    except DamagedLog as error:
        raise UserError(f"{file.name}:{error}") from None


def _values(text: TextIO, name: str) -> Iterator[object]:
    """Tells the layout from the start of the text, which is kept, since a pipe cannot go back."""
    head = text.read(_CHUNK_LENGTH)
    if _DOCUMENT.match(head):
        return Scanner(chain([head], iter(partial(text.read, _CHUNK_LENGTH), ""))).entries()
    head += text.readline(_CHUNK_LENGTH)
    header = _table_header(head, name)
    longest = MAX_ENTRY_LENGTH if header else _CHUNK_LENGTH
    lines = chain(StringIO(head), iter(partial(text.readline, longest), ""))
    return read_rows(lines, header) if header else values_on_lines(lines, _CHUNK_LENGTH)


def _table_header(head: str, name: str) -> Header | None:
    if not _TABLE_NAME.search(name) and (_JSON_KEY.search(head) or prefix_length(head)):
        return None
    return find_header(head)
