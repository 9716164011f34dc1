"""Lays the report of a dry run out as headings, sentences and tables."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.reports.basis import AGENTSPEC_TODAY, BASIS
from intentlang_ls.reports.layout import (
    MARKS,
    Footnote,
    Grid,
    Heading,
    Part,
    Row,
    Sentence,
    SequenceDiagram,
)
from intentlang_ls.reports.numbers import money
from intentlang_ls.reports.sample_layout import sample_details, sample_figures
from intentlang_ls.reports.types.comparisons import DryRunReport
from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.runs import CaseReport, CasesReport, EventReport, TraceReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.runtimes import RUNTIMES

# Spells a link so that the reader's medium can open it.
SpellLink = Callable[[SourceLink], str]

_ENDING_COLUMNS = ("Outcome", "Served by", "Attempts", "Time")


def dry_run_parts(report: DryRunReport, spell: SpellLink) -> Iterator[Part]:
    yield from result_parts(report, spell)
    yield Footnote(BASIS)


def result_parts(report: DryRunReport, spell: SpellLink) -> Iterator[Part]:
    match report:
        case dict():
            for name, side in report.items():
                yield Heading(f"The {name} runtime")
                yield Sentence(RUNTIMES[RuntimeName(name)].description)
                yield from result_parts(side, spell)
            yield Heading("Side by side")
            yield _figures_grid(report)
            yield Sentence(AGENTSPEC_TODAY)
            return
        case CasesReport():
            for (kind, name), cases in groupby(report.cases, lambda each: (each.kind, each.name)):
                yield Heading(f"{kind} {quoted(name)}")
                yield _cases_grid(list(cases))
        case SampleReport():
            yield Sentence(report.verdict, report.tone)
            yield _figures_grid({"": report})
            yield from sample_details(report)
        case TraceReport():
            yield SequenceDiagram(report.events)
            yield _trace_grid(report, spell)
            yield Sentence(report.verdict, report.tone)
            if report.cost is not None:
                yield Sentence(f"The calls cost {money(report.cost)}.")
    yield from map(Sentence, report.notes)


def _trace_grid(report: TraceReport, spell: SpellLink) -> Grid:
    rows = []
    for event in report.events:
        if event.tone is not Tone.ROUTINE:
            who = " / ".join(shorten(each) for each in (event.step, event.agent) if each)
            what = f"{MARKS[event.tone]} {event.reason}"
            rows.append(
                Row((format_duration(event.at_ms), who, what, _cause(event, spell)), event.tone)
            )
    return Grid(("Time", "Agent", "What happens", "Because of"), rows, toned=2)


def _cause(event: EventReport, spell: SpellLink) -> str:
    if event.source:
        return spell(event.source)
    return f"fault {event.fault}" if event.fault else event.setting or ""


def _ending(report: TraceReport | CaseReport) -> tuple[str, ...]:
    if report.outcome is None:
        return "too many events", "", "", ""
    ending = f"{report.outcome}: {report.error}" if report.error else report.outcome
    if report.degraded:
        ending = "degraded"
    if isinstance(report, TraceReport) and report.outcomes:
        ending = ", ".join(f"{count:,} {outcome}" for outcome, count in report.outcomes.items())
    return (
        f"{MARKS[report.tone]} {ending}",
        shorten(report.served_by or ""),
        f"{report.attempts:,}",
        format_duration(report.elapsed_ms or 0),
    )


def _cases_grid(cases: list[CaseReport]) -> Grid:
    if any(case.via for case in cases):
        rows = [Row((case.case, *_ending(case), case.via), case.tone) for case in cases]
        return Grid(("Case", *_ENDING_COLUMNS, "Via"), rows, toned=1)
    rows = [Row((case.case, *_ending(case)), case.tone) for case in cases]
    return Grid(("Case", *_ENDING_COLUMNS), rows, toned=1)


def _figures(report: TraceReport | SampleReport) -> dict[str, str]:
    if isinstance(report, SampleReport):
        return sample_figures(report)
    figures = dict(zip(_ENDING_COLUMNS, _ending(report), strict=True))
    cost = "" if report.cost is None else money(report.cost)
    return figures | {"Model calls": f"{report.model_calls:,}", "Cost": cost}


def _figures_grid(reports: Mapping[str, TraceReport | SampleReport]) -> Grid:
    """Each report is a column."""
    columns = list(map(_figures, reports.values()))
    rows = [Row((title, *(each[title] for each in columns))) for title in columns[0]]
    return Grid(("", *reports), [row for row in rows if any(row.cells[1:])])
