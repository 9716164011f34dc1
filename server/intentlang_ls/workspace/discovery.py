"""Finds the files under a folder."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.workspace.files import failure, identity, read_bytes, relative
from intentlang_ls.workspace.patterns import Patterns
from intentlang_ls.workspace.settings import SettingsFinder, repository_root

MAX_FILES = 50_000
MAX_ENTRIES = 1_000_000
NEVER_SEARCHED = {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__"}


class Discovery:
    """One search. Folders that cannot be listed end up in `problems`."""

    def __init__(
        self, settings: SettingsFinder, suffix: str = ".ias", max_entries: int = MAX_ENTRIES
    ) -> None:
        self._settings = settings
        self._suffix = suffix
        self._max_entries = max_entries
        self.problems: list[str] = []

    def files(self, top: Path) -> Iterator[Path]:
        return (path for found in self.by_folder(top) for path in found)

    def by_folder(self, top: Path) -> Iterator[list[Path]]:
        """Whoever names a folder wants it searched, even where a pattern further up ignores it."""
        root = repository_root(top) or top
        above = [each for each in reversed(top.parents) if each.is_relative_to(root)]
        inherited = [p for each in above for p in _gitignore(each) if not p.verdict(top, True)]
        top_settings = self._settings.for_folder(top)
        overruled = top_settings if top_settings.excludes(top, is_folder=True) else None
        pending = deque([(top, inherited)])
        visited: set[str] = set()
        entries_seen = files_seen = 0
        while pending:
            folder, ignores = pending.pop()
            if (key := identity(folder)) in visited:
                continue
            visited.add(key)
            entries = self._list(folder)
            entries_seen += len(entries)
            if any(entry.name == ".gitignore" for entry in entries):
                ignores = [*ignores, *_gitignore(folder)]
            settings, found = self._settings.for_folder(folder), []
            for entry in entries:
                is_folder = _is_folder(entry)
                if entry.name in NEVER_SEARCHED or not (
                    is_folder or entry.name.endswith(self._suffix)
                ):
                    continue
                path = folder / entry.name
                excluded = settings is not overruled and settings.excludes(path, is_folder)
                if excluded or _is_ignored(path, is_folder, ignores):
                    continue
                if not is_folder:
                    found.append(path)
                elif entry.is_symlink():  # last, so that a folder is found under its real name
                    pending.appendleft((path, ignores))
                else:
                    pending.append((path, ignores))
            files_seen += len(found)
            if files_seen > MAX_FILES or entries_seen > self._max_entries:
                raise UserError(
                    f"{relative(top)}: holds more than the limit of {MAX_FILES:,} "
                    f"{self._suffix} files or {self._max_entries:,} entries. "
                    "Set `exclude`, or make a smaller folder the project by giving it an "
                    "intentlang.toml, and name that."
                )
            yield found

    def _list(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=lambda entry: (entry.is_symlink(), entry.name))
        except OSError as error:
            self.problems.append(str(failure(folder, error)))
            return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a link that leads to itself
        return entry.is_dir()
    return False


def _gitignore(folder: Path) -> list[Patterns]:
    with suppress(UserError):
        text = read_bytes(folder / ".gitignore").decode("utf-8-sig", "surrogateescape")
        return [Patterns(folder, text.splitlines())]
    return []


def _is_ignored(path: Path, is_folder: bool, ignores: list[Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)
