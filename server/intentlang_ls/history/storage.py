"""Reads and appends to the history's file of JSON Lines, within a limit on its size."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.signals import deferred_signals
from intentlang_ls.logs.json_lines import JsonObject, parse_line
from intentlang_ls.workspace.files import file_error, open_regular_file

MAX_HISTORY_BYTES = 256 * 2**20
_LIMIT = f"the limit of {MAX_HISTORY_BYTES >> 20} MiB"


def read_objects(path: Path) -> Iterator[JsonObject]:
    """Yields the object on each line, and an empty one for a line that holds anything else."""
    try:
        with open_regular_file(path) as stream:
            if os.fstat(stream.fileno()).st_size > MAX_HISTORY_BYTES:
                raise UserError(f"{relative(path)}: larger than {_LIMIT}")
            for value in (parse_line(line) for line in stream if line.strip()):
                yield value if isinstance(value, dict) else {}
    except OSError as error:
        raise file_error(path, error) from None


def append_objects(path: Path, objects: Iterable[JsonObject]) -> None:
    """Appends in one write, which the system does not interleave with that of another process."""
    data = bytearray()
    for each in objects:
        data += f"{json.dumps(each)}\n".encode()
    try:
        path.parent.mkdir(exist_ok=True)
        with deferred_signals(), path.open("a+b", buffering=0) as stream:
            if size := stream.seek(0, os.SEEK_END):
                stream.seek(size - 1)
                if stream.read(1) != b"\n":
                    data[:0] = b"\n"  # The last line is torn.
            if size + len(data) > MAX_HISTORY_BYTES:
                raise UserError(f"{relative(path)}: would grow past {_LIMIT}; move it away")
            while data:
                del data[: stream.write(data)]
    except OSError as error:
        raise file_error(path, error) from None
