"""A dry run against its objective, key by key."""

from collections.abc import Iterator
from dataclasses import replace

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.text import listed
from intentlang_ls.reports.judgements import mismatch_report, missed_fault_report, warnings
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.types.objectives import CheckReport, ObjectiveReport
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.simulation.expectation_checks import Mismatch
from intentlang_ls.simulation.judgement import FIGURES, Judgement

# The keys that make an objective, as tables and forms name them.
TITLES = {
    "min_success_rate": "Answered",
    "min_full_rate": "Full answers",
    "max_p50": "p50",
    "max_p95": "p95",
    "max_p99": "p99",
    "max_mean_cost": "Mean cost",
}


def objective_report(expected: Expectations, judgement: Judgement) -> ObjectiveReport:
    checks = list(_checks(expected, judgement))
    missed = listed([each.title for each in checks if not each.holds] or [""], "and")
    return ObjectiveReport(
        passes=judgement.passes,
        verdict="It meets the objective."
        if judgement.passes
        else f"It misses the objective: {missed}.",
        checks=checks,
        warnings=[each[0].upper() + each[1:] for each in warnings(judgement)],
    )


def _checks(expected: Expectations, judgement: Judgement) -> Iterator[CheckReport]:
    broken = {(each.key, each.target): each for each in judgement.mismatches}
    for name in given_keys(expected):
        value = getattr(expected, name)
        for target, limit in value.items() if name == "max_calls" else [(None, value)]:
            if mismatch := broken.get((name, target)):
                yield _check(mismatch, holds=False)
            elif name in FIGURES:
                yield _check(Mismatch(name, limit, FIGURES[name](judgement.sample)), holds=True)
            else:  # It holds in every run, so there is no one value to show.
                yield replace(_check(Mismatch(name, limit, None, target), holds=True), actual="")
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
