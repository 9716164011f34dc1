"""Tests whether one sample is worse than another beyond chance.

Both samples must be of one scenario, with the same seed and runs. A request then meets the same
draws in both, so the test of answers is paired: it weighs the requests that only one side answers.
"""

from enum import StrEnum
from math import sqrt
from statistics import NormalDist

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.sample import Sample

# Chance alone takes a z-score past this in 1 of 400 tests.
BEYOND_CHANCE = NormalDist().inv_cdf(1 - 1 / 400)
# The requests of one run can fail together, so whole runs are compared where there are enough.
ENOUGH_RUNS = 30


class Rate(StrEnum):
    """A share of the requests. The values are the names of `Sample`'s figures."""

    SUCCESS = "success_rate"
    FULL = "full_rate"

    def of(self, sample: Sample) -> float:
        return sample.success_rate if self is Rate.SUCCESS else sample.full_rate

    def misses(self, sample: Sample) -> Misses:
        return sample.without_answer if self is Rate.SUCCESS else sample.without_full_answer


def fallen_rates(before: Sample, after: Sample, *, has_chance: bool = True) -> list[Rate]:
    """Returns the rates that are lower in `after` beyond chance. Without chance any fall counts."""
    return [
        rate
        for rate in Rate
        if rate.of(after) < rate.of(before)
        and (not has_chance or fall_score(rate, before, after) > BEYOND_CHANCE)
    ]


def may_have_fallen(rate: Rate, before: Sample, after: Sample) -> bool:
    """Returns whether some answer is lost, and the rate has not risen beyond chance."""
    lost = rate.misses(after).by_request - rate.misses(before).by_request
    return bool(lost) and fall_score(rate, after, before) <= BEYOND_CHANCE


def fall_score(rate: Rate, before: Sample, after: Sample) -> float:
    """Returns the z-score of a fall in the rate, or 0 if there is none.

    This is McNemar's test with a correction for continuity, taken over groups of requests.
    """
    old, new = (
        rate.misses(each).by_run if before.runs >= ENOUGH_RUNS else rate.misses(each).by_request
        for each in (before, after)
    )
    losses = [new[group] - old[group] for group in old.keys() | new.keys()]
    if sum(losses) <= 0:
        return 0.0
    return (sum(losses) - 1) / sqrt(sum(each * each for each in losses))


def has_higher_mean(before: Distribution, after: Distribution) -> bool:
    """Returns whether the mean is higher in `after` beyond chance, by a z-test."""
    error = sqrt(sum(_variance(each) / each.count for each in (before, after)))
    return after.mean - before.mean > BEYOND_CHANCE * error


def has_higher_percentile(before: Distribution, after: Distribution, percent: float) -> bool:
    """Returns whether a percentile is higher in `after` beyond chance.

    Each percentile gets an interval from the ranks around it, and the two must not overlap.
    """

    def margin(values: Distribution) -> float:
        return BEYOND_CHANCE * sqrt(percent * (100 - percent) / values.count / 2)

    highest_before = before.percentile(min(percent + margin(before), 100))
    return after.percentile(max(percent - margin(after), 0)) > highest_before


def _variance(values: Distribution) -> float:
    mean = values.mean
    return sum(count * (value - mean) ** 2 for value, count in values.items()) / values.count
