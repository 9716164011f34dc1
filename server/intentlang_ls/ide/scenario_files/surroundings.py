"""The programs and files that a scenario file or a profile speaks of."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from intentlang_ls.common.config.origin import KeyPath, Origin
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.ide.scenario_files.document import ScenarioDocument, text_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.sources import SourceStore
from intentlang_ls.workspace.subjects import program_for


@dataclass(frozen=True)
class Surroundings:
    """What lies around a document, unsaved text included."""

    sources: SourceStore
    # This makes a file part of the project, or raises `UserError`.
    load: Callable[[Path], SourceFile]

    @property
    def file_system(self) -> FileSystem:
        return self.sources.file_system

    def programs(self, document: ScenarioDocument, path: KeyPath = ()) -> list[Program]:
        """Returns the programs in which a name at this path is looked up, the likeliest first."""
        if document.is_profile:
            return self._all_programs(document.path.parent)
        with suppress(UserError):
            source = self.load(document.source)
            return [self.program_of(source, document.scenario_around(path))]
        return []

    def program_of(self, source: SourceFile, scenario: Origin | None) -> Program:
        """Returns the program that a run of this scenario would use."""
        subjects = (
            Subject(kind, name)
            for kind in ("pipeline", "agent")
            if scenario and (name := text_of(scenario.child(kind)))
        )
        return program_for(self.sources, source, next(subjects, None))

    def _all_programs(self, folder: Path) -> list[Program]:
        """Returns every program, the nearest first, since a profile may serve any."""

        def distance(program: Program) -> tuple[int, int, str]:
            way = relative(program.root.path or folder, folder)
            return way.count("../"), way.count("/"), way

        project = self.sources.project
        # The editor may have no folder open, or only one that lies elsewhere.
        if not any(file.path and file.path.is_relative_to(folder) for file in project.files):
            self._load_programs_in(folder)
        return sorted(
            {p for file in project.files for p in project.programs_of(file)}, key=distance
        )

    def _load_programs_in(self, folder: Path) -> None:
        with suppress(OSError):
            for entry in self.file_system.list_folder(folder):
                if entry.name.endswith(".ias"):
                    with suppress(UserError):
                        self.load(folder / entry.name)


def environments(document: ScenarioDocument, path: KeyPath, program: Program) -> list[str]:
    """Returns the environments under which a name at this path may be meant, with "" for none."""
    if document.is_profile:
        return ["", *program.names("environment")]
    scenario = document.scenario_around(path)
    return [(scenario and text_of(scenario.child("environment"))) or ""]
