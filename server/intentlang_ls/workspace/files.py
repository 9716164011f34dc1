"""A file's content, and how single files on disk are read and written.

The files of a project are read through a `FileSystem`, so that they need not be on disk.
"""

import codecs
import errno
import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.signals import deferred_signals
from intentlang_ls.workspace.locked_files import is_locked, retry_if_locked
from intentlang_ls.workspace.staged_file import StagedFile

MAX_FILE_BYTES = 32 * 2**20


class Content(NamedTuple):
    """A file's text with its line ends as they are, and whether a byte-order mark precedes it."""

    text: str
    has_bom: bool = False

    @property
    def data(self) -> bytes:
        """Returns the file's bytes. Decoding loses nothing, so they equal those that were read."""
        return self.text.encode("utf-8-sig" if self.has_bom else "utf-8")


def file_error(path: Path, error: OSError) -> UserError:
    """Returns the error that tells the user why the system refused this path."""
    return UserError(f"{relative(path)}: {cause_of(error, path)}")


def cause_of(error: OSError, path: Path) -> str:
    """Returns why the system refused a path, in the same words on Windows as elsewhere."""
    if isinstance(error, FileNotFoundError):
        return os.strerror(errno.ENOENT)
    if isinstance(error, PermissionError) and is_locked(path):
        return "another program has it open; close it there, and try again"
    return str(error.strerror)


def open_regular_file(path: Path) -> BinaryIO:
    """Opens a file on disk. A pipe or a device is refused, since reading it might never end."""
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise IsADirectoryError(errno.EISDIR, "a folder; name a file")
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "not a regular file")
    return retry_if_locked(lambda: path.open("rb"))


def read_bytes(path: Path, open_file: Callable[[Path], BinaryIO] = open_regular_file) -> bytes:
    """Returns a file's bytes, up to one past the limit, by which `decode` knows to refuse it."""
    try:
        with open_file(path) as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise file_error(path, error) from None


def decode(data: bytes, path: Path) -> Content:
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{relative(path)}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        return Content(data.decode("utf-8-sig"), data.startswith(codecs.BOM_UTF8))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{relative(path)}: not UTF-8 (line {line}); save it as UTF-8") from None


def read_file(path: Path) -> Content:
    return decode(read_bytes(path), path)


def read_text(path: Path) -> str:
    return read_file(path).text


def write_text(path: Path, text: str) -> None:
    """Replaces a file that is ours alone, whatever it holds. Users' files go through `writer`."""
    try:
        with deferred_signals(), StagedFile(path, text.encode()) as staged:
            retry_if_locked(staged.commit)
    except OSError as error:
        raise file_error(path, error) from None
