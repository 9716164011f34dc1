"""Lays one scenario out under several runtimes, side by side."""

from collections.abc import Mapping
from dataclasses import replace

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import shorten
from intentlang_ls.reports.layouts.cases import NO_END, outcome_cell
from intentlang_ls.reports.layouts.objectives import verdict_tone
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.parts import Cell, Table
from intentlang_ls.reports.tables import marked, opening, table_of
from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.objectives import JudgedRun
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.reports.types.runs import TraceReport
from intentlang_ls.scenario.runtime_names import RuntimeName

_Figures = dict[str, Cell | str]


def comparison_table(sides: Mapping[RuntimeName, JudgedRun]) -> Table:
    """Returns a table with a column for each runtime. The rows that differ are emphasized."""
    columns = list(map(_figures, sides.values()))
    rows = [
        [title, *(each[title] for each in columns)]
        for title in columns[0]
        if any(each[title] for each in columns)
    ]
    table = table_of("comparison", ["", *sides], rows)
    emphasized = [
        replace(row, emphasized=len({cell.text for cell in row.cells[1:]}) > 1 or None)
        for row in table.rows
    ]
    return replace(table, rows=emphasized)


def _figures(run: JudgedRun) -> _Figures:
    """Returns the runtime's cells by the titles of their rows."""
    result, objective = run
    figures: _Figures = {}
    if objective:
        status = "undecided" if objective.undecided else "met" if objective.passes else "missed"
        figures["Objective"] = marked(verdict_tone(objective.passes, objective.undecided), status)
    if isinstance(result, TraceReport):
        return figures | _trace_figures(result)
    return figures | _forecast_figures(result)


def _trace_figures(report: TraceReport) -> _Figures:
    return {
        "Outcome": outcome_cell(report),
        "Served by": shorten(report.served_by or ""),
        "Attempts": f"{report.attempts:,}",
        "Time": NO_END if report.endless else format_duration(report.elapsed_ms),
        "Model calls": f"{report.model_calls:,}",
        "Cost": "" if report.cost is None else money(report.cost),
    }


def _forecast_figures(report: SampleReport) -> _Figures:
    def share(count: int, example: ReplayKeys | None) -> Cell:
        under_runtime = replace(example, runtime=report.runtime) if example else None
        return opening(percent(count / report.requests), under_runtime)

    return {
        "Full": percent(report.full_rate),
        "Degraded": share(report.counts.degraded, report.examples.degraded),
        "Failed": share(report.counts.unanswered, report.examples.failed),
        **{name: format_duration(report.percentiles_ms[name]) for name in ("p50", "p95", "p99")},
        "Mean cost": money(report.cost.mean) if report.cost else "",
    }
