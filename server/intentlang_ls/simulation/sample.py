"""The statistics of many requests, in memory that does not grow with their number."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import OBJECTIVES, Footprint, LastingError, Quantity
from intentlang_ls.simulation.estimates import FEWEST_BATCHES, SHARES_IN_TIME, Estimate, merged
from intentlang_ls.simulation.examples import Examples
from intentlang_ls.simulation.expectation_checks import Mismatch
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.outcomes import FirstFailure
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.results import RequestResult, RunResult
from intentlang_ls.simulation.series import TimeSeries

# Fewer requests than this say too little of what an incident does.
_FEWEST_DURING = 100


class Breach(NamedTuple):
    """The expectations that one run or request broke."""

    request: RequestId
    mismatches: list[Mismatch]


@dataclass
class Sample:
    """Counts the requests of some runs. Parts, merged in order of seed, give the whole."""

    runs: int = 0
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    served_by: Counter[str] = field(default_factory=Counter)
    # The milliseconds of the requests with a full answer, a degraded one, and none.
    full_times: Distribution = field(default_factory=Distribution)
    degraded_times: Distribution = field(default_factory=Distribution)
    unanswered_times: Distribution = field(default_factory=Distribution)
    without_answer: Misses = field(default_factory=Misses)
    without_full_answer: Misses = field(default_factory=Misses)
    # The calls by their target's key.
    calls: Counter[str] = field(default_factory=Counter)
    # The nanodollars of each request, and those that each agent has spent.
    costs: Distribution = field(default_factory=Distribution)
    spent: Counter[str] = field(default_factory=Counter)
    # What would have been charged, if it had a price.
    unpriced: set[Target] = field(default_factory=set)
    # What first went wrong in each request without a full answer.
    causes: Counter[FirstFailure] = field(default_factory=Counter)
    series: TimeSeries | None = None
    most_attempts: int = 0
    longest_run_ms: int = 0
    # The requests that ended otherwise than the last of their run.
    ended_differently: int = 0
    # The numbers of the faults that fired in some run.
    fired: set[int] = field(default_factory=set)
    first_unanswered: RequestId | None = None
    first_degraded: RequestId | None = None
    examples: Examples = field(default_factory=Examples)
    first_breach: Breach | None = None
    # The first mismatch of each key of `expect`, and for `max_calls` of each target.
    mismatches: dict[tuple[str, Target | None], Mismatch] = field(default_factory=dict)
    # The agents that a request came to.
    agents: set[str] = field(default_factory=set)
    has_retried: bool = False
    # For each objective that is a share or a mean, by its key, with each run as a batch.
    by_run: dict[str, Estimate] = field(default_factory=dict)
    # The same with stretches of a run as batches. It is empty where the runs were many.
    by_stretch: dict[str, Estimate] = field(default_factory=dict)

    # For each kind of incident that can hit a call, the requests that met one.
    during: dict[IncidentKind, "Sample"] = field(default_factory=dict)
    # The requests that waited for each target for longer than the logs ever did.
    past_cut: Counter[Target] = field(default_factory=Counter)
    # The requests that were answered after a retry got past each lasting error.
    redrawn: Counter[LastingError] = field(default_factory=Counter)
    # The requests whose caller would wait for ever.
    endless: int = 0

    def add_request(self, request: RequestResult) -> None:
        self.count(request)
        for kind in request.incidents:
            self.during.setdefault(kind, Sample()).count(request)
        for target in request.past_cut:
            self.past_cut[target] += 1
        if request.redrawn:
            self.redrawn[request.redrawn] += 1

    def count(self, request: RequestResult) -> None:
        """Counts a request's outcome, time and cost."""
        self.outcomes[request.outcome] += 1
        if request.served_by:
            self.served_by[request.served_by] += 1
        for key, count in request.calls.items():
            self.calls[key] += count
        self.costs.add(self._charge(request) if request.charges else 0)
        if request.outcome is Outcome.SUCCESS:
            if not request.is_degraded:
                self.full_times.add(request.elapsed_ms)
                return
            self.degraded_times.add(request.elapsed_ms)
            self.first_degraded = self.first_degraded or request.id
        else:
            self.unanswered_times.add(request.elapsed_ms)
            self.without_answer.add(request.id)
            self.first_unanswered = self.first_unanswered or request.id
            self.endless += request.is_endless
            if request.error:
                self.errors[request.error] += 1
        self.without_full_answer.add(request.id)
        cause = request.first_failure or _cause_without_error(request)
        self.causes[cause] += 1
        self.examples.add(request, cause)

    def _charge(self, request: RequestResult) -> int:
        """Books each of a request's calls, and returns what they cost together."""
        total = 0
        for agent, endpoint in request.charges:
            if endpoint.cost is None:
                self.unpriced.add(endpoint.target)
            else:
                total += endpoint.cost
                self.spent[agent] += endpoint.cost
        return total

    def add_run(self, run: RunResult) -> None:
        """Counts what belongs to the run as a whole. Its requests have been added."""
        self.runs += 1
        self.agents |= run.agents
        self.has_retried |= run.has_retried
        attempts = elapsed = 0
        for request in run.requests:
            attempts += request.attempts
            elapsed += request.elapsed_ms
            self.ended_differently += request.outcome is not run.requests[-1].outcome
        if attempts > self.most_attempts:
            self.most_attempts = attempts
        if elapsed > self.longest_run_ms:
            self.longest_run_ms = elapsed
        if len(self.fired) < len(run.fired):
            self.fired.update(number for number, count in enumerate(run.fired) if count)
        if run.series:
            self._add_series(run.series)

    def _add_series(self, series: TimeSeries) -> None:
        if self.series is None:
            self.series = series
        else:
            self.series.merge(series)

    def merge(self, later: "Sample") -> None:
        self.runs += later.runs
        self.endless += later.endless
        self.ended_differently += later.ended_differently
        self.outcomes.update(later.outcomes)
        self.errors.update(later.errors)
        self.served_by.update(later.served_by)
        self.calls.update(later.calls)
        self.spent.update(later.spent)
        self.causes.update(later.causes)
        self.full_times.merge(later.full_times)
        self.degraded_times.merge(later.degraded_times)
        self.unanswered_times.merge(later.unanswered_times)
        self.without_answer.merge(later.without_answer)
        self.without_full_answer.merge(later.without_full_answer)
        self.costs.merge(later.costs)
        self.unpriced |= later.unpriced
        self.fired |= later.fired
        self.agents |= later.agents
        self.has_retried |= later.has_retried
        self.by_run = merged(self.by_run, later.by_run)
        self.by_stretch = merged(self.by_stretch, later.by_stretch)
        self.past_cut.update(later.past_cut)
        self.redrawn.update(later.redrawn)
        for kind, during in later.during.items():
            self.during.setdefault(kind, Sample()).merge(during)
        self.most_attempts = max(self.most_attempts, later.most_attempts)
        self.longest_run_ms = max(self.longest_run_ms, later.longest_run_ms)
        self.first_unanswered = self.first_unanswered or later.first_unanswered
        self.first_degraded = self.first_degraded or later.first_degraded
        self.examples.merge(later.examples)
        self.first_breach = self.first_breach or later.first_breach
        self._add_mismatches(later.mismatches.values())
        if later.series:
            self._add_series(later.series)

    def add_breach(self, breach: Breach) -> None:
        self.first_breach = self.first_breach or breach
        self._add_mismatches(breach.mismatches)

    def _add_mismatches(self, later: Iterable[Mismatch]) -> None:
        for each in later:
            self.mismatches.setdefault((each.key, each.target), each)

    @property
    def estimates(self) -> dict[str, Estimate]:
        """The estimate of each objective that is a share or a mean, by its key.

        Stretches stand in only for too few runs. An outage at a set time makes them differ far more
        than chance does.
        """
        return self.by_stretch if self.by_stretch and self.runs < FEWEST_BATCHES else self.by_run

    @property
    def footprint(self) -> Footprint:
        past_cut = {target: count / self.requests for target, count in self.past_cut.items()}
        redrawn = {error: count / self.requests for error, count in self.redrawn.items()}
        return Footprint(
            self.agents,
            self.calls,
            self.unpriced,
            self.has_retried,
            past_cut,
            self._undrawn(),
            redrawn,
        )

    def _undrawn(self) -> dict[IncidentKind, dict[Quantity, float]]:
        """Returns the shares of requests that would fare worse, had traffic met every incident.

        Without traffic each request draws its own, and the runs' interval covers their luck.
        """
        found = {}
        for kind, during in self.during.items() if self.series and self.requests else ():
            if (lack := kind.share - during.requests / self.requests) > 0:
                is_known = during.requests >= _FEWEST_DURING
                found[kind] = {
                    Quantity.ANSWERS: lack * (1 - during.success_rate) if is_known else lack,
                    Quantity.FULLNESS: lack * (1 - during.full_rate) if is_known else lack,
                    Quantity.REPEATS: 0 if is_known else lack,
                    Quantity.TIME: lack,
                }
        return found

    def undrawn_misses(self, key: str) -> float:
        """Returns by how much an objective's share may be too high, for want of incidents."""
        return sum(
            max((share for each, share in reach.items() if each & OBJECTIVES[key]), default=0)
            for reach in self._undrawn().values()
        )

    def overdrawn_share(self) -> float:
        """Returns the share of requests that traffic sent into incidents beyond the profile's."""
        shares = (each.requests / self.requests - kind.share for kind, each in self.during.items())
        return sum(max(each, 0) for each in shares) if self.series else 0

    def mean_for(self, key: str, limit: float = 0) -> float:
        """Returns the share or the mean that an objective bounds. One on time has a `limit`."""
        if key in SHARES_IN_TIME:
            in_time = (count for ms, count in self.answered_times().items() if ms <= limit)
            return sum(in_time) / self.requests
        if key == "max_mean_cost":
            return self.costs.mean
        return self.full_rate if key == "min_full_rate" else self.success_rate

    @property
    def requests(self) -> int:
        return self.answered + self.unanswered_times.count

    @property
    def answered(self) -> int:
        return self.full + self.degraded

    @property
    def full(self) -> int:
        return self.full_times.count

    @property
    def degraded(self) -> int:
        return self.degraded_times.count

    @property
    def success_rate(self) -> float:
        return self.answered / self.requests

    @property
    def full_rate(self) -> float:
        return self.full / self.requests

    def most_typical_loss(self) -> RequestId | None:
        """Returns a request whose cause has cost the most full answers."""
        counts: Counter[tuple[Target | None, str]] = Counter()
        for (_, target, error), count in self.causes.items():
            counts[target, error] += count
        return next((self.examples.by_cause[cause] for cause, _ in counts.most_common(1)), None)

    def times(self) -> Distribution:
        """Returns the milliseconds of all requests."""
        return _joined(self.full_times, self.degraded_times, self.unanswered_times)

    def time_to_answer(self, percent: int) -> int | None:
        """Returns the time within which this many percent of all requests are answered, if any."""
        missing = ceil(self.requests * percent / 100)
        for ms, count in self.answered_times().items():
            if (missing := missing - count) <= 0:
                return ms
        return None

    def answered_times(self) -> Distribution:
        return _joined(self.full_times, self.degraded_times)


def _joined(*parts: Distribution) -> Distribution:
    whole = Distribution()
    for part in parts:
        whole.merge(part)
    return whole


def _cause_without_error(request: RequestResult) -> FirstFailure:
    """Returns the cause of a request that met no error and still has no full answer.

    The user has interrupted, or the request's usual way leads to an agent that is a stop-gap.
    """
    agent = request.served_by or ""
    target = Target(TargetKind.AGENT, agent) if agent else None
    return FirstFailure(agent, target, "degraded" if request.is_degraded else request.outcome)
