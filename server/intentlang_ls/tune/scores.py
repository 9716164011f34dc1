"""How a candidate fares in one scenario."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, log

from intentlang_ls.reports.judgements import mismatch_reports, undecided_reasons
from intentlang_ls.reports.types.scenarios import MismatchReport
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.choices import RequestPath
from intentlang_ls.simulation.estimates import statistics_of
from intentlang_ls.simulation.expectation_checks import Mismatch, TooFewAnswers
from intentlang_ls.simulation.judgement import Decision, Judgement
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.significance import Rate
from intentlang_ls.tune.losses import Loss
from intentlang_ls.tune.stop_gaps import stop_gaps_in

# A percentile among the failed requests is further off than any likely one that is only slow.
_UNANSWERED_DISTANCE = 3
# Equal shares of up to a million requests differ only past these digits.
_DIGITS_OF_A_SHARE = 9


@dataclass(frozen=True)
class Score:
    """The figures of one judgement, and what the search needs to go on from it."""

    passes: bool
    # It says why, where the scenario could not be judged.
    problem: str = ""
    # Why it neither passes nor fails, where it rests on assumptions.
    undecided: Sequence[str] = ()
    # Whether one of those bears on all requests. Otherwise a change can win the room for them.
    lacks_figure: bool = False
    mismatches: Sequence[Mismatch] = ()
    mismatch_reports: Sequence[MismatchReport] = ()
    assumptions: Sequence[Assumption] = ()
    missed_faults: Sequence[str] = ()
    # Whether it was stopped early, so that its figures are rough.
    is_dropped: bool = False
    # Whether more runs could still turn it either way. `passes` is then only an estimate.
    is_open: bool = False
    # The runs that an open score need not repeat.
    drawn: Mapping[RequestPath, Sample] = field(default_factory=dict, repr=False)
    # For each objective, the requests of the scenario's own runs that missed it, or their cost.
    burdens: Mapping[str, int] = field(default_factory=dict)
    # The objectives that it missed by too little for all its runs to make that clear.
    narrowly_missed: Sequence[str] = ()
    # For each rate that it fails on a scenario's only path, the misses of the scenario's own runs.
    misses: Mapping[Rate, Misses] = field(default_factory=dict, repr=False)
    requests: int = 0
    success_rate: float = 0
    full_rate: float = 0
    p95_ms: int = 0
    # In US dollars, or None where something that was called has no price.
    mean_cost: float | None = None
    # The agents in whose work the requests without a full answer first went wrong.
    blame: Sequence[tuple[str, int]] = ()
    losses: Sequence[Loss] = ()
    # The agents that gave its degraded answers.
    stop_gaps: Sequence[str] = ()
    # Whether its full answers alone would be too few for the scenario.
    relies_on_stop_gaps: bool = False

    @property
    def qualifies(self) -> bool:
        return self.passes and not self.losses and not self.is_open

    @property
    def is_paused(self) -> bool:
        """Whether it has not failed so far, and most of the scenario's runs are to come."""
        return self.is_dropped and self.is_open

    @property
    def is_lost(self) -> bool:
        return not self.qualifies and not self.is_open

    @property
    def degraded_rate(self) -> float:
        return round(self.success_rate - self.full_rate, _DIGITS_OF_A_SHARE)

    @property
    def distance(self) -> float:
        """How far it is from passing. It only guides the search."""
        if self.problem:
            return inf
        return (
            bool(self.undecided)
            + len(self.missed_faults)
            + len(self.losses)
            + sum(_distance(each, self.requests) for each in self.mismatches)
        )


def score_of(judgement: Judgement) -> Score:
    """Scores a judgement. Each figure is that of the path on which it is worst."""
    samples, blame = [each.sample for each in judgement.results], Counter[str]()
    for sample in samples:
        for setback, count in sample.causes.items():
            blame[setback.agent] += count
    expected, simulator = judgement.expected, judgement.worst.simulator
    stop_gaps = dict.fromkeys(stop_gaps_in(simulator.plan, simulator.scenario))
    needed = 1 if expected.outcome is Outcome.SUCCESS else expected.min_success_rate or 0
    is_priced = simulator.plan.profile is not None and not any(each.unpriced for each in samples)
    is_undecided = judgement.decision is Decision.UNDECIDED
    return Score(
        passes=judgement.decision is Decision.HOLDS,
        undecided=undecided_reasons(judgement) if is_undecided else (),
        lacks_figure=any(not x.reach for each in judgement.undecided.values() for x in each),
        mismatches=judgement.mismatches,
        mismatch_reports=mismatch_reports(judgement),
        missed_faults=[each.label for each in judgement.missed_faults],
        assumptions=judgement.assumptions,
        is_dropped=any(each.is_dropped for each in judgement.results),
        burdens=_burdens(judgement),
        misses=_misses(judgement),
        narrowly_missed=[x.key for y in judgement.results if y.is_close_call for x in y.mismatches],
        requests=judgement.worst.sample.requests,
        success_rate=min(each.success_rate for each in samples),
        full_rate=min(each.full_rate for each in samples),
        p95_ms=max(each.times().percentile(95) for each in samples),
        mean_cost=max(dollars(each.costs.mean) for each in samples) if is_priced else None,
        blame=blame.most_common(),
        stop_gaps=[x for x in stop_gaps if any(each.served_by[x] for each in samples)],
        relies_on_stop_gaps=any(x.degraded and x.full_rate < needed for x in samples),
    )


def _burdens(judgement: Judgement) -> dict[str, int]:
    statistics, found = statistics_of(judgement.expected), dict[str, int]()
    for sample in judgement.own_samples.values():
        for key, estimate in sample.estimates.items():
            misses = estimate.requests - estimate.total
            burden = misses if statistics[key].is_share else estimate.total
            found[key] = max(burden, found.get(key, 0))
    return found


def _misses(judgement: Judgement) -> dict[Rate, Misses]:
    first, *others = judgement.results
    if others or first.is_dropped:
        return {}
    failed = {each.key for each in first.mismatches}
    return {rate: rate.misses(first.own_sample) for rate in Rate if f"min_{rate}" in failed}


def _distance(mismatch: Mismatch, requests: int) -> float:
    key, expected, actual, _ = mismatch
    if isinstance(actual, TooFewAnswers):
        return _UNANSWERED_DISTANCE + 1 - actual.success_rate
    if key.startswith("min_"):
        return log((1 - actual + 1 / requests) / (1 - expected + 1 / requests))
    return log(actual / expected) if key.startswith("max_") and expected else 1
