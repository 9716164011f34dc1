"""Stops the run of a candidate as soon as the remaining requests cannot make it pass."""

from collections.abc import Iterator
from math import sqrt

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import StoppedEarly

# A scenario of no more requests than this always runs to its end.
ALWAYS_RUN_REQUESTS = 200
_GROWTH_BETWEEN_CHECKS = 1.3
# A candidate that would pass is this far off its objective in under one check in a million.
_STANDARD_DEVIATIONS = 5
# A close call gets more runs, so only a candidate that misses by this factor is lost for sure.
_CLEAR_MISS = 2


class EarlyStopping:
    """Checks a growing sample at ever longer intervals against a scenario's objectives."""

    def __init__(self, scenario: StoredScenario) -> None:
        self._expected = scenario.expect
        self._next_check = ALWAYS_RUN_REQUESTS + 1
        total = scenario.expected_requests
        self._most_requests = (
            total + _STANDARD_DEVIATIONS * sqrt(total) if scenario.traffic else total
        )
        # The requests of one run share limits and faults, so early ones say little of later ones.
        self._are_independent = scenario.requests == 1 and not scenario.traffic

    def check(self, sample: Sample) -> None:
        """Raises `StoppedEarly` if the remaining requests can no longer make the sample pass."""
        if sample.requests < self._next_check:
            return
        self._next_check = round(sample.requests * _GROWTH_BETWEEN_CHECKS)
        most_cost = self._expected.max_mean_cost
        is_too_expensive = (
            most_cost is not None
            and dollars(sample.costs.total) > _CLEAR_MISS * most_cost * self._most_requests
        )
        if (
            sample.first_breach
            or is_too_expensive
            or any(self._is_too_many(*each, sample.requests) for each in self._misses(sample))
        ):
            raise StoppedEarly(sample)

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
                late = _count_above(longest, sample.answered_times())
                yield late + sample.unanswered_times.count, share

    def _is_too_many(self, misses: int, share: float, seen: int) -> bool:
        allowed = share * (seen if self._are_independent else _CLEAR_MISS * self._most_requests)
        # The last term covers the long tail of a count whose mean is small.
        by_chance = _STANDARD_DEVIATIONS * (sqrt(allowed) + 1) if share else 0
        return misses > allowed + by_chance


def _count_above(limit: int, times: Distribution) -> int:
    return sum(count for value, count in times.items() if value > limit)
