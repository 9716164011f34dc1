"""Streams the JSON objects of a log, whether they stand on lines, in a list or in a document."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.logs.json_lines import JsonObject, parse_line
from intentlang_ls.logs.scanner import DamagedJson, Scanner
from intentlang_ls.logs.values import as_object
from intentlang_ls.workspace.files import file_error, open_regular_file

_CHUNK_BYTES = 2**20
_ENTRIES_BETWEEN_REPORTS = 100
# A list of objects that goes on after its first line, or an object whose keys do.
_DOCUMENT = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*+(?:\[\s*+(?:\]|\{(?!.*\][ \t\r]*+\n))|\{(?:.*[\[{,])?[ \t\r]*+\n[ \t"])'
)


def read_entries(path: Path, progress: Progress) -> Iterator[JsonObject]:
    """Yields each entry of a log, and an empty object for a line or item that is no object."""
    try:
        with open_regular_file(path) as stream:
            size = os.fstat(stream.fileno()).st_size
            for number, value in enumerate(_values(stream)):
                if number % _ENTRIES_BETWEEN_REPORTS == 0:
                    progress(min(stream.tell(), size), size)
                yield as_object(value)
            progress(size, size)
    except OSError as error:
        raise file_error(path, error) from None
    except DamagedJson as error:
        raise UserError(f"{relative(path)}:{error}") from None


def _values(stream: BinaryIO) -> Iterator[object]:
    is_document = _DOCUMENT.match(stream.read(_CHUNK_BYTES))
    stream.seek(0)
    if is_document:
        yield from Scanner(iter(lambda: stream.read(_CHUNK_BYTES), b"")).entries()
        return
    while line := stream.readline(_CHUNK_BYTES):
        if len(line) == _CHUNK_BYTES:
            yield from _values_of_long_line(_chunks_of_line(line, stream))
        elif not line.isspace():
            value = parse_line(line)
            if isinstance(value, list) and value and isinstance(value[0], dict):
                yield from value
            else:
                yield value


def _chunks_of_line(chunk: bytes, stream: BinaryIO) -> Iterator[bytes]:
    yield chunk
    while not chunk.endswith(b"\n") and (chunk := stream.readline(_CHUNK_BYTES)):
        yield chunk


def _values_of_long_line(chunks: Iterator[bytes]) -> Iterator[object]:
    try:
        yield from Scanner(chunks).entries()
    except DamagedJson:
        for _ in chunks:
            pass  # The rest of a damaged line is skipped with it.
        yield None
