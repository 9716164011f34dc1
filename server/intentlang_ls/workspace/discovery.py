"""Finds the files under a folder."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.syntax.fences import is_markdown
from intentlang_ls.workspace.file_system import DISK, FolderEntry
from intentlang_ls.workspace.files import file_error
from intentlang_ls.workspace.gitignore import Ignores
from intentlang_ls.workspace.patterns import Patterns
from intentlang_ls.workspace.settings import SettingsFinder, repository_root

MAX_FILES = 50_000
MAX_ENTRIES = 1_000_000
NEVER_SEARCHED = {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__"}


class Discovery:
    """A search for the files with one suffix that neither git nor the settings leave out.

    It searches the settings' file system, and notes folders that it cannot list in `problems`.
    `with_markdown` has it also find the Markdown files that the settings include.
    """

    def __init__(
        self,
        settings: SettingsFinder,
        suffix: str = ".ias",
        max_entries: int = MAX_ENTRIES,
        *,
        with_markdown: bool = False,
    ) -> None:
        self._settings = settings
        self._file_system = settings.file_system
        self._suffix = suffix
        self._max_entries = max_entries
        self._with_markdown = with_markdown
        self.problems: list[str] = []

    def files(self, top: Path) -> Iterator[Path]:
        return (path for found in self.by_folder(top) for path in found)

    def by_folder(self, top: Path) -> Iterator[list[Path]]:
        """Yields the files of one folder at a time, so that a caller can pause in between.

        Whoever names a folder wants it searched, even where a pattern further up ignores it.
        """
        root = repository_root(top, self._file_system)
        pending = deque([(top, Ignores.above(self._file_system, top, root))])
        overruled = [
            each
            for each in self._settings.exclusions(top)
            if each.excludes(top, is_folder=True) or each.empties(top)
        ]
        visited: set[str] = set()
        entries_seen = files_seen = 0
        while pending:
            folder, ignores = pending.pop()
            if (key := self._file_system.identity(folder)) in visited:
                continue
            visited.add(key)
            entries = self._list(folder)
            entries_seen += len(entries)
            names = {entry.name for entry in entries}
            ignores = ignores.inside(
                folder, is_root=".git" in names, has_gitignore=".gitignore" in names
            )
            exclusions = [e for e in self._settings.exclusions(folder) if e not in overruled]
            inclusions = self._settings.inclusions(folder) if self._with_markdown else []
            found = []
            for entry in entries:
                is_folder = entry.is_folder
                if entry.name in NEVER_SEARCHED or not (
                    is_folder
                    or entry.name.endswith(self._suffix)
                    or (inclusions and _is_included(folder / entry.name, inclusions))
                ):
                    continue
                path = folder / entry.name
                if any(each.verdict(path, is_folder) for each in exclusions):
                    continue
                if ignores.hides(path, is_folder):
                    continue
                if not is_folder:
                    found.append(path)
                elif entry.is_link:  # Links go last, so that a folder is found under its real name.
                    pending.appendleft((path, ignores))
                else:
                    pending.append((path, ignores))
            files_seen += len(found)
            if files_seen > MAX_FILES or entries_seen > self._max_entries:
                raise UserError(
                    f"{relative(top)}: holds more than the limit of {MAX_FILES:,} "
                    f"{self._suffix} files or {self._max_entries:,} entries. "
                    "Leave folders out with `exclude` in intentlang.toml."
                )
            yield found

    def _list(self, folder: Path) -> list[FolderEntry]:
        try:
            entries = self._file_system.list_folder(folder)
            return sorted(entries, key=lambda entry: (entry.is_link, entry.name))
        except OSError as error:
            self.problems.append(str(file_error(folder, error)))
            return []


def _is_included(path: Path, inclusions: list[Patterns]) -> bool:
    return is_markdown(path.name) and any(each.includes(path) for each in inclusions)


def entries_to_import(folder: Path) -> list[str]:
    """Returns the `.ias` files and the folders in a folder. A folder's name ends in a slash."""
    with suppress(OSError, ValueError):
        visible = (each for each in DISK.list_folder(folder) if not each.name.startswith("."))
        names = (f"{each.name}/" if each.is_folder else each.name for each in visible)
        return sorted(name for name in names if name.endswith(("/", ".ias")))
    return []
