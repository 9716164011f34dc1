"""How messages name the files of an editor's workspace folders."""

from collections.abc import Sequence
from pathlib import Path

from intentlang_ls.common.paths import PathBase


class FolderBase(PathBase):
    """Names a file from just above its workspace folder, so that the path starts with its name."""

    def __init__(self, without_folders: Path) -> None:
        self._without_folders = without_folders
        # Each outermost workspace folder has the folder from which its files are named.
        self._bases: dict[Path, Path] = {}

    def set_folders(self, folders: Sequence[Path]) -> None:
        outermost = dict.fromkeys(min(filter(each.is_relative_to, folders)) for each in folders)
        self._bases = {each: _base_of(each, list(outermost)) for each in outermost}

    def folder(self) -> Path:
        return next(iter(self._bases.values()), self._without_folders)

    def folder_for(self, path: Path) -> Path:
        around = (base for folder, base in self._bases.items() if path.is_relative_to(folder))
        return next(around, self.folder())


def _base_of(folder: Path, folders: list[Path]) -> Path:
    """Returns the nearest parent from which the folder's name differs from the other folders'."""
    for length, parent in enumerate(folder.parents, 1):
        if sum(each.parts[-length:] == folder.parts[-length:] for each in folders) == 1:
            return parent
    return Path(folder.anchor)
