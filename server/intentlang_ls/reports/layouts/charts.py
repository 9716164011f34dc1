"""Lays out a forecast's charts: how long its requests take, and its load over time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import ceil
from typing import TypeVar

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import shorten
from intentlang_ls.reports.parts import Cell, Chart, ColumnKind, Period, Plot, Replay, Series
from intentlang_ls.reports.tables import Field, opening, tabulate
from intentlang_ls.reports.types.forecasts import (
    HistogramBin,
    OutageReport,
    SampleReport,
    SliceReport,
)
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome

T = TypeVar("T")
Span = TypeVar("Span", HistogramBin, SliceReport)

_NUMBER = ColumnKind.NUMBER
_HISTOGRAM_WIDTH = 40
_LOAD_WIDTH = 24
_MOST_LABELS = 6
# A label beyond this share of the axis would stick out of the page.
_LABELLED_SHARE = 0.92
_HOUR_MS, _MINUTE_MS = 3_600_000, 60_000


def histogram_chart(report: SampleReport) -> Chart:
    bins = report.histogram
    peak = max(each.runs for each in bins)

    def full(each: HistogramBin) -> int:
        return each.runs - each.degraded - each.failures

    def span(each: HistogramBin) -> str:
        return f"{format_duration(each.from_ms)} to {format_duration(each.until_ms)}"

    def bar(each: HistogramBin) -> str:
        return _text_bar(full(each), each.degraded, each.failures, _HISTOGRAM_WIDTH / peak)

    answers = "█ full  ▒ degraded" if report.counts.degraded else "█ full"
    fields: list[Field[HistogramBin]] = [
        Field("Time", span),
        _count("Requests" if report.requests > report.runs else "Runs", lambda each: each.runs),
        Field("Degraded", lambda each: _lost(each.degraded, each.examples.degraded), _NUMBER),
        Field("Failed", lambda each: _lost(each.failures, each.examples.failed), _NUMBER),
        Field(f"{answers}  ░ failed", bar, ColumnKind.TEXT_BAR),
    ]
    series = _answer_series(bins, full, lambda each: each.failures)
    plot = _plot("Requests by their time", series, bins)
    return Chart(tabulate("histogram", bins, fields), [plot], _labels(bins))


def load_chart(slices: list[SliceReport], outages: Sequence[OutageReport]) -> Chart:
    scale = _LOAD_WIDTH / max(1, *(each.calls for each in slices))

    def full(each: SliceReport) -> int:
        return each.outcomes.get(Outcome.SUCCESS, 0) - each.degraded

    def unanswered(each: SliceReport) -> int:
        return each.requests - each.outcomes.get(Outcome.SUCCESS, 0)

    def bar(each: SliceReport) -> Cell:
        tone = Tone.BAD if unanswered(each) else Tone.DEGRADED if each.degraded else Tone.PLAIN
        return Cell(_text_bar(each.calls - each.refused, 0, each.refused, scale), tone)

    fields: list[Field[SliceReport]] = [
        Field("From", lambda each: format_duration(each.from_ms)),
        _count("Requests", lambda each: each.requests),
        _count("Full", full),
        Field("Degraded", lambda x: opening(f"{x.degraded:,}", x.examples.degraded), _NUMBER),
        Field("Failed", lambda x: opening(f"{unanswered(x):,}", x.examples.failed), _NUMBER),
        _count("Calls", lambda each: each.calls),
        _count("Refused", lambda each: each.refused),
        Field("█ admitted  ░ refused", bar, ColumnKind.TEXT_BAR),
        Field("Outage", lambda each: ", ".join(_changes_in(each, outages))),
    ]
    requests = _answer_series(slices, full, unanswered)
    calls = [
        Series("admitted", Tone.PLAIN, [each.calls - each.refused for each in slices]),
        Series("refused by a limit", Tone.BAD, [each.refused for each in slices]),
    ]
    plots = [_plot("Requests over time", requests, slices), _plot("Calls over time", calls, slices)]
    end = slices[-1].until_ms
    periods = [_period(each, end) for each in outages if each.from_ms < end]
    return Chart(tabulate("load", slices, fields), plots, _labels(slices), periods or None)


def _changes_in(span: SliceReport, outages: Iterable[OutageReport]) -> Iterator[str]:
    for outage in outages:
        for verb, at in ("begins", outage.from_ms), ("ends", outage.until_ms):
            if at is not None and span.from_ms <= at < span.until_ms:
                when = "" if at == span.from_ms else f" at {format_duration(at)}"
                yield f"{shorten(outage.fault)} {verb}{when}"


def _period(outage: OutageReport, end_ms: int) -> Period:
    until = format_duration(outage.until_ms) if outage.until_ms else "the end"
    text = f"{shorten(outage.fault)}, from {format_duration(outage.from_ms)} until {until}"
    return Period(text, outage.from_ms / end_ms, min(outage.until_ms or end_ms, end_ms) / end_ms)


def _answer_series(
    spans: Sequence[Span], full: Callable[[Span], int], failed: Callable[[Span], int]
) -> list[Series]:
    def replays(examples: Iterable[ReplayKeys | None]) -> list[Replay | None]:
        return [Replay(each) if each else None for each in examples]

    degraded = [each.degraded for each in spans]
    return [
        Series("full", Tone.GOOD, list(map(full, spans))),
        Series("degraded", Tone.DEGRADED, degraded, replays(x.examples.degraded for x in spans)),
        Series(
            "failed", Tone.BAD, list(map(failed, spans)), replays(x.examples.failed for x in spans)
        ),
    ]


def _lost(count: int, example: ReplayKeys | None) -> Cell:
    """Returns an empty cell for none, so that a column of those is left out."""
    return opening(f"{count:,}" if count else "", example)


def _count(title: str, count: Callable[[T], int]) -> Field[T]:
    return Field(title, lambda each: f"{count(each):,}", _NUMBER)


def _text_bar(solid: int, shaded: int, faint: int, scale: float) -> str:
    return "█" * ceil(solid * scale) + "▒" * ceil(shaded * scale) + "░" * ceil(faint * scale)


def _plot(title: str, series: list[Series], spans: Sequence[HistogramBin | SliceReport]) -> Plot:
    """Returns a plot of the series that count anything."""
    peak = max(map(sum, zip(*(each.counts for each in series), strict=True)))
    scale = f"up to {peak:,} in {format_duration(spans[0].until_ms - spans[0].from_ms)}"
    return Plot(title, scale, [each for each in series if any(each.counts)])


def _labels(spans: Sequence[HistogramBin | SliceReport]) -> list[str]:
    """Returns a few times for the axis, whole hours or minutes apart where those are near."""
    width, least = spans[0].until_ms - spans[0].from_ms, ceil(len(spans) / _MOST_LABELS)
    steps = range(least, 2 * least)
    whole = (step for unit in (_HOUR_MS, _MINUTE_MS) for step in steps if step * width % unit == 0)
    every = next(whole, least)
    return [
        format_duration(each.from_ms)
        if number % every == 0 and number < _LABELLED_SHARE * len(spans)
        else ""
        for number, each in enumerate(spans)
    ]
