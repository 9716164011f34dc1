"""The spans of one request, as a tree."""

from functools import cached_property

from intentlang_ls.logs.spans.model import TraceSpan
from intentlang_ls.logs.timestamps import Timestamp

# This also ends the walk where damaged spans are each other's parents.
_MAX_DEPTH = 100


class Trace:
    """The spans of one request, each once, in the order of the log."""

    def __init__(self, spans: list[TraceSpan]) -> None:
        self._by_id = {span.id: span for span in spans if span.id}
        self.spans = spans
        if len(self._by_id) < len(spans):
            self.spans = _without_copies(spans)
            self._by_id = {span.id: span for span in self.spans if span.id}
        # How many spans came again, as they do where an exporter retries.
        self.copies = len(spans) - len(self.spans)
        self._ancestors_by_parent: dict[str | None, list[TraceSpan]] = {None: []}

    @cached_property
    def parents(self) -> set[str | None]:
        """The ids of the spans that have another inside them."""
        return {span.parent for span in self.spans}

    def ancestors(self, span: TraceSpan) -> list[TraceSpan]:
        """Returns the spans around a span, from its parent outwards."""
        found = self._ancestors_by_parent.get(span.parent)
        if found is None:
            found = self._ancestors_by_parent[span.parent] = []
            while span.parent in self._by_id and len(found) < _MAX_DEPTH:
                span = self._by_id[span.parent]
                found.append(span)
        return found

    def agent_of(self, span: TraceSpan) -> str | None:
        """Returns the agent that the span names, or else the nearest span around it."""
        if span.call.agent:
            return span.call.agent
        for outer in self.ancestors(span):
            if outer.call.agent:
                return outer.call.agent
        return None


def _without_copies(spans: list[TraceSpan]) -> list[TraceSpan]:
    """Keeps one of the spans that share an id and a start.

    Langfuse exports an observation again when it changes, so the copy that knows most is kept.
    """
    kept: dict[tuple[str | int, Timestamp | None], TraceSpan] = {}
    for number, span in enumerate(spans):
        key = span.id or number, span.call.time
        kept[key] = max(span, kept.get(key, span), key=_completeness)
    return list(kept.values())


def _completeness(span: TraceSpan) -> tuple[bool, bool]:
    return span.call.error is not None, span.end is not None
