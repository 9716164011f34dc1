"""The worst case and the weak points of a request to AgentSpec's server.

There a request is a few conversations with a model: that of the agent that is asked, those of a
pipeline's steps, or those that one `on input` block starts. Nothing is retried or nested.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.scenario.targets import DEPENDENCIES, Target
from intentlang_ls.simulation.analysis.bounds import (
    Bounds,
    CallCosts,
    Figure,
    ScriptBounds,
    in_sequence,
)
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.loops import LoopCounter, most_items
from intentlang_ls.simulation.plan import AgentPlan, DepartureKind, Plan, StatementPlan

_TIME = frozenset({Figure.ELAPSED_MS})
_TIME_AND_TOKENS = _TIME | {Figure.TOKENS}


class WeakTargets(NamedTuple):
    """The targets whose outage or hang fails a request, and those whose outage degrades it."""

    outages: list[Target]
    hangs: list[Target]
    degrading: list[Target]


@dataclass
class _Calls:
    """The targets that a request calls, by what their failure does."""

    needed: list[Target] = field(default_factory=list)
    optional: list[Target] = field(default_factory=list)
    always_fails: bool = False


def block_of(plan: Plan, subject: Subject) -> tuple[StatementPlan, ...] | None:
    """Returns the one `on input` block that a request to this subject runs, if any."""
    return plan.agents[subject.name].script if subject.kind == "agent" else None


def conversing_agents(plan: Plan, subject: Subject) -> list[AgentPlan]:
    """Returns the agents of a subject without a block, but for those whose budget stops them."""
    agents = (plan.agents[name] for name in plan.entry_agents(subject))
    return [each for each in agents if not each.departure(DepartureKind.TOKEN_BUDGET)]


@dataclass(frozen=True)
class ServerAnalysis:
    """Analyses a plan that the agentspec runtime has rewritten."""

    plan: Plan
    scenario: Scenario
    endpoints: Endpoints
    costs_of: Callable[[AgentPlan, Endpoints], CallCosts]

    def bounds(self, subject: Subject) -> Bounds:
        block = block_of(self.plan, subject)
        if block is None:
            agents = conversing_agents(self.plan, subject)
            talks = in_sequence(self._conversation(each, has_budget=True) for each in agents)
            return talks._replace(attempts=len(self.plan.entry_agents(subject)))
        agent = self.plan.agents[subject.name]

        def of_delegate(name: str) -> Bounds:
            return self._conversation(self.plan.agents[name], has_budget=False)

        def of_skill(name: str) -> Bounds:
            costs = self.costs_of(agent, self.endpoints)
            return Bounds(cost=costs.skill(name) + costs.models, unlimited=_TIME_AND_TOKENS)

        counter = LoopCounter.of(self.scenario, most_items(agent.name, self.plan.profile))
        return in_sequence([Bounds(1), ScriptBounds(counter, of_delegate, of_skill).of(block)])

    def _conversation(self, agent: AgentPlan, *, has_budget: bool) -> Bounds:
        costs = self.costs_of(agent, self.endpoints)
        cost = costs.models + sum(costs.skill(each.value) for each in agent.skills)
        if has_budget and agent.token_budget.is_written:
            return Bounds(1, 0, agent.token_budget.value, cost, unlimited=_TIME)
        return Bounds(1, 0, 0, cost, unlimited=_TIME_AND_TOKENS)

    def weak_points(self, subject: Subject) -> WeakTargets:
        block, calls = block_of(self.plan, subject), _Calls()
        if block is None:
            agents = conversing_agents(self.plan, subject)
        else:
            agents = [self.plan.agents[each.name] for each in walk_script(block, "delegate")]
            for statement in walk_script(block, "use"):
                self._add_use(calls, self.plan.agents[subject.name], statement.name)
        for agent in agents:
            self._add_model(calls, agent)
            skills = (self.endpoints.skill(each.value) for each in agent.skills)
            calls.optional += (each.target for each in skills if not each.refusal)
        every = _sorted([*calls.needed, *calls.optional])
        outages = every if calls.always_fails else _sorted(calls.needed)
        return WeakTargets(outages, every, _sorted(set(every).difference(outages)))

    def _add_use(self, calls: _Calls, agent: AgentPlan, name: str) -> None:
        skill, [model] = self.endpoints.skill(name), self.endpoints.models(agent.name)
        if skill.refusal:
            self._add_model(calls, agent)
        else:
            (calls.needed if model.refusal else calls.optional).append(skill.target)

    def _add_model(self, calls: _Calls, agent: AgentPlan) -> None:
        [model] = self.endpoints.models(agent.name)
        calls.needed += (each for each in model.targets if each.kind in DEPENDENCIES)
        calls.always_fails |= model.refusal is not None


def _sorted(targets: Iterable[Target]) -> list[Target]:
    return sorted(dict.fromkeys(targets), key=str)
