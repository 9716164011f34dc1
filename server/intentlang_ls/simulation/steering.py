"""The route, branches and loops that an agent takes in a scenario, and the ways to change them."""

from collections.abc import Container, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.scenario.profile import Profile
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.events import BranchDecided, LoopEntered
from intentlang_ls.simulation.expressions import Variables, evaluate
from intentlang_ls.simulation.loops import ItemCounts, LoopCounter, TooManyItems, most_items
from intentlang_ls.simulation.plan import AgentPlan, BranchPlan, Located, StatementPlan

# What an `on input` block does: a plain statement, or a decision on the way to one.
Action = StatementPlan | BranchDecided | LoopEntered


def route_of(agent: AgentPlan, scenario: Scenario) -> Located[str]:
    """Returns the `delegate` rule that a router follows."""
    chosen = scenario.route.get(agent.name, agent.delegates[0].value)
    return next(rule for rule in agent.delegates if rule.value == chosen)


def unfold(
    script: Iterable[StatementPlan], scenario: Scenario, profiled: ItemCounts
) -> Iterator[Action]:
    """Yields what a block does, with the body of each loop once for each item.

    `profiled` has the counts that the profile gives. Raises `TooManyItems` past `MAX_ITEMS`.
    """
    counter, items_left = LoopCounter.of(scenario, profiled), MAX_ITEMS

    def actions(statements: Iterable[StatementPlan], variables: Variables) -> Iterator[Action]:
        nonlocal items_left
        for statement in statements:
            if loop := statement.loop:
                items, [body] = counter.items(loop, variables), statement.branches
                if (items_left := items_left - items.size) < 0:
                    raise TooManyItems.at(loop)
                yield LoopEntered(loop, items, body.location)
                for scope in items.scopes(loop, variables):
                    yield from actions(body.body, scope)
            elif not statement.branches:
                yield statement
            else:
                for branch in statement.branches:
                    holds, condition = _decide(branch, scenario, variables), branch.condition
                    is_assumed = condition is not None and condition.text in scenario.assume
                    yield BranchDecided(branch, holds, is_assumed)
                    if holds:
                        yield from actions(branch.body, variables)
                        break

    return actions(script, {})


def longest_course(agent: AgentPlan, scenario: Scenario, profile: Profile | None) -> list[Action]:
    """Returns what an agent's block does where each loop has the most items that it may draw."""
    return list(unfold(agent.script or (), scenario, most_items(agent.name, profile)))


def is_canned(actions: Iterable[Action]) -> bool:
    """Returns whether these actions give an answer without calling or asking anything."""
    return {each.kind for each in actions if isinstance(each, StatementPlan)} <= {"respond"}


def _decide(branch: BranchPlan, scenario: Scenario, variables: Variables) -> bool | None:
    """Returns whether the branch's condition holds, or None where the scenario leaves it open."""
    if branch.condition is None:
        return True
    if (assumed := scenario.assume.get(branch.condition.text)) is not None:
        return assumed
    return evaluate(branch.condition.tokens, scenario.input, variables)


class Alternative(NamedTuple):
    """One route or branch of an agent, with the scenario in which the agent takes it."""

    id: Hashable
    scenario: Scenario


def alternatives(
    agent: AgentPlan, scenario: Scenario, delegates: Container[str]
) -> Iterator[Alternative]:
    """Yields the branches within reach, and the routes to `delegates`.

    One that the agent takes already comes with `scenario` itself.
    """
    if agent.script is not None:
        yield from _branches(agent.script, scenario, {})
    elif agent.delegates:
        taken = route_of(agent, scenario).value
        for name in filter(delegates.__contains__, agent.hand_overs):
            route = {**scenario.route, agent.name: name}
            steered = scenario if name == taken else replace(scenario, route=route)
            yield Alternative((agent.name, name), steered)


def _branches(
    script: Iterable[StatementPlan], scenario: Scenario, variables: Variables
) -> Iterator[Alternative]:
    for statement in script:
        if loop := statement.loop:
            # One item is enough to reach each branch of the body.
            items = LoopCounter.of(scenario, {}).items(loop, variables)
            for scope in islice(items.scopes(loop, variables), 1):
                yield from _branches(statement.bodies[0], scenario, scope)
            continue
        # These make the branches before the present one false.
        passed_over: dict[str, bool] = {}
        for branch in statement.branches:
            condition, holds = branch.condition, _decide(branch, scenario, variables)
            if holds and not passed_over:
                yield Alternative(branch.location, scenario)
                yield from _branches(branch.body, scenario, variables)
            else:
                own = {condition.text: True} if condition and not holds else {}
                assume = {**scenario.assume, **passed_over, **own}
                yield Alternative(branch.location, replace(scenario, assume=assume))
            if condition and holds:
                passed_over[condition.text] = False
