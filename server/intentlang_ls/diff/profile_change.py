"""Tells what a changed profile does to a scenario from what the program does."""

from contextlib import suppress
from dataclasses import replace

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.test import ScenarioTest
from intentlang_ls.common.errors import UserError
from intentlang_ls.diff.forecast_comparison import ForecastComparison, Harm
from intentlang_ls.diff.runner import Runner
from intentlang_ls.reports.types.scenarios import ScenarioStatus
from intentlang_ls.scenario.profile import AgentProfile, Profile
from intentlang_ls.workspace.diff_thresholds import DiffThresholds


class ProfileChange:
    """Runs both programs under the old profile, since a kinder one could hide a regression.

    The new profile only lends the tables that the old one lacks, such as that of a new model.
    """

    def __init__(self, old: DryRun, new: ScenarioTest, runner: Runner) -> None:
        before, after = old.written_plan.profile, new.dry_run.written_plan.profile
        assert before and after
        profile = _with_gaps_filled(before, after)
        self._test, self._runner = new, runner
        self._old_program, self._new_program = _under(profile, old), _under(profile, new.dry_run)

    def fails_without_it(self) -> bool:
        report = self._runner.verdict(replace(self._test, dry_run=self._new_program))
        return report.status is ScenarioStatus.FAILED

    def hidden_harms(self, thresholds: DiffThresholds) -> list[Harm]:
        """Returns what the change of the program does under the old profile."""
        return self._harms(self._old_program, self._new_program, thresholds, may_drift=False)

    def is_kinder(self, thresholds: DiffThresholds) -> bool:
        """Returns whether it would be a regression to go back to the old profile."""
        return bool(self._harms(self._test.dry_run, self._new_program, thresholds, may_drift=True))

    def _harms(
        self, before: DryRun, after: DryRun, thresholds: DiffThresholds, *, may_drift: bool
    ) -> list[Harm]:
        with suppress(UserError):  # The verdict of that side says why it cannot run.
            forecasts = ForecastComparison(before, after, self._runner)
            return list(forecasts.harms(thresholds, may_drift=may_drift))
        return []


def _with_gaps_filled(profile: Profile, other: Profile) -> Profile:
    return replace(
        profile,
        provider={**other.provider, **profile.provider},
        model={**other.model, **profile.model},
        skill={**other.skill, **profile.skill},
        agent={**other.agent, **profile.agent},
    )


def _under(profile: Profile, dry_run: DryRun) -> DryRun:
    """Swaps the profile in. A router keeps its own shares where those name other delegates."""
    plan, tables = dry_run.written_plan, dict(profile.agent)
    own = plan.profile.agent if plan.profile else {}
    for name in tables.keys() & plan.agents.keys():
        if not set(tables[name].routes or ()) <= set(plan.agents[name].hand_overs):
            routes = own.get(name, AgentProfile()).routes
            tables[name] = replace(tables[name], routes=routes)
    return replace(dry_run, written_plan=replace(plan, profile=replace(profile, agent=tables)))
