"""The programs and files that a scenario file or a profile speaks of."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from intentlang_ls.common.config.origin import KeyPath
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.needs import subject_of
from intentlang_ls.ide.scenario_files.section import Section, text_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.sources import SourceStore
from intentlang_ls.workspace.subjects import program_for


@dataclass(frozen=True)
class Surroundings:
    """What lies around a document, unsaved text included."""

    sources: SourceStore
    # This makes a file part of the project, or raises `UserError`.
    load: Callable[[Path], SourceFile]
    # This returns the scenario files that name a profile.
    users_of: Callable[[Path], Iterable[ScenarioDocument]]

    @property
    def file_system(self) -> FileSystem:
        return self.sources.file_system

    def programs(self, section: Section, path: KeyPath = ()) -> list[Program]:
        """Returns the programs in which a name at this path is looked up, the likeliest first."""
        if section.is_profile:
            return self._programs_of_profile(section.path)
        with suppress(UserError):
            scenario = section.scenario_around(path)
            subject = subject_of(scenario) if scenario else None
            return [program_for(self.sources, self.load(section.source), subject)]
        return []

    def programs_near(self, folder: Path) -> list[Program]:
        """Returns every program, the nearest first."""
        project = self.sources.project
        # The editor may have no folder open, or only one that lies elsewhere.
        if not any(file.path and file.path.is_relative_to(folder) for file in project.files):
            self._load_programs_in(folder)
        programs = {each for file in project.files for each in project.programs_of(file)}
        return sorted(programs, key=lambda each: (_distance(each, folder), str(each.root.path)))

    def _programs_of_profile(self, path: Path) -> list[Program]:
        """Returns the programs whose scenarios name a profile, or else those nearest to it."""
        named: dict[Program, None] = {}
        for user in self.users_of(path):
            with suppress(UserError):
                named |= dict.fromkeys(self.sources.project.programs_of(self.load(user.source)))
        if named:
            return list(named)
        near, folder = self.programs_near(path.parent), path.parent
        return [each for each in near if _distance(each, folder) == _distance(near[0], folder)]

    def _load_programs_in(self, folder: Path) -> None:
        with suppress(OSError):
            for entry in self.file_system.list_folder(folder):
                if entry.name.endswith(".ias"):
                    with suppress(UserError):
                        self.load(folder / entry.name)


def _distance(program: Program, folder: Path) -> tuple[int, bool]:
    """Returns how many folders up the way to a program leads, and whether it then leads down."""
    way = relative(program.root.path or folder, folder)
    return way.count("../"), way.count("/") > way.count("../")


def environments(section: Section, path: KeyPath, program: Program) -> list[str]:
    """Returns the environments under which a name at this path may be meant, with "" for none."""
    if section.is_profile:
        return ["", *program.names("environment")]
    scenario = section.scenario_around(path)
    return [(scenario and text_of(scenario.child("environment"))) or ""]
