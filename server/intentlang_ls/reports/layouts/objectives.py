"""Lays out how a dry run meets its objective."""

from collections.abc import Iterator

from intentlang_ls.reports.parts import Part, Sentence, Verdict
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.objectives import CheckReport, ObjectiveReport
from intentlang_ls.reports.types.tones import Tone


def objective_parts(report: ObjectiveReport) -> Iterator[Part]:
    fields: list[Field[CheckReport]] = [
        Field("Objective", lambda check: check.title),
        Field("Wanted", lambda check: check.expected),
        Field("Found", lambda check: marked(pass_tone(check.holds), check.actual)),
    ]
    yield Verdict(report.verdict, pass_tone(report.passes))
    yield tabulate("objective", report.checks, fields)
    yield from map(Sentence, report.warnings)


def pass_tone(passes: bool) -> Tone:
    return Tone.GOOD if passes else Tone.BAD
