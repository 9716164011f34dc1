"""Names in folders that ignore letter case, as those of macOS and Windows usually do.

Each folder is asked by itself, since a disk of either kind can be mounted on any system.
"""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_REMEMBERED_FOLDERS = 2**14
_REMEMBERED_LISTINGS = 64


@lru_cache(_REMEMBERED_FOLDERS)
def ignores_case(folder: Path) -> bool:
    """Returns whether a folder takes `A` for `a`. An empty or a new one is like its parent."""
    with suppress(OSError, ValueError), os.scandir(os.fsencode(folder)) as entries:
        for entry in entries:
            # As bytes only ASCII letters change, which all file systems pair in the same way.
            if (other := entry.name.swapcase()) != entry.name:
                is_found = os.path.lexists(folder / os.fsdecode(other))
                return is_found and os.fsdecode(other) not in os.listdir(folder)  # noqa: PTH208
    return folder != folder.parent and ignores_case(folder.parent)


def folded(path: str) -> str:
    """Returns an absolute path with lower case in each name whose folder ignores case."""
    folder, name = os.path.split(path)
    start, is_ignored = _folded_folder(folder)
    return os.path.join(start, name.lower() if is_ignored else name)  # noqa: PTH118


@lru_cache(_REMEMBERED_FOLDERS)
def _folded_folder(folder: str) -> tuple[str, bool]:
    path = Path(folder)
    return folded(folder) if path.name else os.path.normcase(folder), ignores_case(path)


def as_stored(path: Path) -> Path:
    """Returns a path with each name in the letter case in which its folder lists it."""
    if not path.name or _minds_case_throughout(path.parent):
        return path
    folder = as_stored(path.parent)
    if ignores_case(folder):
        with suppress(OSError, ValueError):
            names = _names_by_lower_case(folder, folder.stat().st_mtime_ns)
            return folder / names.get(path.name.lower(), path.name)
    return folder / path.name


@lru_cache(_REMEMBERED_FOLDERS)
def _minds_case_throughout(folder: Path) -> bool:
    return not any(map(ignores_case, (folder, *folder.parents)))


@lru_cache(_REMEMBERED_LISTINGS)
def _names_by_lower_case(folder: Path, modified_ns: int) -> dict[str, str]:
    """Lists a folder. `modified_ns` only keeps the listing from outliving a change."""
    return {each.name.lower(): each.name for each in folder.iterdir()}
