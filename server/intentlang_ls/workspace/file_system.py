"""The one interface through which a project is found and read, and its implementation on disk.

Nothing here writes. Changes always go to the disk, through `writer`.
"""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from intentlang_ls.common import paths
from intentlang_ls.common.letter_case import as_stored, folded
from intentlang_ls.workspace import files
from intentlang_ls.workspace.files import Content


class FileStatus(NamedTuple):
    """What is at a path. A pipe or a device is neither a file nor a folder."""

    is_file: bool
    is_folder: bool
    # The version differs after the file has changed.
    version: Hashable = None


class FolderEntry(NamedTuple):
    """One name in a folder. A link to a folder is both a link and a folder."""

    name: str
    is_folder: bool
    is_link: bool = False


class FileSystem(ABC):
    """A tree of files, named by absolute paths.

    An implementation gives the five abstract methods. It must be picklable, because a large check
    hands it to other processes.
    """

    @abstractmethod
    def open(self, path: Path) -> BinaryIO:
        """Opens a file for reading, or raises `OSError`."""

    @abstractmethod
    def list_folder(self, folder: Path) -> list[FolderEntry]:
        """Returns a folder's entries in any order, or raises `OSError`."""

    @abstractmethod
    def status(self, path: Path) -> FileStatus | None:
        """Returns what the path leads to through any links, or None if nothing can be reached."""

    @abstractmethod
    def is_link(self, path: Path) -> bool:
        """Returns whether the path's last name is a symbolic link."""

    @abstractmethod
    def real_path(self, path: Path) -> Path:
        """Returns where a path leads through any links, in the letter case that is stored."""

    def identity(self, path: Path) -> str:
        """Returns the one key that all spellings of a file share, even of a new file."""
        return folded(str(self.real_path(path)))

    def as_stored(self, path: Path) -> Path:
        """Returns a path in the letter case that is stored, without following its links."""
        return path

    def exists(self, path: Path) -> bool:
        return self.status(path) is not None

    def is_file(self, path: Path) -> bool:
        return (status := self.status(path)) is not None and status.is_file

    def is_folder(self, path: Path) -> bool:
        return (status := self.status(path)) is not None and status.is_folder

    def read_bytes(self, path: Path) -> bytes:
        """Returns a file's bytes. This and the other `read_` methods raise `UserError`."""
        return files.read_bytes(path, self.open)

    def read_file(self, path: Path) -> Content:
        return files.decode(self.read_bytes(path), path)

    def read_text(self, path: Path) -> str:
        return self.read_file(path).text


class Disk(FileSystem):
    """The files as the operating system has them."""

    def open(self, path: Path) -> BinaryIO:
        return files.open_regular_file(path)

    def list_folder(self, folder: Path) -> list[FolderEntry]:
        with os.scandir(folder) as entries:
            return [FolderEntry(each.name, _is_folder(each), each.is_symlink()) for each in entries]

    def status(self, path: Path) -> FileStatus | None:
        try:
            found = path.stat()
        except (OSError, ValueError):
            return None
        version = found.st_mtime_ns, found.st_size, found.st_ino
        return FileStatus(stat.S_ISREG(found.st_mode), stat.S_ISDIR(found.st_mode), version)

    def is_link(self, path: Path) -> bool:
        return os.path.islink(path)  # noqa: PTH114 - `Path.is_symlink` can raise.

    def as_stored(self, path: Path) -> Path:
        return as_stored(path)

    def real_path(self, path: Path) -> Path:
        return paths.real_path(path)

    def identity(self, path: Path) -> str:
        return paths.identity(path)


DISK = Disk()


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # A link may lead to itself.
        return entry.is_dir()
    return False
