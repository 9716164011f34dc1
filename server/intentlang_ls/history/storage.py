"""Reads, appends to and rewrites the history's file of JSON Lines, within a limit on its size."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.signals import deferred_signals
from intentlang_ls.logs.json_lines import JsonObject, parse_line
from intentlang_ls.workspace.files import file_error, open_regular_file, write_text
from intentlang_ls.workspace.folder_lock import folder_lock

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


def _make_ignored_folder(folder: Path) -> None:
    """Makes the folder, with a `.gitignore` that keeps it out of git unless it has one."""
    folder.mkdir(exist_ok=True)
    with suppress(FileExistsError), (folder / ".gitignore").open("x", encoding="utf-8") as stream:
        stream.write("# Made by intentlang. This folder holds failures from your logs.\n*\n")


def rewrite_objects(path: Path, objects: Iterable[JsonObject]) -> None:
    """Replaces the file in one step by objects that are read from it meanwhile."""
    try:
        _make_ignored_folder(path.parent)
        size = path.stat().st_size
        text = "".join(f"{json.dumps(each)}\n" for each in objects)
        if path.stat().st_size != size:
            raise UserError(f"{relative(path)}: another process added to it; run this again")
    except OSError as error:
        raise file_error(path, error) from None
    write_text(path, text)


def append_objects(path: Path, objects: Iterable[JsonObject]) -> None:
    """Appends under the folder's lock: on Windows, two appends at once overwrite each other."""
    data = bytearray()
    for each in objects:
        data += f"{json.dumps(each)}\n".encode()
    try:
        _make_ignored_folder(path.parent)
        with folder_lock(path.parent), deferred_signals(), path.open("a+b", buffering=0) as stream:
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
