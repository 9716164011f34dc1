"""How sure a sample is of each objective that is a share or a mean."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from math import inf, sqrt
from operator import add

from intentlang_ls.scenario.expectations import Expectations, Outcome
from intentlang_ls.scenario.money import nanodollars
from intentlang_ls.simulation.intervals import Interval, wilson_interval
from intentlang_ls.simulation.results import RequestResult

# The share of the requests that must be answered within each limit on time.
SHARES_IN_TIME = {"max_p50": 0.5, "max_p95": 0.95, "max_p99": 0.99}
# The spread of fewer costs than this says little of the rare expensive request.
_FEWEST_COSTS = 100
# Fewer batches than this show no spread.
FEWEST_BATCHES = 10


@dataclass(frozen=True)
class Statistic:
    """An objective as a bound on the mean of one value for each request."""

    value_of: Callable[[RequestResult], int]
    target: float
    # A share must reach its target, and a cost must not pass it.
    is_share: bool = True

    def is_missed_by(self, mean: float) -> bool:
        return mean < self.target if self.is_share else mean > self.target


def statistics_of(expected: Expectations) -> dict[str, Statistic]:
    def is_answered(request: RequestResult) -> bool:
        return request.outcome is Outcome.SUCCESS

    def is_full(request: RequestResult) -> bool:
        return is_answered(request) and not request.is_degraded

    def is_within(limit: int) -> Callable[[RequestResult], bool]:
        return lambda request: is_answered(request) and request.elapsed_ms <= limit

    found = {}
    if expected.min_success_rate is not None:
        found["min_success_rate"] = Statistic(is_answered, expected.min_success_rate)
    if expected.min_full_rate is not None:
        found["min_full_rate"] = Statistic(is_full, expected.min_full_rate)
    for key, share in SHARES_IN_TIME.items():
        if (limit := getattr(expected, key)) is not None:
            found[key] = Statistic(is_within(limit), share)
    if expected.max_mean_cost is not None:
        most = nanodollars(expected.max_mean_cost)
        found["max_mean_cost"] = Statistic(lambda request: request.cost, most, is_share=False)
    return found


@dataclass(frozen=True, slots=True)
class Estimate:
    """The mean of a statistic, with its error as the spread between batches of requests.

    The requests of one run share limits and faults, and so fail together. Counting them as
    independent would give an interval that is too narrow.
    """

    batches: int = 0
    requests: int = 0
    total: int = 0
    # The sums over the batches of the squares of size and total, and of their product.
    size_squares: int = 0
    total_squares: int = 0
    products: int = 0

    @staticmethod
    def of_batches(batches: dict[tuple[int, int], int]) -> "Estimate":
        """Sums up batches, which are counted by their size and their total."""
        rows = (
            [count * each for each in (1, size, total, size**2, total**2, size * total)]
            for (size, total), count in batches.items()
        )
        return Estimate(*map(sum, zip(*rows, strict=True)))

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def mean(self) -> float:
        return self.total / self.requests

    def interval(self, statistic: Statistic, z: float) -> Interval:
        """Returns the interval of the mean that is `z` standard errors wide on each side."""
        mean, variance = self.mean, self._variance()
        if not statistic.is_share:
            margin = z * sqrt(variance) if self.requests >= _FEWEST_COSTS else inf
            return Interval(max(mean - margin, 0), mean + margin)
        count: float = self.requests
        if self.batches < self.requests and variance:
            # So many independent requests would be as informative.
            count = min(max(mean * (1 - mean) / variance, self.batches), count)
        return wilson_interval(mean, count, z)

    def _variance(self) -> float:
        if self.batches < 2:
            return inf
        count, total = self.requests, self.total
        residuals = (
            self.total_squares * count**2
            - 2 * self.products * total * count
            + self.size_squares * total**2
        )
        # The last factor widens the interval of a few batches about as Student's t does.
        return residuals / count**4 * (self.batches + 4) / (self.batches - 1)


def merged(earlier: Mapping[str, Estimate], later: Mapping[str, Estimate]) -> dict[str, Estimate]:
    return {**earlier, **{key: earlier.get(key, Estimate()) + each for key, each in later.items()}}


class Batches:
    """Gathers requests into the batches of an `Estimate`.

    A batch ends when it is closed, or else once it has `longest` requests.
    """

    def __init__(self, statistics: Mapping[str, Statistic], longest: float = inf) -> None:
        self._statistics = statistics
        self._longest = longest
        self._size = 0
        self._totals: list[int] = []
        # How many batches had each size, together with each list of totals.
        self._closed = Counter[tuple[int, tuple[int, ...]]]()

    def add(self, request: RequestResult) -> None:
        values = [each.value_of(request) for each in self._statistics.values()]
        self._totals = list(map(add, self._totals, values)) if self._size else values
        self._size += 1
        if self._size >= self._longest:
            self.close()

    def close(self) -> None:
        """Ends the present batch."""
        if self._size:
            self._closed[self._size, tuple(self._totals)] += 1
            self._size = 0

    def estimates(self) -> dict[str, Estimate]:
        by_key = {key: Counter[tuple[int, int]]() for key in self._statistics}
        for (size, totals), count in self._closed.items():
            for batches, total in zip(by_key.values(), totals, strict=True):
                batches[size, total] += count
        return {key: Estimate.of_batches(each) for key, each in by_key.items()}
