"""Runs the old revision's scenarios on both programs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.commands.test import ScenarioTest, prepare_test, refusal
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.diff.attribute_edits import edits_between
from intentlang_ls.diff.differences import (
    AttributeEdit,
    Difference,
    DiffReport,
    Item,
    Measure,
    Place,
)
from intentlang_ls.diff.sides import Side, Sides, root_of
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.scenario.scenario import Subject

_PASSED = ScenarioStatus.PASSED


class _Stored(NamedTuple):
    file: ScenarioFile
    entry: ScenarioEntry

    @property
    def key(self) -> tuple[Path, str]:
        return self.file.path, self.entry.name

    @property
    def profile(self) -> Path | None:
        return self.file.profile_path(self.entry)

    def prepare(self, side: Side) -> ScenarioTest | ScenarioReport:
        try:
            return prepare_test(side.sources, self.file, self.entry)
        except UserError as error:
            return refusal(self.entry, error)

    def change(
        self, measure: Measure, before: str | bool, after: str | bool, text: str
    ) -> Difference:
        place, subject = (
            Place(self.file.path, self.entry.line),
            Subject("scenario", self.entry.name),
        )
        return Difference(place, subject, measure, before, after, detail=text)


class ScenarioComparison:
    """Adds to a report the scenarios whose text, verdict or figures differ."""

    def __init__(self, sides: Sides, report: DiffReport, broken: Mapping[Path, Item]) -> None:
        """`broken` holds the item of each program that a new error keeps from running."""
        self._sides, self._report, self._broken = sides, report, broken
        self._old, self._new = (
            {
                (path, entry.name): _Stored(file, entry)
                for path, file in side.scenario_files.items()
                for entry in file.entries
            }
            for side in (sides.old, sides.new)
        )
        self._added = {key: each for key, each in self._new.items() if key not in self._old}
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
        pairs = [(old, self._successor(old)) for old in self._old.values()]
        pairs = [(old, new) for old, new in pairs if self._needs_comparing(old, new)]
        self._sides.load(each.file.source for pair in pairs for each in pair if each)
        for done, (old, new) in enumerate(pairs):

            def advance(part: int, whole: int, done: int = done) -> None:
                progress(done * whole + part, len(pairs) * whole)

            if item := self._compare(old, new, advance):
                self._add_item(item, new or old)
        for each in self._added.values():
            if self._is_asked_for(each):
                self._report.items.append(
                    Item([each.change(Measure.EXISTS, False, True, "is added")])
                )
        self._list_unreadable()

    def _successor(self, old: _Stored) -> _Stored | None:
        """Returns the scenario of this name in the same file, or else in one that it moved to."""
        if old.key in self._new:
            return self._new[old.key]
        namesakes = [each for each in self._added.values() if each.entry.name == old.entry.name]
        if not namesakes:
            return None
        best = max(
            namesakes,
            key=lambda each: (
                each.entry.origin.value == old.entry.origin.value,
                each.file.source == old.file.source,
                each.file.path.name == old.file.path.name,
            ),
        )
        return self._added.pop(best.key)

    def _is_asked_for(self, stored: _Stored) -> bool:
        return stored.file.path in self._sides.named_scenarios or stored.file.source in self._asked

    def _needs_comparing(self, old: _Stored, new: _Stored | None) -> bool:
        if not self._is_asked_for(old) and not (new and self._is_asked_for(new)):
            return False
        return (
            new is None
            or old.file.source in self._touched
            or (old.file.source, old.entry.origin.value)
            != (new.file.source, new.entry.origin.value)
            or self._has_other_profile(old, new)
        )

    def _has_other_profile(self, old: _Stored, new: _Stored) -> bool:
        before, after = old.profile, new.profile
        was = before and self._sides.old.content(before)
        return was != (after and self._sides.new.content(after))

    def _compare(self, old: _Stored, new: _Stored | None, progress: Progress) -> Item | None:
        if new is None and old.file.path in self._sides.new.unreadable_scenarios:
            return None
        # The old text is run from the new file, whose source and profile may have moved.
        kept = old
        if new:
            entry = replace(old.entry, default_profile=new.entry.default_profile)
            kept = _Stored(new.file, entry) if _is_edited(old, new) else new
        tests = old.prepare(self._sides.old), kept.prepare(self._sides.new)
        causes = self._causes(*tests, kept)
        is_kept = kept is new
        if is_kept and not causes and all(isinstance(each, ScenarioTest) for each in tests):
            return None
        before, after = (x.run(progress) if isinstance(x, ScenarioTest) else x for x in tests)
        is_lost = before.status is _PASSED and after.status is not _PASSED
        if not is_kept:
            fate = "edited" if new else "deleted"
            text = f"is {fate}" + (f", and as it was it {_verdict(after)}" if is_lost else "")
            change = (new or old).change(Measure.SCENARIO, before.status, fate, text)
            return Item([change], causes if is_lost else [])
        figures = tuple(
            (key, _figures(before).get(key), _figures(after).get(key))
            for key in _figures(before) | _figures(after)
        )
        if before.status is not after.status:
            text = f"{'passed, and ' if is_lost else ''}{_verdict(after)}"
        elif after.status is _PASSED and self._needs_new_profile(*tests, progress):
            text = "passes only with the changed profile"
        elif any(was != now for _, was, now in figures):
            text = "still passes" if after.status is _PASSED else "still fails"
        else:
            return None
        change = kept.change(Measure.SCENARIO, before.status, after.status, text)
        return Item([replace(change, is_regression=is_lost, figures=figures)], causes)

    def _causes(
        self, old: ScenarioTest | ScenarioReport, new: ScenarioTest | ScenarioReport, kept: _Stored
    ) -> list[AttributeEdit]:
        if not isinstance(old, ScenarioTest) or not isinstance(new, ScenarioTest):
            return []
        before, after = old.dry_run.written_plan, new.dry_run.written_plan
        causes = [edit for edits in edits_between(before, after).values() for edit in edits]
        if before.profile != after.profile:
            causes.append(_file_edit("profile", kept.profile or kept.file.path, "content"))
        if before.breakers != after.breakers:
            source = kept.file.source
            paths = (x.settings.for_file(source).path for x in (self._sides.new, self._sides.old))
            causes.append(_file_edit("settings", next(filter(None, paths), source), "breakers"))
        return causes

    @staticmethod
    def _needs_new_profile(
        old: ScenarioTest | ScenarioReport, new: ScenarioTest | ScenarioReport, progress: Progress
    ) -> bool:
        """Returns whether the changed program would fail under the old profile.

        A kinder profile could hide what the change does to the program.
        """
        if not isinstance(old, ScenarioTest) or not isinstance(new, ScenarioTest):
            return False
        before, after = old.dry_run.written_plan, new.dry_run.written_plan
        if before.profile == after.profile or not edits_between(before, after):
            return False
        dry_run = replace(new.dry_run, written_plan=replace(after, profile=before.profile))
        return replace(new, dry_run=dry_run).run(progress).status is ScenarioStatus.FAILED

    def _add_item(self, item: Item, stored: _Stored) -> None:
        """Adds an item, under the error that stops its scenario if that cannot run."""
        sources, source = self._sides.new.sources, stored.file.source
        file = sources.known(source)
        roots = map(root_of, sources.project.programs_of(file)) if file else [source]
        lead = next((self._broken[each] for each in roots if each in self._broken), None)
        if lead and item.first.is_regression and item.first.after is ScenarioStatus.ERROR:
            lead.inheritors.append(Item([replace(item.first, detail="passed, and cannot run now")]))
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
                    change = Difference(place, subject, Measure.COMPARED, False, False, detail=text)
                else:
                    text = f"cannot be read, so its scenarios do not run: {problem}"
                    change = Difference(place, subject, Measure.ERRORS, 0, 1, True, detail=text)
                self._report.items.append(Item([change]))


def _is_edited(old: _Stored, new: _Stored) -> bool:
    return bool(old.entry.origin.value != new.entry.origin.value)


def _file_edit(kind: str, path: Path, attribute: str) -> AttributeEdit:
    return AttributeEdit(Subject(kind, path.name), attribute, None, None, Place(path))


def _verdict(report: ScenarioReport) -> str:
    if report.status is ScenarioStatus.ERROR:
        return f"cannot run now: {'; '.join((report.message or '').splitlines())}"
    if report.mismatches:
        return f"now fails: {'; '.join(map(describe_mismatch, report.mismatches))}"
    return "now passes"


def _figures(report: ScenarioReport) -> dict[str, float]:
    if (forecast := report.forecast) is None:
        return {}
    figures = {
        "success_rate": forecast.success_rate,
        "full_rate": forecast.full_rate,
        "p95_ms": forecast.percentiles_ms["p95"],
    }
    return figures | {"mean_cost": forecast.cost.mean} if forecast.cost else figures
