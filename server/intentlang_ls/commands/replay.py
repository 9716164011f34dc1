"""Turns the failure history into the faults of a dry run."""

from collections.abc import Iterator
from dataclasses import replace

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import counted
from intentlang_ls.history.patterns import AntiPattern, within
from intentlang_ls.history.store import History
from intentlang_ls.scenario.errors import ERRORS
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.limits import MAX_FAULTS
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import Plan


def with_replayed_faults(dry_run: DryRun, history: History) -> DryRun:
    """Adds a fault for each pattern at a place that the run uses, and notes what it leaves out."""
    patterns = within(dry_run.plan, history.read().patterns)
    guessed = sum(each.guessed for each in patterns)
    known = [each for each in patterns if each.error in ERRORS and each.occurrences > each.guessed]
    if not known:
        problem = f"--replay: {relative(history.log)} holds no failure of what this run uses"
        if guessed:
            problem += f", but for {guessed:,} left out because the class is only a guess"
        raise UserError(problem)
    replayed = known[: MAX_FAULTS - len(dry_run.scenario.faults)]
    faults = (*dry_run.scenario.faults, *(_fault(dry_run.plan, each) for each in replayed))
    notes = (*dry_run.notes, *_notes(replayed, guessed, len(known) - len(replayed)))
    return replace(dry_run, scenario=replace(dry_run.scenario, faults=faults), notes=notes)


def _fault(plan: Plan, pattern: AntiPattern) -> Fault:
    """Returns a fault that ends as many attempts as the pattern's error did in its worst run."""
    on, calls_in_attempt = pattern.place, 1
    if on.kind is TargetKind.AGENT and pattern.error != "timeout":
        agent = plan.agents[on.name]
        calls_in_attempt = max(len(agent.models.value), 1)
        if pattern.error == "invalid_output" and agent.regenerations:
            on, calls_in_attempt = Target(TargetKind.OUTPUT, on.name), agent.regenerations.value + 1
    times = pattern.most_in_one_run * calls_in_attempt
    return Fault(on=on, error=pattern.error, times=times, may_miss=True)


def _notes(replayed: list[AntiPattern], guessed: int, past_limit: int) -> Iterator[str]:
    if guessed:
        yield f"The replay leaves out {counted(guessed, 'failure')} whose class is only a guess."
    if past_limit:
        yield (
            f"The replay leaves out the {counted(past_limit, 'rarest pattern')}, "
            f"since a scenario has at most {MAX_FAULTS:,} faults."
        )
    if (real := sum(each.real > each.guessed for each in replayed)) > 1:
        yield (
            f"The replay puts {real:,} kinds of real failure into one run, although no request may "
            "have met them all. `intentlang profile` measures how often each comes."
        )
