"""The waits between retries."""

import math
from functools import lru_cache
from typing import NamedTuple

# Past this many growing waits, the rest count as long as the last.
_SUMMED_ONE_BY_ONE = 2000
# A wait that has grown by e to this power has reached any limit, and more would overflow.
_LARGEST_GROWTH = 50


class Backoff(NamedTuple):
    """Exponential backoff with a cap and jitter."""

    first_ms: int
    factor: float
    longest_ms: int
    jitter: float

    def wait(self, retry: int, spread: float = 0) -> int:
        """Returns the wait before this retry, for a `spread` from -1 (shortest) to 1."""
        return round(_plain_wait(self, retry) * (1 + self.jitter * spread))


DEFAULT_BACKOFF = Backoff(first_ms=1000, factor=2, longest_ms=30_000, jitter=0)


@lru_cache(maxsize=256)
def _plain_wait(backoff: Backoff, retry: int) -> float:
    is_finite = (retry - 1) * math.log(backoff.factor) < _LARGEST_GROWTH
    multiple = backoff.factor ** (retry - 1) if is_finite else math.exp(_LARGEST_GROWTH)
    return min(backoff.first_ms * multiple, backoff.longest_ms)


@lru_cache(maxsize=256)
def longest_total_wait(backoff: Backoff, retries: int) -> int:
    """Returns the longest that the waits before these retries take together.

    The sum is exact, or an upper bound where waits still grow after thousands of retries.
    """
    final = backoff.wait(max(retries, 1), 1)
    total = 0
    for retry in range(1, min(retries, _SUMMED_ONE_BY_ONE) + 1):
        wait = backoff.wait(retry, 1)
        if wait == final:
            return total + final * (retries - retry + 1)
        total += wait
    return total + final * max(retries - _SUMMED_ONE_BY_ONE, 0)
