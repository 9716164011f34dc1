"""The state of a profile's limits in one run."""

from math import ceil

from intentlang_ls.scenario.profile import Limit

# The bucket's level is kept in these parts of a call, so whole rates refill it without rounding.
_MS_PER_MINUTE = 60_000


class RateLimiter:
    """A token bucket that starts full, and a count of the calls that are open."""

    __slots__ = ("_capacity", "_concurrent", "_level", "_open", "_per_minute", "_updated")

    def __init__(self, limit: Limit) -> None:
        self._concurrent = limit.concurrent
        self._open = 0
        self._per_minute = limit.per_minute
        self._capacity = self._level = (
            limit.burst or max(limit.per_minute or 0, 1)
        ) * _MS_PER_MINUTE
        self._updated = 0

    def refusal(self, now: int) -> int | None:
        """Returns None if a call may start, or else the time until the bucket would admit it."""
        if self._per_minute:
            refill = (now - self._updated) * self._per_minute
            self._level, self._updated = min(self._level + refill, self._capacity), now
            if self._level < _MS_PER_MINUTE:
                return ceil((_MS_PER_MINUTE - self._level) / self._per_minute)
        return 0 if self._open == self._concurrent else None

    def acquire(self) -> None:
        self._open += 1
        self._level -= _MS_PER_MINUTE

    def release(self) -> None:
        self._open -= 1
