"""The state of a profile's limits in one run."""

from collections.abc import Callable
from math import ceil
from operator import attrgetter

from intentlang_ls.scenario.profile import Limit
from intentlang_ls.simulation.endpoints import CallSize

# A bucket's level is kept in these parts of a unit, so whole rates refill it without rounding.
_MS_PER_MINUTE = 60_000

# How much of a bucket a call of this size takes.
_Demand = Callable[[CallSize], float]
_INPUT_TOKENS: _Demand = attrgetter("input")
_OUTPUT_TOKENS: _Demand = attrgetter("output")


class _Bucket:
    """A bucket of calls or tokens that starts full, and refills evenly."""

    __slots__ = ("_capacity", "_level", "_per_minute", "_updated")

    def __init__(self, per_minute: float, capacity: float) -> None:
        self._per_minute = per_minute
        self._capacity = self._level = capacity * _MS_PER_MINUTE
        self._updated = 0

    def wait_for(self, amount: float, now: int) -> int | None:
        """Returns None if it holds this amount, or else the time until it does: 0 for never."""
        level = self._level + (now - self._updated) * self._per_minute
        self._level = level if level < self._capacity else self._capacity
        self._updated = now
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
        self._buckets: list[tuple[_Bucket, _Demand]] = []
        if calls := limit.per_minute:
            self._buckets.append((_Bucket(calls, limit.burst or max(calls, 1)), lambda _: 1))
        if tokens := limit.tokens_per_minute:
            self._buckets.append((_Bucket(tokens, tokens), sum))
        if tokens := limit.input_tokens_per_minute:
            self._buckets.append((_Bucket(tokens, tokens), _INPUT_TOKENS))
        if tokens := limit.output_tokens_per_minute:
            self._buckets.append((_Bucket(tokens, tokens), _OUTPUT_TOKENS))

    def refusal(self, size: CallSize, now: int) -> int | None:
        """Returns None if a call may start, or else the time until every bucket would admit it."""
        longest = 0 if self._open == self._concurrent else None
        for bucket, demand in self._buckets:
            if (wait := bucket.wait_for(demand(size), now)) is not None:
                longest = max(wait, longest or 0)
        return longest

    def acquire(self, size: CallSize) -> None:
        self._open += 1
        for bucket, demand in self._buckets:
            bucket.take(demand(size))

    def release(self) -> None:
        self._open -= 1
