"""Gathers spans into their traces, in memory that does not grow with the log."""

from collections import OrderedDict
from collections.abc import Iterator

from intentlang_ls.logs.spans.model import TraceSpan
from intentlang_ls.logs.spans.traces import Trace

MAX_WAITING_SPANS = 50_000


class TraceBuffer:
    """Holds the latest spans by their trace, since a parent or a copy may come on a later line."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[str | None, list[TraceSpan]] = OrderedDict()
        self._count = 0

    def add(self, span: TraceSpan) -> Trace | None:
        """Buffers a span, and returns the trace that had to make room for it, if any."""
        if spans := self._waiting.get(span.trace):
            spans.append(span)
            self._waiting.move_to_end(span.trace)
        else:
            self._waiting[span.trace] = [span]
        self._count += 1
        return self._release_oldest() if self._count > MAX_WAITING_SPANS else None

    def release_all(self) -> Iterator[Trace]:
        while self._waiting:
            yield self._release_oldest()

    def _release_oldest(self) -> Trace:
        _, spans = self._waiting.popitem(last=False)
        self._count -= len(spans)
        return Trace(spans)
