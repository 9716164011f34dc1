"""Finds the calls among the spans of a trace, so that none counts again in the span around it."""

from collections import OrderedDict
from collections.abc import Iterator

from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.otlp import OtlpSpan, SpanRole
from intentlang_ls.logs.skipped import Skip

MAX_WAITING_SPANS = 50_000
# This also ends the walk where damaged spans are each other's parents.
_MAX_DEPTH = 100


class TraceBuffer:
    """Holds the latest spans by their trace, since a span's parent may come on a later line."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[str | None, list[OtlpSpan]] = OrderedDict()
        self._count = 0

    def add(self, span: OtlpSpan) -> Iterator[Observation | Skip]:
        """Buffers a span, and yields what became of those that had to make room for it."""
        self._waiting.setdefault(span.trace, []).append(span)
        self._waiting.move_to_end(span.trace)
        self._count += 1
        if self._count > MAX_WAITING_SPANS:
            yield from self._release_oldest()

    def release_all(self) -> Iterator[Observation | Skip]:
        while self._waiting:
            yield from self._release_oldest()

    def _release_oldest(self) -> Iterator[Observation | Skip]:
        _, spans = self._waiting.popitem(last=False)
        self._count -= len(spans)
        return _Trace(spans).calls()


class _Trace:
    """The spans of one request."""

    def __init__(self, spans: list[OtlpSpan]) -> None:
        self._spans = spans
        self._by_id = {span.id: span for span in spans if span.id}
        # The ids of the spans that only sum up others, and of those with a failure inside.
        self._wrappers: set[str | None] = set()
        self._around_failure: set[str | None] = set()
        for span in spans:
            for outer in self._ancestors(span) if span.role is not SpanRole.OTHER else ():
                if _sums_up(outer, span):
                    self._wrappers.add(outer.id)
                if span.call.error:
                    self._around_failure.add(outer.id)

    def calls(self) -> Iterator[Observation | Skip]:
        return map(self._call, self._spans)

    def _call(self, span: OtlpSpan) -> Observation | Skip:
        if span.role is SpanRole.OTHER:
            return Skip.NO_CALL
        call = span.call
        if span.id in self._wrappers:
            if not call.error or span.id in self._around_failure:
                return Skip.PARENT_SPAN
            if span.role is SpanRole.AGENT:
                # Its calls answered, so the failure is the agent's own and none of its model.
                call = call._replace(model=None, provider=None)
        if not call.agent:
            agents = (outer.call.agent for outer in self._ancestors(span))
            call = call._replace(agent=next(filter(None, agents), None))
        if call.has_target:
            return call
        return Skip.NO_TARGET if call.error else Skip.NO_CALL

    def _ancestors(self, span: OtlpSpan) -> Iterator[OtlpSpan]:
        for _ in range(_MAX_DEPTH):
            if span.parent not in self._by_id:
                return
            span = self._by_id[span.parent]
            yield span


def _sums_up(outer: OtlpSpan, inner: OtlpSpan) -> bool:
    """Returns whether `outer` only wraps `inner`, and so is no call of its own.

    A framework's span may wrap the SDK's span of the same call, but a tool has its own work.
    """
    if outer.role is SpanRole.TOOL_CALL:
        return inner.role is SpanRole.TOOL_CALL and inner.call.skill == outer.call.skill
    return outer.role is SpanRole.AGENT or outer.role is inner.role
