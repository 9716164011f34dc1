"""How each thing that an agent calls behaves in one scenario, for the engine and the analysis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from intentlang_ls.common.config.keys import Table, given_keys, keys_of
from intentlang_ls.scenario.backoff import Backoff
from intentlang_ls.scenario.errors import ERRORS
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.item_counts import CountDistribution
from intentlang_ls.scenario.latency import Latency
from intentlang_ls.scenario.money import nanodollars
from intentlang_ls.scenario.profile import (
    AgentProfile,
    Limit,
    ModelProfile,
    Sdk,
    SkillProfile,
    TargetProfile,
    Waits,
)
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind, model_call_targets
from intentlang_ls.simulation.latency_curve import LatencyCurve
from intentlang_ls.simulation.plan import AgentPlan, Departure, Located, Location, Plan
from intentlang_ls.simulation.steering import Action, route_of, unfold
from intentlang_ls.simulation.turns import Turns


class NumberedFault(NamedTuple):
    """A fault with its place in the scenario's list, by which its firings are counted."""

    number: int
    fault: Fault


class ErrorRate(NamedTuple):
    """The chance of one error of a profile, for each call."""

    error: str
    chance: float
    location: Location

    @property
    def is_lasting(self) -> bool:
        """Whether a repeated call may draw its way past an error that would really come again."""
        return self.chance < 1 and self.error in ERRORS and not ERRORS[self.error].retryable


class Outage(NamedTuple):
    """The chance that all of a request's calls under one table of a profile fail."""

    table: str
    chance: float
    location: Location


class IncidentErrors(NamedTuple):
    """What one kind of incident does to the calls of an endpoint."""

    kind: IncidentKind
    errors: tuple[ErrorRate, ...]
    latency: LatencyCurve | None


class CallSize(NamedTuple):
    """The tokens of one call, as a limit counts them."""

    # Those that are sent, with the writes to the cache and without the reads from it.
    input: float = 0
    output: float = 0
    cache_read: float = 0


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
    is_model: bool = field(init=False)
    # The median, and the whole distribution unless that is a constant.
    latency: int
    curve: LatencyCurve | None = None
    # How long a call takes in its turn, as a multiple of that.
    pace: float = 1
    # How far its agent's calls in one request are slow together.
    correlation: float = 0
    error_latency: Mapping[str, LatencyCurve] = field(default_factory=dict)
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
    incidents: tuple[IncidentErrors, ...] = ()
    sdk: Located[Sdk] | None = None
    # The error with which each call fails, where the runtime makes one that cannot work.
    refusal: Located[str] | None = None
    size: CallSize = field(default_factory=CallSize)
    has_tokens: bool = False
    # How many more tokens are sent in each further turn, and what they cost.
    growth: float = 0
    cost_growth: int = 0
    # Whether the profile leaves the time or the result of a call to chance.
    has_chance: bool = False
    _turns: dict[tuple[int, float], "Endpoint"] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.target = self.targets[0]
        self.is_model = self.target.kind is TargetKind.MODEL

    def in_turn(self, turn: int, pace: float) -> "Endpoint":
        """Returns this model as it is called in an attempt's turn, from 1."""
        earlier = turn - 1 if self.growth else 0
        if not earlier and pace == 1:
            return self
        if (earlier, pace) not in self._turns:
            self._turns[earlier, pace] = replace(
                self,
                pace=pace,
                size=self.size._replace(input=self.size.input + earlier * self.growth),
                cost=None if self.cost is None else self.cost + earlier * self.cost_growth,
            )
        return self._turns[earlier, pace]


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
        self._turns: dict[str, Turns] = {}
        self._actions: dict[str, list[Action] | None] = {}

    @cached_property
    def backoff(self) -> Backoff:
        """The waits between retries: the scenario's, and else the profile's."""
        scenario, waits = self._scenario, self._plan.profile and self._plan.profile.waits
        if waits:
            unstated = keys_of(Waits).keys() - given_keys(scenario).keys()
            scenario = replace(scenario, **{name: getattr(waits, name) for name in unstated})
        return scenario.backoff_policy

    @cached_property
    def incidents(self) -> list[IncidentKind]:
        """The kinds of incident that can hit a call of the plan."""
        if not (self._plan.profile and self._plan.profile.incidents):
            return []
        return sorted({x.kind for each in self.dependencies() for x in each.incidents})

    def turns(self, agent: str) -> Turns:
        if agent not in self._turns:
            self._turns[agent] = Turns(self._plan.agents[agent], self._plan.profile)
        return self._turns[agent]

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
            if refusal := _refusal(self._plan.skill_departures.get(name)):
                # The tool never runs, so nothing that is known of it applies.
                self._skills[name] = Endpoint(
                    (target,),
                    latency=0,
                    is_latency_assumed=False,
                    has_failure_rate=True,
                    cost=0,
                    refusal=refusal,
                )
                return self._skills[name]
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

    def steady_actions(self, agent: AgentPlan) -> list[Action] | None:
        """Returns what an agent's block does, or None where each request draws its loops' items."""
        if agent.name not in self._actions:
            actions = unfold(agent.script or (), self._scenario, {})
            self._actions[agent.name] = None if self.items(agent.name) else list(actions)
        return self._actions[agent.name]

    def hit_by(self, targets: tuple[Target, ...], latency: int) -> Endpoint:
        """Returns an endpoint with the faults on any of these targets, and without a profile."""
        faults = enumerate(self._scenario.faults)
        hitting = tuple(
            NumberedFault(number, each) for number, each in faults if each.on in targets
        )
        return Endpoint(targets, latency, faults=hitting)

    def _model(self, agent: str, name: str) -> Endpoint:
        model, provider, caller = targets = model_call_targets(agent, name)
        plan = self._plan.agents[agent]
        endpoint = self.hit_by((*targets, *plan.model_aliases), self._scenario.model_latency)
        by_precedence = [caller, model, *plan.model_aliases, provider]
        own = self._tables.get(caller)
        latency = own.latency_on.get(model.identity) if isinstance(own, AgentProfile) else None
        self._apply_profile(endpoint, by_precedence, latency)
        endpoint.correlation = own.latency_correlation if isinstance(own, AgentProfile) else 0
        tables = [x for x in map(self._tables.get, by_precedence) if isinstance(x, ModelProfile)]
        _apply_tokens(endpoint, tables)
        if self._plan.sdks is None:
            sdks = (Located(x.sdk, self._locate(x, "sdk")) for x in tables if x.sdk)
            endpoint.sdk = next(sdks, None)
        elif sdk := self._plan.sdks.get(provider.name):
            endpoint.sdk = Located(sdk, plan.models.location)
        if endpoint.sdk:
            endpoint.has_chance |= bool(endpoint.faults or endpoint.limits)  # Its waits vary.
        endpoint.refusal = next(filter(None, map(_refusal, plan.departures)), None)
        endpoint.has_failure_rate |= endpoint.refusal is not None
        return endpoint

    def _apply_profile(
        self, endpoint: Endpoint, by_precedence: list[Target], latency: Latency | None = None
    ) -> None:
        """Gives an endpoint the profile's latency, errors, outages, incidents and limits.

        The first table with a latency or errors gives those. All the rest apply.
        """
        tables = {
            target.key: self._tables[target] for target in by_precedence if target in self._tables
        }
        if latency := latency or next((x.latency for x in tables.values() if x.latency), None):
            curve = LatencyCurve(latency)
            endpoint.latency = curve.median
            endpoint.curve = curve if curve.varies or curve.cut else None
            endpoint.is_latency_assumed = False
        endpoint.error_latency = {
            error: LatencyCurve(each)
            for table in reversed(tables.values())
            for error, each in table.error_latency.items()
        }
        if table := next((each for each in tables.values() if each.errors is not None), None):
            endpoint.errors = _rates(table.errors or {}, self._locate(table, "errors"))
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
        endpoint.incidents = tuple(self._incidents_on(by_precedence))
        endpoint.has_chance = bool(
            endpoint.curve
            or endpoint.errors
            or endpoint.outages
            or endpoint.incidents
            or any(each.varies for each in endpoint.error_latency.values())
        )

    def _incidents_on(self, by_precedence: list[Target]) -> Iterator[IncidentErrors]:
        for number, incident in enumerate(
            self._plan.profile.incidents if self._plan.profile else ()
        ):
            hit = next((each for each in by_precedence if each in incident.on), None)
            if hit and incident.share:
                yield IncidentErrors(
                    IncidentKind.of(incident, number),
                    _rates(incident.on[hit], self._locate(incident, "on")),
                    LatencyCurve(incident.error_latency) if incident.error_latency else None,
                )

    def _locate(self, table: Table, key: str) -> Location:
        path = self._plan.profile.path if self._plan.profile else None
        return Location(path, table.origin.child(key).line or 1, 1)


def _refusal(departure: Departure | None) -> Located[str] | None:
    if departure and departure.refusal:
        return Located(departure.refusal, departure.location)
    return None


def _placeholders(by_precedence: Sequence[TargetProfile]) -> Iterator[str]:
    """Yields the keys that a table marks, and for which no real figure applies in its place."""
    for name in {name for table in by_precedence for name in table.placeholders}:
        given = (table for table in by_precedence if getattr(table, name, None) is not None)
        first = next(given, None)
        if name in ("down", "limit") or first is None or name in first.placeholders:
            yield name


def _rates(chances: Mapping[str, float], location: Location) -> tuple[ErrorRate, ...]:
    return tuple(ErrorRate(error, chance, location) for error, chance in chances.items() if chance)


def _apply_tokens(endpoint: Endpoint, tables: Sequence[ModelProfile]) -> None:
    """Gives a model its size and its cost, in the first turn and in each further one."""
    endpoint.cost = _model_cost(tables)
    if tokens := next((each.tokens for each in tables if each.tokens), None):
        price = next((each.price.input for each in tables if each.price), None)
        sent = tokens.input + tokens.cache_write
        endpoint.size, endpoint.has_tokens = CallSize(sent, tokens.output, tokens.cache_read), True
        endpoint.growth = tokens.growth
        endpoint.cost_growth = nanodollars(tokens.growth * (price or 0) / 1e6)


def _model_cost(tables: Sequence[ModelProfile]) -> int | None:
    """Returns the nanodollars of one model call, or None where the tables do not tell.

    A price by the token gives no cost without the number of tokens, unless it is 0.
    """
    price = next((each.price for each in tables if each.price), None)
    tokens = next((each.tokens for each in tables if each.tokens), None)
    if price is None or (tokens is None and (price.input or price.output)):
        return None
    return nanodollars((price.of_tokens(tokens) if tokens else 0) + (price.call or 0))
