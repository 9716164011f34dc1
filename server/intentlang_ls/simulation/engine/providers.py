"""The outside world of one run. It answers each call, and owns the limits and the draws."""

from collections.abc import Mapping
from math import exp
from random import Random
from statistics import NormalDist

from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.item_counts import CountDistribution
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.endpoints import Endpoint, SharedLimit, WeightedRoute
from intentlang_ls.simulation.engine.draws import draw
from intentlang_ls.simulation.engine.rate_limiter import RateLimiter
from intentlang_ls.simulation.loops import ItemCounts
from intentlang_ls.simulation.outcomes import Response
from intentlang_ls.simulation.plan import Located

_standard_normal = NormalDist().inv_cdf


class Providers:
    """Decides the latency and the error of each call."""

    __slots__ = ("_limiters", "_seed", "_stream", "fired")

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._seed = seed
        self._stream: Random | None = None
        self._limiters: dict[str, RateLimiter] = {}
        # How often each of the scenario's faults has fired.
        self.fired = [0] * len(scenario.faults)

    def respond(self, endpoint: Endpoint, now: int, request: int, number: int) -> Response:
        """Answers a request's call with this number, from 0, among its calls of that target.

        A call meets the limits, the scenario's faults, the outages and the error rates, in that
        order, and the first error wins. One that is not refused must be followed by `release`.
        """
        if endpoint.limits and (refusal := self._admit(endpoint.limits, now)):
            return refusal
        response, uniform = Response(endpoint.latency), 1.0
        if endpoint.sigma or endpoint.errors:
            quantile, uniform = draw(self._seed, request, endpoint.target.key, number)
            response.latency = round(
                endpoint.latency * exp(endpoint.sigma * _standard_normal(quantile))
            )
        if endpoint.faults and (fault := self.fault_on(endpoint, now)):
            response.latency += fault.delay
            response.error, response.cause = fault.effect.error, fault
            response.retry_after = fault.retry_after
            if response.error:
                return response
        for table, chance, location in endpoint.outages:
            if draw(self._seed, request, f"down {table}")[0] < chance:
                return Response(response.latency, "unavailable", location)
        for error, chance, location in endpoint.errors:
            if uniform < chance:
                return Response(response.latency, error, location)
            uniform -= chance
        return response

    def fault_on(self, endpoint: Endpoint, now: int) -> Fault | None:
        """Returns the first fault that fires on this call, which uses up one of its `times`."""
        for number, fault in endpoint.faults:
            if (
                self.fired[number] != fault.times
                and now >= fault.start
                and (fault.until is None or now < fault.until)
                and (fault.rate is None or self._next_random() < fault.rate)
            ):
                self.fired[number] += 1
                return fault
        return None

    def release(self, endpoint: Endpoint) -> None:
        for shared in endpoint.limits:
            self._limiters[shared.table].release()

    def route(self, router: str, routes: list[WeightedRoute], request: int) -> Located[str]:
        """Returns the same rule each time that one request comes to this router."""
        uniform = draw(self._seed, request, f"route {router}")[0] if len(routes) > 1 else 0
        for rule, share in routes[:-1]:
            if uniform < share:
                return rule
            uniform -= share
        return routes[-1].rule

    def item_counts(self, counts: Mapping[str, CountDistribution], request: int) -> ItemCounts:
        """Draws the items of each loop. A request that is long for one agent is long for all."""
        return {
            collection: each.quantile(draw(self._seed, request, f"items {collection}")[0])
            for collection, each in counts.items()
        }

    def jitter(self) -> float:
        """Draws how far a wait is from its middle, from -1 to 1."""
        return self._next_random() * 2 - 1

    def _next_random(self) -> float:
        """Draws from the one stream of faults' rates and jitter. Stored results need its order."""
        if self._stream is None:
            self._stream = Random(self._seed)
        return self._stream.random()

    def _admit(self, limits: tuple[SharedLimit, ...], now: int) -> Response | None:
        """Takes the call's share of every limit, or else of none and returns the refusal."""
        refusal = None
        for table, limit, location in limits:
            if table not in self._limiters:
                self._limiters[table] = RateLimiter(limit)
            wait = self._limiters[table].refusal(now)
            if wait is not None and (refusal is None or wait > refusal.retry_after):
                refusal = Response(0, "rate_limit", location, wait, is_refused=True)
        if refusal is None:
            for shared in limits:
                self._limiters[shared.table].acquire()
        return refusal
