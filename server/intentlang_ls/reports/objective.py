"""A dry run against its objective, key by key."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, isinf

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.text import listed
from intentlang_ls.reports.judgements import (
    mismatch_report,
    missed_fault_report,
    path_words,
    sampling_notes,
    undecided_reasons,
    warnings,
)
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.types.objectives import CheckReport, ObjectiveReport
from intentlang_ls.scenario.money import dollars
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.estimates import SHARES_IN_TIME, statistics_of
from intentlang_ls.simulation.expectation_checks import Mismatch, TooFewAnswers
from intentlang_ls.simulation.incident_intervals import objective_interval
from intentlang_ls.simulation.judgement import FIGURES, Decision, Judgement, PathResult

# The keys that make an objective, as tables and forms name them.
TITLES = {
    "min_full_rate": "Full answers",
    "min_success_rate": "Answered",
    "max_p50": "p50",
    "max_p95": "p95",
    "max_p99": "p99",
    "max_mean_cost": "Mean cost",
}


def objective_report(judgement: Judgement) -> ObjectiveReport:
    checks, decision = check_reports(judgement), judgement.decision
    if decision is Decision.FAILS:
        missed = [each.title for each in checks if not each.holds and not each.undecided]
        verdict = f"It misses the objective: {listed(missed, 'and')}."
    elif decision is Decision.UNDECIDED:
        open_titles = [each.title for each in checks if each.undecided]
        verdict = f"The objective is undecided: {listed(open_titles, 'and')}."
    else:
        verdict = "It meets the objective."
    return ObjectiveReport(
        passes=decision is Decision.HOLDS,
        undecided=decision is Decision.UNDECIDED,
        verdict=verdict,
        checks=checks,
        reasons=undecided_reasons(judgement),
        sampling=list(sampling_notes(judgement)),
        warnings=[each[0].upper() + each[1:] for each in warnings(judgement)],
    )


def check_reports(judgement: Judgement) -> list[CheckReport]:
    """Returns each expectation with its figure on the path where that is worst."""
    return [*_expectations(judgement), *_missed_faults(judgement)]


def _expectations(judgement: Judgement) -> Iterator[CheckReport]:
    for key in given_keys(judgement.expected):
        value = getattr(judgement.expected, key)
        for target, limit in value.items() if key == "max_calls" else [(None, value)]:
            check = _on_worst_path(judgement, Mismatch(key, limit, None, target))
            is_open = check.holds and key in judgement.undecided
            yield replace(check, holds=False, undecided=True) if is_open else check


def _on_worst_path(judgement: Judgement, wanted: Mismatch) -> CheckReport:
    key = wanted.key
    if key in FIGURES:
        result = max(judgement.results, key=lambda each: _badness(key, each))
        found = wanted._replace(actual=FIGURES[key](result.sample))
        check = _check(found, holds=_mismatch_of(result, key, None) is None)
        interval = _interval(judgement, result, key)
        return replace(check, interval=interval, via=path_words(result.path) or None)
    for result in judgement.results:
        if mismatch := _mismatch_of(result, key, wanted.target):
            return replace(_check(mismatch, holds=False), via=path_words(result.path) or None)
    # It holds in every run, so there is no one value to show.
    return replace(_check(wanted, holds=True), actual="")


def _mismatch_of(result: PathResult, key: str, target: Target | None) -> Mismatch | None:
    return next((x for x in result.mismatches if (x.key, x.target) == (key, target)), None)


def _badness(key: str, result: PathResult) -> float:
    figure = FIGURES[key](result.sample)
    if isinstance(figure, TooFewAnswers):
        return inf
    return -figure if key.startswith("min_") else figure


def _interval(judgement: Judgement, result: PathResult, key: str) -> str | None:
    """Words the 95% interval of a figure, unless every seed gives the same figure."""
    if key not in result.sample.estimates or not result.has_chance:
        return None
    statistic = statistics_of(judgement.expected)[key]
    low, high = objective_interval(result.sample, judgement.expected, key)
    if not statistic.is_share:
        return None if isinf(high) else f"{money(dollars(low))} to {money(dollars(high))}"
    return f"{percent(low)} to {percent(high)}" + (" in time" if key in SHARES_IN_TIME else "")


def _missed_faults(judgement: Judgement) -> Iterator[CheckReport]:
    for fault in judgement.missed_faults:
        words = missed_fault_report(fault.label)
        yield CheckReport(
            key=words.key,
            title=words.key,
            expected=words.expected,
            actual=words.actual,
            holds=False,
        )


def _check(compared: Mismatch, *, holds: bool) -> CheckReport:
    words = mismatch_report(compared)
    wanted, found = words.expected, words.actual
    if compared.key.endswith("_rate"):
        least, share = percent(compared.expected), percent(compared.actual)
        if holds or least != share:  # Rounding must not hide why it fails.
            wanted, found = f"at least {least}", share
    title = TITLES.get(words.key, words.key)
    return CheckReport(key=words.key, title=title, expected=wanted, actual=found, holds=holds)
