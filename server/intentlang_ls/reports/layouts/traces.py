"""Lays one run out: its pictures, its trace and its verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, shorten
from intentlang_ls.reports.agentspec import agentspec_parts
from intentlang_ls.reports.numbers import money
from intentlang_ls.reports.parts import (
    Cell,
    ColumnKind,
    ListItem,
    Part,
    RunPath,
    Sentence,
    Table,
    Timeline,
    Verdict,
)
from intentlang_ls.reports.tables import Field, marked, tabulate
from intentlang_ls.reports.types.runs import EventReport, TraceReport
from intentlang_ls.reports.types.tones import STOPPED, Tone


def trace_parts(report: TraceReport, most_events: int | None = None) -> Iterator[Part]:
    """Yields the parts of a run, with no more than its first `most_events` events."""
    events = shown_events(report)[:most_events]
    yield Timeline(events)
    yield RunPath(report.visits, report.edges_taken)
    yield trace_table(events)
    yield from ending_parts(report)
    if left_out := len(report.events) - len(events):
        yield Sentence(
            f"Only the start is shown, without {counted(left_out, 'later event')}. "
            "`intentlang simulate` prints them all."
        )


def ending_parts(report: TraceReport) -> Iterator[Part]:
    yield Verdict(report.verdict, report.tone)
    yield from agentspec_parts(report.on_agentspec)
    if report.cost is not None:
        yield Sentence(f"The calls cost {money(report.cost)}.")


def trace_table(events: list[EventReport]) -> Table:
    shown = {number: each for number, each in enumerate(events) if each.tone is not Tone.ROUTINE}
    fields: list[Field[EventReport]] = [
        Field("Time", lambda event: format_duration(event.at_ms), ColumnKind.TIME),
        Field("Agent", _actor, ColumnKind.GROUP),
        Field("What happens", _what_happens),
        Field("Because of", _cause),
    ]
    table = tabulate("trace", shown.values(), fields)
    rows = [replace(row, event=number) for number, row in zip(shown, table.rows, strict=True)]
    return replace(table, rows=rows, title="Trace", folds=True)


def step_item(lead: str, events: Sequence[EventReport], step: int) -> ListItem:
    """Returns one step as a sentence that starts with `lead`, with what caused the step."""
    event, took = events[step], ""
    if event.kind == "call_end" and event.closes is not None and not event.error:
        took = f" after {format_duration(event.at_ms - events[event.closes].at_ms)}"
    place = f" in {_actor(event)}" if _actor(event) else ""
    cause = "" if event.source or not (words := _cause(event)) else f" ({words})"
    text = f"{lead} at {format_duration(event.at_ms)}{place}: {event.reason}{took}{cause}"
    return ListItem(text, link=event.source)


def shown_events(report: TraceReport) -> list[EventReport]:
    """Returns the events, with the call and the attempts behind a degraded answer in that tone.

    Only the end of a step or a run is known to be degraded, so those would look like a full answer.
    """
    # The steps whose answer is being traced back. An agent that runs alone has no step.
    tracing: set[str | None] = {None} if report.degraded else set()
    events = []
    for event in reversed(report.events):
        shown = event
        if event.tone is Tone.DEGRADED:
            tracing.add(event.step)
        elif event.step in tracing and event.kind == "attempt_end" and not event.error:
            reason = "The attempt ends with a degraded answer"
            shown = replace(event, tone=Tone.DEGRADED, reason=reason)
        elif event.step in tracing and event.kind in ("call_end", "respond", "attempt_start"):
            tracing.remove(event.step)
            if event.tone is Tone.GOOD:
                shown = replace(event, tone=Tone.DEGRADED)
        events.append(shown)
    return events[::-1]


def _actor(event: EventReport) -> str:
    return " / ".join(shorten(each) for each in (event.step, event.agent) if each)


def _what_happens(event: EventReport) -> Cell:
    if event.error == "interrupted":
        return Cell(event.reason, event.tone, STOPPED)
    return marked(event.tone, event.reason)


def _cause(event: EventReport) -> Cell | str:
    if event.source:
        return Cell(str(event.source), link=event.source)
    return f"fault {event.fault}" if event.fault else event.setting or ""
