"""The two revisions of a project, each parsed only as far as the change reaches."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import BinaryIO

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.paths import PROFILE_SUFFIX, SCENARIO_SUFFIX
from intentlang_ls.workspace.file_set import FileSet
from intentlang_ls.workspace.file_system import Disk, FileSystem
from intentlang_ls.workspace.importers import ImporterIndex
from intentlang_ls.workspace.settings import FILE_NAMES, SettingsFinder
from intentlang_ls.workspace.sources import SourceStore


class _WatchedDisk(Disk):
    """A disk that notes each path that is opened, so that even an ignored import is compared."""

    def __init__(self) -> None:
        self.opened: set[Path] = set()

    def open(self, path: Path) -> BinaryIO:
        self.opened.add(path)
        return super().open(path)


class Side:
    """The project in one revision."""

    def __init__(self, settings: SettingsFinder, root: Path, paths: Sequence[Path]) -> None:
        self.file_system, self.settings = settings.file_system, settings
        self.sources = SourceStore(settings)
        self.importers = ImporterIndex(self.file_system)
        self.problems: list[str] = []
        # Why each file that is there could not be loaded.
        self.unreadable: dict[Path, str] = {}
        # A wrong settings file elsewhere in the repository is no reason to refuse the paths.
        elsewhere = SettingsFinder(self.file_system, lenient=True)
        named = self._find(settings, paths, ".ias")
        self.named = {path for path in named if path.suffix != ".toml"}
        folders = [path for path in paths if self.file_system.is_folder(path)]
        self.named_scenarios = set(named) - self.named | set(
            self._find(settings, folders, SCENARIO_SUFFIX)
        )
        self.files, scenario_paths = set(self.named), set(self.named_scenarios)
        if root not in paths:
            self.files.update(self._find(elsewhere, [root], ".ias"))
            scenario_paths.update(self._find(elsewhere, [root], SCENARIO_SUFFIX))
        self.scenario_files: dict[Path, ScenarioFile] = {}
        self.unreadable_scenarios: dict[Path, str] = {}
        self.read_scenarios(scenario_paths)
        self._follow_profiles(paths)

    def _follow_profiles(self, paths: Sequence[Path]) -> None:
        """Replaces each profile under the paths by the scenario files that use it."""
        profiles = {path for path in paths if path.name.endswith(PROFILE_SUFFIX)}
        for path, file in self.scenario_files.items():
            for profile in filter(None, map(file.profile_path, file.entries)):
                if any(map(profile.is_relative_to, paths)):
                    self.named_scenarios.add(path)
                    profiles.add(profile)
        self.named_scenarios -= profiles

    def _find(self, settings: SettingsFinder, paths: Sequence[Path], suffix: str) -> list[Path]:
        found = FileSet(self.file_system)
        found.settings = settings
        found.add([str(path) for path in paths if self.file_system.exists(path)], suffix)
        if settings is self.settings:
            self.problems += found.problems
        return found.paths

    def read_scenarios(self, paths: Iterable[Path]) -> None:
        for path in sorted(paths):
            if path not in self.scenario_files and self.file_system.is_file(path):
                try:
                    self.scenario_files[path] = ScenarioFile(path, self.file_system.read_text(path))
                except UserError as error:
                    self.unreadable_scenarios[path] = error.messages[0]

    def load(self, paths: Iterable[Path]) -> None:
        for path in sorted(paths):
            if self.file_system.exists(path) or self.file_system.is_link(path):
                try:
                    self.sources.add(path)
                except UserError as error:
                    self.unreadable[path] = str(error)

    @property
    def loaded(self) -> set[Path]:
        return {file.path for file in self.sources.project.files if file.path}

    @property
    def programs(self) -> list[Program]:
        project = self.sources.project
        found = {program for file in project.files for program in project.programs_of(file)}
        return sorted(found, key=root_of)

    def content(self, path: Path) -> bytes | None:
        """Returns a file's bytes, whichever line ends the checkout gave it."""
        try:
            return self.file_system.read_bytes(path).replace(b"\r\n", b"\n")
        except UserError:
            return None


class Sides:
    """A revision and the working tree, and which of their files the user asked about."""

    def __init__(self, revision: FileSystem, root: Path, paths: Sequence[Path]) -> None:
        disk = _WatchedDisk()
        for path in paths:
            if not disk.exists(path) and not revision.exists(path):
                raise UserError(f"{relative(path)}: neither in the working tree nor the revision")
        # A settings file stands for the folder that it rules.
        paths = [path.parent if path.name in FILE_NAMES else path for path in paths]
        self.old = old = Side(SettingsFinder(revision, lenient=True), root, paths)
        self.new = new = Side(SettingsFinder(disk), root, paths)
        # A file that one side excludes is compared all the same, so `exclude` hides no change.
        new.read_scenarios(old.scenario_files)
        self.named = old.named | new.named
        self.named_scenarios = old.named_scenarios | new.named_scenarios
        files = old.files | new.files
        for side in old, new:
            for path, file in side.scenario_files.items():
                if path in self.named_scenarios:
                    files.add(file.source)
                    self.named.add(file.source)
        if not self.named and not self.named_scenarios:
            raise UserError(f"found no .ias file in {', '.join(map(relative, paths))}")
        disk.opened.clear()
        for side in old, new:
            for path in files:
                side.importers.add(path)
        self._settings_differ = cache(self._compare_settings)
        self.changed = {path for path in files | disk.opened if self._differs(path)}
        self.load(self.changed)

    def _differs(self, path: Path) -> bool:
        if self.old.content(path) != self.new.content(path):
            return True
        return path in self.named and self._settings_differ(path.parent)

    def _compare_settings(self, folder: Path) -> bool:
        old, new = (side.settings.for_folder(folder) for side in (self.old, self.new))
        return (old.levels, old.breakers, old.runtime) != (new.levels, new.breakers, new.runtime)

    def load(self, paths: Iterable[Path]) -> None:
        """Loads, on both sides, every program that holds one of these files on either."""
        pending, done = set(paths), set[Path]()
        while pending:
            done |= pending
            for side in self.old, self.new:
                pending.update(side.importers.with_importers(pending))
            for side in self.old, self.new:
                side.load(pending)
            # A file that only one side imports belongs to other programs on the other side.
            pending = (self.old.loaded ^ self.new.loaded) - done

    def is_asked_for(self, program: Program) -> bool:
        return any(file.path in self.named for file in program.files)


def root_of(program: Program) -> Path:
    return program.root.path or absolute("")
