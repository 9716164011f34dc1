"""Which events of a trace are shown as degraded."""

from types import SimpleNamespace

from intentlang_ls.reports.layouts.traces import shown_events
from intentlang_ls.reports.types.runs import EventReport
from intentlang_ls.reports.types.tones import Tone

FULL, STOP_GAP = "plain good good routine", "plain good degraded degraded"


def event(kind, tone, step):
    return EventReport(at_ms=0, kind=kind, agent="a", reason="", tone=tone, step=step)


def answer(step=None):
    kinds = "attempt_start", "call_end", "call_end", "attempt_end"
    return [event(kind, Tone(tone), step) for kind, tone in zip(kinds, FULL.split(), strict=True)]


def tones_of(events, *, degraded):
    shown = shown_events(SimpleNamespace(events=events, degraded=degraded))
    return " ".join(each.tone for each in shown)


def test_only_the_last_call_and_its_attempt_take_the_tone_of_a_degraded_answer():
    assert tones_of(answer(), degraded=False) == FULL
    assert tones_of(answer(), degraded=True) == STOP_GAP


def test_a_degraded_step_leaves_the_other_steps_alone():
    events = [*answer("x"), *answer("y"), event("step_end", Tone.DEGRADED, "x")]
    assert tones_of(events, degraded=True) == f"{STOP_GAP} {FULL} degraded"
