"""The routes and conditions that a scenario leaves open, and the paths that they allow."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar

from intentlang_ls.common.graphs import reachable
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.events import BranchDecided, LoopEntered
from intentlang_ls.simulation.loops import CountSource
from intentlang_ls.simulation.plan import AgentPlan, Plan, StatementPlan
from intentlang_ls.simulation.steering import longest_course
from intentlang_ls.syntax.tree import Token

ScenarioT = TypeVar("ScenarioT", bound=Scenario)


class Choice(NamedTuple):
    """A router's delegate, or the truth of a condition. `key` is the scenario's key for it."""

    key: Literal["route", "assume"]
    # The router's name, or the condition's text.
    name: str
    value: str | bool


# A value for each open choice that a request meets.
RequestPath = tuple[Choice, ...]


def along(scenario: ScenarioT, path: Iterable[Choice]) -> ScenarioT:
    """Returns the scenario in which requests take this path."""
    route, assume = dict(scenario.route), dict(scenario.assume)
    for key, name, value in path:
        if key == "route":
            route[name] = str(value)
        else:
            assume[name] = bool(value)
    return replace(scenario, route=route, assume=assume)


def is_route_open(agent: AgentPlan, plan: Plan, scenario: Scenario) -> bool:
    """Returns whether it has several delegates, and neither `route` nor `routes` says which."""
    if not agent.is_router or agent.name in scenario.route or len(set(agent.hand_overs)) < 2:
        return False
    table = plan.profile.agent.get(agent.name) if plan.profile else None
    return not (table and table.routes)


def open_conditions(agent: AgentPlan, plan: Plan, scenario: Scenario) -> Iterator[tuple[str, bool]]:
    """Yields each condition that the agent meets without knowing it, and what it is taken as."""
    for each in longest_course(agent, scenario, plan.profile):
        if isinstance(each, BranchDecided) and each.branch.condition and not each.is_assumed:
            text, tokens = each.branch.condition
            if each.holds is None or (_reads_input(tokens) and scenario.stated_input is None):
                yield text, bool(each.holds)


def decided_by_input(agent: AgentPlan, plan: Plan, scenario: Scenario) -> Iterator[str]:
    """Yields each condition and collection of an agent whose value the scenario's `input` gives."""
    for each in longest_course(agent, scenario, plan.profile):
        if isinstance(each, BranchDecided) and each.branch.condition and not each.is_assumed:
            text, tokens = each.branch.condition
            if each.holds is not None and _reads_input(tokens):
                yield text
        elif isinstance(each, LoopEntered) and each.items.source is CountSource.EVALUATED:
            collection = each.loop.collection
            if _reads_input(each.loop.tokens) and collection not in scenario.items:
                yield collection


def _reads_input(tokens: Iterable[Token]) -> bool:
    return any(token.text == "input" for token in tokens)


def open_choices(plan: Plan, scenario: Scenario, agents: Collection[str]) -> list[list[Choice]]:
    """Returns the options of each open choice of these agents. The first is the default."""
    options: dict[tuple[str, str], list[Choice]] = {}
    for agent in (each for name, each in plan.agents.items() if name in agents):
        if is_route_open(agent, plan, scenario):
            delegates = dict.fromkeys(agent.hand_overs)
            options["route", agent.name] = [Choice("route", agent.name, x) for x in delegates]
        for text, holds in open_conditions(agent, plan, scenario):
            options["assume", text] = [Choice("assume", text, x) for x in (holds, not holds)]
    return list(options.values())


def agents_on_the_way(plan: Plan, scenario: Scenario, starts: Iterable[str]) -> set[str]:
    """Returns the agents that a request may come to, where each open choice has its default."""

    def successors(name: str) -> list[str]:
        agent = plan.agents[name]
        delegates = agent.hand_overs
        if agent.script is not None:
            course = longest_course(agent, scenario, plan.profile)
            steps = (x for x in course if isinstance(x, StatementPlan))
            delegates = [each.name for each in steps if each.kind == "delegate"]
        elif is_route_open(agent, plan, scenario):
            delegates = delegates[:1]
        elif delegates and name in scenario.route:
            delegates = [scenario.route[name]]
        return [*delegates, agent.falls_back_to] if agent.falls_back_to else delegates

    return set(reachable(starts, successors))


class PathQueue:
    """Hands out each path once, starting with the defaults and then those nearest to them.

    Only a choice that a request meets splits a path, so a tree of routers has one for each leaf.
    """

    def __init__(self, plan: Plan, scenario: Scenario) -> None:
        self._plan = plan
        self._scenario = scenario
        self._pending: deque[RequestPath] = deque([()])

    def __bool__(self) -> bool:
        return bool(self._pending)

    def take(self) -> RequestPath:
        """Returns the start of a path, from which on each choice has its default."""
        return self._pending.popleft()

    def complete(self, start: RequestPath, agents: Collection[str]) -> RequestPath:
        """Returns the whole path that came to these agents, and queues those that leave it."""
        path = start
        for default, *others in open_choices(self._plan, along(self._scenario, start), agents):
            self._pending.extend((*path, other) for other in others)
            path = (*path, default)
        return path
