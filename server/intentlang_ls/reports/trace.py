"""The events of a run as a report lists them."""

from collections import defaultdict

from intentlang_ls.reports.event_wording import Wording, word
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.types.runs import EventReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.simulation.events import AttemptEnded, Event, RetryScheduled
from intentlang_ls.simulation.outcomes import Reply
from intentlang_ls.simulation.plan import Location

_CHANGES_OF_COURSE = {
    "retry",
    "sdk_retry",
    "fallback",
    "next_model",
    "regenerate",
    "new_turn",
    "withheld",
    "remedy",
    "feedback",
    "departure",
}
_SETBACKS = {"give_up", "loop", "surfaced", "breaker", "abort"}


def event_reports(events: list[Event], linker: Linker) -> list[EventReport]:
    indexes = {event: index for index, event in enumerate(events)}
    reports = []
    cured = _cured_retries(events)
    for event in events:
        wording, opening = word(event, is_cured=event in cured), event.closes
        cause = wording.cause
        reports.append(
            EventReport(
                at_ms=event.at_ms,
                kind=wording.kind,
                agent=event.agent.name if event.agent else None,
                reason=wording.reason,
                tone=_tone(wording, is_closing=opening is not None),
                step=event.step or None,
                target=str(wording.target) if wording.target else None,
                error=wording.error or None,
                closes=indexes[opening] if opening else None,
                wait_ms=event.detail.wait_ms if isinstance(event.detail, RetryScheduled) else None,
                source=linker.link(cause) if isinstance(cause, Location) else None,
                fault=cause.label if isinstance(cause, Fault) else None,
                setting=cause if isinstance(cause, str) else None,
            )
        )
    return reports


def _cured_retries(events: list[Event]) -> set[Event]:
    """Returns the retries after which their agent got past the error, within the same request."""
    cured = set()
    later_errors: defaultdict[tuple[int, str, str], set[str | None]] = defaultdict(set)
    for event in reversed(events):
        detail = event.detail
        errors = later_errors[event.request, event.step, event.agent.name if event.agent else ""]
        if isinstance(detail, AttemptEnded) and isinstance(detail.result, Reply):
            errors.add(detail.result.failure.error if detail.result.failure else None)
        elif isinstance(detail, RetryScheduled) and errors - {detail.error}:
            cured.add(event)
    return cured


def _tone(wording: Wording, *, is_closing: bool) -> Tone:
    kind, error = wording.kind, wording.error
    if kind == "call_start" or (kind == "attempt_end" and not error):
        return Tone.ROUTINE
    if error == "interrupted":
        # What is stopped from outside is not to blame.
        return Tone.PLAIN
    if kind in _CHANGES_OF_COURSE or (is_closing and error in (*STALLS, "incomplete")):
        return Tone.TURN
    if wording.is_degraded:
        return Tone.DEGRADED
    if kind == "recovered":
        return Tone.GOOD
    if kind in _SETBACKS or error:
        return Tone.BAD
    return Tone.GOOD if is_closing else Tone.PLAIN
