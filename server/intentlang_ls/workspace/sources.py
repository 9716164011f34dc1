"""Loads and parses the files of a project, and keeps them in step with their file system."""

import codecs
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import Diagnostic, Levels, diagnose
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.workspace.file_system import FileStatus
from intentlang_ls.workspace.settings import SettingsFinder


class _LastRead(NamedTuple):
    """Where a file was read from, through any links, and its status at that time."""

    real_path: Path
    status: FileStatus | None


class SourceStore:
    """The parsed files of a project, each held once however its path is spelt.

    Files come from the settings' file system. An editor's buffer replaces the text of its parsed
    file instead, so that an edit parses only the declarations that it touches.
    """

    def __init__(self, settings: SettingsFinder, selection: RuleSelection | None = None) -> None:
        self.settings = settings
        self.file_system = settings.file_system
        self.project = Project(self._load_import)
        self._selection = selection or RuleSelection()
        # Both of these are keyed by a file's identity.
        self._files: dict[str, SourceFile] = {}
        self._last_reads: dict[str, _LastRead] = {}
        # A file keeps the identity that it was loaded under, even if a link is redirected.
        self._keys: dict[SourceFile, str] = {}

    @property
    def loaded(self) -> list[SourceFile]:
        return list(self._keys)

    def known(self, path: Path) -> SourceFile | None:
        """Returns the file at `path` if it is loaded already."""
        return self._files.get(self.file_system.identity(path))

    def add(self, path: Path) -> SourceFile:
        """Loads a file into the project, or raises `UserError`."""
        file = self._load(path)
        self.project.add(file)
        return file

    def add_readable(self, paths: list[Path]) -> list[SourceFile]:
        """Loads those of the files that can be read, and returns them."""
        files = []
        for path in paths:
            with suppress(UserError):
                files.append(self.add(path))
        return files

    def add_buffer(self, path: Path | None, text: str) -> SourceFile:
        """Adds an editor's text. Editors hide the byte-order mark, so the saved file gives it."""
        if path and (file := self.known(path)):
            self.set_text(file, text)
        else:
            file = SourceFile(path, text)
            if path:
                key = self._keys[file] = self.file_system.identity(path)
                self._files[key] = file
                self._forget_imports_of(key)
        file.has_bom = self._is_saved_with_bom(path)
        self.project.add(file)
        return file

    def set_text(self, file: SourceFile, text: str) -> None:
        if text != file.document.text:
            self.project.edit(file, None, text)

    def is_stale(self, file: SourceFile) -> bool:
        """Returns whether the saved file has changed since it was read."""
        if file not in self._keys:
            return False
        last = self._last_reads.get(self._keys[file])
        return last is None or last.status != self.file_system.status(last.real_path)

    def read_saved(self, file: SourceFile, path: Path) -> str:
        """Returns the saved text of a file and updates its `has_bom`, or raises `UserError`."""
        if key := self._keys.get(file):
            self._last_reads[key] = self._read_now(key)
        file.has_bom = False
        text, file.has_bom = self.file_system.read_file(path)
        return text

    def reload(self, file: SourceFile) -> bool:
        """Reads a file again and returns True, or drops it if it can no longer be read."""
        if file.path and self.known(file.path) is file and self._is_named_as_stored(file.path):
            with suppress(UserError):
                self.set_text(file, self.read_saved(file, file.path))
                return True
        self.project.discard(file)
        if key := self._forget(file):
            self._forget_imports_of(key)
        return False

    def diagnostics(
        self, file: SourceFile, programs: list[Program] | None = None
    ) -> list[Diagnostic]:
        """Returns a file's findings in `programs`, by default all those that it is part of."""
        programs = programs or self.project.programs_of(file)
        return diagnose(file, programs, self.levels_for(file), self.runtime_of)

    def levels_for(self, file: SourceFile) -> Levels:
        return self._selection.apply(self.settings.for_file(file.path).levels)

    def runtime_of(self, program: Program) -> RuntimeName | None:
        """Returns what a program is deployed on. The settings of its root file decide."""
        if self._selection.asks_for_agentspec:
            return RuntimeName.AGENTSPEC
        return self.settings.for_file(program.root.path).runtime

    def _load(self, path: Path) -> SourceFile:
        key = self.file_system.identity(path)
        if key not in self._files:
            last_read = self._read_now(key)
            content = self.file_system.read_file(path)
            self._last_reads[key] = last_read
            file = self._files[key] = SourceFile(path, content.text)
            file.has_bom = content.has_bom
            self._keys[file] = key
        return self._files[key]

    def _load_import(self, path: Path) -> SourceFile | None:
        file = self.known(path)
        if file is None and self.file_system.is_file(path):
            return self._load(self.file_system.as_stored(path))
        return file

    def _is_named_as_stored(self, path: Path) -> bool:
        """Returns False after a rename that changed only the letter case."""
        return self.file_system.as_stored(path).name == path.name

    def _read_now(self, key: str) -> _LastRead:
        """Returns a file's real path and its status now.

        This comes before the read, so that a change during it makes the file stale.
        """
        real_path = Path(key)
        return _LastRead(real_path, self.file_system.status(real_path))

    def _forget(self, file: SourceFile) -> str | None:
        """Lets go of a file, and returns the identity that it was held under."""
        if key := self._keys.pop(file, None):
            del self._files[key]
            self._last_reads.pop(key, None)
        return key

    def _forget_imports_of(self, key: str) -> None:
        self.project.forget_imports()

    def _is_saved_with_bom(self, path: Path | None) -> bool:
        if path and self.file_system.is_file(path):
            with suppress(OSError), self.file_system.open(path) as stream:
                return stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        return False
