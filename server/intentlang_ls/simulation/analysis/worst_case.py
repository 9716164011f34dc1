"""The bounds of a live program's agents, remembered between edits for the rules and the hints."""

from typing import NamedTuple

from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.scenario.backoff import DEFAULT_BACKOFF
from intentlang_ls.simulation.analysis.bounds import Bounds, agent_bounds


class WorstCase(NamedTuple):
    """An agent's bounds, and what else they depend on."""

    # None where a cycle is reachable.
    bounds: Bounds | None
    # The environments that may change it.
    environments: frozenset[Declaration]


def worst_case(program: Program, name: str, environment: Declaration | None = None) -> WorstCase:
    """Returns an agent's worst case as it is written, with the default backoff.

    The result is remembered until an agent that `name` reaches is edited.
    """
    if environment and environment not in (base := worst_case(program, name)).environments:
        return base

    def successors(each: str) -> list[str]:
        agent = program.agent(each, environment)
        names = agent.successors if agent else []
        if environment is None:
            return names
        return [name for name in names if environment in worst_case(program, name).environments]

    return program.memo.get_bottom_up(
        name,
        lambda each: ("worst case", each, environment),
        successors,
        lambda members: _component_worst_case(program, members, environment),
    )


def _union(sets: list[frozenset[Declaration]]) -> frozenset[Declaration]:
    """Returns the largest set itself if it holds the others, so that a chain shares one set."""
    if not any(sets):
        return sets[0]
    largest = max(sets, key=len)
    others = [each for each in sets if each is not largest and not each <= largest]
    return largest.union(*others) if others else largest


def _component_worst_case(
    program: Program, members: list[str], environment: Declaration | None
) -> WorstCase:
    agents: list[Agent] = []
    own: set[Declaration] = set()
    successors: set[str] = set()
    for name in members:
        if agent := program.agent(name, environment):
            agents.append(agent)
            successors.update(agent.successors)
            for each in program.environments_of(name):
                if any(node.tokens[0].text != "model" for node in program.overlays(each)[name]):
                    own.add(each)
    known: dict[str, Bounds] = {}
    environments = [frozenset(own)]
    for name in successors.difference(members):
        beyond = worst_case(program, name, environment)
        environments.append(beyond.environments)
        if beyond.bounds is not None:
            known[name] = beyond.bounds
    if len(known) < len(successors):
        return WorstCase(None, _union(environments))
    bounds = agent_bounds(agents[0], known.__getitem__, DEFAULT_BACKOFF) if agents else Bounds()
    return WorstCase(bounds, _union(environments))
