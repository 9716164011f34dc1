"""Traffic over time: the requests and calls in each slice."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil

from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation.request_id import RequestId

_MOST_SLICES = 30
_SECOND, _MINUTE, _HOUR = 1000, 60_000, 3_600_000
_ROUND_WIDTHS = (
    *(1, 2, 5, 10, 20, 50, 100, 200, 500),
    *(count * unit for unit in (_SECOND, _MINUTE) for count in (1, 2, 5, 10, 20, 30)),
)


@dataclass
class TimeSlice:
    """The requests that arrived in one slice of time, and the calls that began in it."""

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    degraded: int = 0
    # The calls include those that were refused.
    calls: int = 0
    refused: int = 0
    first_degraded: RequestId | None = None
    first_unanswered: RequestId | None = None

    def count(self, request: RequestId, outcome: Outcome, *, is_degraded: bool) -> None:
        self.outcomes[outcome] += 1
        if is_degraded:
            self.degraded += 1
            self.first_degraded = self.first_degraded or request
        elif outcome is not Outcome.SUCCESS:
            self.first_unanswered = self.first_unanswered or request


class TimeSeries:
    """The slices of a span. Calls can outlast it, and the last slice takes the very late ones."""

    def __init__(self, span_ms: int) -> None:
        hours = ceil(span_ms / _MOST_SLICES / _HOUR) * _HOUR
        self.width = next((each for each in _ROUND_WIDTHS if each * _MOST_SLICES >= span_ms), hours)
        self._in_span = ceil(span_ms / self.width)
        self._slices: defaultdict[int, TimeSlice] = defaultdict(TimeSlice)

    def at(self, ms: int) -> TimeSlice:
        return self._slices[min(ms // self.width, 2 * self._in_span)]

    def merge(self, other: "TimeSeries") -> None:
        for start, theirs in other:
            ours = self.at(start)
            ours.outcomes.update(theirs.outcomes)
            ours.degraded += theirs.degraded
            ours.calls += theirs.calls
            ours.refused += theirs.refused
            ours.first_degraded = ours.first_degraded or theirs.first_degraded
            ours.first_unanswered = ours.first_unanswered or theirs.first_unanswered

    def __iter__(self) -> Iterator[tuple[int, TimeSlice]]:
        """Yields each slice with the time at which it starts."""
        for number in range(max(self._in_span, max(self._slices, default=0) + 1)):
            yield number * self.width, self._slices.get(number) or TimeSlice()
