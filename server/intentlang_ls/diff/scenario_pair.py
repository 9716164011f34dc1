"""Runs one scenario of the old revision on both programs, and says what differs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.test import ScenarioTest
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import listed, quoted, shorten
from intentlang_ls.diff.attribute_edits import declarations, edits_between
from intentlang_ls.diff.differences import AttributeEdit, Difference, Item, Measure, Place
from intentlang_ls.diff.forecast_comparison import ForecastComparison
from intentlang_ls.diff.loosening import loosened_conditions, loosened_expectations
from intentlang_ls.diff.sides import Sides
from intentlang_ls.diff.stored_scenarios import FiledScenario
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.scenario.profile import Profile
from intentlang_ls.scenario.scenario import Subject

_PASSED = ScenarioStatus.PASSED
# The key of `expect` that sets each figure.
_OBJECTIVES = {
    Measure.SUCCESS_RATE: "min_success_rate",
    Measure.FULL_RATE: "min_full_rate",
    Measure.P95_MS: "max_p95",
    Measure.MEAN_COST: "max_mean_cost",
}


class ScenarioPair:
    """An old scenario, and its successor if it has one. The old text is what judges."""

    def __init__(
        self,
        sides: Sides,
        old: FiledScenario,
        new: FiledScenario | None,
        kept: FiledScenario,
        progress: Progress,
    ) -> None:
        """`kept` is the old text, as it is run in the working tree."""
        self._sides, self._progress = sides, progress
        self._old, self._new, self._kept = old, new, kept
        self._tests = old.prepare(sides.old), kept.prepare(sides.new)
        self._follows_rename = False
        if new and isinstance(self._tests[1], ScenarioReport) and old.outline == new.outline:
            self._follow_rename(new)

    def _follow_rename(self, new: FiledScenario) -> None:
        """Runs the new text, where the old one only names what the program has renamed."""
        test = new.prepare(self._sides.new)
        if isinstance(test, ScenarioTest) and self._old.scenario:
            self._follows_rename = True
            if self._loosenings:
                test = replace(test, expected=self._old.scenario.expect)
            self._tests = self._tests[0], test

    def items(self) -> Iterator[Item]:
        is_kept = self._new is not None and not self._loosenings
        is_kept = is_kept and (self._kept is self._new or self._follows_rename)
        if is_kept and self._is_untouched():
            return
        before, after = map(self._run, self._tests)
        is_lost = before.status is _PASSED and after.status is not _PASSED
        harms = [] if is_lost and is_kept else self._harms(before, after)
        if not is_kept:
            yield self._edit(before, after, is_lost)
            if harms:
                as_it_was = [
                    replace(x, detail=f"in its old text {x.detail}".strip()) for x in harms
                ]
                yield Item(as_it_was, self._causes)
        elif news := self._news(before, after, has_harm=bool(harms)):
            change = self._change(Measure.SCENARIO, before.status, after.status, news)
            is_regression = is_lost or bool(harms)
            change = replace(
                change,
                is_regression=is_regression,
                is_warning=not is_regression and self._needs_new_profile(after),
            )
            yield Item([change, *harms], self._causes)
        if self._forecasts and (unpriced := self._forecasts.lost_prices):
            names = listed(sorted(shorten(str(each)) for each in unpriced), "and")
            text = f"has a cost that cannot be compared: give {names} a price in the profile"
            change = self._change(Measure.COMPARED, True, False, text)
            yield Item([replace(change, is_warning=True)])

    def _run(self, test: ScenarioTest | ScenarioReport) -> ScenarioReport:
        return test.run(self._progress) if isinstance(test, ScenarioTest) else test

    def _change(
        self, measure: Measure, before: str | float | None, after: str | float | None, text: str
    ) -> Difference:
        shown = self._new or self._old
        if text and shown.subject != self._old.subject:
            text = f"(renamed from {quoted(self._old.subject.name)}) {text}"
        figures = self._forecasts.figures if self._forecasts else ()
        return Difference(
            shown.place, shown.subject, measure, before, after, detail=text, figures=figures
        )

    def _news(self, before: ScenarioReport, after: ScenarioReport, *, has_harm: bool) -> str:
        """Says what became of the verdict of a scenario that is kept, if that is worth a line."""
        if before.status is not after.status:
            return f"{'passed, and ' if before.status is _PASSED else ''}{_verdict(after)}"
        if self._needs_new_profile(after):
            return "passes only with the changed profile"
        figures = self._forecasts.figures if self._forecasts else ()
        if not has_harm and all(each.before == each.after for each in figures):
            return ""
        return "still passes" if after.status is _PASSED else "still fails"

    def _edit(self, before: ScenarioReport, after: ScenarioReport, is_lost: bool) -> Item:
        """Reports a scenario that is deleted or edited. One that fails either way has regressed."""
        fate = "edited" if self._new else "deleted"
        text = f"is loosened ({'; '.join(self._loosenings)})" if self._loosenings else f"is {fate}"
        is_regression = False
        if is_lost:
            text += f", and as it was it {_verdict(after)}"
            if self._new:
                is_regression = self._run(self._new.prepare(self._sides.new)).status is not _PASSED
        is_weaker = is_lost or not self._new or bool(self._loosenings)
        change = replace(
            self._change(Measure.SCENARIO, before.status, fate, text),
            is_regression=is_regression,
            is_warning=is_weaker and not is_regression,
            figures=(),
        )
        return Item([change], self._causes if is_lost else [])

    @cached_property
    def _loosenings(self) -> list[str]:
        old, new = self._old.scenario, self._new and self._new.scenario
        if not old or not new:
            return []
        conditions = () if self._follows_rename else loosened_conditions(old, new)
        return [*loosened_expectations(old.expect, new.expect), *conditions]

    @cached_property
    def _dry_runs(self) -> tuple[DryRun, DryRun] | None:
        """Both sides' dry runs, or None where one of them cannot run."""
        old, new = self._tests
        if isinstance(old, ScenarioTest) and isinstance(new, ScenarioTest):
            return old.dry_run, new.dry_run
        return None

    def _is_untouched(self) -> bool:
        return bool(self._dry_runs) and not self._has_new_program and not self._causes

    @cached_property
    def _has_new_program(self) -> bool:
        if not self._dry_runs:
            return False
        before, after = (each.written_plan for each in self._dry_runs)
        is_renamed = declarations(before).keys() != declarations(after).keys()
        return is_renamed or bool(edits_between(before, after))

    @cached_property
    def _causes(self) -> list[AttributeEdit]:
        if not self._dry_runs:
            return []
        before, after = (each.written_plan for each in self._dry_runs)
        renames = dict(zip(after.subjects, before.subjects, strict=True))
        causes = [x for edits in edits_between(before, after, renames).values() for x in edits]
        file = self._kept.file
        if before.profile != after.profile:
            causes.append(_file_edit("profile", self._kept.profile or file.path, "content"))
        if before.breakers != after.breakers:
            sides = self._sides.new, self._sides.old
            paths = (each.settings.for_file(file.source).path for each in sides)
            causes.append(
                _file_edit("settings", next(filter(None, paths), file.source), "breakers")
            )
        return causes

    @cached_property
    def _forecasts(self) -> ForecastComparison | None:
        if self._dry_runs and not self._is_untouched():
            with suppress(UserError):  # The verdict of that side says why it cannot run.
                return ForecastComparison(*self._dry_runs, self._progress)
        return None

    @cached_property
    def _under_old_profile(self) -> tuple[DryRun, DryRun] | None:
        """Both dry runs under the old profile, if the change edits it as well as the program.

        A kinder profile could hide what the change does to the program. The new profile only
        lends the tables that the old one lacks, such as that of a new model.
        """
        if not self._dry_runs or not self._has_new_program:
            return None
        old, new = self._dry_runs
        before, after = old.written_plan.profile, new.written_plan.profile
        if not before or not after or before == after:
            return None
        profile = _with_gaps_filled(before, after)
        return _under(profile, old), _under(profile, new)

    def _needs_new_profile(self, after: ScenarioReport) -> bool:
        return after.status is _PASSED and self._fails_under_old_profile

    @cached_property
    def _fails_under_old_profile(self) -> bool:
        test = self._tests[1]
        if not self._under_old_profile or not isinstance(test, ScenarioTest):
            return False
        report = replace(test, dry_run=self._under_old_profile[1]).run(self._progress)
        return report.status is ScenarioStatus.FAILED

    def _harms(self, before: ScenarioReport, after: ScenarioReport) -> list[Difference]:
        if not self._forecasts:
            return []
        # A change cannot pass by raising its own threshold.
        old = self._sides.old.settings.for_file(self._old.file.source).diff
        thresholds = old.stricter(self._sides.new.settings.for_file(self._kept.file.source).diff)
        harms, detail = list(self._forecasts.harms(thresholds)), ""
        if not harms and self._under_old_profile:
            with suppress(UserError):
                forecasts = ForecastComparison(*self._under_old_profile, self._progress)
                harms, detail = list(forecasts.harms(thresholds)), "under the old profile"
        if before.status is ScenarioStatus.FAILED and after.status is _PASSED:
            # What mends a scenario may spend all that its objectives allow.
            expected = self._old.scenario and self._old.scenario.expect
            harms = [x for x in harms if getattr(expected, _OBJECTIVES[x.figure.measure]) is None]
        return [
            replace(
                self._change(*each.figure, ""),
                is_regression=True,
                threshold=each.threshold,
                detail=detail,
            )
            for each in harms
        ]


def _with_gaps_filled(profile: Profile, other: Profile) -> Profile:
    return replace(
        profile,
        provider={**other.provider, **profile.provider},
        model={**other.model, **profile.model},
        skill={**other.skill, **profile.skill},
        agent={**other.agent, **profile.agent},
    )


def _under(profile: Profile, dry_run: DryRun) -> DryRun:
    return replace(dry_run, written_plan=replace(dry_run.written_plan, profile=profile))


def _file_edit(kind: str, path: Path, attribute: str) -> AttributeEdit:
    return AttributeEdit(Subject(kind, path.name), attribute, None, None, Place(path))


def _verdict(report: ScenarioReport) -> str:
    if report.status is ScenarioStatus.ERROR:
        return f"cannot run now: {'; '.join((report.message or '').splitlines())}"
    if report.mismatches:
        return f"now fails: {'; '.join(map(describe_mismatch, report.mismatches))}"
    return "now passes"
