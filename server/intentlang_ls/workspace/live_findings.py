"""What an editor is shown of its workspace, which is what `check` would report."""

from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import Diagnostic, FileDiagnostics
from intentlang_ls.rules.rule import Level
from intentlang_ls.syntax.tree import Chunk
from intentlang_ls.workspace.file_problems import FileProblem, file_problems
from intentlang_ls.workspace.live import LiveWorkspace


class LiveFindings:
    """Reads a workspace, and changes nothing in it."""

    def __init__(self, workspace: LiveWorkspace) -> None:
        self._workspace = workspace
        self._sources = workspace.sources
        self._membership = workspace.membership

    def is_reported(self, file: SourceFile) -> bool:
        """Returns whether the editor is shown all of this file's findings."""
        if file not in self._membership.buffers:
            return file in self._membership.members
        return file not in self._sources.project.hidden and not self._workspace.is_excluded(file)

    def update(self, found: FileDiagnostics) -> set[Chunk]:
        """Brings a file's diagnostics up to date, and returns the chunks where they may differ."""
        sources, file = self._sources, found.file
        return found.update(self._programs_of(file), sources.levels_for(file), sources.runtime_of)

    def reported(self, file: SourceFile, found: list[Diagnostic]) -> list[Diagnostic]:
        """Returns those of a file's findings that `check` reports.

        In a file that is only imported, those are the ones that stop a deployment.
        """
        if self.is_reported(file):
            return found
        return [each for each in found if each.level is Level.ERROR or each.rule.stops_deployment]

    def _programs_of(self, file: SourceFile) -> list[Program]:
        project = self._sources.project
        if self.is_reported(file):
            return project.deciding_programs(file) or project.programs_of(file)
        importers = filter(self.is_reported, reachable([file], project.importers))
        return list(dict.fromkeys(p for each in importers for p in project.deciding_programs(each)))

    def warnings(self) -> list[str]:
        """Returns what the user must be told because it changes the findings of many files."""
        wrong_settings = (f"{each} The defaults apply." for each in self._wrong_settings().values())
        return [*wrong_settings, *self._workspace.indexer.scan.problems]

    def file_problems(self) -> dict[Path, list[FileProblem]]:
        """Returns why `check` would refuse each file that cannot be read or has wrong settings."""
        by_code = {
            "unreadable-file": self._workspace.unreadable(),
            "invalid-settings": self._wrong_settings(),
        }
        return {
            path: list(file_problems(code, path, error))
            for code, errors in by_code.items()
            for path, error in errors.items()
        }

    def _wrong_settings(self) -> dict[Path, UserError]:
        membership = self._membership
        return {
            path: error
            for path, error in self._sources.settings.problems.items()
            if membership.is_in_folders(path) or path.parent in membership.folders_above()
        }
