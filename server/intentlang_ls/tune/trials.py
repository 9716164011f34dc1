"""Runs the scenarios on one candidate, and scores the results."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum, auto
from math import ceil
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.simulation.close_calls import FULL_BUDGET, Budget, Clarity
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.judgement import Judgement, Watcher, judge
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sampling import Cores
from intentlang_ls.simulation.significance import Rate
from intentlang_ls.tune.early_stopping import ALWAYS_RUN_REQUESTS, EarlyStopping
from intentlang_ls.tune.losses import Baseline, rates_set_by
from intentlang_ls.tune.scores import Score, score_of

# A candidate that has not clearly failed on this many requests gets more only if it could win.
_REQUESTS_AT_FIRST = 2000
# The first runs are repeated if the rest follow, so a scenario must have this many times as many.
_WORTH_PAUSING = 4


class Depth(IntEnum):
    """How far a trial runs. Short of `SETTLED`, its score may stay open."""

    # It stops after the first requests of a long scenario, unless those fail.
    FIRST_RUNS = auto()
    OWN_RUNS = auto()
    # A close call gets more runs for as long as it seems to pass.
    WHILE_PROMISING = auto()
    SETTLED = auto()

    @property
    def budget(self) -> Budget:
        if self < Depth.WHILE_PROMISING:
            return Budget(_REQUESTS_AT_FIRST)
        return FULL_BUDGET._replace(gives_up=self is Depth.WHILE_PROMISING)


class Trial(NamedTuple):
    """One scenario on one candidate's plan."""

    plan: Plan
    scenario: StoredScenario
    # Whether its figures are wanted even after an earlier scenario has failed.
    is_always_run: bool = True
    # Today's answers, which it must keep.
    baseline: Baseline | None = None
    depth: Depth = Depth.SETTLED
    # Whether it is put off for as long as an earlier scenario is open.
    may_wait: bool = False

    @staticmethod
    def of(dry_run: DryRun) -> "Trial":
        assert isinstance(dry_run.scenario, StoredScenario)
        return Trial(dry_run.plan, dry_run.scenario)

    @property
    def is_large(self) -> bool:
        """Whether it has too many requests to be run whole for every candidate."""
        return self.scenario.expected_requests > ALWAYS_RUN_REQUESTS


class Today(NamedTuple):
    """How today's program fares in one scenario."""

    score: Score
    # This is None where the scenario's own expectations guard every rate.
    baseline: Baseline | None

    def trial_for(self, dry_run: DryRun) -> Trial:
        """Returns the trial of a candidate in this scenario, which must keep today's answers."""
        return Trial.of(dry_run)._replace(baseline=self.baseline)


def measure(trial: Trial, progress: Progress, cores: Cores, *, may_fail: bool = False) -> Today:
    """Runs a scenario on today's program. With `may_fail`, a candidate need not pass it."""
    try:
        judgement = judge(
            Simulator(trial.plan, trial.scenario), trial.scenario.expect, progress, cores
        )
        is_guarded = not may_fail and rates_set_by(trial.scenario) == set(Rate)
        baseline = None if is_guarded else Baseline(judgement, progress, cores)
        return Today(score_of(judgement), baseline)
    except UserError as error:
        return Today(Score(passes=False, problem=str(error)), None)


def run_trials(trials: Sequence[Trial], progress: Progress = no_progress) -> list[Score | None]:
    """Scores each trial in turn, with None for one that waits or that a failure made needless.

    After a failure no close call is settled, since the candidate is lost whichever way it goes.
    """
    scores: list[Score | None] = []
    for trial in trials:
        if trial.may_wait and any(each and each.is_open for each in scores):
            scores.append(None)
        elif not any(each and each.is_lost for each in scores):
            scores.append(score(trial, progress, cores=1))
        elif trial.is_always_run:
            depth = min(trial.depth, Depth.OWN_RUNS)
            scores.append(score(trial._replace(depth=depth), progress, cores=1))
        else:
            scores.append(None)
    return scores


def score(
    trial: Trial,
    progress: Progress,
    cores: Cores = None,
    *,
    may_fail: bool = False,
    earlier: Score | None = None,
) -> Score:
    """Runs one trial on a candidate, and looks for the answers that it loses.

    Unless it `may_fail`, that ends as soon as it can no longer pass. `earlier` is an open score of
    the same trial, which this one settles.
    """
    plan, scenario, depth = trial.plan, trial.scenario, trial.depth
    settles = depth >= Depth.WHILE_PROMISING
    # Where runs are shared among cores, the point at which they stop early would vary.
    watcher = None if may_fail or earlier else lambda: EarlyStopping(scenario).check
    try:
        if depth is Depth.FIRST_RUNS and (paused := _paused(trial, progress, watcher)):
            return paused
        judgement = judge(
            Simulator(plan, scenario),
            scenario.expect,
            progress,
            cores,
            watcher=watcher,
            budget=depth.budget,
            drawn=earlier.drawn if earlier else None,
        )
        result = score_of(judgement)
        has_given_up = any(each.clarity is Clarity.GIVEN_UP for each in judgement.results)
        is_open = (has_given_up or not settles) and _could_turn(judgement)
        if trial.baseline and (result.passes or may_fail):
            losses = trial.baseline.losses(scenario, judgement, progress, cores, settles=settles)
            result = replace(result, losses=losses.found)
            is_open = losses.is_in_doubt or (is_open and not losses.found)
    except UserError as error:
        return Score(passes=False, problem=str(error))
    return replace(result, is_open=True, drawn=judgement.own_samples) if is_open else result


def _paused(trial: Trial, progress: Progress, watcher: Watcher | None) -> Score | None:
    """Scores the first runs of a long scenario, and returns None unless the rest can wait."""
    scenario = trial.scenario
    runs = ceil(scenario.runs * _REQUESTS_AT_FIRST / max(scenario.expected_requests, 1))
    if runs * _WORTH_PAUSING > scenario.runs:
        return None
    first_runs = Simulator(trial.plan, replace(scenario, runs=runs))
    judgement = judge(first_runs, scenario.expect, progress, 1, watcher, Budget(requests=0))
    result = score_of(judgement)
    if result.passes or _could_turn(judgement):
        return replace(result, is_open=True, is_dropped=True)
    return result if result.is_dropped else None


def _could_turn(judgement: Judgement) -> bool:
    """Returns whether some path is a close call, and no other has clearly failed."""
    clear = [each for each in judgement.results if not each.is_close_call]
    has_failed = any(each.mismatches or each.is_dropped for each in clear)
    return len(clear) < len(judgement.results) and not has_failed
