"""Finds and loads the files of an editor's folders, a little at a time."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.model.source import SourceFile
from intentlang_ls.workspace.discovery import NEVER_SEARCHED, Discovery
from intentlang_ls.workspace.live_membership import Membership
from intentlang_ls.workspace.live_sources import LiveSources
from intentlang_ls.workspace.scan import MOST_ENTRIES, Scan
from intentlang_ls.workspace.settings import FILE_NAMES, SettingsFinder


class Indexer:
    """Finds and loads files in steps of `advance`, so that requests need not wait.

    Each job starts with `refresh_all`, which reads the loaded files again where they have changed.
    """

    def __init__(
        self,
        sources: LiveSources,
        membership: Membership,
        refresh_all: Callable[[], Iterator[None]],
    ) -> None:
        self._sources = sources
        self._membership = membership
        self._refresh_all = refresh_all
        # This is the last scan that has ended.
        self.scan = Scan(sources.settings, [])
        # The scan found these files in the folders, and they could not be read.
        self.unreadable: dict[Path, UserError] = {}
        self._is_scan_outdated = False
        # Whether the job has yet to begin its search, and so will see what changes now.
        self._is_search_ahead = False
        self._job: Iterator[None] | None = None
        # Whether files may have changed unnoticed since the last scan began.
        self.is_sweep_due = False

    @property
    def is_running(self) -> bool:
        return self._job is not None

    @property
    def searches_beyond_folders(self) -> bool:
        return not all(map(self._membership.is_in_folders, self.scan.roots))

    def rescan(self) -> None:
        """Starts the indexing afresh, with the settings as they are now."""
        self.sweep()
        self._is_scan_outdated = True

    def sweep(self) -> None:
        """Starts a scan for changes that nobody reported. Requests use the last one meanwhile."""
        self._sources.settings = SettingsFinder(self._sources.file_system, lenient=True)
        self._job = self._index()
        self._is_search_ahead, self.is_sweep_due = True, False

    def advance(self) -> None:
        """Does one small piece of the indexing."""
        if job := self._job:
            try:
                next(job)
            except StopIteration:
                if self._job is job:  # Its last step may have started another.
                    self._job = None

    def finish(self) -> None:
        """Does the rest of the indexing, and any sweep that is due."""
        if self.is_sweep_due:
            self.sweep()
        while self._job:
            self.advance()

    def load_importers(self, file: SourceFile) -> None:
        """Loads a file's importers ahead of the rest, since they decide what its names mean."""
        while self._job and self._is_scan_outdated:
            self.advance()
        if self._job and file.path:
            self._load_context([file.path])

    def include_project_of(self, path: Path) -> None:
        """Takes in the project around a buffer that lies outside the folders."""
        if self.is_running or not set(self._roots()).issubset(self.scan.roots):
            self.rescan()
        else:
            self._load_context([path])

    def reset_membership(self, file: SourceFile) -> None:
        """Leaves it to a new scan whether a file belongs to the project."""
        self._membership.members.discard(file)
        self._membership.context.discard(file)
        self._membership.update_project(file)
        if not self._is_search_ahead:
            self.rescan()

    def may_depend_on(self, path: Path) -> bool:
        """Returns whether a scan may find other files now that this path has come or gone."""
        if path.suffix == ".ias" or path.name in (*FILE_NAMES, ".gitignore", ".git"):
            return True
        if NEVER_SEARCHED.intersection(path.parts):
            return False
        if status := self._sources.file_system.status(path):
            return status.is_folder
        # What has gone may have been a folder with files of ours, or with wrong settings.
        return (
            self.is_running
            or path in self.scan.folders
            or any(each.is_relative_to(path) for each in self._sources.settings.problems)
        )

    def paths_ending(self, suffix: str) -> list[Path]:
        """Finds the files of another kind in the searched folders, and beside the buffers."""
        beside = {path.parent for path in self._membership.buffer_paths()}
        paths = {path for folder in beside for path in folder.glob(f"*{suffix}")}
        for root in self._roots():
            with suppress(UserError):
                paths.update(Discovery(self._sources.settings, suffix, MOST_ENTRIES).files(root))
        return sorted(paths)

    def _roots(self) -> list[Path]:
        """Returns the folders, and the projects around them and around the buffers.

        The home folder and those above it are left out, since they are too large to search.
        """
        membership = self._membership
        outside = (path for path in membership.buffer_paths() if not membership.is_in_folders(path))
        starts = [*membership.folders, *(path.parent for path in outside)]
        projects = filter(None, map(self._sources.settings.import_scope, starts))
        home = Path(os.path.expanduser("~"))  # noqa: PTH111 - `Path.home` can raise.
        roots = dict.fromkeys([*membership.folders, *projects])
        return [root for root in roots if root != root.parent and not home.is_relative_to(root)]

    def _load_context(self, paths: list[Path]) -> set[SourceFile]:
        """Loads those of the files and their importers that the scan found, and returns them."""
        files = set(self._sources.add_readable(self.scan.with_importers(paths)))
        self._membership.context |= files - self._membership.members
        return files

    def _index(self) -> Iterator[None]:
        """Finds the files, then their importers, then parses them. It yields after each step."""
        sources, membership = self._sources, self._membership
        yield from self._refresh_all()
        self._is_search_ahead = False
        scan = Scan(sources.settings, self._roots())
        yield from scan.run(is_preferred=membership.is_in_folders)
        self.scan, self._is_scan_outdated = scan, False
        inside: list[Path] = []
        members, unreadable = set(), {}
        for path in filter(membership.is_in_folders, scan.files.values()):
            try:
                members.add(sources.add(path))
            except UserError as error:
                unreadable[path] = error
            inside.append(path)
            yield
        # Members have importers yet to load only if the scan found files around the folders.
        imported = inside if len(inside) < len(scan.files) else []
        context = self._load_context([*imported, *membership.buffer_paths()])
        membership.members, membership.context = members, context - members
        self.unreadable, membership.borrowed = unreadable, set()
        # The settings may have changed, so every file counts as affected.
        for file in {*sources.loaded, *membership.buffers}:
            membership.update_project(file)
        sources.project.touch_all()
