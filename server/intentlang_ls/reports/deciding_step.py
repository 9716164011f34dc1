"""Finds the step of a run that made a test fail, so that its report can lead with that."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from intentlang_ls.reports.types.runs import EventReport
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.estimates import SHARES_IN_TIME
from intentlang_ls.simulation.events import CallEnded
from intentlang_ls.simulation.expectation_checks import Mismatch, TooFewAnswers
from intentlang_ls.simulation.results import RequestResult, RunResult, calls_of

_ENDINGS = {"give_up", "loop", "abort"}
_STAND_INS = {"fallback"}
_RESCUES = {"fallback", "retry", "sdk_retry", "next_model", "regenerate", "recovered", "feedback"}
_REPEATS = _RESCUES | {"new_turn", "next_turn"}
_ANSWERS = {"call_end", "respond"}


def deciding_step(
    run: RunResult, events: Sequence[EventReport], mismatches: Iterable[Mismatch]
) -> int | None:
    """Returns the index of the event that best explains the first mismatch that any does.

    No one step makes a mean cost too high, so that mismatch has none.
    """
    trace = _Trace(run, events)
    return next((step for each in mismatches if (step := trace.explain(each)) is not None), None)


def time_limit_of(mismatch: Mismatch) -> int | None:
    """Returns the limit of a percentile that is missed by slow answers, and not by failures."""
    is_late = mismatch.key in SHARES_IN_TIME and not isinstance(mismatch.actual, TooFewAnswers)
    return int(mismatch.expected) if is_late else None


@dataclass(frozen=True)
class _Trace:
    """A run, with the report of each of its events. A step is an index of those."""

    run: RunResult
    events: Sequence[EventReport]

    def explain(self, mismatch: Mismatch) -> int | None:
        key, expected, actual, target = mismatch
        if key in ("outcome", "error", "served_by"):
            return self._ending(self.run.last, is_about_who=key == "served_by")
        if key in ("outcomes", "min_success_rate", "min_full_rate") or isinstance(
            actual, TooFewAnswers
        ):
            return self._first_loss()
        if (limit := time_limit_of(mismatch)) is not None:
            late = next((each for each in self.run.requests if each.elapsed_ms > limit), None)
            return self._longest(self._steps_of(late)) if late else None
        if key in ("elapsed", "max_elapsed"):
            every = range(len(self.events))
            return self._longest(every) if actual > expected else self._ending(self.run.last)
        if key in ("attempts", "max_attempts", "model_calls"):
            repeat = self._last(range(len(self.events)), _REPEATS) if actual > expected else None
            return self._ending(self.run.last) if repeat is None else repeat
        return self._excess_call(target, expected) if target else None

    def _first_loss(self) -> int | None:
        failed = (each for each in self.run.requests if each.outcome is not Outcome.SUCCESS)
        degraded = (each for each in self.run.requests if each.is_degraded)
        return self._ending(next(failed, None) or next(degraded, None) or self.run.last)

    def _ending(self, request: RequestResult, *, is_about_who: bool = False) -> int | None:
        """Returns the step after which the request could end in no other way."""
        steps = self._deciding_chain(request)
        if request.outcome is Outcome.INCOMPLETE:
            return self._first(steps, lambda event: event.error == "incomplete")
        if request.outcome is not Outcome.SUCCESS:
            choices = [_ENDINGS, _ANSWERS]
        elif request.is_degraded or is_about_who:
            choices = [_STAND_INS, {"delegate"}, _ANSWERS]
        else:
            choices = [_RESCUES, _ANSWERS]
        found = (self._last(steps, kinds) for kinds in choices)
        return next((step for step in found if step is not None), None)

    def _deciding_chain(self, request: RequestResult) -> list[int]:
        """Returns a request's steps. Of a pipeline, it keeps to the first chain that went wrong."""
        steps = self._steps_of(request)
        tone = Tone.DEGRADED if request.is_degraded else Tone.BAD
        end = self._first(steps, lambda event: event.kind == "step_end" and event.tone is tone)
        return [x for x in steps if end is None or self.events[x].step == self.events[end].step]

    def _longest(self, steps: Iterable[int]) -> int | None:
        """Returns the call or the wait that takes the most time."""

        def duration(step: int) -> int:
            event = self.events[step]
            if event.kind == "call_end" and event.closes is not None:
                return event.at_ms - self.events[event.closes].at_ms
            return event.wait_ms or 0

        return max(steps, key=duration, default=None)

    def _excess_call(self, target: Target, most: int) -> int | None:
        """Returns the last repeat before the call that is one too many, or else that call's end."""
        for request in self.run.requests:
            steps = self._steps_of(request)
            ends = [x for x in steps if self._ends_call_of(target, x)]
            if len(ends) > most:
                repeat = self._last([x for x in steps if x < ends[most]], _RESCUES)
                return ends[most] if repeat is None else repeat
        return None

    def _ends_call_of(self, target: Target, step: int) -> bool:
        detail = self.run.events[step].detail
        return isinstance(detail, CallEnded) and calls_of(target, {detail.target.key: 1}) > 0

    def _steps_of(self, request: RequestResult) -> list[int]:
        return [x for x, event in enumerate(self.run.events) if event.request == request.number]

    def _first(self, steps: Iterable[int], holds: Callable[[EventReport], bool]) -> int | None:
        return next((step for step in steps if holds(self.events[step])), None)

    def _last(self, steps: Sequence[int], kinds: Collection[str]) -> int | None:
        return next((step for step in reversed(steps) if self.events[step].kind in kinds), None)
