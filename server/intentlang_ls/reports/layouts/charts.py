"""Lays out a forecast's charts: how long its requests take, and its load over time."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import TypeVar

from intentlang_ls.common.durations import format_duration
from intentlang_ls.reports.parts import Cell, Chart, ColumnKind, Plot, Series
from intentlang_ls.reports.tables import Field, tabulate
from intentlang_ls.reports.types.forecasts import HistogramBin, SampleReport, SliceReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome

T = TypeVar("T")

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
        Field(f"{answers}  ░ failed", bar, ColumnKind.TEXT_BAR),
    ]
    series = [
        Series("full", Tone.GOOD, list(map(full, bins))),
        Series("degraded", Tone.DEGRADED, [each.degraded for each in bins]),
        Series("failed", Tone.BAD, [each.failures for each in bins]),
    ]
    plot = _plot("Requests by their time", series, bins)
    return Chart(tabulate("histogram", bins, fields), [plot], _labels(bins))


def load_chart(slices: list[SliceReport]) -> Chart:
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
        _count("Degraded", lambda each: each.degraded),
        _count("Failed", unanswered),
        _count("Calls", lambda each: each.calls),
        _count("Refused", lambda each: each.refused),
        Field("█ admitted  ░ refused", bar, ColumnKind.TEXT_BAR),
    ]
    requests = [
        Series("full", Tone.GOOD, list(map(full, slices))),
        Series("degraded", Tone.DEGRADED, [each.degraded for each in slices]),
        Series("failed", Tone.BAD, list(map(unanswered, slices))),
    ]
    calls = [
        Series("admitted", Tone.PLAIN, [each.calls - each.refused for each in slices]),
        Series("refused by a limit", Tone.BAD, [each.refused for each in slices]),
    ]
    plots = [_plot("Requests over time", requests, slices), _plot("Calls over time", calls, slices)]
    return Chart(tabulate("load", slices, fields), plots, _labels(slices))


def _count(title: str, count: Callable[[T], int]) -> Field[T]:
    return Field(title, lambda each: f"{count(each):,}", ColumnKind.NUMBER)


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
