"""Replaces one file in one step."""

import errno
import os
import shutil
import sys
from pathlib import Path
from typing import BinaryIO, Self

from intentlang_ls.common.paths import real_path


class StagedFile:
    """A file's new bytes, stored beside it until they take its place.

    Entering stores the bytes, `commit` puts them in place, and leaving removes what is left.
    A rename would part a file from its other hard links, or from an owner whom this user cannot
    give files to. Such a file is overwritten instead.
    """

    def __init__(self, path: Path, data: bytes) -> None:
        self.target = real_path(path)
        self._data = data
        self._temporary = self.target.parent / f".intentlang-{os.urandom(6).hex()}.tmp"
        self.can_rename = True
        # Whether `commit` has changed the file, wholly or in part.
        self.has_changed = False

    def __enter__(self) -> Self:
        exists = self.target.exists()
        if exists and not os.access(self.target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        stream = self._temporary.open("xb")
        try:
            with stream:
                if exists:
                    self._copy_metadata()
                self._store(stream)
        except BaseException:
            self.discard()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def commit(self) -> None:
        if self.can_rename:
            self._temporary.replace(self.target)
            self.has_changed = True
        else:
            self.discard()  # This frees the room that the file may need.
            with self.target.open("r+b") as stream:
                self.has_changed = True
                self._store(stream)

    def discard(self) -> None:
        self._temporary.unlink(missing_ok=True)

    def _store(self, stream: BinaryIO) -> None:
        stream.write(self._data)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())

    def _copy_metadata(self) -> None:
        old, new = self.target.stat(), self._temporary.stat()
        self.can_rename = old.st_nlink <= 1
        if sys.platform != "win32" and (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            try:
                os.chown(self._temporary, old.st_uid, old.st_gid)
            except OSError:
                self.can_rename = False
        shutil.copystat(self.target, self._temporary)
        os.utime(self._temporary)
