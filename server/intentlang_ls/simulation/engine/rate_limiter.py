"""The state of a profile's limits in one run."""

from collections.abc import Iterator
from math import ceil

from intentlang_ls.scenario.profile import Limit
from intentlang_ls.simulation.endpoints import CallSize

# A bucket's level is kept in these parts of a unit, so whole rates refill it without rounding.
_MS_PER_MINUTE = 60_000


class _Bucket:
    """A bucket of calls or tokens that starts full, and refills evenly."""

    __slots__ = ("_capacity", "_level", "_per_minute", "_updated")

    def __init__(self, per_minute: float, capacity: float) -> None:
        self._per_minute = per_minute
        self._capacity = self._level = capacity * _MS_PER_MINUTE
        self._updated = 0

    def wait_for(self, amount: float, now: int) -> int | None:
        """Returns None if it holds this amount, or else the time until it does: 0 for never."""
        refill = (now - self._updated) * self._per_minute
        self._level, self._updated = min(self._level + refill, self._capacity), now
        needed = amount * _MS_PER_MINUTE
        if needed <= self._level:
            return None
        return ceil((needed - self._level) / self._per_minute) if needed <= self._capacity else 0

    def take(self, amount: float) -> None:
        self._level -= amount * _MS_PER_MINUTE


class RateLimiter:
    """The buckets of one `limit`, and a count of the calls that are open."""

    __slots__ = ("_buckets", "_concurrent", "_open")

    def __init__(self, limit: Limit) -> None:
        self._concurrent = limit.concurrent
        self._open = 0
        calls = limit.per_minute
        tokens = (
            limit.tokens_per_minute,
            limit.input_tokens_per_minute,
            limit.output_tokens_per_minute,
        )
        self._buckets = (
            _Bucket(calls, limit.burst or max(calls, 1)) if calls else None,
            *(_Bucket(each, each) if each else None for each in tokens),
        )

    def refusal(self, size: CallSize, now: int) -> int | None:
        """Returns None if a call may start, or else the time until every bucket would admit it."""
        longest = 0 if self._open == self._concurrent else None
        for bucket, amount in self._demands(size):
            if (wait := bucket.wait_for(amount, now)) is not None:
                longest = max(wait, longest or 0)
        return longest

    def acquire(self, size: CallSize) -> None:
        self._open += 1
        for bucket, amount in self._demands(size):
            bucket.take(amount)

    def release(self) -> None:
        self._open -= 1

    def _demands(self, size: CallSize) -> Iterator[tuple[_Bucket, float]]:
        amounts = 1, sum(size), size.input, size.output
        return ((x, amount) for x, amount in zip(self._buckets, amounts, strict=True) if x)
