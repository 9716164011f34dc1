"""How each thing that an agent calls behaves in one scenario, for the engine and the analysis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from statistics import NormalDist
from typing import NamedTuple

from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.item_counts import CountDistribution
from intentlang_ls.scenario.latency import Latency
from intentlang_ls.scenario.money import nanodollars
from intentlang_ls.scenario.profile import Limit, ModelProfile, SkillProfile, TargetProfile
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind, model_call_targets
from intentlang_ls.simulation.plan import AgentPlan, Located, Location, Plan
from intentlang_ls.simulation.steering import route_of

# How many standard deviations the 99th percentile of a normal distribution is above its median.
_Z_OF_P99 = NormalDist().inv_cdf(0.99)


class NumberedFault(NamedTuple):
    """A fault with its place in the scenario's list, by which its firings are counted."""

    number: int
    fault: Fault


class ErrorRate(NamedTuple):
    """The chance of one error of a profile, for each call."""

    error: str
    chance: float
    location: Location


class Outage(NamedTuple):
    """The chance that all of a request's calls under one table of a profile fail."""

    table: str
    chance: float
    location: Location


class SharedLimit(NamedTuple):
    """The limit of one table of a profile."""

    table: str
    limit: Limit
    location: Location


class WeightedRoute(NamedTuple):
    """A `delegate` rule, and the share of the requests that follow it."""

    rule: Located[str]
    share: float


@dataclass(slots=True, eq=False)
class Endpoint:
    """A model as one agent calls it, a skill, a compactor, or the check of an answer."""

    # What is called, and then the other targets whose faults hit the call.
    targets: tuple[Target, ...]
    target: Target = field(init=False)
    # The median, and the standard deviation of its logarithm, which is 0 for a constant.
    latency: int
    sigma: float = 0
    # Whether the latency is the scenario's, for want of one in the profile.
    is_latency_assumed: bool = True
    # Whether the profile says how often it fails, even if that is never. A table with a latency
    # and no `errors` says that, since that is how one is measured from calls that all answered.
    has_failure_rate: bool = False
    # The keys of the profile for which it has only a placeholder.
    placeholders: frozenset[str] = frozenset()
    # The faults that can hit it, in the scenario's order.
    faults: tuple[NumberedFault, ...] = ()
    # A tool's own limit on one call.
    timeout: Located[int] | None = None
    errors: tuple[ErrorRate, ...] = ()
    outages: tuple[Outage, ...] = ()
    limits: tuple[SharedLimit, ...] = ()
    # In nanodollars, or None where the profile does not give it.
    cost: int | None = None

    def __post_init__(self) -> None:
        self.target = self.targets[0]


class Endpoints:
    """The endpoints of a plan. Each is worked out when it is first needed."""

    def __init__(self, plan: Plan, scenario: Scenario) -> None:
        self._plan = plan
        self._scenario = scenario
        self._tables: Mapping[Target, TargetProfile] = plan.profile.tables if plan.profile else {}
        self._models: dict[str, tuple[Endpoint, ...]] = {}
        self._skills: dict[str, Endpoint] = {}
        self._checks: dict[str, Endpoint] = {}
        self._routes: dict[str, list[WeightedRoute]] = {}

    def models(self, agent: str) -> tuple[Endpoint, ...]:
        """Returns an agent's models in the order in which it tries them."""
        if agent not in self._models:
            self._models[agent] = tuple(
                self._model(agent, each) for each in self._plan.agents[agent].called_models
            )
        return self._models[agent]

    def skill(self, name: str) -> Endpoint:
        if name not in self._skills:
            target = Target(TargetKind.SKILL, name)
            endpoint = self._skills[name] = self.hit_by((target,), self._scenario.tool_latency)
            endpoint.timeout = self._plan.tool_timeouts[name]
            self._apply_profile(endpoint, [target])
            if isinstance(table := self._tables.get(target), SkillProfile) and table.price:
                endpoint.cost = nanodollars(table.price.call)
        return self._skills[name]

    def output(self, agent: str) -> Endpoint:
        if agent not in self._checks:
            self._checks[agent] = self.hit_by((Target(TargetKind.OUTPUT, agent),), latency=0)
        return self._checks[agent]

    def compaction(self, agent: str) -> Endpoint:
        """Returns the endpoint of an agent's compactions.

        No table covers a compaction, but it costs as much as a call of the agent's model.
        """
        endpoint = self.hit_by(
            (Target(TargetKind.COMPACTION, agent),), self._scenario.model_latency
        )
        endpoint.cost = self.models(agent)[0].cost
        return endpoint

    def dependencies(self) -> Iterator[Endpoint]:
        """Yields every model and skill of the plan."""
        for agent in self._plan.agents:
            yield from self.models(agent)
        yield from map(self.skill, self._plan.tool_timeouts)

    def routes(self, router: AgentPlan) -> list[WeightedRoute]:
        """Returns the routes that a router may take, with the share of each.

        The scenario's `route` comes first, then the profile's weights. Without either, a forecast
        takes each delegate equally often, and one run the first.
        """
        if router.name not in self._routes:
            table = self._plan.profile.agent.get(router.name) if self._plan.profile else None
            routes = [WeightedRoute(route_of(router, self._scenario), 1)]
            weights = table.routes if table else None
            if not weights and self._scenario.mixes_routes:
                weights = dict.fromkeys(router.hand_overs, 1)
            if weights and router.name not in self._scenario.route:
                rules = {rule.value: rule for rule in reversed(router.delegates)}
                total = sum(weights.values())
                routes = [
                    WeightedRoute(rules[name], weight / total)
                    for name, weight in weights.items()
                    if weight
                ]
            self._routes[router.name] = routes
        return self._routes[router.name]

    def items(self, agent: str) -> Mapping[str, CountDistribution]:
        """Returns the counts that the profile gives an agent's loops, by their collections."""
        return self._plan.profile.items_of(agent) if self._plan.profile else {}

    def hit_by(self, targets: tuple[Target, ...], latency: int) -> Endpoint:
        """Returns an endpoint with the faults on any of these targets, and without a profile."""
        faults = enumerate(self._scenario.faults)
        hitting = tuple(
            NumberedFault(number, each) for number, each in faults if each.on in targets
        )
        return Endpoint(targets, latency, faults=hitting)

    def _model(self, agent: str, name: str) -> Endpoint:
        model, provider, caller = targets = model_call_targets(agent, name)
        endpoint = self.hit_by(targets, self._scenario.model_latency)
        by_precedence = [caller, model, provider]
        self._apply_profile(endpoint, by_precedence)
        tables = map(self._tables.get, by_precedence)
        endpoint.cost = _model_cost([each for each in tables if isinstance(each, ModelProfile)])
        return endpoint

    def _apply_profile(self, endpoint: Endpoint, by_precedence: list[Target]) -> None:
        """Gives an endpoint the profile's latency, errors, outages and limits.

        The first table with a latency or errors gives those. All outages and limits apply.
        """
        tables = {
            target.key: self._tables[target] for target in by_precedence if target in self._tables
        }
        if latency := next((each.latency for each in tables.values() if each.latency), None):
            endpoint.latency, endpoint.sigma = latency.p50, _sigma(latency)
            endpoint.is_latency_assumed = False
        if table := next((each for each in tables.values() if each.errors is not None), None):
            location, chances = self._locate(table, "errors"), table.errors or {}
            endpoint.errors = tuple(
                ErrorRate(error, chance, location) for error, chance in chances.items() if chance
            )
        endpoint.has_failure_rate = any(
            each.errors is not None or (each.latency and "latency" not in each.placeholders)
            for each in tables.values()
        )
        endpoint.placeholders = frozenset(_placeholders(list(tables.values())))
        endpoint.outages = tuple(
            Outage(key, each.down, self._locate(each, "down"))
            for key, each in tables.items()
            if each.down
        )
        endpoint.limits = tuple(
            SharedLimit(key, each.limit, self._locate(each, "limit"))
            for key, each in tables.items()
            if each.limit
        )

    def _locate(self, table: TargetProfile, key: str) -> Location:
        path = self._plan.profile.path if self._plan.profile else None
        return Location(path, table.origin.child(key).line or 1, 1)


def _placeholders(by_precedence: Sequence[TargetProfile]) -> Iterator[str]:
    """Yields the keys that a table marks, and for which no real figure applies in its place."""
    for name in {name for table in by_precedence for name in table.placeholders}:
        given = (table for table in by_precedence if getattr(table, name, None) is not None)
        first = next(given, None)
        if name in ("down", "limit") or first is None or name in first.placeholders:
            yield name


def _sigma(latency: Latency) -> float:
    p99 = latency.p99 or latency.p50
    return log(p99 / latency.p50) / _Z_OF_P99 if p99 > latency.p50 else 0


def _model_cost(tables: Sequence[ModelProfile]) -> int | None:
    """Returns the nanodollars of one model call, or None where the tables do not tell.

    A price by the token gives no cost without the number of tokens, unless it is 0.
    """
    price = next((each.price for each in tables if each.price), None)
    tokens = next((each.tokens for each in tables if each.tokens), None)
    if price is None or (tokens is None and (price.input or price.output)):
        return None
    return nanodollars((price.of_tokens(tokens) if tokens else 0) + (price.call or 0))
