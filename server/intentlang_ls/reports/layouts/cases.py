"""Lays the standard cases out, with a table for each agent or pipeline."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.reports.parts import (
    Bar,
    Cell,
    ColumnKind,
    Part,
    RunCase,
    Section,
    Sentence,
    Table,
)
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.runs import CaseReport, CasesReport, TraceReport
from intentlang_ls.scenario.expectations import Outcome

NO_END = "no end"


def cases_parts(report: CasesReport) -> Iterator[Part]:
    for (kind, name), group in groupby(report.cases, lambda each: (each.kind, each.name)):
        cases = list(group)
        yield Section(f"{kind} {quoted(name)}", [_cases_table(cases), *_on_agentspec(cases)])


def _on_agentspec(cases: list[CaseReport]) -> Iterator[Part]:
    """Yields each line on AgentSpec once, with the cases that it is true of."""
    titles = defaultdict(list)
    for case in cases:
        if case.on_agentspec:
            titles[case.on_agentspec.message].append(case.case)
    for message, names in titles.items():
        which = "every case" if len(names) == len(cases) else "; ".join(names)
        yield Sentence(f"{message} ({which})")


def opening_case(report: CasesReport) -> int | None:
    """Returns the index of the case that an editor opens with.

    That is a failure before a degraded answer, and then the one with the most attempts.
    """

    def rank(number: int) -> tuple[bool, bool, int]:
        case = report.cases[number]
        return case.outcome is Outcome.FAILURE, case.degraded, case.attempts or 0

    return max(range(len(report.cases)), key=rank, default=None)


def outcome_cell(report: TraceReport | CaseReport) -> Cell:
    if report.outcome is None:
        return marked(report.tone, "too many events")
    ending = f"{report.outcome}: {report.error}" if report.error else report.outcome
    if report.degraded:
        ending = "degraded"
    if isinstance(report, TraceReport) and report.outcomes:
        ending = ", ".join(f"{count:,} {outcome}" for outcome, count in report.outcomes.items())
    return marked(report.tone, ending)


def _cases_table(cases: list[CaseReport]) -> Table:
    longest = max(1, *(case.elapsed_ms or 0 for case in cases))

    def time(case: CaseReport) -> Cell | str:
        if case.elapsed_ms is None:
            return ""
        if case.endless:
            return NO_END
        return Cell(format_duration(case.elapsed_ms), bar=Bar(case.elapsed_ms / longest, case.tone))

    fields: list[Field[CaseReport]] = [
        Field("Case", _case_cell),
        Field("Outcome", outcome_cell),
        Field("Served by", lambda case: shorten(case.served_by or "")),
        Field("Attempts", _attempts, ColumnKind.MINOR_NUMBER),
        Field("Time", time, ColumnKind.NUMBER),
        Field("Via", lambda case: case.via, ColumnKind.DETAIL),
    ]
    return tabulate("cases", cases, fields)


def _case_cell(case: CaseReport) -> Cell:
    return Cell(case.case, action=RunCase(case.faults, case.route, case.assume))


def _attempts(case: CaseReport) -> str:
    return "" if case.attempts is None else f"{case.attempts:,}"
