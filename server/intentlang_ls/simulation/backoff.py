"""The waits between retries."""

import math
from functools import lru_cache
from typing import NamedTuple

# Past this many growing waits, the rest count as long as the last.
_SUMMED_ONE_BY_ONE = 2000


class Backoff(NamedTuple):
    first_ms: int = 1000
    factor: float = 2
    longest_ms: int = 30_000
    jitter: float = 0

    def wait(self, retry: int, spread: float = 0) -> int:
        """The wait before retry number `retry`, for a `spread` from -1 (shortest) to 1."""
        return round(_plain_wait(self, retry) * (1 + self.jitter * spread))


@lru_cache(maxsize=256)
def _plain_wait(backoff: Backoff, retry: int) -> float:
    growth = min((retry - 1) * math.log(backoff.factor), 50)
    multiple = backoff.factor ** (retry - 1) if growth < 50 else math.exp(growth)
    return min(backoff.first_ms * multiple, backoff.longest_ms)


@lru_cache(maxsize=256)
def longest_total_wait(backoff: Backoff, retries: int) -> int:
    """Exact, unless the waits still grow after thousands of retries: then an upper bound."""
    final = backoff.wait(max(retries, 1), 1)
    total = 0
    for retry in range(1, min(retries, _SUMMED_ONE_BY_ONE) + 1):
        wait = backoff.wait(retry, 1)
        if wait == final:
            return total + final * (retries - retry + 1)
        total += wait
    return total + final * max(retries - _SUMMED_ONE_BY_ONE, 0)
