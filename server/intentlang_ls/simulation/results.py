"""Dry runs as JSON. The other reports and both editors render this."""

import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.model.agent import Setting
from intentlang_ls.model.span import Span
from intentlang_ls.simulation.errors import STALLS
from intentlang_ls.simulation.faults import Fault
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sampling import Sample
from intentlang_ls.simulation.scenario import Scenario
from intentlang_ls.simulation.standard_cases import Case
from intentlang_ls.simulation.trace import Cause, Event, Kind, Trace

Json = dict[str, Any]

_TURNS = {Kind.RETRY, Kind.FALLBACK, Kind.NEXT_MODEL, Kind.REGENERATE, Kind.NEW_TURN}
_TURNS |= {Kind.WITHHELD, Kind.REMEDY, Kind.FEEDBACK}
_SETBACKS = {Kind.GIVE_UP, Kind.LOOP, Kind.SURFACED, Kind.BREAKER, Kind.ABORT}
_ENDS = {
    "success": "succeeded",
    "incomplete": "ended incomplete",
    "failure": "failed",
    "aborted": "was interrupted",
}
_GUARDED = "IntentLang does not promise the guarded runtime's classification, recovery or breakers."


def percent(share: float) -> str:
    """Never rounds to all or none."""
    if 0.999 < share < 1:
        return ">99.9%"
    return "<0.1%" if 0 < share < 0.001 else f"{round(share * 100, 1):g}%"


def verdict(trace: Trace) -> str:
    effort = f"after {format_duration(trace.elapsed_ms)} and {counted(trace.attempts, 'attempt')}"
    who = quoted(trace.served_by) if trace.served_by else "The pipeline"
    sentence = {
        "success": f"{who} {'answers' if trace.served_by else 'completes'} {effort}.",
        "incomplete": f"{who} stops with the task incomplete {effort}.",
        "failure": f"The request fails with {trace.error} {effort}.",
        "aborted": f"The user interrupts {effort}.",
    }[trace.outcome]
    if len(trace.outcomes) == 1:
        return sentence
    counts = listed((f"{n:,} {_ENDS[each]}" for each, n in Counter(trace.outcomes).items()), "and")
    return f"Of {len(trace.outcomes):,} requests sent, {counts}. The last: {sentence}"


def _tone(event: Event) -> str:
    """How a report shows it. It may leave out what is "routine"."""
    if event.kind is Kind.CALL_START or (event.kind is Kind.ATTEMPT_END and not event.error):
        return "routine"
    if event.kind in _TURNS or (
        event.error in (*STALLS, "incomplete") and event.closes is not None
    ):
        return "turn"
    if event.kind is Kind.RECOVERED:
        return "good"
    if event.kind in _SETBACKS or event.error:
        return "bad"
    return "plain" if event.closes is None else "good"


def _totals(trace: Trace) -> Json:
    keys = "outcome", "error", "served_by", "attempts", "model_calls", "elapsed_ms"
    totals = {key: getattr(trace, key) for key in keys}
    return totals | {"verdict": verdict(trace)}


class Results:
    """Paths are relative to `folder`, that of the file which is run."""

    def __init__(
        self, plan: Plan, scenario: Scenario, folder: Path | None, notes: Collection[str] = ()
    ) -> None:
        self._plan = plan
        self._scenario = scenario
        self._folder = folder
        self._notes = [*notes, *[_GUARDED] * (scenario.runtime == "guarded")]
        self._paths: dict[Path | None, str | None] = {None: None}

    def of_trace(self, trace: Trace) -> Json:
        result = _totals(trace)
        if self._scenario.requests > 1:
            result["outcomes"] = dict(Counter(trace.outcomes))
        fired = [number for number, count in enumerate(trace.fired) if count]
        return result | self._remarks(fired) | {"events": list(map(self._event, trace.events))}

    def of_sample(self, sample: Sample) -> Json:
        low, high = sample.interval
        return {
            "runs": sample.runs,
            "success_rate": sample.success_rate,
            "success_interval": [low, high],
            "verdict": f"{percent(sample.success_rate)} of {sample.runs:,} runs succeed "
            f"(95% interval: {percent(low)} to {percent(high)}).",
            "percentiles_ms": sample.percentiles(),
            "outcomes": sample.shares(0),
            "errors": sample.shares(1),
            "served_by": sample.shares(2),
            "histogram": [each._asdict() for each in sample.histogram()],
            "failing_seed": sample.failing_seed,
            **self._remarks(sample.fired),
        }

    def of_cases(self, cases: list[Case]) -> Json:
        endless = {"outcome": None, "verdict": "Runs into the limit on events."}
        rows = [
            {"kind": kind, "name": name, "case": title, "faults": faults}
            | (_totals(trace) if trace else endless)
            for kind, name, title, faults, trace in cases
        ]
        remarks = self._remarks(())
        if len(cases) == 1 and cases[0].trace:
            remarks["notes"].append("With this input nothing is called, so nothing can break.")
        return {"cases": rows, **remarks}

    def source(self, span: Span) -> Json:
        path, line, column = self._plan.source(span)
        if path not in self._paths:
            self._paths[path] = Path(os.path.relpath(str(path), self._folder)).as_posix()
        return {"path": self._paths[path], "line": line, "column": column}

    def _remarks(self, fired: Collection[int]) -> Json:
        faults = enumerate(self._scenario.faults)
        missed = [fault.label for number, fault in faults if number not in fired]
        notes = [f"The fault {quoted(label)} never fired." for label in missed] + self._notes
        return {"runtime": self._scenario.runtime, "missed_faults": missed, "notes": notes}

    def _event(self, event: Event) -> Json:
        result: Json = {
            "at_ms": event.at_ms,
            "kind": event.kind.value,
            "agent": event.agent or None,
            "reason": event.reason,
            "tone": _tone(event),
        }
        result |= {
            key: value for key in ("step", "target", "error") if (value := getattr(event, key))
        }
        if event.closes is not None:
            result["closes"] = event.closes
        if event.kind is Kind.RETRY:
            result["wait_ms"] = event.wait_ms
        return result | self._cause(event.cause)

    def _cause(self, cause: Cause) -> Json:
        if isinstance(cause, Setting | Span):
            return {"source": self.source(cause.span if isinstance(cause, Setting) else cause)}
        if isinstance(cause, Fault):
            return {"fault": cause.label}
        return {"setting": cause} if cause else {}
