"""A commit as a file system."""

import errno
import os
import struct
from collections import defaultdict
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.letter_case import as_stored, ignores_case
from intentlang_ls.common.paths import real_path, relative
from intentlang_ls.workspace.file_system import DISK, FileStatus, FileSystem, FolderEntry
from intentlang_ls.workspace.git import Git

# Files with these endings are read together. Any other is read if it is asked for.
_READ_AHEAD = (".ias", ".toml", ".gitignore")
_MOST_LINKS = 40
_FOLDER = FileStatus(is_file=False, is_folder=True)


class _Blob(NamedTuple):
    git: Git
    object_id: str


class GitRevision(FileSystem):
    """The disk as it would be if the repository were a fresh checkout of one commit.

    What lies outside the repository comes from the disk.
    """

    def __init__(self, git: Git, commit: str) -> None:
        self._root = real_path(git.root)
        self._index = self._root / ".git" / "index"
        self._files: dict[Path, _Blob] = {}
        self._links: dict[Path, str] = {}
        self._folders: defaultdict[Path, set[str]] = defaultdict(set)
        self._contents: dict[str, bytes] = {}
        self._real_paths: dict[Path, Path] = {}
        self._enter(self._index)
        self._add_tree(git, commit, self._root)

    def open(self, path: Path) -> BinaryIO:
        real = self._resolve(path)
        if blob := self._files.get(real):
            if blob.object_id not in self._contents:
                self._contents |= blob.git.blobs([blob.object_id])
            return BytesIO(self._contents[blob.object_id])
        if self._is_outside(real):
            return DISK.open(real)
        if real == self._index:
            return BytesIO(self._index_bytes())
        code = errno.EISDIR if real in self._folders else errno.ENOENT
        raise OSError(code, os.strerror(code))

    def list_folder(self, folder: Path) -> list[FolderEntry]:
        real = self._resolve(folder)
        if self._is_outside(real):
            return DISK.list_folder(real)
        if real not in self._folders:
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
        paths = (real / name for name in self._folders[real])
        return [FolderEntry(each.name, self.is_folder(each), each in self._links) for each in paths]

    def status(self, path: Path) -> FileStatus | None:
        real = self._resolve(path)
        if blob := self._files.get(real):
            return FileStatus(is_file=True, is_folder=False, version=blob.object_id)
        if real in self._folders:
            return _FOLDER
        if real == self._index:
            return FileStatus(is_file=True, is_folder=False)
        return DISK.status(real) if self._is_outside(real) else None

    def is_link(self, path: Path) -> bool:
        return self._link_at(self._entry(self._resolve(path.parent), path.name)) is not None

    def real_path(self, path: Path) -> Path:
        return self._resolve(path)

    def _add_tree(self, git: Git, commit: str, top: Path) -> None:
        entries = list(git.tree(commit))
        self._contents |= git.blobs(
            each.object_id
            for each in entries
            if each.is_link or (each.name.endswith(_READ_AHEAD) and not each.is_submodule)
        )
        for entry in entries:
            self._enter(path := top / entry.name)
            if entry.is_submodule:
                self._add_submodule(path, entry.object_id)
            elif entry.is_link:
                self._links[path] = os.fsdecode(self._contents[entry.object_id])
            else:
                self._files[path] = _Blob(git, entry.object_id)

    def _add_submodule(self, path: Path, commit: str) -> None:
        """Adds a submodule's files.

        A submodule that is not checked out is an empty folder, as it is in the working tree.
        """
        self._folders.setdefault(path, set())
        if not DISK.exists(path / ".git"):
            return
        if (git := Git(path)).commit(commit):
            self._add_tree(git, commit, path)
        elif any(path.rglob("*.ias")):
            raise UserError(
                f"{relative(path)}: the submodule lacks its old commit. "
                f"Run `git fetch origin {commit}` in it"
            )

    def _enter(self, path: Path) -> None:
        while path != self._root and path.name not in self._folders[path.parent]:
            self._folders[path.parent].add(path.name)
            path = path.parent

    def _is_outside(self, real: Path) -> bool:
        return real.parent not in self._folders and not real.is_relative_to(self._root)

    def _link_at(self, path: Path) -> str | None:
        if self._is_outside(path):
            return str(path.readlink()) if DISK.is_link(path) else None
        return self._links.get(path)

    def _resolve(self, path: Path, links_followed: int = 0) -> Path:
        """Follows the commit's own links. A loop ends at a link, where there is no file."""
        if path in self._files or path in self._folders or path == path.parent:
            return path
        if path not in self._real_paths:
            folder = self._resolve(path.parent, links_followed)
            real = folder.parent if path.name == ".." else self._entry(folder, path.name)
            if links_followed < _MOST_LINKS and (target := self._link_at(real)) is not None:
                real = self._resolve(folder / target, links_followed + 1)
            self._real_paths[path] = real
        return self._real_paths[path]

    def _entry(self, folder: Path, name: str) -> Path:
        """Returns what a name in a real folder means, in any case if a checkout would ignore it."""
        if folder not in self._folders:
            return as_stored(folder / name)
        names = self._folders[folder]
        if name not in names and ignores_case(self._root):
            name = min((each for each in names if each.lower() == name.lower()), default=name)
        return folder / name

    def _index_bytes(self) -> bytes:
        """Returns an index that tracks every file, so that no ignore pattern hides one."""
        entries = []
        for path in *self._files, *self._links:
            # In version 2, 62 bytes of details precede a name, and NULs pad it to a multiple of 8.
            entry = bytes(62) + os.fsencode(path.relative_to(self._root).as_posix())
            entries.append(entry + bytes(8 - len(entry) % 8))
        return struct.pack(">4sII", b"DIRC", 2, len(entries)) + b"".join(entries) + bytes(20)
