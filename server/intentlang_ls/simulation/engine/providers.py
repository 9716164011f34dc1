"""The outside world of one run. It answers each call, and owns the limits and the draws."""

from collections.abc import Mapping
from random import Random

from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.item_counts import CountDistribution
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.endpoints import Endpoint, ErrorRate, WeightedRoute
from intentlang_ls.simulation.engine.copula import correlated
from intentlang_ls.simulation.engine.draws import draw
from intentlang_ls.simulation.engine.incidents import IncidentTimelines
from intentlang_ls.simulation.engine.rate_limiter import RateLimiter
from intentlang_ls.simulation.loops import ItemCounts
from intentlang_ls.simulation.outcomes import Response
from intentlang_ls.simulation.plan import Located
from intentlang_ls.simulation.turns import Course, Turns


class Providers:
    """Decides the latency and the error of each call."""

    __slots__ = ("_incidents", "_limiters", "_outages", "_seed", "_stream", "fired")

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._seed = seed
        self._stream: Random | None = None
        self._limiters: dict[str, RateLimiter] = {}
        self._incidents = IncidentTimelines(seed, is_shared=scenario.traffic is not None)
        # For each table of the profile, the latest request that has met it, and its draw.
        self._outages: dict[str, tuple[int, float]] = {}
        # How often each of the scenario's faults has fired.
        self.fired = [0] * len(scenario.faults)

    def respond(
        self, endpoint: Endpoint, now: int, request: int, started: int, number: int
    ) -> Response:
        """Answers a request's call with this number, from 0, among its calls of that target.

        A call meets the limits, the scenario's faults, the outages, the incidents and the error
        rates, in that order, and the first error wins. One that has limits and is not refused must
        be followed by `release`.
        """
        quantile, uniform = 0.5, 1.0
        if endpoint.has_chance:
            quantile, uniform = draw(self._seed, request, endpoint.target.key, number)
            if endpoint.correlation:
                size = draw(self._seed, request, "size")[0]
                quantile = correlated(quantile, size, endpoint.correlation)
        if endpoint.limits and (refusal := self._admit(endpoint, now)):
            if curve := endpoint.error_latency.get(refusal.error):
                refusal.latency = round(curve.at(quantile))
            return refusal
        response, delay = Response(0), 0
        if endpoint.faults and (fault := self.fault_on(endpoint, now)):
            response.error, response.cause = fault.effect.error, fault
            response.retry_after, delay = fault.retry_after, fault.delay
        if endpoint.refusal and not response.error:
            response.error, response.cause = endpoint.refusal.value, endpoint.refusal.location
        for table, chance, location in endpoint.outages:
            if not response.error and self._outage_draw(table, request) < chance:
                response = Response(0, "unavailable", location)
        pace, error_curve, incident = endpoint.pace, None, None
        for kind, errors, curve in endpoint.incidents:
            if not response.error and self._incidents.is_under_way(kind, now, request, started):
                subject = f"incident {kind.number} {endpoint.target.key}"
                if rate := _hit(errors, draw(self._seed, request, subject, number)[0]):
                    response, error_curve = _drawn(rate), curve
                pace *= kind.slowdown
                if rate or kind.slowdown > 1:
                    incident = kind
        if endpoint.errors and not response.error and (rate := _hit(endpoint.errors, uniform)):
            response = _drawn(rate)
        if response.error and (curve := error_curve or endpoint.error_latency.get(response.error)):
            time = curve.at(quantile)
        elif curve := endpoint.curve:
            time = curve.at(quantile) * pace
            if cut := curve.cut:
                response.is_past_cut = quantile > 1 - cut.share and time > cut.at
        else:
            time = endpoint.latency * pace
        response.latency, response.incident = round(time) + delay, incident
        return response

    def is_during(self, kind: IncidentKind, request: int, started: int) -> bool:
        """Returns whether a request that starts just now comes during this kind of incident."""
        return self._incidents.is_under_way(kind, started, request, started)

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

    def route(
        self,
        router: str,
        routes: list[WeightedRoute],
        request: int,
        number: int = 0,
        reroutes: float = 0,
    ) -> Located[str]:
        """Returns the rule of a request's hand-over with this number, from 0, at one router."""
        uniform = draw(self._seed, request, f"route {router}")[0] if len(routes) > 1 else 0
        if number:
            anew, chance = draw(self._seed, request, f"route {router}", number)
            uniform = anew if chance < reroutes else uniform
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

    def course(self, agent: str, turns: Turns, request: int, number: int) -> Course:
        """Draws the course of a request's attempt with this number, from 0, at one agent."""
        return turns.drawn(*draw(self._seed, request, f"turns {agent}", number))

    def sdk_jitter(self, endpoint: Endpoint, request: int, number: int) -> float:
        return draw(self._seed, request, f"sdk {endpoint.target.key}", number)[0]

    def jitter(self) -> float:
        """Draws how far a wait is from its middle, from -1 to 1."""
        return self._next_random() * 2 - 1

    def _outage_draw(self, table: str, request: int) -> float:
        """Returns the draw that all of a request's calls under one table share."""
        latest = self._outages.get(table)
        if latest is None or latest[0] != request:
            uniform = draw(self._seed, request, f"down {table}")[0]
            latest = self._outages[table] = request, uniform
        return latest[1]

    def _next_random(self) -> float:
        """Draws from the one stream of faults' rates and jitter. Stored results need its order."""
        if self._stream is None:
            self._stream = Random(self._seed)
        return self._stream.random()

    def _admit(self, endpoint: Endpoint, now: int) -> Response | None:
        """Takes the call's share of every limit, or else of none and returns the refusal."""
        refusal = None
        for table, limit, location in endpoint.limits:
            if table not in self._limiters:
                self._limiters[table] = RateLimiter(limit)
            wait = self._limiters[table].refusal(endpoint.size, now)
            if wait is not None and (refusal is None or wait > refusal.retry_after):
                refusal = Response(0, "rate_limit", location, wait, is_refused=True)
        if refusal is None:
            for shared in endpoint.limits:
                self._limiters[shared.table].acquire(endpoint.size)
        return refusal


def _drawn(rate: ErrorRate) -> Response:
    return Response(0, rate.error, rate.location, is_lasting=rate.is_lasting)


def _hit(rates: tuple[ErrorRate, ...], uniform: float) -> ErrorRate | None:
    """Returns the error that a draw between 0 and 1 falls on, if any."""
    for rate in rates:
        if uniform < rate.chance:
            return rate
        uniform -= rate.chance
    return None
