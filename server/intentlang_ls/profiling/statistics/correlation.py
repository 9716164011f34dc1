"""How closely two times go together, from a bounded sample of their pairs."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from math import pi, sin, sqrt
from statistics import correlation

_MOST_PAIRS = 8000
_BEYOND_CHANCE = 3


class Pairs:
    """An even sample of pairs: each time that it is full, every other one is dropped."""

    def __init__(self) -> None:
        self._kept: list[tuple[float, float]] = []
        self.count = 0
        self._step = 1

    def add(self, first: float, second: float) -> None:
        if self.count % self._step == 0:
            self._kept.append((first, second))
            if len(self._kept) == _MOST_PAIRS:
                self._kept, self._step = self._kept[::2], self._step * 2
        self.count += 1

    @cached_property
    def correlation(self) -> float:
        """That of a Gaussian copula, from Spearman's. It is 0 unless positive beyond chance."""
        sides = [_ranks(side) for side in zip(*self._kept, strict=True)]
        if not sides or any(len(set(side)) < 2 for side in sides):
            return 0
        by_rank = correlation(*sides)
        return 2 * sin(pi * by_rank / 6) if by_rank * sqrt(len(self._kept)) > _BEYOND_CHANCE else 0


def _ranks(values: tuple[float, ...]) -> list[int]:
    """Returns twice the rank of each value. Equal values share their middle rank."""
    ordered = sorted(values)
    return [bisect_left(ordered, each) + bisect_right(ordered, each) for each in values]
