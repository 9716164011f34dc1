"""The output formats of `test`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from intentlang_ls.cli.console import paint
from intentlang_ls.cli.formats.junit import JunitCase
from intentlang_ls.cli.formats.parts import render_parts
from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import printable, quoted
from intentlang_ls.reports.agentspec import BASIS
from intentlang_ls.reports.assumptions import assumed
from intentlang_ls.reports.judgements import describe_mismatch
from intentlang_ls.reports.layouts.forecasts import cause_name, causes_table, forecast_summary
from intentlang_ls.reports.layouts.scenarios import deciding_parts, deciding_step
from intentlang_ls.reports.layouts.traces import ending_parts, shown_events, trace_table
from intentlang_ls.reports.numbers import percent
from intentlang_ls.reports.types.runs import EventReport
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.reports.types.tones import MARKS, Tone
from intentlang_ls.reports.workflow_commands import annotation
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.judgement import FIGURES

_MARKS = {
    ScenarioStatus.PASSED: ("✓", "success"),
    ScenarioStatus.FAILED: ("✗", "error"),
    ScenarioStatus.ERROR: ("!", "error"),
}
_UNDECIDED_MARK = MARKS[Tone.UNDECIDED], "warning"
_MOST_EVENTS_SHOWN = 80


def render_scenarios(file: ScenarioFile, reports: list[ScenarioReport]) -> str:
    lines = [paint(printable(relative(file.path)), "bold")]
    for report in reports:
        is_quietly_degraded = report.degraded and not report.forecast and not report.result
        remark = (
            paint(f" {MARKS[Tone.DEGRADED]} degraded", "warning") if is_quietly_degraded else ""
        )
        mark = _UNDECIDED_MARK if report.undecided else _MARKS[report.status]
        lines.append(f"  {paint(*mark)} {printable(report.name)}{remark}")
        lines += (f"      {line}".rstrip() for line in _details(file, report))
    return "\n".join(lines)


def render_footer(reports: list[ScenarioReport]) -> str:
    """Returns what the scenarios assumed, each thing once."""
    users: dict[str, list[ScenarioReport]] = defaultdict(list)
    for report in reports:
        for assumption in report.assumptions or ():
            users[assumed(assumption)].append(report)
        if report.runtime == RuntimeName.AGENTSPEC:
            users[BASIS].append(report)
    lines = (line + _scope(each, len(reports)) for line, each in users.items())
    return "\n".join(paint(printable(each), "dim") for each in lines)


def _scope(users: list[ScenarioReport], total: int) -> str:
    """Says which scenarios have used an assumption, unless all have."""
    if len(users) == total:
        return ""
    return f" ({len(users):,} scenarios)" if users[1:] else f" ({quoted(users[0].name)})"


def _details(file: ScenarioFile, report: ScenarioReport) -> Iterator[str]:
    yield from render_parts(deciding_parts(report), folder=file.source.parent).splitlines()
    yield from (printable(describe_mismatch(each)) for each in report.mismatches or ())
    if report.undecided:
        yield f"undecided: {', '.join(report.undecided)}"
    if forecast := report.forecast:
        yield paint(forecast_summary(forecast), "dim")
    if report.on_agentspec:
        yield paint(printable(report.on_agentspec.message), "warning")
    yield from (paint(printable(each), "dim") for each in report.sampling or ())
    trace = report.result
    if trace is None:
        return
    if forecast and forecast.causes:
        yield from (*render_parts([causes_table(forecast.causes)]).split("\n"), "")
    # A request that went well shows nothing of why many together are too dear.
    if (
        forecast is None
        or report.deciding_event is not None
        or trace.tone is not Tone.GOOD
        or not all(each.key in FIGURES for each in report.mismatches or ())
    ):
        events = _excerpt(shown_events(trace), report.deciding_event)
        total = len(trace.events)
        cut = f", {len(events)} of its {total:,} events" if len(events) < total else ""
        place = f"{printable(relative(file.path))}:{report.line}"
        yield f"{place}, the run with seed {report.seed}{cut}:"
        parts = [trace_table(events), *ending_parts(trace)]
        yield from render_parts(parts, folder=file.source.parent).split("\n")
        yield ""


def _excerpt(events: list[EventReport], deciding: int | None) -> list[EventReport]:
    """Returns the last events, or those around the deciding one if it comes before them."""
    start = len(events) - _MOST_EVENTS_SHOWN
    if deciding is not None and deciding < start:
        start = deciding - _MOST_EVENTS_SHOWN // 2
    return events[max(start, 0) :][:_MOST_EVENTS_SHOWN]


def annotations(path: str, report: ScenarioReport) -> Iterator[str]:
    """Yields GitHub's workflow commands for a scenario in the file at `path` of the checkout."""
    properties = {"file": path, "line": report.line, "title": report.name}
    # The log shows only the message, and past ten annotations there is nothing but the log.
    place = f"{printable(path)}:{report.line}: {quoted(report.name)}"
    other = _agentspec_lines(report)
    if report.message:
        yield annotation("error", properties, "\n".join([report.message, *other]))
    elif report.result:
        lines = [f"{place} fails", *_failure_lines(report), *other, *_basis_lines(report)]
        yield annotation("error", properties, "\n".join(lines))
    elif other:
        lines = [f"{place} passes", *other, *_basis_lines(report)]
        yield annotation("warning", properties, "\n".join(lines))
    elif report.forecast and (lines := list(_basis_lines(report))):
        yield annotation("notice", properties, "\n".join([f"{place} passes", *lines]))
    for warning in report.warnings or ():
        yield annotation("warning", properties, f"{place}: {warning}")


def mistake_annotations(path: str, mistakes: Iterable[Mistake]) -> Iterator[str]:
    """Yields a workflow command on the line of each mistake in a file that cannot be read."""
    for each in mistakes:
        properties = {"file": path, "line": each.origin.line or 1, "title": "invalid scenario"}
        yield annotation("error", properties, printable(str(each)))


def _failure_lines(report: ScenarioReport) -> Iterator[str]:
    yield from map(describe_mismatch, report.mismatches or ())
    if step := deciding_step(report):
        yield step.text
    if forecast := report.forecast:
        yield forecast_summary(forecast)
        for cause in forecast.causes[:1]:
            yield f"The most answers are lost to {cause_name(cause)}: {percent(cause.share)}."
    if report.result:
        yield report.result.verdict


def _agentspec_lines(report: ScenarioReport) -> list[str]:
    return [report.on_agentspec.message] if report.on_agentspec else []


def _basis_lines(report: ScenarioReport) -> Iterator[str]:
    yield from report.sampling or ()
    yield from map(assumed, report.assumptions or ())


def junit_case(report: ScenarioReport) -> JunitCase:
    basis = (*_agentspec_lines(report), *_basis_lines(report))
    if report.message:
        kind = "undecided" if report.undecided else "invalid scenario"
        return JunitCase(report.name, "error", tuple(report.message.split("\n")), kind, basis)
    if report.result:
        lines = tuple(_failure_lines(report))
        return JunitCase(report.name, "failure", lines, "expectation", basis)
    return JunitCase(report.name, output=basis)
