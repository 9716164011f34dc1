"""Where a project keeps its failure history."""

import os
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.paths import base_folder
from intentlang_ls.workspace.settings import SettingsFinder

LOG = Path(".intentlang", "failures.jsonl")


def history_root(folder: Path, settings: SettingsFinder) -> Path:
    """Returns the project's root, or else the nearest with a history, or the base folder."""
    above = (each for each in (folder, *folder.parents) if os.path.lexists(each / LOG))
    root = settings.project_root(folder) or next(above, None)
    with suppress(FileNotFoundError):
        root = root or (base_folder() if folder.is_relative_to(base_folder()) else None)
    return root or folder
