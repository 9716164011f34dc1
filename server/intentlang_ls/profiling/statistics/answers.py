"""What became of the requests that one agent got from outside, as the logs show it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.replay import Departure, Replay
from intentlang_ls.profiling.requests.spool import Call, Stay
from intentlang_ls.profiling.statistics.survival import Times

# The truth of each condition of `on input` that a request met.
Conditions = tuple[tuple[str, bool], ...]
_MOST_CONDITIONS = 1000


@dataclass(slots=True)
class LoggedAnswers:
    """The requests to one agent. All but `count` and `departures` are weighted."""

    count: int = 0
    weight: float = 0
    served_by: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    times: Times = field(default_factory=Times)
    # The sums of the model calls of each request, and of their squares.
    calls: float = 0
    squared_calls: float = 0
    # Of the requests without a failure: their milliseconds, and by how many those exceed the sum
    # of their calls. That is negative where calls run side by side.
    time: float = 0
    idle_time: float = 0
    conditions: defaultdict[Conditions, float] = field(default_factory=lambda: defaultdict(float))
    departures: Counter[Departure] = field(default_factory=Counter)

    def add(self, errand: Errand, replay: Replay, weight: float) -> None:
        self.count += 1
        self.weight += weight
        if replay.served_by:
            self.served_by[replay.served_by] += weight
        calls = sum(not each.is_skill for each in errand.calls)
        self.calls += calls * weight
        self.squared_calls += calls * calls * weight
        if replay.departures:
            self.departures.update(replay.departures)
        conditions = tuple(replay.conditions.items())
        if len(self.conditions) < _MOST_CONDITIONS or conditions in self.conditions:
            self.conditions[conditions] += weight
        self._add_time(errand, weight)

    def _add_time(self, errand: Errand, weight: float) -> None:
        parts: list[Call | Stay] = [*errand.calls, *errand.stays]
        busy, has_failure = 0.0, False
        for call in errand.calls:
            if call.duration is None or not call.start:
                return
            busy += call.duration
            has_failure |= call.has_failed
        time = max(each.end for each in parts) - min(errand.due, *(each.start for each in parts))
        self.times.add(max(time, 0), weight)
        if not has_failure:
            self.time += time * weight
            self.idle_time += (time - busy) * weight
