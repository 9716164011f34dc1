"""The spans around a request's calls, which tell who worked on it, for how long and to what end."""

from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.logs.spans.model import AGENT, OTHER
from intentlang_ls.logs.spans.traces import Trace
from intentlang_ls.logs.timestamps import Timestamp


class Frame(NamedTuple):
    """The span of an agent, or without `agent` the root span, such as a web server's."""

    request: str
    agent: str | None
    start: Timestamp
    end: Timestamp
    has_failed: bool
    # The sampling weight that a span of its trace states.
    weight: float | None


def frames_in(trace: Trace) -> Iterator[Frame]:
    weight, has_work = None, False
    for span in trace.spans:
        weight = weight or span.call.weight
        has_work = has_work or span.role is not OTHER
    for span in trace.spans if has_work else ():
        call = span.call
        agent = call.agent if span.role is AGENT else None
        is_root = span.role is OTHER and not span.parent
        if (agent or is_root) and span.trace and call.time and span.end:
            has_failed = call.error is not None and not span.is_paused
            yield Frame(span.trace, agent, call.time, span.end, has_failed, weight)
