"""The program's other scenarios, which a change must not break."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.commands.test import prepare_test
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import quoted
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.scenario.paths import SCENARIO_SUFFIX
from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.trials import Trial, score
from intentlang_ls.workspace.discovery import Discovery
from intentlang_ls.workspace.settings import SettingsFinder
from intentlang_ls.workspace.sources import SourceStore


class _OtherScenario(NamedTuple):
    file: ScenarioFile
    entry: ScenarioEntry
    today: Trial


class OtherScenarios:
    """The scenarios that `test` would run on the tuned files, besides those that are tuned."""

    def __init__(self, sources: SourceStore, tuned: ScenarioFile) -> None:
        self._sources = sources
        self._all: list[_OtherScenario] = []
        self._passes_today: dict[int, bool] = {}
        own = {(tuned.path, each.name) for each in tuned.entries}
        for file in _scenario_files(sources, tuned):
            for entry in (each for each in file.entries if (file.path, each.name) not in own):
                with suppress(UserError):  # What cannot run today cannot be broken.
                    self._all.append(_OtherScenario(file, entry, self._trial(file, entry)))

    @property
    def has_large(self) -> bool:
        return any(each.today.is_large for each in self._all)

    def require_passing(self, changes: ChangeSet, progress: Progress, *, large: bool) -> None:
        """Raises `UserError` if `changes`, now in effect, break a small scenario or a large one."""
        for number, (file, entry, today) in enumerate(self._all):
            if today.is_large != large or changes.agents.isdisjoint(today.plan.agents):
                continue
            with suppress(UserError):
                if score(self._trial(file, entry), progress).passes:
                    continue
            if number not in self._passes_today:
                self._passes_today[number] = score(today, progress).passes
            if self._passes_today[number]:
                raise UserError(f"it would fail {quoted(entry.name)} in {relative(file.path)}")

    def _trial(self, file: ScenarioFile, entry: ScenarioEntry) -> Trial:
        return Trial(prepare_test(self._sources, file, entry).dry_run.plan, entry.read())


def _scenario_files(sources: SourceStore, tuned: ScenarioFile) -> Iterator[ScenarioFile]:
    """Yields the project's readable scenario files whose program is among `sources`."""
    settings = SettingsFinder(sources.file_system, lenient=True)
    folders = {tuned.path.parent, tuned.source.parent}
    tops = {settings.import_scope(each) or each for each in folders}
    found: set[Path] = {x for top in tops for x in Discovery(settings, SCENARIO_SUFFIX).files(top)}
    for path in sorted(found):
        try:
            file = ScenarioFile(path, sources.file_system.read_text(path))
        except UserError:
            continue
        if sources.known(file.source):
            yield file
