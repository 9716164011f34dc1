"""Runs the scenarios on one candidate, and scores the results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, inf, log
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.reports.judgements import mismatch_reports, undecided_reasons
from intentlang_ls.reports.types.scenarios import MismatchReport
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.limits import MAX_REQUESTS_TO_DECIDE
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.choices import RequestPath
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.estimates import statistics_of
from intentlang_ls.simulation.expectation_checks import Mismatch, TooFewAnswers
from intentlang_ls.simulation.judgement import Decision, Judgement, Watcher, judge
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import Cores
from intentlang_ls.simulation.significance import Rate
from intentlang_ls.tune.early_stopping import ALWAYS_RUN_REQUESTS, EarlyStopping
from intentlang_ls.tune.losses import Baseline, Loss, rates_set_by
from intentlang_ls.tune.stop_gaps import stop_gaps_in

# A percentile among the failed requests is further off than any likely one that is only slow.
_UNANSWERED_DISTANCE = 3
# Equal shares of up to a million requests differ only past these digits.
_DIGITS_OF_A_SHARE = 9
# A candidate that has not clearly failed on this many requests gets more only if it could win.
_REQUESTS_AT_FIRST = 2000
# The first runs are repeated if the rest follow, so a scenario must have this many times as many.
_WORTH_PAUSING = 4


class Trial(NamedTuple):
    """One scenario on one candidate's plan."""

    plan: Plan
    scenario: StoredScenario
    # Whether its figures are wanted even after an earlier scenario has failed.
    is_always_run: bool = True
    # Today's answers, which it must keep.
    baseline: Baseline | None = None
    # Whether it draws all the runs that a close call takes. If not, its score may stay open.
    settles: bool = True
    # Whether it may stop after its first requests unless those fail, and leave its score open.
    may_pause: bool = False

    @staticmethod
    def of(dry_run: DryRun) -> "Trial":
        assert isinstance(dry_run.scenario, StoredScenario)
        return Trial(dry_run.plan, dry_run.scenario)

    @property
    def is_large(self) -> bool:
        """Whether it has too many requests to be run whole for every candidate."""
        return self.scenario.expected_requests > ALWAYS_RUN_REQUESTS


@dataclass(frozen=True)
class Score:
    """How a candidate fares in one scenario."""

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


class Today(NamedTuple):
    """How today's program fares in one scenario."""

    score: Score
    # This is None where the scenario's own expectations guard every rate.
    baseline: Baseline | None


def measure(trial: Trial, progress: Progress, *, may_fail: bool = False) -> Today:
    """Runs a scenario on today's program. With `may_fail`, a candidate need not pass it."""
    try:
        judgement = judge(Simulator(trial.plan, trial.scenario), trial.scenario.expect, progress)
        is_guarded = not may_fail and rates_set_by(trial.scenario) == set(Rate)
        return Today(_score_of(judgement), None if is_guarded else Baseline(judgement, progress))
    except UserError as error:
        return Today(Score(passes=False, problem=str(error)), None)


def run_trials(trials: Sequence[Trial], progress: Progress = no_progress) -> list[Score | None]:
    """Scores each trial in turn, with None for one that an earlier failure made needless.

    After a failure no close call is settled, since the candidate is lost whichever way it goes.
    """
    scores: list[Score | None] = []
    for trial in trials:
        if not any(each and each.is_lost for each in scores):
            scores.append(score(trial, progress, cores=1))
        elif trial.is_always_run:
            scores.append(score(trial._replace(settles=False), progress, cores=1))
        else:
            scores.append(None)
    return scores


def score(
    trial: Trial,
    progress: Progress,
    cores: Cores = None,
    *,
    may_fail: bool = False,
    earlier: Score | None = None,
) -> Score:
    """Runs one trial on a candidate, and looks for the answers that it loses.

    Unless it `may_fail`, that ends as soon as it can no longer pass. `earlier` is an open score of
    the same trial, which this one settles.
    """
    plan, scenario, settles = trial.plan, trial.scenario, trial.settles
    # Where runs are shared among cores, the point at which they stop early would vary.
    watcher = None if may_fail or earlier else lambda: EarlyStopping(scenario).check
    try:
        if trial.may_pause and (paused := _paused(trial, progress, watcher)):
            return paused
        judgement = judge(
            Simulator(plan, scenario),
            scenario.expect,
            progress,
            cores,
            watcher=watcher,
            most_requests=MAX_REQUESTS_TO_DECIDE if settles else _REQUESTS_AT_FIRST,
            drawn=earlier.drawn if earlier else None,
        )
        result, is_open = _score_of(judgement), not settles and _could_turn(judgement)
        if trial.baseline and (result.passes or may_fail):
            losses = trial.baseline.losses(scenario, judgement, progress, cores, settles=settles)
            result = replace(result, losses=losses.found)
            is_open = losses.is_in_doubt or (is_open and not losses.found)
    except UserError as error:
        return Score(passes=False, problem=str(error))
    return replace(result, is_open=True, drawn=judgement.own_samples) if is_open else result


def _paused(trial: Trial, progress: Progress, watcher: Watcher | None) -> Score | None:
    """Scores the first runs of a long scenario, and returns None unless the rest can wait."""
    scenario = trial.scenario
    runs = ceil(scenario.runs * _REQUESTS_AT_FIRST / max(scenario.expected_requests, 1))
    if runs * _WORTH_PAUSING > scenario.runs:
        return None
    first_runs = Simulator(trial.plan, replace(scenario, runs=runs))
    judgement = judge(first_runs, scenario.expect, progress, 1, watcher, most_requests=0)
    result = _score_of(judgement)
    if result.passes or _could_turn(judgement):
        return replace(result, is_open=True, is_dropped=True)
    return result if result.is_dropped else None


def _could_turn(judgement: Judgement) -> bool:
    """Returns whether some path is a close call, and no other has clearly failed."""
    clear = [each for each in judgement.results if not each.is_close_call]
    has_failed = any(each.mismatches or each.is_dropped for each in clear)
    return len(clear) < len(judgement.results) and not has_failed


def _score_of(judgement: Judgement) -> Score:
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
