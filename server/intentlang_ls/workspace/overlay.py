"""Unsaved text that takes the place of files."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from intentlang_ls.workspace.file_system import FileStatus, FileSystem, FolderEntry
from intentlang_ls.workspace.files import Content


class Overlay(FileSystem):
    """Another file system as it would be if some buffers were saved, with any folders they need."""

    def __init__(self, base: FileSystem, buffers: Mapping[Path, Content]) -> None:
        self._base = base
        self._buffers = {base.identity(path): content for path, content in buffers.items()}
        # These are the entries that saving would create, by the identity of their folder.
        self._new_entries: dict[str, set[FolderEntry]] = {}
        for path in map(base.real_path, buffers):
            for each in path, *path.parents:
                if not base.exists(each):
                    entries = self._new_entries.setdefault(base.identity(each.parent), set())
                    entries.add(FolderEntry(each.name, is_folder=each != path))

    def open(self, path: Path) -> BinaryIO:
        buffer = self._buffers.get(self.identity(path))
        return self._base.open(path) if buffer is None else BytesIO(buffer.data)

    def list_folder(self, folder: Path) -> list[FolderEntry]:
        new = list(self._new_entries.get(self.identity(folder), ()))
        if new and not self._base.exists(folder):
            return new
        return self._base.list_folder(folder) + new

    def status(self, path: Path) -> FileStatus | None:
        identity = self.identity(path)
        if identity in self._buffers:
            return FileStatus(is_file=True, is_folder=False, version=self._buffers[identity])
        if identity in self._new_entries:
            return FileStatus(is_file=False, is_folder=True)
        return self._base.status(path)

    def is_link(self, path: Path) -> bool:
        return self._base.is_link(path)

    def as_stored(self, path: Path) -> Path:
        return self._base.as_stored(path)

    def real_path(self, path: Path) -> Path:
        return self._base.real_path(path)

    def identity(self, path: Path) -> str:
        return self._base.identity(path)
