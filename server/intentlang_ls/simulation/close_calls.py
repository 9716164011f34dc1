"""Draws more runs where a sample is too small to decide."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from enum import Enum, auto
from math import ceil, floor
from typing import NamedTuple

from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.limits import MAX_REQUESTS_TO_DECIDE
from intentlang_ls.simulation.assumptions import OBJECTIVES, Assumption
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.estimates import FEWEST_BATCHES, Statistic, statistics_of
from intentlang_ls.simulation.intervals import Z_OF_95_PERCENT, wilson_interval
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import Cores, take_sample

# Each further look is another chance to stop on luck, so it takes a wider interval. All of them
# together pass an objective that is missed less than once in 1,000 times.
_Z_OF_LATER_LOOKS = 4.0
_GROWTH = 2
_FEWEST_TO_GIVE_UP = 10_000
# A bound on each request is only as good as the number of requests that tried to break it.
_FEWEST_FOR_A_BOUND = 1000
# With fewer misses than this, the 95% interval fails too many objectives that hold.
_FEW_MISSES = 10
# A comparison draws no more calls of models and skills than this, so a long pipeline stays quick.
_MOST_CALLS = 100_000


class Budget(NamedTuple):
    """When to leave a close call open."""

    requests: int = MAX_REQUESTS_TO_DECIDE
    # Whether it is left once a large sample has an estimate on the failing side.
    gives_up: bool = False


FULL_BUDGET = Budget()


class Clarity(Enum):
    """Why no more runs were drawn."""

    CLEAR = auto()
    OUT_OF_REQUESTS = auto()
    GIVEN_UP = auto()


def draw_until_clear(
    simulator: Simulator,
    sample: Sample,
    objectives: Expectations,
    assumptions_in: Callable[[Sample], list[Assumption]],
    progress: Progress,
    cores: Cores,
    budget: Budget,
) -> tuple[Sample, Clarity]:
    """Returns `sample` with more runs, until one objective clearly fails or all clearly hold."""
    scenario, statistics = simulator.scenario, statistics_of(objectives)
    requests_a_run = max(scenario.expected_requests / scenario.runs, sample.requests / sample.runs)
    z = Z_OF_95_PERCENT
    while not sample.first_breach:
        used = assumptions_in(sample) if statistics else []
        answers = {key: _holds(key, each, sample, used, z) for key, each in statistics.items()}
        # What is clear is not looked at again, though its final estimate still has to hold.
        statistics = {key: each for key, each in statistics.items() if answers[key] is None}
        wanted = sample.requests * _GROWTH if statistics else 0
        if objectives.max_calls:
            wanted = max(wanted, _FEWEST_FOR_A_BOUND)
        runs = ceil((wanted - sample.requests) / requests_a_run)
        if statistics:
            # Only this many runs show the spread between runs, which is the true one.
            runs = max(runs, FEWEST_BATCHES - sample.runs)
        runs = min(runs, floor((budget.requests - sample.requests) / requests_a_run))
        if False in answers.values() or wanted <= sample.requests:
            break
        if runs < 1:
            return sample, Clarity.OUT_OF_REQUESTS
        if budget.gives_up and _seems_to_fail(sample, statistics):
            return sample, Clarity.GIVEN_UP
        sample = with_runs(sample.runs + runs, sample, simulator, progress, cores, objectives)
        z = _Z_OF_LATER_LOOKS
    return sample, Clarity.CLEAR


def _seems_to_fail(sample: Sample, statistics: Mapping[str, Statistic]) -> bool:
    is_large = sample.requests >= _FEWEST_TO_GIVE_UP and sample.runs >= FEWEST_BATCHES
    estimates = sample.estimates
    return is_large and any(x.is_missed_by(estimates[key].mean) for key, x in statistics.items())


def with_runs(
    runs: int,
    sample: Sample,
    simulator: Simulator,
    progress: Progress,
    cores: Cores = None,
    objectives: Expectations | None = None,
) -> Sample:
    """Returns a sample of at least so many runs, simulating only those that `sample` lacks."""
    if runs <= sample.runs:
        return sample
    scenario, whole = simulator.scenario, deepcopy(sample)
    later = replace(scenario, seed=scenario.seed + sample.runs, runs=runs - sample.runs)
    more = Simulator(simulator.plan, later)
    whole.merge(take_sample(more, progress, objectives, cores, may_be_empty=True))
    return whole


def runs_to_compare(before: Sample, after: Sample, requests: int) -> int:
    """Returns how many runs give both sides about so many requests, within the limit on calls."""
    calls = max(1, before.calls.total(), after.calls.total())
    return ceil(before.runs * min(requests / before.requests, _MOST_CALLS / calls))


def _holds(
    key: str, statistic: Statistic, sample: Sample, used: list[Assumption], z: float
) -> bool | None:
    """Returns whether the objective holds, or None where its target lies inside the interval.

    That is the interval of the runs alone, since no run tells more of the logs' incidents.
    """
    estimate = sample.estimates[key]
    low, high = estimate.interval(statistic, z)
    if not statistic.is_share:
        return None if low <= statistic.target < high else high <= statistic.target
    if estimate.requests - estimate.total < _FEW_MISSES:
        high = estimate.interval(statistic, _Z_OF_LATER_LOOKS).high
    low, high = low - sample.undrawn_misses(key), high + sample.overdrawn_share()
    if low >= statistic.target and (reach := sum(x.reach_on(OBJECTIVES[key]) for x in used)):
        # It passes only if it also holds without the requests that rest on an assumption.
        low, high = wilson_interval(max(estimate.mean - reach, 0), estimate.requests, z)
        return None if low < statistic.target <= high else True
    return None if low < statistic.target <= high else low >= statistic.target
