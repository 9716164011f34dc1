"""Lays the figures of many requests out as tables."""

from collections.abc import Iterator, Mapping
from math import ceil

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, quoted, shorten
from intentlang_ls.reports.layout import Grid, Part, Row, Sentence
from intentlang_ls.reports.numbers import money, percent
from intentlang_ls.reports.types.forecasts import CauseReport, SampleReport, SliceReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome

_BAR_WIDTH = 40
_LOAD_BAR_WIDTH = 24
_MOST_CAUSES = 8


def sample_figures(report: SampleReport) -> dict[str, str]:
    """Returns the rows of the main table by their titles. An empty one is not shown."""
    counts, cost, answered = report.counts, report.cost, report.answered_percentiles_ms

    def of_all(count: int) -> str:
        return f"{percent(count / report.requests)} ({count:,} of {report.requests:,})"

    replay = f"--seed {report.failing_seed} --runs 1"
    if report.failing_request:
        replay += f" --trace {report.failing_request}"
    return {
        "Success rate": of_all(counts.full + counts.degraded),
        "Full answers": of_all(counts.full) if counts.degraded else "",
        "Degraded answers": of_all(counts.degraded) if counts.degraded else "",
        "Time": _times(report.percentiles_ms),
        "Time if answered": _times(answered) if answered and counts.unanswered else "",
        "Cost": f"mean {money(cost.mean)}, p95 {money(cost.p95)}, max {money(cost.max)}"
        if cost
        else "",
        "Calls a request": ", ".join(
            f"{shorten(target)} {calls:.3g}"
            for target, calls in report.calls.items()
            if calls and not target.startswith("model:")
        ),
        "Served by": _shares(report.served_by),
        "Errors": _shares(report.errors),
        "A failing run": "" if report.failing_seed is None else replay,
    }


def sample_details(report: SampleReport) -> Iterator[Part]:
    if report.causes:
        yield causes_grid(report.causes)
    yield _load_grid(report.series) if report.series else _histogram_grid(report)
    for budget in report.cost.budgets if report.cost else ():
        yield Sentence(
            f"The `budget daily` of {quoted(budget.agent)}, {money(budget.dollars)}, pays for "
            f"about {counted(budget.requests, 'request')}."
        )


def sample_summary(report: SampleReport) -> str:
    """Returns the figures of an objective on one line."""
    figures = [f"{percent(report.success_rate)} of {counted(report.requests, 'request')} answered"]
    if report.counts.degraded:
        figures.append(f"{percent(report.full_rate)} in full")
    figures.append(f"p95 {format_duration(report.percentiles_ms['p95'])}")
    if report.cost:
        figures.append(f"{money(report.cost.mean)} a request")
    return ", ".join(figures)


def cause_name(cause: CauseReport) -> str:
    return f"{shorten(cause.target)} {cause.error}" if cause.target else cause.error


def causes_grid(causes: list[CauseReport]) -> Grid:
    rows = [
        Row(
            (
                cause_name(each),
                shorten(", ".join(each.agents)),
                f"{each.requests:,}",
                percent(each.share),
            )
        )
        for each in causes[:_MOST_CAUSES]
    ]
    if rest := causes[_MOST_CAUSES:]:
        requests, share = sum(each.requests for each in rest), sum(each.share for each in rest)
        rows.append(Row((counted(len(rest), "other"), "", f"{requests:,}", percent(share))))
    return Grid(("No full answer, first because of", "In", "Requests", "Of all"), rows)


def _times(percentiles: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {format_duration(ms)}" for name, ms in percentiles.items())


def _shares(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{shorten(name)} {percent(share)}" for name, share in shares.items())


def _bar(solid: int, faint: int, scale: float, *, between: int = 0) -> str:
    return "█" * ceil(solid * scale) + "▒" * ceil(between * scale) + "░" * ceil(faint * scale)


def _histogram_grid(report: SampleReport) -> Grid:
    scale = _BAR_WIDTH / max(each.runs for each in report.histogram)
    rows = []
    for each in report.histogram:
        span = f"{format_duration(each.from_ms)} to {format_duration(each.until_ms)}"
        full = each.runs - each.degraded - each.failures
        bar = _bar(full, each.failures, scale, between=each.degraded)
        rows.append(Row((span, f"{each.runs:,}", bar)))
    unit = "Requests" if report.requests > report.runs else "Runs"
    answers = "█ full  ▒ degraded" if report.counts.degraded else "█ success"
    return Grid(("Time", unit, f"{answers}  ░ other"), rows)


def _load_grid(series: list[SliceReport]) -> Grid:
    scale = _LOAD_BAR_WIDTH / max(1, *(each.calls for each in series))
    rows = []
    for each in series:
        answered = each.outcomes.get(Outcome.SUCCESS, 0)
        counts = (
            each.requests,
            answered - each.degraded,
            each.degraded,
            each.requests - answered,
            each.calls,
            each.refused,
        )
        tone = (
            Tone.BAD if answered < each.requests else Tone.DEGRADED if each.degraded else Tone.PLAIN
        )
        bar = _bar(each.calls - each.refused, each.refused, scale)
        rows.append(
            Row((format_duration(each.from_ms), *(f"{count:,}" for count in counts), bar), tone)
        )
    header = (
        "From",
        "Requests",
        "Full",
        "Degraded",
        "No answer",
        "Calls",
        "Refused",
        "█ admitted  ░ refused",
    )
    return Grid(header, rows, toned=len(header) - 1)
