"""Drafts a profile's incidents from the periods of trouble. Those that are alike are one kind."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import exp, fsum, log, sqrt

from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.text import listed
from intentlang_ls.logs.timestamps import datetime_of
from intentlang_ls.profiling.statistics.incident_search import source_of
from intentlang_ls.profiling.statistics.survival import Times
from intentlang_ls.profiling.statistics.targets import (
    Outcomes,
    PeriodRecord,
    TargetStatistics,
    UsualCalls,
)
from intentlang_ls.profiling.tables import (
    KeyDraft,
    TableDraft,
    error_latency_of,
    shares,
    significant,
)
from intentlang_ls.scenario.targets import Target

_MOST_KINDS = 30
# Retries tell rates apart that differ by this much.
_RATE_STEP = 0.2
# Less than this is no slowdown. Nor is what three standard errors of a time's logarithm explain.
_NO_SLOWDOWN = 1.15
_NOISE_OF_LOG_TIME = 2
# Fewer calls of a model do not show that it fared otherwise than its provider.
_ENOUGH_CALLS = 20
_MOST_DATES = 4


@dataclass
class _Trouble:
    """What happened in one period, or in several that are alike."""

    requests: float = 0
    # The start and the end of each, by the number of the unbroken run of periods that it is in.
    spans: list[tuple[int, float, float]] = field(default_factory=list)
    # The calls that it hit. A hang is among their errors as `timeout`.
    hits: defaultdict[Target, Outcomes] = field(default_factory=lambda: defaultdict(Outcomes))
    error_times: Times = field(default_factory=Times)
    # The weight of the answers, and the weighted sum of the logarithms of their slowdown.
    answers: float = 0
    log_slowdown: float = 0

    @property
    def slowdown(self) -> float:
        if not self.answers:
            return 1
        mean = self.log_slowdown / self.answers
        is_beyond_chance = mean > _NOISE_OF_LOG_TIME / sqrt(self.answers)
        return min(exp(mean), 1000) if is_beyond_chance and mean > log(_NO_SLOWDOWN) else 1

    def by_source(self) -> dict[Target, Outcomes]:
        return _by_source(self.hits.items())

    def merge(self, other: "_Trouble") -> None:
        self.requests += other.requests
        self.spans += other.spans
        for target, outcomes in other.hits.items():
            self.hits[target].merge(outcomes)
        self.error_times.merge(other.error_times)
        self.answers += other.answers
        self.log_slowdown += other.log_slowdown


def _by_source(calls: Iterable[tuple[Target, Outcomes]]) -> dict[Target, Outcomes]:
    sums: defaultdict[Target, Outcomes] = defaultdict(Outcomes)
    for target, outcomes in calls:
        sums[source_of(target)].merge(outcomes)
    return sums


def incident_tables(statistics: TargetStatistics) -> list[TableDraft]:
    """Returns a table for each kind of incident, from the commonest."""
    troubles = list(_troubles(statistics))
    likenesses: list[Callable[[_Trouble], Hashable]] = [_severity, _sources, lambda _: None]
    groupings = (_grouped(troubles, each) for each in likenesses)
    kinds = next(each for each in groupings if len(each) <= _MOST_KINDS)
    tables = (_table(each, statistics) for each in sorted(kinds, key=lambda x: -x.requests))
    return [each for each in tables if each]


def _troubles(statistics: TargetStatistics) -> Iterator[_Trouble]:
    usual = _UsualTimes(statistics.usual)
    run, previous_end = 0, None
    for record in statistics.periods:
        run += record.period.start != previous_end
        previous_end = record.period.end
        if record.requests:
            yield _trouble(record, run, usual)


class _UsualTimes:
    """How long calls take outside incidents."""

    def __init__(self, usual: Mapping[Target, UsualCalls]) -> None:
        self.pooled = {target: calls.times for target, calls in usual.items()}
        self.mean_logs = {
            (target, agent): times.mean_log
            for target, calls in usual.items()
            for agent, each in calls.by_agent.items()
            if (times := each.all).whole
        }


def _trouble(record: PeriodRecord, run: int, usual: _UsualTimes) -> _Trouble:
    trouble = _Trouble(record.requests, [(run, record.period.start, record.period.end)])
    hit = {x: calls for x, calls in record.calls.items() if source_of(x) in record.troubled}
    for target, calls in hit.items():
        trouble.hits[target].merge(calls.outcomes)
        trouble.error_times.merge(calls.error_times)
        for agent, weight in calls.answers.items():
            if (target, agent) in usual.mean_logs:
                trouble.answers += weight
                trouble.log_slowdown += (
                    calls.log_times[agent] - weight * usual.mean_logs[target, agent]
                )
    for target, calls in hit.items():
        if calls.cut.count and source_of(target) in record.period.troubled:
            # Of the calls that a deadline cut off, those hung that were not merely slow.
            cut, answered = fsum(calls.cut.whole.values()), fsum(calls.answers.values())
            times = usual.pooled.get(target, Times())
            slow = (
                times.share_beyond(calls.cut.quantile(0.5) / trouble.slowdown) if times.whole else 0
            )
            if slow < 1 and (hung := cut - answered * slow / (1 - slow)) > 0:
                trouble.hits[target].errors["timeout"] += hung
                trouble.hits[target].failures += round(calls.cut.count * hung / cut)
    return trouble


def _severity(trouble: _Trouble) -> Hashable:
    rates = frozenset(
        (
            source,
            round(each.rate / _RATE_STEP),
            each.errors["timeout"] > each.rate * each.weight / 2,
        )
        for source, each in trouble.by_source().items()
    )
    return rates, round(log(trouble.slowdown, 2))


def _sources(trouble: _Trouble) -> Hashable:
    return frozenset(trouble.by_source())


def _grouped(troubles: list[_Trouble], likeness: Callable[[_Trouble], Hashable]) -> list[_Trouble]:
    kinds: defaultdict[Hashable, _Trouble] = defaultdict(_Trouble)
    for each in troubles:
        kinds[likeness(each)].merge(each)
    return list(kinds.values())


def _table(kind: _Trouble, statistics: TargetStatistics) -> TableDraft | None:
    usual = {target: calls.outcomes for target, calls in statistics.usual.items()}
    usual |= _by_source(usual.items())
    on = {
        str(target): _added_errors(outcomes, usual.get(target, Outcomes()))
        for target, outcomes in sorted(_victims(kind), key=lambda pair: str(pair[0]))
    }
    if kind.slowdown == 1 and not any(on.values()):
        return None
    starts: dict[int, float] = {}
    for run, start, _ in kind.spans:
        starts.setdefault(run, start)
    length = fsum(end - start for _, start, end in kind.spans) / len(starts)
    table = TableDraft([_dates(list(starts.values()))])
    table.entries = {
        "on": KeyDraft(on),
        "share": KeyDraft(significant(kind.requests / statistics.requests)),
        "length": KeyDraft(spell_duration(_round_length(length))),
        "seen": KeyDraft(len(starts)),
    }
    if kind.error_times.count and any(on.values()):
        table.entries["error_latency"] = KeyDraft(error_latency_of(kind.error_times, 1000))
    if kind.slowdown > 1:
        table.entries["slowdown"] = KeyDraft(significant(kind.slowdown))
    return table


def _victims(kind: _Trouble) -> Iterator[tuple[Target, Outcomes]]:
    """Yields each provider and skill, and the models that fared otherwise than their provider.

    A model that was hardly called goes with its provider: a failure before it kept requests away.
    """
    for source, whole in kind.by_source().items():
        parts = [(x, each) for x, each in kind.hits.items() if source_of(x) == source]
        known = [(x, each) for x, each in parts if each.count >= _ENOUGH_CALLS]
        spread = sqrt(max(whole.rate * (1 - whole.rate), 0))
        is_alike = all(
            abs(each.rate - whole.rate) <= 0.03 + 3 * spread / sqrt(each.count) for _, each in known
        )
        if is_alike or len(known) < len(parts):
            yield source, whole
        if not is_alike:
            yield from known


def _added_errors(during: Outcomes, usual: Outcomes) -> dict[str, float]:
    """Returns the errors on top of the usual ones, which a call that escapes these still meets."""
    if during.rate <= usual.rate or not during.exceeds(usual):
        return {}
    added = (during.rate - usual.rate) / (1 - usual.rate)
    chances = shares(during.errors, during.weight * during.rate / added)
    # An error that is rare here only makes the line long, so the commonest takes its share.
    kept = {error: chance for error, chance in chances.items() if chance >= added / 20}
    return shares(kept, fsum(kept.values()) / significant(added))


def _round_length(ms: float) -> int:
    unit = 60_000 if ms > 600_000 else 1000 if ms > 10_000 else 1
    return max(round(ms / unit), 1) * unit


def _dates(starts: list[float]) -> str:
    shown = [f"{datetime_of(x):%Y-%m-%dT%H:%MZ}" for x in starts[:_MOST_DATES]]
    more = [f"{len(starts) - _MOST_DATES:,} later times"] if starts[_MOST_DATES:] else []
    return f"From {listed([*shown, *more], 'and')}."
