"""Runs the scenarios on one candidate, and scores the results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.reports.judgements import mismatch_reports, undecided_reasons
from intentlang_ls.reports.types.scenarios import MismatchReport
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.expectation_checks import Mismatch, TooFewAnswers
from intentlang_ls.simulation.judgement import Decision, Judgement, judge
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.tune.early_stopping import ALWAYS_RUN_REQUESTS, EarlyStopping

# A percentile among the failed requests is further off than any likely one that is only slow.
_UNANSWERED_DISTANCE = 3


class Trial(NamedTuple):
    """One scenario on one candidate's plan."""

    plan: Plan
    scenario: StoredScenario
    # Whether its figures are wanted even after an earlier scenario has failed.
    is_always_run: bool = True

    @property
    def is_large(self) -> bool:
        """Whether it has too many requests to be run whole for every candidate."""
        return self.scenario.expected_requests > ALWAYS_RUN_REQUESTS


@dataclass(frozen=True)
class Score:
    """How a candidate fares in one scenario."""

    passes: bool
    # It says why, where the scenario could not be judged.
    problem: str = ""
    # Why it neither passes nor fails, where it rests on assumptions.
    undecided: Sequence[str] = ()
    mismatches: Sequence[Mismatch] = ()
    mismatch_reports: Sequence[MismatchReport] = ()
    assumptions: Sequence[Assumption] = ()
    missed_faults: Sequence[str] = ()
    # Whether it was stopped early, so that its figures are rough.
    is_dropped: bool = False
    requests: int = 0
    success_rate: float = 0
    full_rate: float = 0
    p95_ms: int = 0
    # In US dollars, or None where something that was called has no price.
    mean_cost: float | None = None
    # The agents in whose work the requests without a full answer first went wrong.
    blame: Sequence[tuple[str, int]] = ()

    @property
    def distance(self) -> float:
        """How far it is from passing. It only guides the search."""
        if self.problem:
            return inf
        return (
            bool(self.undecided)
            + len(self.missed_faults)
            + sum(_distance(each, self.requests) for each in self.mismatches)
        )


def run_trials(trials: Sequence[Trial], progress: Progress = no_progress) -> list[Score | None]:
    """Scores each trial in turn, with None for one that an earlier failure made needless."""
    scores: list[Score | None] = []
    for trial in trials:
        is_lost = any(each and not each.passes for each in scores)
        scores.append(
            score(trial, progress, cores=1, may_drop=True)
            if trial.is_always_run or not is_lost
            else None
        )
    return scores


def score(
    trial: Trial, progress: Progress, cores: int | None = None, *, may_drop: bool = False
) -> Score:
    """Runs one trial. With `may_drop`, it stops as soon as it can no longer pass."""
    plan, scenario, _ = trial
    watcher = (lambda: EarlyStopping(scenario).check) if may_drop else None
    try:
        judgement = judge(Simulator(plan, scenario), scenario.expect, progress, cores, watcher)
    except UserError as error:
        return Score(passes=False, problem=str(error))
    return _score_of(judgement, has_prices=plan.profile is not None)


def _score_of(judgement: Judgement, *, has_prices: bool) -> Score:
    """Scores a judgement. Each figure is that of the path on which it is worst."""
    samples, blame = [each.sample for each in judgement.results], Counter[str]()
    for sample in samples:
        for setback, count in sample.causes.items():
            blame[setback.agent] += count
    is_priced = has_prices and not any(each.unpriced for each in samples)
    is_undecided = judgement.decision is Decision.UNDECIDED
    return Score(
        passes=judgement.decision is Decision.HOLDS,
        undecided=undecided_reasons(judgement) if is_undecided else (),
        mismatches=judgement.mismatches,
        mismatch_reports=mismatch_reports(judgement),
        missed_faults=[each.label for each in judgement.missed_faults],
        assumptions=judgement.assumptions,
        is_dropped=any(each.is_dropped for each in judgement.results),
        requests=judgement.worst.sample.requests,
        success_rate=min(each.success_rate for each in samples),
        full_rate=min(each.full_rate for each in samples),
        p95_ms=max(each.times().percentile(95) for each in samples),
        mean_cost=max(dollars(each.costs.mean) for each in samples) if is_priced else None,
        blame=blame.most_common(),
    )


def _distance(mismatch: Mismatch, requests: int) -> float:
    key, expected, actual, _ = mismatch
    if isinstance(actual, TooFewAnswers):
        return _UNANSWERED_DISTANCE + 1 - actual.success_rate
    if key.startswith("min_"):
        return log((1 - actual + 1 / requests) / (1 - expected + 1 / requests))
    return log(actual / expected) if key.startswith("max_") and expected else 1
