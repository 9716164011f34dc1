"""Notices changes on disk, also those that the editor does not report.

An editor watches at most its own folders. What lies around them is a handful of files, so those
are polled.
"""

import asyncio
from pathlib import Path

from intentlang_ls.history.location import LOG
from intentlang_ls.lsp.client import Client
from intentlang_ls.lsp.diagnostics import DiagnosticPublisher
from intentlang_ls.lsp.kind_registry import DocumentKinds
from intentlang_ls.workspace.file_system import FileStatus
from intentlang_ls.workspace.live import LiveWorkspace
from intentlang_ls.workspace.settings import FILE_NAMES

_POLLED = [*map(Path, (*FILE_NAMES, ".gitignore", ".git/info/exclude")), LOG]
_POLL_INTERVAL_S = 1
# A sweep waits longer the more files it must visit, so that it takes a small share of the time.
_SWEEP_DELAY_S, _SWEEP_DELAY_PER_FILE_S = 0.3, 0.001


class DiskWatcher:
    """Has the workspace read what has changed, and the diagnostics follow."""

    def __init__(
        self,
        client: Client,
        workspace: LiveWorkspace,
        kinds: DocumentKinds,
        diagnostics: DiagnosticPublisher,
    ) -> None:
        self._client = client
        self._workspace = workspace
        self._kinds = kinds
        self._diagnostics = diagnostics
        # Each polled folder has the status of each of the `_POLLED` files in it.
        self._statuses: dict[Path, list[FileStatus | None]] = {}
        self._sweep_timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Polls from now on."""
        asyncio.get_running_loop().call_later(_POLL_INTERVAL_S, self.start)
        self._poll()

    def refresh(self) -> None:
        """Reads at once what bears on the open files, and later whatever else nobody watches."""
        self._poll()
        workspace = self._workspace
        if not self._client.watches_files or workspace.indexer.searches_beyond_folders:
            workspace.indexer.is_sweep_due = True
            if self._sweep_timer is None:
                delay = _SWEEP_DELAY_S + _SWEEP_DELAY_PER_FILE_S * len(workspace.indexer.scan.files)
                self._sweep_timer = asyncio.get_running_loop().call_later(delay, self._sweep)

    def on_file_event(self, path: Path, *, is_only_changed: bool) -> None:
        """Follows the editor's report that a file or folder has come, changed or gone."""
        if LOG.parent.name in path.parts[-2:]:
            self._reread_histories()
        else:
            for kind in self._kinds.in_use():
                kind.on_file_event(path, is_only_changed=is_only_changed)
            if self._workspace.indexer.is_running:
                self._diagnostics.hints.forget()
        self._diagnostics.schedule()

    def rescan(self) -> None:
        self._workspace.indexer.rescan()
        self._reread_histories()

    def _sweep(self) -> None:
        self._sweep_timer = None
        if self._workspace.indexer.is_sweep_due:
            self._workspace.indexer.sweep()
            self._reread_histories()

    def _reread_histories(self) -> None:
        self._diagnostics.hints.forget()
        self._diagnostics.recheck_all()

    def _poll(self) -> None:
        status = self._workspace.sources.file_system.status
        folders, before = self._workspace.membership.folders_above(), self._statuses
        self._statuses = {each: [status(each / name) for name in _POLLED] for each in folders}
        changed = {
            name
            for folder in folders.intersection(before)
            for name, old, new in zip(_POLLED, before[folder], self._statuses[folder], strict=True)
            if old != new
        }
        if changed == {LOG}:
            self._reread_histories()
        elif changed:
            self.rescan()
        for kind in self._kinds.in_use():
            kind.poll_disk()
        self._diagnostics.schedule()
