"""Finds the spans of time in which a provider, a model or a skill mostly failed, or was slow.

Each is a stretch of calls that a high rate of trouble explains far better than the usual rate does.
Page's CUSUM finds those in one pass. A request counts once, since its retries are no new evidence.
"""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from heapq import nlargest
from itertools import pairwise
from math import inf, log
from typing import NamedTuple

from intentlang_ls.model.agent import provider_of
from intentlang_ls.profiling.requests.spool import Spool, TimedCall
from intentlang_ls.scenario.targets import Target, TargetKind

# One incident is found several times: by each test, for its provider and for each model.
_MOST_STRETCHES = 2000
# A test is sharpest where this share of the calls go wrong that otherwise would not.
_PARTIAL, _TOTAL = 0.35, 0.9
# Chance alone gives a target an incident in about one of this many logs.
_LOGS_PER_FALSE_ALARM = 200
# An answer is slow where it takes this many times the mean.
_SLOW = 2
# A standby is called only now and then, so its failures on two days may follow one another. A
# stretch ends where this much time and this many calls pass without trouble.
_LONGEST_CALM_MS = 600_000
_LONGEST_CALM_CALLS = 100
_RECENT_REQUESTS = 64


class Stretch(NamedTuple):
    """The starts of the first and the last call that went wrong, with the evidence between them."""

    evidence: float
    start: float
    end: float


class Period(NamedTuple):
    """A span of time in which the same providers and skills were in trouble."""

    start: float
    end: float
    troubled: frozenset[Target]


class _Symptom(NamedTuple):
    """A provider or a skill that is slow, or else fails."""

    source: Target
    is_slow: bool


def source_of(target: Target) -> Target:
    """Returns what fails as a whole: a model's provider, or a skill."""
    is_model = target.kind is TargetKind.MODEL
    return Target(TargetKind.PROVIDER, provider_of(target.name)) if is_model else target


class _Cusum:
    """Watches one kind of trouble in the calls of one target."""

    def __init__(self, usual: float, calls: int, severity: float) -> None:
        high = usual + severity * (1 - usual)
        self._gain, self._loss = log(high / usual), log((1 - usual) / (1 - high))
        self._enough = log(calls * usual * _LOGS_PER_FALSE_ALARM + 1)
        self._recent: deque[bytes] = deque(maxlen=_RECENT_REQUESTS)
        self._score = 0.0
        self._best = Stretch(0, 0, 0)
        # At the latest trouble: the time, and the count of this target's calls and of all.
        self._time, self._own, self._all = -inf, 0, 0
        # The troubled and the other calls: since the start of the stretch, up to its end, and in
        # the stretches that were kept.
        self._running, self._inside, self._kept = [0, 0], [0, 0], [0, 0]
        self._troubles = self._repeats = 0
        self.found: list[Stretch] = []

    def add(self, call: TimedCall, own: int, everyone: int) -> None:
        """Notes a troubled call, which has these numbers among its target's calls and all calls."""
        calm = own - self._own - 1
        self._score -= calm * self._loss
        self._running[1] += calm
        is_far = call.start - self._time > _LONGEST_CALM_MS
        if self._score <= max(self._best.evidence - 2 * self._enough, 0) or (
            is_far and everyone - self._all > _LONGEST_CALM_CALLS
        ):
            self.close()
            self._best = Stretch(0, call.start, call.start)
        self._time, self._own, self._all = call.start, own, everyone
        if call.request in self._recent:
            self._repeats += 1
        else:
            self._troubles += 1
            self._running[0] += 1
            self._score += self._gain
            if call.request:
                self._recent.append(call.request)
        if self._score >= self._best.evidence:
            self._best = Stretch(self._score, self._best.start, call.start)
            self._inside = self._running.copy()

    def close(self) -> None:
        # Calls that share one time have no order, so a row of failures among them is no evidence.
        has_length = self._best.start < self._best.end
        if self._best.evidence > self._enough and self._inside[0] > 2 and has_length:
            self.found.append(self._best)
            self._kept = [self._kept[0] + self._inside[0], self._kept[1] + self._inside[1]]
            if len(self.found) > 2 * _MOST_STRETCHES:
                self.found = nlargest(_MOST_STRETCHES, self.found)
        self._score, self._best, self._running = 0, Stretch(0, 0, 0), [0, 0]

    def rate_outside(self, calls: int) -> float:
        """Returns the rate of trouble outside the stretches that were found."""
        return _rate(self._troubles - self._kept[0], calls - self._repeats - sum(self._kept))


def _rate(troubles: int, calls: int) -> float:
    return (troubles + 0.5) / (calls + 1)


class _Watch:
    """Watches the calls of one target for failures and for slow answers."""

    def __init__(self, calls: int, failing: float, slow: float) -> None:
        self.calls = 0
        self.failures = [_Cusum(failing, calls, each) for each in (_PARTIAL, _TOTAL)]
        self.delays = _Cusum(slow, calls, _PARTIAL)
        self.tests = [*self.failures, self.delays]

    def again(self) -> "_Watch":
        """Returns a new watch, whose usual rates leave out what this one has found."""
        failing = min(each.rate_outside(self.calls) for each in self.failures)
        return _Watch(self.calls, failing, self.delays.rate_outside(self.calls))


class Timeline:
    """The periods of trouble in some logs, in order."""

    def __init__(self, periods: list[Period]) -> None:
        self.periods = periods
        self._starts = [each.start for each in periods]

    def number_at(self, time: float) -> int | None:
        number = bisect_right(self._starts, time) - 1
        return number if number >= 0 and time < self.periods[number].end else None


def find_incidents(spool: Spool) -> Timeline:
    calls, failed, slow = Counter[Target](), Counter[Target](), Counter[Target]()
    for tally in spool.sort_by_time(_SLOW):
        for each in {tally.target, source_of(tally.target)}:
            calls[each] += tally.calls
            failed[each] += tally.failed
            slow[each] += tally.slow
    watches = {x: _Watch(n, _rate(failed[x], n), _rate(slow[x], n)) for x, n in calls.items()}
    if _search(spool, watches):
        # The first search took the incidents themselves for a part of the usual rate.
        watches = {target: each.again() for target, each in watches.items()}
        _search(spool, watches)
    found = [
        (stretch, _Symptom(source_of(target), is_slow=test is watch.delays))
        for target, watch in watches.items()
        for test in watch.tests
        for stretch in test.found
    ]
    return Timeline(_periods(nlargest(_MOST_STRETCHES, found, key=lambda pair: pair[0])))


def _search(spool: Spool, watches: dict[Target, _Watch]) -> bool:
    """Shows each call to the watches of its target, and returns whether any has found trouble."""
    watched = ({x.target, source_of(x.target)} if x.target else () for x in spool.series)
    by_series = [[watches[x] for x in targets if x in watches] for targets in watched]
    troubled = spool.troubled_calls()
    call = next(troubled, None)
    for number, (series,) in enumerate(spool.timed_series(), 1):
        for watch in by_series[series]:
            watch.calls += 1
        if call and call.number == number:
            for watch in by_series[series]:
                for test in watch.failures if call.has_failed else [watch.delays]:
                    test.add(call, watch.calls, number)
            call = next(troubled, None)
    tests = [test for each in watches.values() for test in each.tests]
    for test in tests:
        test.close()
    return any(test.found for test in tests)


def _periods(found: list[tuple[Stretch, _Symptom]]) -> list[Period]:
    """Cuts time wherever a symptom begins or ends."""
    changes: defaultdict[float, Counter[_Symptom]] = defaultdict(Counter)
    for stretch, symptom in found:
        changes[stretch.start][symptom] += 1
        changes[stretch.end + 1][symptom] -= 1
    periods: list[Period] = []
    before = Counter[_Symptom]()
    for start, end in pairwise(sorted(changes)):
        now = before + changes[start]
        if now and now.keys() == before.keys():
            periods[-1] = periods[-1]._replace(end=end)
        elif now:
            periods.append(Period(start, end, frozenset(each.source for each in now)))
        before = now
    return periods
