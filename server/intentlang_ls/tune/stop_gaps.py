"""The agents whose answers are degraded in a scenario."""

from collections.abc import Iterable
from dataclasses import replace

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.plan import Plan


def stop_gaps_in(plan: Plan, scenario: Scenario) -> tuple[str, ...]:
    """Returns the scenario's `degraded`, or else the fallbacks that only `respond`."""
    if scenario.degraded is not None:
        return scenario.degraded
    backups = (plan.agents.get(each.falls_back_to) for each in plan.agents.values())
    return tuple(
        each.name
        for each in backups
        if each and each.script is not None and not (each.called_skills or each.hand_overs)
    )


def with_stop_gaps(dry_run: DryRun, names: Iterable[str]) -> DryRun:
    """Counts these agents' answers as degraded too."""
    own = stop_gaps_in(dry_run.plan, dry_run.scenario)
    more = [each for each in names if each in dry_run.plan.agents and each not in own]
    if not more:
        return dry_run
    return replace(dry_run, scenario=replace(dry_run.scenario, degraded=(*own, *more)))
