"""Lays out the test of a stored scenario, for an editor's test view."""

from collections.abc import Iterator

from intentlang_ls.common.text import counted
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.layouts.dry_runs import BASIS_NOTE
from intentlang_ls.reports.layouts.forecasts import (
    answers_table,
    causes_table,
    cost_parts,
    time_figures,
)
from intentlang_ls.reports.layouts.objectives import pass_tone
from intentlang_ls.reports.layouts.traces import ending_parts, shown_events, trace_table
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.parts import Part, Sentence, Verdict
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus


def scenario_parts(report: ScenarioReport) -> Iterator[Part]:
    status = ", ".join(filter(None, [f"{report.name}: {report.status}", scenario_remark(report)]))
    yield Verdict(status, pass_tone(report.status is ScenarioStatus.PASSED))
    if report.message:
        yield from map(Sentence, report.message.split("\n"))
        return
    if forecast := report.forecast:
        yield Verdict(forecast.verdict, forecast.tone)
        yield answers_table(forecast)
        if forecast.causes:
            yield causes_table(forecast.causes)
        yield from time_figures(forecast)
        yield from cost_parts(forecast)
    yield from failure_parts(report)
    yield from (Sentence(f"warning: {each}") for each in report.warnings or ())
    yield from (Sentence(f"note: {each}") for each in report.notes or ())
    yield BASIS_NOTE


def failure_parts(report: ScenarioReport) -> Iterator[Part]:
    """Yields what was expected in vain, and the run that shows it. A pass has neither."""
    if report.mismatches:
        yield Sentence("; ".join(map(describe_mismatch, report.mismatches)))
    if trace := report.result:
        yield Sentence(f"The run with seed {report.seed}:")
        yield trace_table(shown_events(trace))
        yield from ending_parts(trace)


def scenario_remark(report: ScenarioReport) -> str:
    """Returns what a tick or a cross leaves unsaid, such as "5% degraded, 1 warning"."""
    remarks = []
    if report.degraded:
        share = f"{percent(report.forecast.degraded_rate)} " if report.forecast else ""
        remarks.append(f"{share}degraded")
    if report.warnings:
        remarks.append(counted(len(report.warnings), "warning"))
    return ", ".join(remarks)
