"""Turns the spans of one log into calls, as their traces leave the buffer."""

from collections.abc import Callable, Iterator
from itertools import repeat

from intentlang_ls.logs.copies import RecentCalls
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.spans.buffer import TraceBuffer
from intentlang_ls.logs.spans.calls import TraceCalls
from intentlang_ls.logs.spans.model import TraceSpan
from intentlang_ls.logs.spans.traces import Trace

MAX_WAITING_SPANS = 50_000
# Taking many spans through each step together is quicker than taking each through all steps.
_BATCH = 400


class TraceReader:
    """Finds the calls among spans. `recent` holds the spans that earlier logs ended with."""

    def __init__(
        self, on_trace: Callable[[Trace], None] | None, recent: RecentCalls | None
    ) -> None:
        self._on_trace = on_trace
        self._recent = recent
        self._earlier = None if recent is None or recent.is_empty else recent
        self._buffer = TraceBuffer()

    def add(self, spans: list[TraceSpan]) -> Iterator[Observation | Skip]:
        """Yields the calls of the traces that have to make room for these spans."""
        fresh = [x for x in spans if x.identity not in self._earlier] if self._earlier else spans
        yield from repeat(Skip.DUPLICATE, len(spans) - len(fresh))
        self._buffer.add(fresh)
        while len(self._buffer) >= MAX_WAITING_SPANS + _BATCH:
            yield from self._calls_in(self._buffer.release(_BATCH))

    def finish(self) -> Iterator[Observation | Skip]:
        while traces := self._buffer.release(_BATCH):
            # The next log may begin with the spans that this one ends with.
            if self._recent:
                for span in (x for trace in traces for x in trace.spans if x.id and x.end):
                    self._recent.add(span.identity)
            yield from self._calls_in(traces)

    def _calls_in(self, traces: list[Trace]) -> list[Observation | Skip]:
        if self._on_trace:
            for trace in traces:
                self._on_trace(trace)
        return [each for trace in traces for each in TraceCalls(trace)]
