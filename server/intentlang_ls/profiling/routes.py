"""Finds where routers sent requests. A log shows only which agents worked on each request."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Mapping, Sequence

from intentlang_ls.logs.observations import Observation

# The calls of one request stand close together in a log, so older requests count as complete.
_OPEN_REQUESTS = 20_000


class RouteCounter:
    """Takes the first of a router's delegates to work on a request as the router's choice."""

    def __init__(self, delegates_by_router: Mapping[str, Sequence[str]]) -> None:
        self._delegates = delegates_by_router
        self._agents = set(delegates_by_router).union(*delegates_by_router.values())
        # For each request, when each agent began.
        self._open: OrderedDict[str, dict[str, float]] = OrderedDict()
        self._routes: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, call: Observation) -> None:
        if not call.request or call.agent is None or call.agent not in self._agents:
            return
        starts = self._open.setdefault(call.request, {})
        # Where times are missing or equal, the order of the log decides.
        start = call.time.timestamp() if call.time else 0
        starts[call.agent] = min(start, starts.get(call.agent, start))
        if len(self._open) > _OPEN_REQUESTS:
            self._count(self._open.popitem(last=False)[1])

    def finish(self) -> dict[str, Counter[str]]:
        while self._open:
            self._count(self._open.popitem()[1])
        return dict(self._routes)

    def _count(self, starts: dict[str, float]) -> None:
        for router in starts.keys() & self._delegates.keys():
            reached = [
                agent
                for agent, start in starts.items()
                if agent in self._delegates[router] and start >= starts[router]
            ]
            if reached:
                self._routes[router][min(reached, key=starts.__getitem__)] += 1
