"""Gathers spans into their traces, in memory that does not grow with the log."""

from collections import OrderedDict
from collections.abc import Iterable

from intentlang_ls.logs.spans.model import TraceSpan
from intentlang_ls.logs.spans.traces import Trace


class TraceBuffer:
    """Holds the latest spans by their trace, since a parent or a copy may come on a later line."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[str | None, list[TraceSpan]] = OrderedDict()
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, spans: Iterable[TraceSpan]) -> None:
        waiting = self._waiting
        for span in spans:
            if earlier := waiting.get(span.trace):
                earlier.append(span)
                waiting.move_to_end(span.trace)
            else:
                waiting[span.trace] = [span]
            self._count += 1

    def release(self, count: int) -> list[Trace]:
        """Takes out the traces that have waited longest, until this many spans have left."""
        left, traces = max(self._count - count, 0), []
        while self._count > left:
            _, spans = self._waiting.popitem(last=False)
            self._count -= len(spans)
            traces.append(Trace(spans))
        return traces
