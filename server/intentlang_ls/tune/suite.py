"""All the scenarios that a change can touch: those that are tuned, and the project's others."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.test import prepare_test
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import quoted
from intentlang_ls.model.program import Program
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.paths import SCENARIO_SUFFIX
from intentlang_ls.tune.routes import RouteEditor
from intentlang_ls.tune.stop_gaps import with_stop_gaps
from intentlang_ls.workspace.discovery import Discovery
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.overlay import Overlay
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore
from intentlang_ls.workspace.writer import Rewrite


class ScratchFiles(Overlay):
    """A file system whose files can be changed in memory, and changed back."""

    def __init__(self, base: FileSystem) -> None:
        super().__init__(base, {})

    def replace(self, contents: Mapping[Path, Content]) -> None:
        """Has these files read as given, and all others as they are."""
        self._buffers = {self.identity(path): each for path, each in contents.items()}


class ScenarioId(NamedTuple):
    """A scenario, by its place in a file as that is today."""

    file: ScenarioFile
    number: int

    def __str__(self) -> str:
        return f"{quoted(self.file.entries[self.number].name)} in {relative(self.file.path)}"


class Suite:
    """The scenarios of the programs in `sources`. Raises `UserError` if a tuned one cannot run."""

    def __init__(
        self, file: ScenarioFile, sources: SourceStore, scratch: ScratchFiles, *, is_saved: bool
    ) -> None:
        self.file = file
        self._sources = sources
        self._scratch = scratch
        self.is_saved = is_saved
        self._edited: dict[ScenarioFile, ScenarioFile] = {}
        self._new_stop_gaps: Collection[str] = ()
        self.borrowed_stop_gaps: list[str] = []
        self._unrelated: dict[Path, SourceStore] = {}
        self.tuned = _ids(file)
        self.today: dict[ScenarioId, DryRun] = {}
        problems: list[str] = []
        for each in self.tuned:
            try:
                self.today[each] = self.dry_run(each)
            except UserError as error:
                problems += error.messages
        if problems or not self.tuned:
            raise UserError(*problems or [f"{relative(file.path)}: holds no [[scenario]]"])
        own = scratch.identity(file.path) if is_saved else None
        near = _scenario_files_near(file, scratch)
        self._files = [file, *(each for each in near if scratch.identity(each.path) != own)]
        for other in (each for each in self._files[1:] if sources.known(each.source)):
            for each in _ids(other):
                with suppress(UserError):  # What cannot run today cannot be broken.
                    self.today[each] = self.dry_run(each)
        self.others = [each for each in self.today if each.file is not file]

    def dry_run(self, scenario: ScenarioId) -> DryRun:
        """Plans a scenario on the program as it is now."""
        file = self._edited.get(scenario.file, scenario.file)
        dry_run = prepare_test(self._sources, file, file.entries[scenario.number]).dry_run
        # The scenario had no reason to name a stop-gap that only the change brings into its reach.
        unknown = (x for x in self._new_stop_gaps if x not in self.today[scenario].plan.agents)
        borrowed = self.borrowed_stop_gaps if scenario.file is self.file else []
        return with_stop_gaps(dry_run, [*unknown, *borrowed])

    def borrow_stop_gaps(self, program: Program) -> None:
        """Has an unsaved scenario that names no stop-gaps take those of the saved ones."""
        for each in () if self.is_saved else self.tuned:
            if self.today[each].scenario.degraded is None:
                self.borrowed_stop_gaps = sorted(self.stop_gaps(program))
                self.today[each] = self.dry_run(each)

    def stop_gaps(self, program: Program) -> set[str]:
        """Returns the agents that some scenario of this program calls degraded."""
        return {
            name
            for each, dry_run in self.today.items()
            if dry_run.scenario.degraded and self._sources.known(each.file.source) in program.files
            for name in dry_run.scenario.degraded
        }

    @contextmanager
    def following(
        self, gateways: Mapping[str, str], stop_gaps: Collection[str]
    ) -> Iterator[list[Rewrite]]:
        """Follows a change of the program for the `with` block, and gives the rewrites for that.

        `gateways` names each new gateway by its agent. `stop_gaps` have been picked as fallbacks.
        """
        try:
            self._new_stop_gaps = sorted(stop_gaps)
            rewrites = self._redirect_routes(gateways) if gateways else []
            self._scratch.replace({each.path: each.after for each in rewrites})
            yield rewrites
        finally:
            self._edited, self._new_stop_gaps = {}, ()
            self._scratch.replace({})

    def _redirect_routes(self, gateways: Mapping[str, str]) -> list[Rewrite]:
        editor = RouteEditor(gateways, self._programs_of)
        rewrites = editor.profile_rewrites(self._files, self._scratch)
        for file in self._files:
            if (text := editor.scenario_text(file)) == file.toml.text:
                continue
            self._edited[file] = ScenarioFile(file.path, text)
            if file is not self.file or self.is_saved:
                path, scratch = file.path, self._scratch
                has_bom = scratch.is_file(path) and scratch.read_file(path).has_bom
                rewrites.append(
                    Rewrite(path, Content(file.toml.text, has_bom), Content(text, has_bom))
                )
        return rewrites

    def _programs_of(self, file: ScenarioFile) -> list[Program]:
        sources = self._sources
        if not sources.known(file.source):
            if file.source not in self._unrelated:
                self._unrelated[file.source] = SourceStore(
                    SettingsFinder(self._scratch, lenient=True)
                )
                self._unrelated[file.source].add_readable([file.source])
            sources = self._unrelated[file.source]
        source = sources.known(file.source)
        return sources.project.programs_of(source) if source else []


def _ids(file: ScenarioFile) -> list[ScenarioId]:
    return [ScenarioId(file, number) for number in range(len(file.entries))]


def _scenario_files_near(tuned: ScenarioFile, file_system: FileSystem) -> Iterator[ScenarioFile]:
    """Yields the project's readable scenario files, each once however many links lead to it."""
    settings = SettingsFinder(file_system, lenient=True)
    folders = {tuned.path.parent, tuned.source.parent}
    tops = {settings.import_scope(each) or each for each in folders}
    found = {x for top in tops for x in Discovery(settings, SCENARIO_SUFFIX).files(top)}
    for path in {file_system.identity(each): each for each in sorted(found)}.values():
        with suppress(UserError):
            yield ScenarioFile(path, file_system.read_text(path))
