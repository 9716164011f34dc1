"""All that can be said of each agent and pipeline of a plan."""

from collections import Counter
from dataclasses import dataclass, replace

from intentlang_ls.common.graphs import components
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.analysis.agentspec import ServerAnalysis
from intentlang_ls.simulation.analysis.agentspec_chances import server_chances
from intentlang_ls.simulation.analysis.bounds import (
    Bounds,
    CallCosts,
    agent_bounds,
    in_parallel,
    in_sequence,
)
from intentlang_ls.simulation.analysis.probability import Chances, Inexact, Probabilities
from intentlang_ls.simulation.analysis.stop_gaps import stop_gaps
from intentlang_ls.simulation.analysis.weak_points import WeakPoints
from intentlang_ls.simulation.analysis.worst_path import worst_path
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.choices import RequestPath
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.loops import LoopCounter, most_items
from intentlang_ls.simulation.plan import AgentPlan, Plan


@dataclass(frozen=True)
class Analysis:
    """The worst case, the weak points and the chances of one subject."""

    subject: Subject
    # None where a cycle is reachable.
    bounds: Bounds | None
    single_points_of_failure: list[Target]
    fatal_hangs: list[Target]
    # The targets whose outage fails no request, but can leave only a degraded answer.
    degrading_outages: list[Target]
    # These are the least on any open route or branch, and the path is the one that answers least.
    chances: Chances | Inexact
    path: RequestPath
    assumptions: list[Assumption]


def analyze(plan: Plan, scenario: Scenario) -> list[Analysis]:
    """Analyses each subject of the plan. This holds only under a runtime that `is_calculable`."""
    scenario = replace(scenario, keeps_to_first_route=True)
    endpoints = Endpoints(plan, scenario)
    if scenario.runtime is RuntimeName.AGENTSPEC:
        return _on_agentspec(plan, scenario, endpoints)
    bounds, probabilities = _by_agent(plan, scenario, endpoints), Probabilities(scenario, endpoints)
    for name in bounds:
        probabilities.add(plan.agents[name])
    outages = WeakPoints(plan, scenario, endpoints, stop_gaps(plan, scenario), hanging=False)
    hangs = WeakPoints(plan, scenario, endpoints, (), hanging=True)
    results = []
    for subject in plan.subjects:
        agents = plan.entry_agents(subject)
        worst = _bounds_of(plan, subject, bounds)
        weak_points = outages.of(agents), hangs.of(agents), outages.degrading(agents)
        chances = worst_path(plan, scenario, subject, probabilities.of_all(agents))
        results.append(Analysis(subject, worst, *weak_points, *chances))
    return results


def bounds_of(plan: Plan, scenario: Scenario, subject: Subject) -> Bounds | None:
    """Returns only the worst case of a subject, or None where a cycle is reachable."""
    endpoints = Endpoints(plan, scenario)
    if scenario.runtime is RuntimeName.AGENTSPEC:
        return ServerAnalysis(plan, scenario, endpoints, _costs).bounds(subject)
    return _bounds_of(plan, subject, _by_agent(plan, scenario, endpoints))


def _by_agent(plan: Plan, scenario: Scenario, endpoints: Endpoints) -> dict[str, Bounds]:
    """Returns the bounds of the agents that reach no cycle, each after those that it leads to."""
    bounds: dict[str, Bounds] = {}
    for name, *others in components(plan.agents, lambda name: plan.agents[name].successors):
        agent = plan.agents[name]
        if not others and all(each in bounds for each in agent.successors):
            counter = LoopCounter.of(scenario, most_items(name, plan.profile))
            costs = _costs(agent, endpoints)
            bounds[name] = agent_bounds(
                agent, bounds.__getitem__, endpoints.backoff, costs, counter
            )
    return bounds


def _on_agentspec(plan: Plan, scenario: Scenario, endpoints: Endpoints) -> list[Analysis]:
    server = ServerAnalysis(plan, scenario, endpoints, _costs)
    return [
        Analysis(
            subject,
            server.bounds(subject),
            *server.weak_points(subject),
            *worst_path(
                plan, scenario, subject, server_chances(plan, scenario, subject), server_chances
            ),
        )
        for subject in plan.subjects
    ]


def _costs(agent: AgentPlan, endpoints: Endpoints) -> CallCosts:
    """Returns the most that an attempt's calls cost.

    At worst the most expensive model stalls in each turn but the last, and each answer is rejected.
    """
    models, turns = endpoints.models(agent.name), agent.max_turns.value
    first = max((model.cost or 0 for model in models), default=0)
    growth = max((model.cost_growth for model in models), default=0)
    regenerations, uses = agent.most_regenerations, Counter(agent.called_skills)
    # `agent_bounds` counts one call for each `uses`, and a profile may know of more.
    further_skills = sum(
        (endpoints.skill(name).cost or 0) * max(calls - uses[name], 0)
        for name, calls in endpoints.turns(agent.name).most_calls.items()
    )
    earlier_turns = turns * (turns - 1) // 2 + regenerations * (turns - 1)
    return CallCosts(
        first * (turns + regenerations) + growth * earlier_turns + further_skills,
        lambda name: endpoints.skill(name).cost or 0,
    )


def out_of_reach(plan: Plan, scenario: Scenario) -> list[Fault]:
    """Returns the faults that cannot fire, and so leave a chance of success that looks too good."""
    if not scenario.faults:
        return []
    targets = {target for agent in plan.agents.values() for target in agent.targets()}
    return [fault for fault in scenario.faults if fault.on not in targets]


def _bounds_of(plan: Plan, subject: Subject, bounds: dict[str, Bounds]) -> Bounds | None:
    if not all(each in bounds for each in plan.entry_agents(subject)):
        return None
    if subject.kind == "agent":
        return bounds[subject.name]
    layers = plan.pipelines[subject.name].layers
    return in_sequence(in_parallel([bounds[step.agent] for step in layer]) for layer in layers)
