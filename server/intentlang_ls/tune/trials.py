"""Tries one candidate of a search on its scenarios, and drops it as soon as it is hopeless."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, log, sqrt
from typing import NamedTuple

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.expectation_checks import Mismatch
from intentlang_ls.simulation.judgement import Judgement, judge_sample
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import take_sample

# A scenario of no more requests than this always runs to its end.
FIRST_LOOK = 200
_GROWTH_BETWEEN_LOOKS = 1.3
# Luck puts a candidate that would pass this far off its target less than once in a million looks.
_STANDARD_DEVIATIONS = 5


class Trial(NamedTuple):
    """One scenario on one candidate's plan."""

    plan: Plan
    scenario: StoredScenario
    # Whether its figures are wanted even after an earlier scenario has failed.
    is_always_run: bool = True

    @property
    def is_large(self) -> bool:
        """Whether it has too many requests to be run whole for every candidate."""
        return self.scenario.expected_requests > FIRST_LOOK


@dataclass(frozen=True)
class Score:
    """How a candidate fares in one scenario."""

    passes: bool
    # It says why, where the scenario could not be judged.
    problem: str = ""
    mismatches: Sequence[Mismatch] = ()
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
        return len(self.missed_faults) + sum(
            _distance(each, self.requests) for each in self.mismatches
        )


def run_trials(trials: Sequence[Trial], progress: Progress = no_progress) -> list[Score | None]:
    """None stands for a trial that was not needed."""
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
    plan, scenario, _ = trial
    simulator, is_dropped = Simulator(plan, scenario), False
    try:
        try:
            watch = _Lookout(scenario).look if may_drop else None
            sample = take_sample(simulator, progress, scenario.expect, cores, watch)
        except _Hopeless as hopeless:
            sample, is_dropped = hopeless.args[0], True
        judgement = judge_sample(simulator, scenario.expect, sample)
    except UserError as error:
        return Score(passes=False, problem=str(error))
    result = _score_of(judgement, has_prices=plan.profile is not None)
    return (
        replace(result, passes=False, is_dropped=True, missed_faults=()) if is_dropped else result
    )


def _score_of(judgement: Judgement, *, has_prices: bool) -> Score:
    sample, blame = judgement.sample, Counter[str]()
    for setback, count in sample.causes.items():
        blame[setback.agent] += count
    return Score(
        passes=judgement.passes,
        mismatches=judgement.mismatches,
        missed_faults=[each.label for each in judgement.missed_faults],
        requests=sample.requests,
        success_rate=sample.success_rate,
        full_rate=sample.full_rate,
        p95_ms=sample.times().percentile(95),
        mean_cost=dollars(sample.costs.mean) if has_prices and not sample.unpriced else None,
        blame=blame.most_common(),
    )


def _distance(mismatch: Mismatch, requests: int) -> float:
    key, expected, actual, _ = mismatch
    if key.startswith("min_"):
        return log((1 - actual + 1 / requests) / (1 - expected + 1 / requests))
    return log(actual / expected) if key.startswith("max_") and expected else 1


class _Hopeless(Exception):
    """Carries the sample so far out of the run."""


class _Lookout:
    """Watches a growing sample for the moment when the rest can no longer save it."""

    def __init__(self, scenario: StoredScenario) -> None:
        self._expected = scenario.expect
        self._next_look = FIRST_LOOK + 1
        total = scenario.expected_requests
        self._most_requests = (
            total + _STANDARD_DEVIATIONS * sqrt(total) if scenario.traffic else total
        )
        # The requests of one run share limits and faults, so early ones say little of later ones.
        self._are_independent = scenario.requests == 1 and not scenario.traffic

    def look(self, sample: Sample) -> None:
        if sample.requests < self._next_look:
            return
        self._next_look = round(sample.requests * _GROWTH_BETWEEN_LOOKS)
        most_cost = self._expected.max_mean_cost
        is_too_dear = (
            most_cost is not None and dollars(sample.costs.total) > most_cost * self._most_requests
        )
        if (
            sample.first_breach
            or is_too_dear
            or any(self._is_too_many(*each, sample.requests) for each in self._misses(sample))
        ):
            raise _Hopeless(sample)

    def _misses(self, sample: Sample) -> Iterator[tuple[int, float]]:
        """Yields for each objective how many requests have missed it, and the share that may."""
        expected = self._expected
        if expected.min_success_rate is not None:
            yield sample.unanswered_times.count, 1 - expected.min_success_rate
        if expected.min_full_rate is not None:
            yield sample.requests - sample.full, 1 - expected.min_full_rate
        for longest, share in (
            (expected.max_p50, 0.5),
            (expected.max_p95, 0.05),
            (expected.max_p99, 0.01),
        ):
            if longest is not None:
                yield _count_above(longest, sample.times()), share

    def _is_too_many(self, misses: int, share: float, seen: int) -> bool:
        allowed = share * self._most_requests + 1
        if self._are_independent:
            # The last term covers the long tail of a count whose mean is small.
            by_luck = _STANDARD_DEVIATIONS * (sqrt(share * seen) + 1)
            allowed = min(allowed, share * seen + by_luck)
        return misses > allowed


def _count_above(limit: int, times: Distribution) -> int:
    return sum(count for value, count in times.items() if value > limit)
