"""How models and skills behaved: as usual, and in each period of trouble."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import log, sqrt

from intentlang_ls.profiling.requests.spool import Call
from intentlang_ls.profiling.statistics.incident_search import Period, Timeline, source_of
from intentlang_ls.profiling.statistics.survival import Times
from intentlang_ls.scenario.targets import Target

_BEYOND_CHANCE = 4
_ENOUGH_FAILURES = 3


@dataclass(slots=True)
class Outcomes:
    """Some calls, and those that failed by themselves. Counts are plain, and weights sampled."""

    count: int = 0
    weight: float = 0
    failures: int = 0
    errors: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, error: str | None, weight: float) -> None:
        self.count += 1
        self.weight += weight
        if error:
            self.failures += 1
            self.errors[error] += weight

    def merge(self, other: "Outcomes", sign: int = 1) -> None:
        """Adds other calls, or with a `sign` of -1 takes them out."""
        self.count += sign * other.count
        self.weight += sign * other.weight
        self.failures += sign * other.failures
        for error, weight in other.errors.items():
            self.errors[error] += sign * weight

    @property
    def rate(self) -> float:
        return sum(self.errors.values()) / self.weight if self.count else 0

    def exceeds(self, usual: "Outcomes") -> bool:
        """Returns whether these fail more often than the usual calls, beyond chance."""
        expected = self.count * (usual.failures + 0.5) / (usual.count + 1)
        return self.failures >= max(expected + _BEYOND_CHANCE * sqrt(expected), _ENOUGH_FAILURES)


@dataclass(slots=True)
class TurnTimes:
    """The times of one agent's calls of one target. One that was cut off counts as a last turn."""

    last: Times = field(default_factory=Times)
    followed: Times = field(default_factory=Times)

    @property
    def all(self) -> Times:
        times = Times()
        times.merge(self.last)
        times.merge(self.followed)
        return times


@dataclass(slots=True)
class UsualCalls:
    """The calls of one target, outside its own incidents."""

    outcomes: Outcomes = field(default_factory=Outcomes)
    by_agent: defaultdict[str | None, TurnTimes] = field(
        default_factory=lambda: defaultdict(TurnTimes)
    )
    error_times: defaultdict[str, Times] = field(default_factory=lambda: defaultdict(Times))
    # Each request's first call of the target, and its second where the first had failed.
    firsts: Outcomes = field(default_factory=Outcomes)
    repeats: Outcomes = field(default_factory=Outcomes)
    cuts: int = 0

    def add(self, call: Call) -> None:
        error = call.own_error
        self.outcomes.add(error, call.weight)
        if call.duration is None:
            return
        if error:
            self.error_times[error].add(call.duration, call.weight)
        else:
            times = self.by_agent[call.agent]
            kind = times.followed if call.is_followed else times.last
            kind.add(call.duration, call.weight, is_cut=call.is_cut)
            self.cuts += call.is_cut

    @property
    def times(self) -> Times:
        times = Times()
        for each in self.by_agent.values():
            times.merge(each.all)
        return times

    @property
    def down(self) -> float:
        """The share of the requests whose calls all fail, where repeats fail beyond chance.

        A first call fails with the chance d + (1 - d) e, and both do with d + (1 - d) e².
        """
        first, repeat = self.firsts.rate, self.repeats.rate
        if not self.repeats.exceeds(self.firsts) or not first < repeat:
            return 0
        alone = first * (1 - repeat) / (1 - first)
        return (first - alone) / (1 - alone)


@dataclass(slots=True)
class TroubledCalls:
    """The calls of one target in a period of trouble, which need not be its own."""

    outcomes: Outcomes = field(default_factory=Outcomes)
    error_times: Times = field(default_factory=Times)
    cut: Times = field(default_factory=Times)
    # By agent: the weight of the answers, and the weighted sum of the logarithms of their times.
    answers: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    log_times: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))


@dataclass(slots=True)
class PeriodRecord:
    """A period of trouble, with the weight of the requests that came in it."""

    period: Period
    # The providers and skills of the period, and those that are found to have failed with them.
    troubled: set[Target]
    requests: float = 0
    calls: defaultdict[Target, TroubledCalls] = field(
        default_factory=lambda: defaultdict(TroubledCalls)
    )


class TargetStatistics:
    """Sorts the calls of one request after another into the usual ones and those of incidents."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.usual: defaultdict[Target, UsualCalls] = defaultdict(UsualCalls)
        self.periods = [PeriodRecord(each, set(each.troubled)) for each in timeline.periods]
        self.requests = 0.0

    def add_request(self, calls: list[Call]) -> None:
        number_at, weight = self._timeline.number_at, calls[0].weight
        during = number_at(calls[0].start)
        # Whether each target's first call has failed, until its second is seen.
        awaits_repeat: dict[str, bool] = {}
        for call in calls:
            if (number := number_at(call.start)) is not None:
                record = self.periods[number]
                # A period starts with a failure, and so a moment after that call's request.
                if during is None and call.start == record.period.start:
                    during = number
                _add_troubled(record.calls[call.target], call)
                if source_of(call.target) in record.period.troubled:
                    continue
            usual = self.usual[call.target]
            usual.add(call)
            if number is None:
                key, error = call.target.key, call.own_error
                if key not in awaits_repeat:
                    usual.firsts.add(error, call.weight)
                    awaits_repeat[key] = error is not None
                elif awaits_repeat[key]:
                    usual.repeats.add(error, call.weight)
                    awaits_repeat[key] = False
        self.requests += weight
        if during is not None:
            self.periods[during].requests += weight

    def settle(self) -> None:
        """Finds what failed along with an incident, though too seldom called to show its own."""
        calm = {target: Outcomes() for target in self.usual}
        for target, calls in self.usual.items():
            calm[target].merge(calls.outcomes)
        bystanders = [
            (record, target, calls.outcomes)
            for record in self.periods
            for target, calls in record.calls.items()
            if source_of(target) not in record.troubled
        ]
        for _, target, outcomes in bystanders:
            calm[target].merge(outcomes, -1)
        for record, target, outcomes in bystanders:
            if outcomes.exceeds(calm[target]):
                record.troubled.add(source_of(target))
        for record, target, outcomes in bystanders:
            if source_of(target) in record.troubled:
                self.usual[target].outcomes.merge(outcomes, -1)


def _add_troubled(troubled: TroubledCalls, call: Call) -> None:
    troubled.outcomes.add(call.own_error, call.weight)
    if call.duration is None:
        return
    if call.is_cut:
        troubled.cut.add(call.duration, call.weight)
    elif call.error:
        troubled.error_times.add(call.duration, call.weight)
    else:
        troubled.answers[call.agent] += call.weight
        troubled.log_times[call.agent] += call.weight * log(max(call.duration, 1))
