"""Lays the figures of many requests out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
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
from intentlang_ls.reports.replays import replay_flags
from intentlang_ls.reports.tables import Field, marked, opening, tabulate
from intentlang_ls.reports.types.forecasts import CauseReport, SampleReport
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.reports.types.tones import Tone

_MOST_CAUSES = 8


class _Share(NamedTuple):
    """Some of the requests, as a row of a table."""

    name: str
    tone: Tone
    share: float
    example: ReplayKeys | None
    requests: int | None = None
    agents: str = ""


def forecast_parts(report: SampleReport) -> Iterator[Part]:
    yield Verdict(report.verdict, report.tone)
    yield from agentspec_parts(report.on_agentspec)
    yield answers_table(report)
    for word, keys in ("degraded", report.examples.degraded), ("failing", report.examples.failed):
        if keys:
            yield Button(f"Show a {word} run", Replay(keys), replay_flags(keys))
    if report.series:
        yield load_chart(report.series, report.outages or [])
    if report.causes:
        yield causes_table(report.causes, has_flags=True)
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
        ("full", Tone.GOOD, report.counts.full, None),
        ("degraded", Tone.DEGRADED, report.counts.degraded, report.examples.degraded),
        ("failed", Tone.BAD, report.counts.unanswered, report.examples.failed),
    )
    shares = [
        _Share(name, tone, count / report.requests, example, count)
        for name, tone, count, example in kinds
    ]
    return _shares_table("answers", "Answers", shares)


def cause_name(cause: CauseReport) -> str:
    return f"{shorten(cause.target)} {cause.error}" if cause.target else cause.error


def causes_table(causes: list[CauseReport], *, has_flags: bool = False) -> Table:
    """With `has_flags`, it tells what to add to the command line to see a request of each row."""
    shares = [
        _Share(cause_name(x), Tone.PLAIN, x.share, x.example, x.requests, ", ".join(x.agents))
        for x in causes[:_MOST_CAUSES]
    ]
    if rest := causes[_MOST_CAUSES:]:
        requests, share = sum(each.requests for each in rest), sum(each.share for each in rest)
        shares.append(
            _Share(counted(len(rest), "other"), Tone.PLAIN, share, rest[0].example, requests)
        )
    return _shares_table("causes", "No full answer, first because of", shares, has_flags=has_flags)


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


def _outcomes_table(report: SampleReport) -> Table:
    # An agent's share counts its full and its degraded answers together.
    served = Tone.GOOD
    if report.counts.degraded:
        served = Tone.PLAIN if report.counts.full else Tone.DEGRADED
    kinds = (
        ("served by", served, report.served_by, report.stop_gap_examples),
        ("fails with", Tone.BAD, report.errors, report.error_examples),
    )
    shares = [
        _Share(f"{verb} {shorten(name)}", tone, share, examples.get(name))
        for verb, tone, by_name, examples in kinds
        for name, share in by_name.items()
    ]
    return _shares_table("outcomes", "Outcomes", shares)


def _shares_table(name: str, title: str, shares: list[_Share], *, has_flags: bool = False) -> Table:
    def label(row: _Share) -> Cell | str:
        return row.name if row.tone is Tone.PLAIN else marked(row.tone, row.name)

    def requests(row: _Share) -> Cell | str:
        return "" if row.requests is None else opening(f"{row.requests:,}", row.example)

    def of_all(row: _Share) -> Cell:
        example = row.example if row.requests is None else None
        return replace(opening(percent(row.share), example), bar=Bar(row.share, row.tone))

    def flags(row: _Share) -> str:
        return replay_flags(row.example) if has_flags and row.example else ""

    fields: list[Field[_Share]] = [
        Field(title, label),
        Field("In", lambda row: shorten(row.agents), ColumnKind.DETAIL),
        Field("Requests", requests, ColumnKind.NUMBER),
        Field("Of all", of_all, ColumnKind.NUMBER),
        Field("Show one with", flags, ColumnKind.FLAGS),
    ]
    return tabulate(name, shares, fields)
