"""The files of a project, from disk or from buffers that take their place."""

import os
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import Diagnostic, diagnose
from intentlang_ls.workspace.files import identity, read_text
from intentlang_ls.workspace.settings import Selection, SettingsFinder


class Sources:
    def __init__(self, settings: SettingsFinder, selection: Selection | None = None) -> None:
        self.settings = settings
        self.project = Project(self._load_import)
        self._selection = selection or Selection()
        self._files: dict[str, SourceFile] = {}

    def known(self, path: Path) -> SourceFile | None:
        return self._files.get(identity(path))

    def add(self, path: Path) -> SourceFile:
        file = self._load(path)
        self.project.add(file)
        return file

    def add_readable(self, paths: list[Path]) -> None:
        for path in paths:
            with suppress(UserError):
                self.add(path)

    def add_buffer(self, path: Path | None, text: str) -> SourceFile:
        if path and (file := self.known(path)):
            self.set_text(file, text)
        else:
            file = SourceFile(path, text)
            if path:
                self._files[identity(path)] = file
                self.project.forget_imports()
        self.project.add(file)
        return file

    def set_text(self, file: SourceFile, text: str) -> None:
        if text != file.document.text:
            self.project.edit(file, None, text)

    def forget(self, file: SourceFile) -> None:
        """For a file that is no longer there."""
        self._files = {key: each for key, each in self._files.items() if each is not file}
        self.project.discard(file)
        self.project.forget_imports()

    def drop_unused(self) -> None:
        """Lets go of files that nothing imports any more, so that they are read afresh."""
        used = set(self.project.files)
        self._files = {key: file for key, file in self._files.items() if file in used}

    def diagnostics(
        self, file: SourceFile, programs: list[Program] | None = None
    ) -> list[Diagnostic]:
        levels = self._selection.apply(self.settings.for_file(file.path).levels)
        return diagnose(file, programs or self.project.programs_of(file), levels)

    def _load(self, path: Path) -> SourceFile:
        key = identity(path)
        if key not in self._files:
            self._files[key] = SourceFile(path, read_text(path))
        return self._files[key]

    def _load_import(self, path: Path) -> SourceFile | None:
        exists = os.path.isfile(path)  # noqa: PTH113 - unlike `Path.is_file`, never raises
        return self._load(path) if exists else self.known(path)
