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
from intentlang_ls.common.text import quoted
from intentlang_ls.diff.attribute_edits import declarations, edits_between
from intentlang_ls.diff.differences import AttributeEdit, Difference, Item, Measure, Place
from intentlang_ls.diff.forecast_comparison import ForecastComparison
from intentlang_ls.diff.loosening import loosened_conditions, loosened_expectations
from intentlang_ls.diff.profile_change import ProfileChange
from intentlang_ls.diff.runner import Runner
from intentlang_ls.diff.sides import Sides
from intentlang_ls.diff.stored_scenarios import FiledScenario
from intentlang_ls.diff.verdicts import (
    Verdict,
    deciding_assumptions,
    has_regressed,
    verdict_change,
    verdict_now,
)
from intentlang_ls.reports.assumptions import assumption_reports
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.workspace.diff_thresholds import DiffThresholds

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
        self._sides, self._runner = sides, Runner(progress)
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
        before = self._run(self._tests[0])
        after = before if self._is_untouched() else self._run(self._tests[1], is_shown=is_kept)
        if is_kept:
            yield from self._kept_items(before, after)
        else:
            yield self._edit(before, after)
            harms = self._harms(before, after)
            if harms := [replace(x, detail=f"in its old text {x.detail}".strip()) for x in harms]:
                yield Item(harms, self._causes)
        if not after.undecided and self._forecasts and (new := self._forecasts.new_assumptions):
            text = "has figures that cannot be compared, as they now rest on an assumption"
            change = self._change(Measure.COMPARED, True, False, text)
            assumptions = tuple(assumption_reports(new))
            yield Item([replace(change, is_warning=True, assumptions=assumptions)])

    def _run(
        self, test: ScenarioTest | ScenarioReport, *, is_shown: bool = False
    ) -> ScenarioReport:
        if isinstance(test, ScenarioReport):
            return test
        return self._runner.verdict(test, with_contrast=is_shown)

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

    def _kept_items(self, before: ScenarioReport, after: ScenarioReport) -> Iterator[Item]:
        """Reports on a scenario whose text is the same, if anything is worth a line."""
        is_lost = has_regressed(before, after)
        harms = [] if is_lost else self._harms(before, after)
        is_regression = is_lost or bool(harms)
        kindness = "" if is_lost else self._kindness_of_profile(after)
        text = kindness or verdict_change(before, after)
        change = self._change(Measure.SCENARIO, before.status, after.status, text)
        change = replace(
            _with_doubts(change, after),
            is_regression=is_regression,
            is_warning=not is_regression and bool(kindness or after.undecided),
        )
        has_news = Verdict.of(before) is not Verdict.of(after) or change.is_warning
        if is_regression or has_news or any(x.before != x.after for x in change.figures):
            other = after.on_agentspec.message if after.on_agentspec else ""
            yield Item([change, *harms], self._causes, on_agentspec=other)

    def _kindness_of_profile(self, after: ScenarioReport) -> str:
        """Says how a changed profile makes the scenario easier to pass, if it does."""
        if not self._profile_change:
            return ""
        if after.status is _PASSED and self._profile_change.fails_without_it():
            return "passes only with the changed profile"
        if self._profile_change.is_kinder(self._thresholds):
            return "is loosened by a kinder profile"
        return ""

    def _edit(self, before: ScenarioReport, after: ScenarioReport) -> Item:
        """Reports a scenario that is deleted or edited. `after` is the test of its old text.

        It has regressed if neither text passes any longer, or if the edit leaves it undecided.
        """
        fate = "edited" if self._new else "deleted"
        text = f"is loosened ({'; '.join(self._loosenings)})" if self._loosenings else f"is {fate}"
        if is_lost := has_regressed(before, after):
            text += f", and as it was it {verdict_now(after)}"
        is_regression, is_weaker = False, is_lost or not self._new or bool(self._loosenings)
        edited = self._run(self._new.prepare(self._sides.new)) if self._new else after
        if self._new and has_regressed(before, edited):
            is_regression, is_weaker = is_lost or bool(edited.undecided), True
            text += "" if is_lost else f", and {verdict_now(edited)}"
        if self._new and (kindness := self._kindness_of_profile(after)):
            text, is_weaker = f"{text}, and {kindness}", True
        change = replace(
            _with_doubts(self._change(Measure.SCENARIO, before.status, fate, text), edited),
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
        test = self._tests[1]
        plan = test.dry_run.plan if isinstance(test, ScenarioTest) else None
        conditions = () if self._follows_rename else loosened_conditions(old, new, plan)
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

    @staticmethod
    def _plans(old: DryRun, new: DryRun) -> tuple[Plan, Plan]:
        """Returns both plans under the new runtime, so that they differ only by the program."""
        return new.runtime.plan_from(old.written_plan), new.plan

    @cached_property
    def _has_new_program(self) -> bool:
        if not self._dry_runs:
            return False
        before, after = self._plans(*self._dry_runs)
        is_renamed = declarations(before).keys() != declarations(after).keys()
        return is_renamed or bool(edits_between(before, after))

    @cached_property
    def _causes(self) -> list[AttributeEdit]:
        if not self._dry_runs:
            return []
        before, after = self._plans(*self._dry_runs)
        renames = dict(zip(after.subjects, before.subjects, strict=True))
        causes = [x for edits in edits_between(before, after, renames).values() for x in edits]
        file = self._kept.file
        if before.profile != after.profile:
            causes.append(_file_edit("profile", self._kept.profile or file.path, "content"))
        old, new = (each.scenario for each in self._dry_runs)
        for setting, differs in (
            ("breakers", before.breakers != after.breakers),
            ("runtime", old.runtime != new.runtime),
        ):
            if differs:
                sides = self._sides.new, self._sides.old
                paths = (each.settings.for_file(file.source).path for each in sides)
                path = next(filter(None, paths), file.source)
                causes.append(_file_edit("settings", path, setting))
        return causes

    @cached_property
    def _forecasts(self) -> ForecastComparison | None:
        if self._dry_runs and not self._is_untouched():
            with suppress(UserError):  # The verdict of that side says why it cannot run.
                return ForecastComparison(*self._dry_runs, self._runner)
        return None

    @cached_property
    def _profile_change(self) -> ProfileChange | None:
        old, new = self._tests
        if isinstance(old, ScenarioTest) and isinstance(new, ScenarioTest):
            before, after = (each.dry_run.written_plan.profile for each in (old, new))
            if before and after and before != after:
                return ProfileChange(old.dry_run, new, self._runner)
        return None

    @cached_property
    def _thresholds(self) -> DiffThresholds:
        """The stricter of both sides' thresholds, so that a change cannot raise its own."""
        old = self._sides.old.settings.for_file(self._old.file.source).diff
        return old.stricter(self._sides.new.settings.for_file(self._kept.file.source).diff)

    def _harms(self, before: ScenarioReport, after: ScenarioReport) -> list[Difference]:
        if not self._forecasts:
            return []
        may_drift = self._profile_change is not None
        harms, detail = list(self._forecasts.harms(self._thresholds, may_drift=may_drift)), ""
        if not harms and self._profile_change and self._has_new_program:
            harms = self._profile_change.hidden_harms(self._thresholds)
            detail = "under the old profile"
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
                assumptions=tuple(assumption_reports(each.assumptions)),
            )
            for each in harms
        ]


def _with_doubts(change: Difference, report: ScenarioReport) -> Difference:
    """Adds what the report leaves undecided, and why."""
    assumptions = tuple(deciding_assumptions(report))
    return replace(change, undecided=tuple(report.undecided or ()), assumptions=assumptions)


def _file_edit(kind: str, path: Path, attribute: str) -> AttributeEdit:
    return AttributeEdit(Subject(kind, path.name), attribute, None, None, Place(path))
