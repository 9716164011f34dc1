"""When a profile's incidents are under way, in one run.

Time is cut into stretches of an incident's `length`, from a random start, and each stretch is an
incident with the chance `share`. So a request comes during one with that chance, and meets a
uniform part of what is left of it.
"""

from functools import cache
from itertools import count, islice
from math import isqrt
from typing import NamedTuple

from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.simulation.engine.draws import draw

# The points are whole numbers of this many bits, which a float holds exactly.
_BITS = 52
_ONE = 1 << _BITS


class _Stretch(NamedTuple):
    """A stretch of one timeline, up to a time of the run."""

    timeline: int
    until: int
    is_incident: bool


class IncidentTimelines:
    """Under traffic, a run's requests share one timeline. Otherwise each has its own."""

    __slots__ = ("_is_shared", "_latest", "_seed")

    def __init__(self, seed: int, *, is_shared: bool) -> None:
        self._seed = seed
        self._is_shared = is_shared
        self._latest: dict[int, _Stretch] = {}

    def is_under_way(self, kind: IncidentKind, now: int, request: int, started: int) -> bool:
        """Returns whether a request that `started` then meets this kind of incident now."""
        timeline, origin = (1, 0) if self._is_shared else (request, started)
        latest = self._latest.get(kind.number)
        if latest is None or latest.timeline != timeline or now >= latest.until:
            latest = self._latest[kind.number] = self._stretch(kind, timeline, origin, now)
        return latest.is_incident

    def _stretch(self, kind: IncidentKind, timeline: int, origin: int, now: int) -> _Stretch:
        subject, length = f"incident {kind.number}", kind.length
        uniform, phase = draw(self._seed, timeline, subject)
        start = origin - int(phase * length)
        number = (now - start) // length
        if number:
            uniform = draw(self._seed, timeline, subject, number)[0]
        elif timeline == 1:
            uniform = _evenly_spread(self._seed, kind.number)
        return _Stretch(timeline, start + (number + 1) * length, uniform < kind.share)


def _evenly_spread(seed: int, dimension: int) -> float:
    """Returns a point of a Kronecker sequence, which consecutive seeds spread evenly from 0 to 1.

    Incidents are rare and decide a forecast. This way its runs hold almost exactly their share.
    """
    return (seed * _step(dimension) + _ONE // 2) % _ONE / _ONE


@cache
def _step(dimension: int) -> int:
    """Returns the root of a prime in fixed point. No two such roots keep in step."""
    primes = (each for each in count(2) if all(each % x for x in range(2, isqrt(each) + 1)))
    return isqrt(next(islice(primes, dimension, None)) << 2 * _BITS)
