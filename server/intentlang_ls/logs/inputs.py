"""Finds the logs that a command line names, and opens their files as text."""

import errno
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar, cast

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import identity, relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.workspace.files import cause_of, file_error, open_regular_file

# Every other path is absolute, so none equals this one.
STDIN = Path("-")
_GZIP_MAGIC = b"\x1f\x8b"
_PACKED = re.compile(r"\.(bz2|xz|zst|lz4|zip|7z|tgz|tar|tar\.gz|xlsx?|ods)$", re.IGNORECASE)
_NO_LOG = frozenset([".ias", ".toml", ".yaml", ".yml", ".md", ".lock", ".pid", ".pos"])
# Rotation adds a number, as in `app.log.2`, or a date, as in `app-2026-05-01T10-00.log`.
_ROTATION = re.compile(r"[._-](?P<date>\d{4}-?\d\d-?\d\d(?:[T._-]?\d+)*)|\.(?P<number>\d+)(?=\.|$)")


class LogFile(NamedTuple):
    """A file, a pipe or standard input."""

    path: Path
    # The bytes on disk, which are 0 for a pipe.
    size: int

    @property
    def name(self) -> str:
        return "standard input" if self.path == STDIN else relative(self.path)

    @property
    def is_inherited(self) -> bool:
        """Whether it is a pipe, or a descriptor like `/dev/fd/9`, that a new process may lack."""
        return self.path == STDIN or self.path.parent.name == "fd" or self.path.is_fifo()


class Log(NamedTuple):
    """Files that are read as one, the oldest first, since a trace may go on in the next."""

    name: str
    files: list[LogFile]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


Part = TypeVar("Part", Log, LogFile)


class OpenLogFile(NamedTuple):
    """The text of a file, and a function that tells how many of its bytes have been read."""

    text: TextIO
    bytes_read: Callable[[], int]


def find_logs(paths: Iterable[Path]) -> list[Log]:
    """Returns a log for each folder, and for each file with its rotated or numbered parts.

    A file is in one log only, however often it is named.
    """
    groups: dict[Path, list[Path]] = {}
    seen: set[str] = set()
    for path in paths:
        is_folder = path != STDIN and os.path.isdir(path)  # noqa: PTH112
        for file in _files_in(path) if is_folder else [path]:
            if identity(file) not in seen:
                seen.add(identity(file))
                groups.setdefault(path if is_folder else _unrotated(file), []).append(file)
    logs = []
    for group, members in groups.items():
        files = [_log_file(each) for each in sorted(members, key=_oldest_first)]
        logs.append(Log(_log_name(group, files), files))
    return logs


def with_progress(parts: Sequence[Part], progress: Progress) -> Iterator[tuple[Part, Progress]]:
    """Yields each log or file with a function that reports its progress as a part of the whole."""
    done, total = 0, sum(part.size for part in parts)

    def advance(done_in_part: int, _size_of_part: int) -> None:
        progress(done + done_in_part, total)

    for part in parts:
        yield part, advance
        done += part.size


def _log_name(group: Path, files: list[LogFile]) -> str:
    if group in files[0].path.parents and group.is_dir():
        return relative(group)
    return files[0].name if len(files) == 1 else f"{files[0].name} to {files[-1].name}"


def _files_in(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise file_error(Path(error.filename), error)

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = (name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        files += (path for path in paths if path.suffix not in _NO_LOG and path.is_file())
    if not files:
        raise UserError(f"{relative(folder)}: a folder with no log in it")
    return sorted(files)


def _unrotated(path: Path) -> Path:
    """Returns what the parts of one log have in common: their name without its numbers."""
    return path.parent / re.sub(r"[._-]?\d+", "", _ROTATION.sub("", path.name.removesuffix(".gz")))


def _oldest_first(path: Path) -> tuple[Path, bool, str, int]:
    """Sorts a higher number or an earlier date first, and the file that has neither last."""
    mark = _ROTATION.search(path.name)
    date, number = (mark["date"] or "", int(mark["number"] or 0)) if mark else ("", 0)
    return _unrotated(path), mark is None, date, -number


def _log_file(path: Path) -> LogFile:
    if _PACKED.search(path.name):
        raise UserError(
            f"{relative(path)}: a log is text, plain or in gzip; unpack this, or save it as CSV"
        )
    try:
        return LogFile(path, 0 if path == STDIN else path.stat().st_size)
    except OSError as error:
        raise file_error(path, error) from None


@contextmanager
def open_log_file(file: LogFile) -> Iterator[OpenLogFile]:
    """Opens a file as text. Raises `UserError` where it cannot be opened, or read to its end."""
    try:
        with ExitStack() as stack:
            raw = _open_bytes(file.path, stack)
            data = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(_GZIP_MAGIC) else raw
            # A stray byte in a message must not cost the failure that the line reports.
            text = io.TextIOWrapper(data, encoding="utf-8-sig", errors="replace")
            stack.callback(text.detach)
            yield OpenLogFile(text, raw.tell if raw.seekable() else lambda: 0)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise UserError(f"{file.name}: the gzip data is damaged or cut off") from None
    except OSError as error:
        raise UserError(f"{file.name}: {cause_of(error, file.path)}") from None


def _open_bytes(path: Path, stack: ExitStack) -> io.BufferedReader:
    if path != STDIN:
        stream = stack.enter_context(path.open("rb") if path.is_fifo() else open_regular_file(path))
        return cast(io.BufferedReader, stream)
    if sys.stdin.isatty():
        raise OSError(errno.EINVAL, "a terminal; pipe a log into the command")
    buffered: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
    stack.callback(buffered.detach)
    return buffered
