"""Finds the model calls that two instrumentations both tell of, side by side.

Anthropic's SDK writes its own span for each call. OpenLLMetry adds one around that, and does not
make it the parent.
"""

from collections.abc import Iterator
from operator import itemgetter

from intentlang_ls.logs.spans.model import MODEL_CALL, TraceSpan
from intentlang_ls.logs.timestamps import Timestamp

# A twin is sought among this many later calls, which keeps a long trace linear.
_NEIGHBOURS = 50


def twins_in(spans: list[TraceSpan]) -> Iterator[tuple[TraceSpan, TraceSpan]]:
    """Yields the outer and the inner span of each call that is told twice."""
    calls = [span for span in spans if span.role is MODEL_CALL]
    if len({(x.call.model, x.name) for x in calls}) == len({x.call.model for x in calls}):
        return
    timed: list[tuple[Timestamp, Timestamp, TraceSpan]] = [
        (span.call.time, span.end, span) for span in calls if span.call.time and span.end
    ]
    # Of two that start together, the longer comes first.
    timed.sort(key=itemgetter(1), reverse=True)
    timed.sort(key=itemgetter(0))
    for number, (_, end, outer) in enumerate(timed, 1):
        for start, inner_end, inner in timed[number : number + _NEIGHBOURS]:
            if start >= end:
                break
            if inner_end <= end and _tell_of_one_call(outer, inner):
                yield outer, inner


def _tell_of_one_call(outer: TraceSpan, inner: TraceSpan) -> bool:
    """Calls that one instrumentation saw run side by side have one name, or else differ in size."""
    if outer.parent != inner.parent or outer.name == inner.name or not outer.id:
        return False
    first, second = outer.call, inner.call
    if first.model != second.model or outer.is_fallback_attempt or inner.is_fallback_attempt:
        return False
    if first.error or second.error:
        return bool(first.error and second.error)
    sizes = [(each.input_tokens, each.output_tokens) for each in (first, second)]
    return bool(first.output_tokens) and sizes[0] == sizes[1]
