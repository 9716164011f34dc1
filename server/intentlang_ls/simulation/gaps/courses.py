"""Finds what is assumed of the way that a request takes through the program."""

from collections.abc import Iterator

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import code, quoted
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import Assumption, Quantity
from intentlang_ls.simulation.choices import decided_by_input, is_route_open, open_conditions
from intentlang_ls.simulation.events import LoopEntered
from intentlang_ls.simulation.gaps.usage import Usage, first_few, table_headers, target_names
from intentlang_ls.simulation.loops import CountSource
from intentlang_ls.simulation.plan import AgentPlan
from intentlang_ls.simulation.steering import longest_course


def find_routes(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        if is_route_open(agent, usage.plan, usage.scenario):
            name, target = quoted(agent.name), Target(TargetKind.AGENT, agent.name)
            share = (
                "each of its delegates equally often"
                if usage.scenario.mixes_routes
                else f"its first delegate, {quoted(agent.hand_overs[0])}"
            )
            yield Assumption(
                kind="route",
                targets=(str(target),),
                statement=f"The router {name} is assumed to hand over to {share}.",
                remedy=f"Write `route` in the scenario, or `routes` under "
                f"{table_headers([target])} in {usage.profile_name}.",
                affects=Quantity.EVERYTHING,
            )


def find_unweighted_routes(usage: Usage) -> Iterator[Assumption]:
    """Finds the delegates that `routes` leaves out, such as one added since it was measured."""
    tables = usage.plan.profile.agent if usage.plan.profile else {}
    for agent in usage.agents:
        weights = (tables[agent.name].routes if agent.name in tables else None) or {}
        # A single name says, as `route` does, that every request goes there.
        if len(weights) < 2 or not agent.is_router or agent.name in usage.scenario.route:
            continue
        if missing := [quoted(x) for x in dict.fromkeys(agent.hand_overs) if x not in weights]:
            target = Target(TargetKind.AGENT, agent.name)
            yield Assumption(
                kind="route",
                targets=(str(target),),
                statement=f"The `routes` of {quoted(agent.name)} have no weight for "
                f"{first_few(missing)}, so no request is assumed to go there.",
                remedy=f"Add the weight under {table_headers([target])} in {usage.profile_name}; "
                "0 says that none does.",
                affects=Quantity.EVERYTHING,
            )


def find_step_inputs(usage: Usage) -> Iterator[Assumption]:
    """Finds the agents that read the scenario's `input`, though their step gets another."""
    plan, scenario = usage.plan, usage.scenario
    pipeline = plan.pipelines.get(scenario.pipeline)
    if pipeline is None or scenario.stated_input is None or not usage.agents:
        return
    starts = (step.agent for layer in pipeline.layers for step in layer if not step.gets_request)
    reached = set(reachable(starts, lambda name: plan.agents[name].successors))
    for agent in (each for each in usage.agents if each.name in reached):
        for text in dict.fromkeys(decided_by_input(agent, plan, scenario)):
            yield Assumption(
                kind="step-input",
                targets=(f"agent:{agent.name}",),
                statement=f"In {quoted(agent.name)}, {code(text)} is assumed to read the "
                "scenario's `input`, though its step gets another.",
                remedy="Set a condition in the scenario's `assume`, and a count in its `items`.",
                affects=Quantity.EVERYTHING,
            )


def find_conditions(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        for text, holds in dict(open_conditions(agent, usage.plan, usage.scenario)).items():
            yield Assumption(
                kind="condition",
                targets=(f"agent:{agent.name}",),
                statement=f"The condition {code(text)} cannot be decided, and is taken as "
                f"{str(holds).lower()}.",
                remedy="Set it in the scenario's `assume`, or give an `input` that decides it.",
                affects=Quantity.EVERYTHING,
            )


def find_step_conditions(usage: Usage) -> Iterator[Assumption]:
    for pipeline in usage.plan.pipelines.values():
        steps = [quoted(x.name) for layer in pipeline.layers for x in layer if x.has_condition]
        if steps:
            yield Assumption(
                kind="step-condition",
                targets=(f"pipeline:{pipeline.name}",),
                statement=f"The `when` of {first_few(steps)} is assumed to hold.",
                remedy="Nothing needs to be written: a step that is skipped only spares its calls.",
                affects=Quantity.NOTHING,
            )


def find_loops(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        course = longest_course(agent, usage.scenario, usage.plan.profile)
        entered = (each for each in course if isinstance(each, LoopEntered))
        uncounted = (x.loop.collection for x in entered if x.items.source is CountSource.ASSUMED)
        for collection in dict.fromkeys(uncounted):
            effort = Quantity.TIME | Quantity.COST | Quantity.CALLS
            # Each item is another chance to fail.
            can_fail = any(
                each.faults or each.errors or each.limits or each.incidents
                for each in usage.endpoints
            )
            target = Target(TargetKind.AGENT, agent.name)
            yield Assumption(
                kind="items",
                targets=(str(target),),
                statement=f"The `for each` over {code(collection)} is assumed to have one item.",
                remedy="Give the scenario an `input` that it can be counted from, or write its "
                f"count in `items`: in the scenario, or under {table_headers([target])} in "
                f"{usage.profile_name}.",
                affects=Quantity.EVERYTHING if can_fail else effort,
            )


def find_strategies(usage: Usage) -> Iterator[Assumption]:
    for agent in usage.agents:
        target = Target(TargetKind.AGENT, agent.name)
        if _has_own_strategy(agent) and not usage.known.turns(agent.name).is_given:
            yield Assumption(
                kind="strategy",
                targets=(str(target),),
                statement=f"The agent {quoted(agent.name)} has the strategy "
                f"{quoted(agent.strategy.value)}, and is assumed to make no more calls than "
                'under "react".',
                remedy=f"Write its `turns` under {table_headers([target])} in "
                f"{usage.profile_name}, or measure them with `intentlang profile`.",
                affects=Quantity.TIME | Quantity.COST | Quantity.CALLS,
            )


def _has_own_strategy(agent: AgentPlan) -> bool:
    return bool(agent.called_models) and agent.strategy.value != "react"


def find_turns(usage: Usage) -> Iterator[Assumption]:
    """Two calls are how "react" is modelled, so a verdict waits only where they are marked."""
    marked, targets = [], []
    for agent in usage.agents:
        turns, target = usage.known.turns(agent.name), Target(TargetKind.AGENT, agent.name)
        if turns.is_placeholder:
            marked.append(target)
        elif turns.is_assumed and not _has_own_strategy(agent):
            targets.append(target)
    if names := target_names(marked):
        yield Assumption(
            kind="placeholder",
            targets=names,
            statement=f"The profile has only a PLACEHOLDER as `turns` of {first_few(names)}.",
            remedy="Measure them from logs that tie calls to requests and agents, or write the "
            f"real figure in {usage.profile_name} and delete the comment that marks it.",
            affects=Quantity.TIME | Quantity.COST | Quantity.CALLS,
        )
    if names := target_names(targets):
        yield Assumption(
            kind="turns",
            targets=names,
            statement=f"The profile has no `turns` for {first_few(names)}, so two model calls are "
            "assumed: one before the skills, and one after.",
            remedy=f"Write `turns` under {table_headers(targets)} in {usage.profile_name}, or "
            "measure them with `intentlang profile`.",
            affects=Quantity.NOTHING,
        )


def find_stand_ins_of_stop_gaps(usage: Usage) -> Iterator[Assumption]:
    """Finds the fallback of a stop-gap that is asked directly, whose answer counts as full."""
    stop_gaps, used = usage.scenario.degraded or (), {each.name for each in usage.agents}
    asked = {name for each in usage.plan.subjects for name in usage.plan.entry_agents(each)}
    asked.update(name for agent in usage.agents for name in agent.hand_overs)
    for agent in usage.agents:
        fallback = agent.falls_back_to
        is_unlisted = fallback in used and fallback not in stop_gaps
        if agent.name in stop_gaps and agent.name in asked and is_unlisted:
            yield Assumption(
                kind="stop-gap",
                targets=(f"agent:{fallback}",),
                statement=f"The answer of {quoted(fallback)} is assumed to be full, though it "
                f"stands in for the stop-gap {quoted(agent.name)}.",
                remedy="Add it to the scenario's `degraded`.",
                affects=Quantity.FULLNESS,
            )
