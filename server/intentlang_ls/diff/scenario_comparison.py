"""Chooses the stored scenarios that a change can affect, and reports on each."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.diff.differences import Difference, DiffReport, Item, Measure, Place
from intentlang_ls.diff.scenario_pair import ScenarioPair
from intentlang_ls.diff.sides import Side, Sides, root_of
from intentlang_ls.diff.stored_scenarios import FiledScenario, ScenarioPairing
from intentlang_ls.reports.types.scenarios import ScenarioStatus
from intentlang_ls.scenario.scenario import Subject


class ScenarioComparison:
    """Adds to a report the scenarios whose text, verdict or figures differ."""

    def __init__(self, sides: Sides, report: DiffReport, broken: Mapping[Path, Item]) -> None:
        """`broken` holds the item of each program that a new error keeps from running."""
        self._sides, self._report, self._broken = sides, report, broken
        self._asked = {
            path for side in (sides.old, sides.new) for path in self._sources_asked_for(side)
        }
        self._touched = {
            path
            for side in (sides.old, sides.new)
            for path in side.importers.with_importers(sides.changed)
        }
        # A scenario of an imported file runs in the program of its importer.
        self._touched |= sides.old.loaded | sides.new.loaded

    def _sources_asked_for(self, side: Side) -> Iterator[Path]:
        yield from side.importers.with_importers(self._sides.named)
        for program in filter(self._sides.is_asked_for, side.programs):
            yield from (file.path for file in program.files if file.path)

    def run(self, progress: Progress) -> None:
        pairing = ScenarioPairing(self._sides)
        pairs = [(old, pairing.successors.get(old)) for old in pairing.old]
        pairs = [(old, new) for old, new in pairs if self._needs_comparing(old, new)]
        self._sides.load(each.file.source for pair in pairs for each in pair if each)
        for done, (old, new) in enumerate(pairs):

            def advance(part: int, whole: int, done: int = done) -> None:
                progress(done * whole + part, len(pairs) * whole)

            pair = ScenarioPair(self._sides, old, new, pairing.as_it_was(old), advance)
            for item in pair.items():
                self._add_item(item, new or old)
        for each in filter(self._is_asked_for, pairing.added):
            added = Difference(
                each.place, each.subject, Measure.EXISTS, False, True, detail="is added"
            )
            self._report.items.append(Item([added]))
        self._list_unreadable()

    def _is_asked_for(self, stored: FiledScenario) -> bool:
        return stored.file.path in self._sides.named_scenarios or stored.file.source in self._asked

    def _needs_comparing(self, old: FiledScenario, new: FiledScenario | None) -> bool:
        if not self._is_asked_for(old) and not (new and self._is_asked_for(new)):
            return False
        if new is None and old.file.path in self._sides.new.unreadable_scenarios:
            return False
        return (
            new is None
            or old.file.source in self._touched
            or (old.file.source, old.entry.origin.value)
            != (new.file.source, new.entry.origin.value)
            or self._has_other_profile(old, new)
        )

    def _has_other_profile(self, old: FiledScenario, new: FiledScenario) -> bool:
        before, after = old.profile, new.profile
        was = before and self._sides.old.content(before)
        return was != (after and self._sides.new.content(after))

    def _add_item(self, item: Item, stored: FiledScenario) -> None:
        """Adds an item, under the error that stops its scenario if that cannot run."""
        sources, source = self._sides.new.sources, stored.file.source
        file = sources.known(source)
        roots = map(root_of, sources.project.programs_of(file)) if file else [source]
        lead = next((self._broken[each] for each in roots if each in self._broken), None)
        if lead and item.first.is_regression and item.first.after is ScenarioStatus.ERROR:
            lead.inheritors.append(Item([replace(item.first, detail="cannot run now")]))
        else:
            self._report.items.append(item)

    def _list_unreadable(self) -> None:
        old, new = self._sides.old, self._sides.new
        for path, problem in (old.unreadable_scenarios | new.unreadable_scenarios).items():
            was = old.scenario_files.get(path)
            if path in self._sides.named_scenarios or (was and was.source in self._asked):
                place, subject = Place(path), Subject("file", relative(path))
                if path in old.unreadable_scenarios:
                    text = "is not compared: it had errors in the old revision"
                    change = Difference(
                        place, subject, Measure.COMPARED, False, False, is_warning=True, detail=text
                    )
                else:
                    text = f"cannot be read, so its scenarios do not run: {problem}"
                    change = Difference(place, subject, Measure.ERRORS, 0, 1, True, detail=text)
                self._report.items.append(Item([change]))
