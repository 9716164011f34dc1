"""Lays the figures of many requests out."""

import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, quoted, shorten
from intentlang_ls.reports.agentspec import agentspec_parts
from intentlang_ls.reports.layouts.charts import histogram_chart, load_chart
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.parts import (
    Bar,
    Button,
    Cell,
    ColumnKind,
    Figure,
    Figures,
    Part,
    Replay,
    Sentence,
    Table,
    Verdict,
)
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.forecasts import CauseReport, SampleReport
from intentlang_ls.reports.types.tones import Tone

_MOST_CAUSES = 8


class _Share(NamedTuple):
    """Some of the requests, as a row of a table."""

    name: str
    tone: Tone
    share: float
    requests: int | None = None
    agents: str = ""


def forecast_parts(report: SampleReport) -> Iterator[Part]:
    yield Verdict(report.verdict, report.tone)
    yield from agentspec_parts(report.on_agentspec)
    yield answers_table(report)
    if report.failing_seed is not None:
        yield _replay_button(report, report.failing_seed)
    if report.series:
        yield load_chart(report.series)
    if report.causes:
        yield causes_table(report.causes)
    yield from time_figures(report)
    yield histogram_chart(report)
    yield from cost_parts(report)
    calls = [
        Figure(shorten(target), f"{count:.3g}")
        for target, count in report.calls.items()
        if count and not target.startswith("model:")
    ]
    if calls:
        yield Figures("Calls a request", calls)
    if report.served_by or report.errors:
        yield _outcomes_table(report)


def forecast_summary(report: SampleReport) -> str:
    """Returns the figures of an objective on one line."""
    figures = [f"{percent(report.full_rate)} of {counted(report.requests, 'request')} full"]
    for word, count in ("degraded", report.counts.degraded), ("failed", report.counts.unanswered):
        if count:
            figures.append(f"{percent(count / report.requests)} {word}")
    figures.append(f"p95 {format_duration(report.percentiles_ms['p95'])}")
    if report.cost:
        figures.append(f"{money(report.cost.mean)} a request")
    return ", ".join(figures)


def answers_table(report: SampleReport) -> Table:
    kinds = (
        ("full", Tone.GOOD, report.counts.full),
        ("degraded", Tone.DEGRADED, report.counts.degraded),
        ("failed", Tone.BAD, report.counts.unanswered),
    )
    shares = [_Share(name, tone, count / report.requests, count) for name, tone, count in kinds]
    return _shares_table("answers", "Answers", shares)


def cause_name(cause: CauseReport) -> str:
    return f"{shorten(cause.target)} {cause.error}" if cause.target else cause.error


def causes_table(causes: list[CauseReport]) -> Table:
    shares = [
        _Share(cause_name(each), Tone.PLAIN, each.share, each.requests, ", ".join(each.agents))
        for each in causes[:_MOST_CAUSES]
    ]
    if rest := causes[_MOST_CAUSES:]:
        requests, share = sum(each.requests for each in rest), sum(each.share for each in rest)
        shares.append(_Share(counted(len(rest), "other"), Tone.PLAIN, share, requests))
    return _shares_table("causes", "No full answer, first because of", shares)


def time_figures(report: SampleReport) -> Iterator[Figures]:
    """Yields the percentiles. A failure can be quick, so those of the answers also stand alone."""

    def figures(title: str, percentiles: Mapping[str, int]) -> Figures:
        return Figures(title, [Figure(n, format_duration(ms)) for n, ms in percentiles.items()])

    yield figures("Time for a request", report.percentiles_ms)
    if report.answered_percentiles_ms and report.counts.unanswered:
        yield figures("Time if answered", report.answered_percentiles_ms)


def cost_parts(report: SampleReport) -> Iterator[Part]:
    if cost := report.cost:
        amounts = {"mean": cost.mean, "p95": cost.p95, "max": cost.max}
        yield Figures("Cost of a request", [Figure(n, money(each)) for n, each in amounts.items()])
        for budget in cost.budgets:
            yield Sentence(
                f"The `budget daily` of {quoted(budget.agent)}, {money(budget.dollars)}, pays for "
                f"about {counted(budget.requests, 'request')}."
            )


def _replay_button(report: SampleReport, seed: int) -> Button:
    """Returns a button that opens the failing run, or one request of its traffic."""
    keys: dict[str, int | dict[str, str]] = {"seed": seed, "runs": 1}
    if report.failing_request:
        keys["trace"] = report.failing_request
    flags = [f"--{key} {value}" for key, value in keys.items()]
    if route := report.failing_route:
        keys["route"] = route
        flags += (f"--route {shlex.quote('='.join(each))}" for each in route.items())
    return Button("Show a failing run", Replay(keys), " ".join(flags))


def _outcomes_table(report: SampleReport) -> Table:
    # An agent's share counts its full and its degraded answers together.
    served = Tone.GOOD
    if report.counts.degraded:
        served = Tone.PLAIN if report.counts.full else Tone.DEGRADED
    kinds = ("served by", served, report.served_by), ("fails with", Tone.BAD, report.errors)
    shares = [
        _Share(f"{verb} {shorten(name)}", tone, share)
        for verb, tone, by_name in kinds
        for name, share in by_name.items()
    ]
    return _shares_table("outcomes", "Outcomes", shares)


def _shares_table(name: str, title: str, shares: list[_Share]) -> Table:
    def label(row: _Share) -> Cell | str:
        return row.name if row.tone is Tone.PLAIN else marked(row.tone, row.name)

    def requests(row: _Share) -> str:
        return "" if row.requests is None else f"{row.requests:,}"

    def of_all(row: _Share) -> Cell:
        return Cell(percent(row.share), bar=Bar(row.share, row.tone))

    fields: list[Field[_Share]] = [
        Field(title, label),
        Field("In", lambda row: shorten(row.agents), ColumnKind.DETAIL),
        Field("Requests", requests, ColumnKind.NUMBER),
        Field("Of all", of_all, ColumnKind.NUMBER),
    ]
    return tabulate(name, shares, fields)
