"""Percentiles of any number of values, in bounded memory.

Values are counted exactly until there are too many different ones. From then on each is rounded up
to four digits, so a percentile is at most 0.1% too high and never too low. The result does not
depend on the order in which values are added or distributions are merged.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from math import ceil

_MOST_EXACT_VALUES = 50_000
_DIGITS = 4


class Distribution:
    """Counts whole numbers that are not negative. The mean and the largest stay exact."""

    __slots__ = ("_counts", "_is_rounded", "count", "largest", "total")

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._is_rounded = False
        self.count = 0
        self.total = 0
        self.largest = 0

    def add(self, value: int, times: int = 1) -> None:
        self.count += times
        self.total += value * times
        if value > self.largest:
            self.largest = value
        self._count(value, times)

    def merge(self, other: "Distribution") -> None:
        self.count += other.count
        self.total += other.total
        self.largest = max(self.largest, other.largest)
        if other._is_rounded:  # noqa: SLF001
            self._start_rounding()
        for value, count in other._counts.items():  # noqa: SLF001
            self._count(value, count)

    @property
    def mean(self) -> float:
        return self.total / self.count

    def percentile(self, percent: float) -> int:
        """Returns the least value that this many percent of the values do not exceed."""
        values, counts = zip(*self.items(), strict=True)
        return int(values[bisect_left(list(accumulate(counts)), ceil(self.count * percent / 100))])

    def items(self) -> Iterator[tuple[int, int]]:
        """Yields each value, from the least, with how often it was added."""
        return ((min(value, self.largest), self._counts[value]) for value in sorted(self._counts))

    def _count(self, value: int, count: int) -> None:
        if self._is_rounded:
            value = round_up(value)
        if value in self._counts:
            self._counts[value] += count
        else:
            self._counts[value] = count
            if len(self._counts) > _MOST_EXACT_VALUES:
                self._start_rounding()

    def _start_rounding(self) -> None:
        if not self._is_rounded:
            exact, self._counts, self._is_rounded = self._counts, {}, True
            for value, count in exact.items():
                self._count(value, count)


def round_up(value: int) -> int:
    """Rounds up to four digits."""
    step: int = 10 ** max(len(str(value)) - _DIGITS, 0)
    return -(-value // step) * step
