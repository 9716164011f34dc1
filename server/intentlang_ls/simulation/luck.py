"""All that is random in a run. Runs in which the same faults strike need simulating only once."""

from itertools import tee
from random import Random

from intentlang_ls.simulation.limits import MAX_EVENTS
from intentlang_ls.simulation.trace import Trace

# A course with more draws than this hardly ever comes twice.
_MOST_DRAWS = 40


class Luck:
    __slots__ = ("_draw", "_from_start", "course")

    def __init__(self, seed: int) -> None:
        numbers, self._from_start = tee(iter(Random(seed).random, None))
        self._draw = numbers.__next__
        # Each fault's rate and whether it struck; None once a draw was no such yes or no.
        self.course: list[tuple[float, bool]] | None = []

    def rewind(self) -> None:
        """Possible once. Seeding again would take as long as a tenth of a run."""
        self._draw, self.course = self._from_start.__next__, []

    def strikes(self, rate: float) -> bool:
        has_struck = self._draw() < rate
        if self.course is not None:
            self.course.append((rate, has_struck))
        return has_struck

    def spread(self) -> float:
        """From -1 to 1."""
        self.course = None
        return self._draw() * 2 - 1


class KnownCourses:
    """One scenario's decision tree, as far as it was seen. Fork n leads to 2n and 2n + 1."""

    def __init__(self) -> None:
        self._rates: dict[int, float] = {}
        self._traces: dict[int, Trace] = {}
        self._room = MAX_EVENTS

    def follow(self, luck: Luck) -> Trace | None:
        fork = 1
        while fork in self._rates:
            fork = 2 * fork + luck.strikes(self._rates[fork])
        return self._traces.get(fork)

    def add(self, luck: Luck, trace: Trace) -> None:
        if luck.course is None or len(luck.course) > _MOST_DRAWS or self._room < 0:
            return
        fork = 1
        for rate, has_struck in luck.course:
            self._rates[fork] = rate
            fork = 2 * fork + has_struck
        self._traces[fork] = trace
        self._room -= len(trace.events) + 1
