"""Lays out how a dry run meets its objective."""

from collections.abc import Iterator

from intentlang_ls.reports.parts import Part, Sentence, Table, Verdict
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.objectives import CheckReport, ObjectiveReport
from intentlang_ls.reports.types.tones import Tone


def objective_parts(report: ObjectiveReport) -> Iterator[Part]:
    yield Verdict(report.verdict, verdict_tone(report.passes, report.undecided))
    yield checks_table(report.checks)
    yield from map(Sentence, (*report.reasons, *report.sampling, *report.warnings))


def checks_table(checks: list[CheckReport]) -> Table:
    fields: list[Field[CheckReport]] = [
        Field("Objective", lambda check: check.title),
        Field("Wanted", lambda check: check.expected),
        Field("Found", lambda x: marked(verdict_tone(x.holds, x.undecided), x.actual)),
        Field("95% interval", lambda check: check.interval or ""),
        Field("Worst on", lambda check: check.via or ""),
    ]
    return tabulate("objective", checks, fields)


def verdict_tone(passes: bool, is_undecided: bool) -> Tone:
    if is_undecided:
        return Tone.UNDECIDED
    return Tone.GOOD if passes else Tone.BAD
