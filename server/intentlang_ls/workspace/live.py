"""An editor's workspace: open buffers over the files of its folders."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.model.source import SourceFile
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.live_indexer import Indexer
from intentlang_ls.workspace.live_membership import Membership
from intentlang_ls.workspace.live_sources import LiveSources
from intentlang_ls.workspace.overlay import Overlay


class LiveWorkspace:
    """The files that an editor session knows, kept in step with its buffers and the disk."""

    def __init__(self) -> None:
        self.sources = LiveSources()
        self.project = self.sources.project
        self.membership = Membership(self.project)
        self.indexer = Indexer(self.sources, self.membership, self._refresh_all)
        # These are the loaded files that are no members, of which a watcher may say nothing.
        self._non_members: set[SourceFile] = set()
        # These buffers have a saved file.
        self._saved: set[SourceFile] = set()
        self._unreadable_buffers: dict[SourceFile, UserError] = {}

    def unreadable(self) -> dict[Path, UserError]:
        """Returns why each saved file, open or not, cannot be read."""
        in_buffers = {f.path: error for f, error in self._unreadable_buffers.items() if f.path}
        return self.indexer.unreadable | in_buffers

    def is_read_only(self, file: SourceFile) -> bool:
        return file.path is not None and self.sources.settings.is_read_only(file.path)

    def is_excluded(self, file: SourceFile) -> bool:
        return file.path is not None and self.sources.settings.is_excluded(file.path)

    def take_affected(self) -> set[SourceFile]:
        """Returns the files whose findings may have changed other than by an edit in a buffer."""
        affected = self.project.take_affected()
        for file in affected:
            if file in self.project and file not in self.membership.members:
                self._non_members.add(file)
            else:
                self._non_members.discard(file)
        return affected

    def open(self, path: Path | None, text: str) -> SourceFile:
        """Adds a buffer. One that has never been saved has no path."""
        if path and self.sources.known(path) in self.membership.buffers:
            # A second buffer on one file, through a link, may hold other text than the first.
            file = SourceFile(path, text)
        else:
            file = self.sources.add_buffer(path, text)
        self.membership.buffers.add(file)
        self._read_saved(file)
        if file in self.membership.members and file not in self._saved:
            self._follow_saved_file(file)
        self.membership.update_project(file)
        self.project.touch(file)
        if path and not self.membership.is_in_folders(path):
            self.indexer.include_project_of(path)
        return file

    def open_copy(self, text: str) -> SourceFile:
        """Adds a buffer that only shows a file, such as an old revision. It has no findings."""
        file = self.open(None, text)
        self.sources.set_hidden(file, True)
        return file

    def note_edit(self, file: SourceFile) -> None:
        """Shows a hidden buffer again.

        Typing in the buffer of a deleted file makes it a new file that is not saved yet.
        """
        if file.path:
            self.sources.set_hidden(file, False)

    def close(self, file: SourceFile) -> None:
        """Drops a buffer's text in favour of the saved file, if there is one."""
        self.membership.buffers.discard(file)
        self._saved.discard(file)
        self._unreadable_buffers.pop(file, None)
        self.sources.set_hidden(file, False)
        self._reload(file)
        self.membership.update_project(file)

    def borrow(self, path: Path) -> SourceFile:
        """Loads a file from outside the folders, until the next scan, or raises `UserError`."""
        if known := self.sources.known(path):
            self.refresh(known)
        file = self.sources.load(path)
        self.membership.borrowed.add(file)
        self.membership.update_project(file)
        return file

    def on_file_event(self, path: Path, *, is_only_changed: bool) -> None:
        """Follows a report that a file or folder has come, changed or gone."""
        if file := self.sources.known(path):
            self._reread(file)
            if file in self.membership.buffers and file not in self._saved:
                self._follow_saved_file(file)  # It may have come and gone since the last look.
        is_in_place = file in self.membership.members or (file is not None and is_only_changed)
        is_link = self.sources.file_system.is_link(path)
        if is_link or (not is_in_place and self.indexer.may_depend_on(path)):
            self.indexer.rescan()

    def refresh_open_programs(self) -> None:
        """Reads what has changed on disk in the open programs, and in the non-members."""
        programs = {
            each for file in self.membership.buffers for each in self.project.programs_of(file)
        }
        files = self._non_members.union(*(program.files for program in programs))
        for file in files:
            self.refresh(file)
        for file in files:
            if not all(link.file for link in self.project.links(file).values()):
                self.project.verify_imports(file)

    def refresh_loaded(self) -> None:
        """Reads what has changed on disk in all loaded files."""
        for _ in self._refresh_all():
            pass

    def _refresh_all(self) -> Iterator[None]:
        for file in self.sources.loaded:
            self.refresh(file)
            self.project.verify_imports(file)
            yield

    def refresh(self, file: SourceFile) -> None:
        if self.sources.is_stale(file):
            self._reread(file)

    def _reread(self, file: SourceFile) -> None:
        if file not in self.membership.buffers:
            self._reload(file)
            return
        was_saved = file in self._saved
        self._read_saved(file)
        if was_saved != (file in self._saved):
            self._follow_saved_file(file)

    def _follow_saved_file(self, buffer: SourceFile) -> None:
        """Hides a buffer whose saved file has gone, or shows one whose file is back.

        Editors keep the buffer of a deleted file, which must not pass for that file.
        """
        self.sources.set_hidden(buffer, buffer not in self._saved)
        self.indexer.reset_membership(buffer)

    def _read_saved(self, buffer: SourceFile) -> None:
        """Notes what a buffer hides of its saved file: a mark, an encoding, or that it is gone."""
        had_bom = buffer.has_bom
        self._saved.discard(buffer)
        self._unreadable_buffers.pop(buffer, None)
        if path := buffer.path:
            if self.sources.file_system.is_file(path):
                self._saved.add(buffer)
            try:
                self.sources.read_saved(buffer, path)
            except UserError as error:
                if buffer in self._saved and not self.is_excluded(buffer):
                    self._unreadable_buffers[buffer] = error
            else:
                self.indexer.unreadable.pop(path, None)
        if buffer.has_bom != had_bom:
            self.project.touch(buffer)

    def _reload(self, file: SourceFile) -> None:
        self.project.touch(file)
        if not self.sources.reload(file):
            self.membership.borrowed.discard(file)
            if self.membership.was_found(file) or self.indexer.is_running:
                self.indexer.reset_membership(file)

    def set_unsaved(self, texts: Mapping[Path, str]) -> None:
        """Has the buffers of files that are no programs, such as profiles, read in their place."""
        # A lone surrogate survives JSON, but no file can hold one.
        contents = {p: Content(t.encode(errors="replace").decode()) for p, t in texts.items()}
        self.sources.file_system = Overlay(DISK, contents) if contents else DISK
