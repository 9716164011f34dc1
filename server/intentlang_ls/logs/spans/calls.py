"""Finds the calls among the spans of a trace, so that none counts again in the span around it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat

from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.spans import fallbacks
from intentlang_ls.logs.spans.model import AGENT, MODEL_CALL, OTHER, TOOL_CALL, TraceSpan
from intentlang_ls.logs.spans.traces import Trace
from intentlang_ls.logs.spans.twins import twins_in


class TraceCalls:
    """The calls of one trace, each with its agent and its sampling weight."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        # By a span's id: the spans inside that it sums up, and whether any call inside failed.
        self._summed_up: defaultdict[str | None, list[TraceSpan]] = defaultdict(list)
        self._around_failure: set[str | None] = set()
        self._has_error = False
        # A sampler may mark only the root, and its decision holds for the whole trace.
        self._weight: float | None = None
        for span in trace.spans:
            self._has_error |= span.call.error is not None
            self._weight = self._weight or span.call.weight
            if span.role is OTHER:
                continue
            ancestors = trace.ancestors(span)
            for outer in ancestors:
                if outer.role is AGENT or (outer.role is span.role and _is_same_call(outer, span)):
                    self._summed_up[outer.id].append(span)
            if span.call.error and not span.is_paused:
                self._around_failure.update(each.id for each in ancestors)
        for outer, inner in twins_in(trace.spans):
            self._summed_up[outer.id].append(inner)
            if inner.call.error:
                self._around_failure.add(outer.id)

    def __iter__(self) -> Iterator[Observation | Skip]:
        copies = repeat(Skip.DUPLICATE, self._trace.copies)
        return chain(chain.from_iterable(map(self.of_span, self._trace.spans)), copies)

    def of_span(self, span: TraceSpan) -> list[Observation | Skip]:
        """Returns the calls that a span stands for, or the reason why it stands for none."""
        if span.role is OTHER:
            return [Skip.NO_CALL]
        if span.is_paused:
            return [Skip.PAUSED]
        call = span.call
        if inner := self._summed_up.get(span.id):
            return [self._of_wrapper(span, inner)]
        if span.role is not MODEL_CALL:
            call.is_empty_agent_span = span.role is AGENT and span.id not in self._trace.parents
            return [self._placed(call, span)]
        if call.time and not (span.end or call.error or call.output_tokens):
            return [Skip.UNFINISHED]
        if span.is_fallback_attempt and fallbacks.is_told_twice(
            span, self._summed_up.get(span.parent, [])
        ):
            return [Skip.PARENT_SPAN]
        calls = fallbacks.calls_in(span, self._trace.ancestors(span))
        return [self._placed(each, span) for each in calls]

    def _of_wrapper(self, span: TraceSpan, inner: list[TraceSpan]) -> Observation | Skip:
        call = span.call
        if not call.error:
            answer = span.role is MODEL_CALL and fallbacks.answer_after(span, inner)
            return self._placed(answer, span) if answer else Skip.PARENT_SPAN
        if own_failure := fallbacks.failure_after(span, inner):
            return self._placed(own_failure, span)
        if span.id in self._around_failure:
            return Skip.PARENT_SPAN
        if span.role is AGENT:
            # Its calls answered, so the failure is the agent's own and none of its model.
            call = replace(call, model=None, provider=None)
        return self._placed(call, span)

    def _placed(self, call: Observation, span: TraceSpan) -> Observation | Skip:
        if call.agent is None:
            call.agent = self._trace.agent_of(span)
        if self._weight and not call.weight:
            call.weight = self._weight
        if not call.error:
            call.is_beside_error, call.id = self._has_error, None
        if call.has_target:
            return call
        return Skip.NO_TARGET if call.error else Skip.NO_CALL


def _is_same_call(outer: TraceSpan, inner: TraceSpan) -> bool:
    """Returns whether `outer` only wraps `inner`, which has the same role.

    A framework's span may wrap the SDK's span of the same call, but a tool has its own work.
    """
    return outer.role is not TOOL_CALL or inner.call.skill == outer.call.skill
