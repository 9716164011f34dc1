"""Finds where routers sent requests. A log shows only which agents worked on each request."""

from collections import OrderedDict, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from intentlang_ls.logs.observations import Observation
from intentlang_ls.profiling.measurements import RouteShares

# The calls of one request stand close together in a log, so older requests count as complete.
_OPEN_REQUESTS = 20_000


class _Request(NamedTuple):
    """A request whose calls are still coming."""

    weight: float
    # When each agent began.
    starts: dict[str, float]


class RouteCounter:
    """Takes the first of a router's delegates to work on a request as the router's choice."""

    def __init__(self, delegates_by_router: Mapping[str, Sequence[str]]) -> None:
        self._delegates = delegates_by_router
        self._agents = set(delegates_by_router).union(*delegates_by_router.values())
        self._open: OrderedDict[str, _Request] = OrderedDict()
        self._routes: defaultdict[str, RouteShares] = defaultdict(RouteShares)

    def add(self, call: Observation, weight: float) -> None:
        if not call.request or call.agent is None or call.agent not in self._agents:
            return
        starts = self._open.setdefault(call.request, _Request(weight, {})).starts
        # Where times are missing or equal, the order of the log decides.
        start = call.time.timestamp() if call.time else 0
        starts[call.agent] = min(start, starts.get(call.agent, start))
        if len(self._open) > _OPEN_REQUESTS:
            self._count(self._open.popitem(last=False)[1])

    def finish(self) -> dict[str, RouteShares]:
        while self._open:
            self._count(self._open.popitem()[1])
        return dict(self._routes)

    def _count(self, request: _Request) -> None:
        starts = request.starts
        for router in starts.keys() & self._delegates.keys():
            reached = [
                agent
                for agent, start in starts.items()
                if agent in self._delegates[router] and start >= starts[router]
            ]
            if reached:
                shares = self._routes[router]
                shares.count += 1
                shares.weights[min(reached, key=starts.__getitem__)] += request.weight
