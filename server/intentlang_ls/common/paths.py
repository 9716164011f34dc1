"""Converts between the ways to name a file.

Messages name files from a base. On the command line that is the working directory. The server
passes its workspace folders to `paths_based_on` instead.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from intentlang_ls.common.letter_case import as_stored, folded


class PathBase:
    """Where relative paths start, which by default is the working directory."""

    def folder(self) -> Path:
        """Returns the folder from which a relative path is read."""
        return Path.cwd()

    def folder_for(self, path: Path) -> Path:
        """Returns the folder from which a message names `path`."""
        return self.folder()


_WORKING_DIRECTORY = PathBase()
_BASE = ContextVar("path_base", default=_WORKING_DIRECTORY)


@contextmanager
def paths_based_on(base: PathBase) -> Iterator[None]:
    """Uses `base` within the block, and in the tasks and callbacks that the block starts."""
    token = _BASE.set(base)
    try:
        yield
    finally:
        _BASE.reset(token)


def base_folder() -> Path:
    """Returns the folder from which a relative path is read."""
    return _BASE.get().folder()


def absolute(path: str | Path) -> Path:
    """Returns the path without `..`, but with symbolic links as the user spelt them."""
    whole = path if os.path.isabs(path) else base_folder() / path  # noqa: PTH117
    return Path(os.path.abspath(whole))  # noqa: PTH100


def real_path(path: Path) -> Path:
    """Returns where a path leads through any links, in the letter case that the disk has."""
    return as_stored(Path(os.path.realpath(path)))


def identity(path: Path) -> str:
    """Returns a key that is the same for every spelling of one file."""
    return folded(os.path.realpath(path))


def relative(path: Path, folder: Path | None = None) -> str:
    """Returns how to name `path` to somebody in `folder`, by default the base."""
    try:
        return os.path.relpath(path, folder or _BASE.get().folder_for(path)).replace(os.sep, "/")
    except (ValueError, FileNotFoundError):  # on another Windows drive, or from a deleted folder
        return path.as_posix()
