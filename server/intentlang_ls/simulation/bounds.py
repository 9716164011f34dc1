"""The worst case of one request under the documented runtime, without running it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.graphs import components
from intentlang_ls.common.text import counted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.declaration import Declaration
from intentlang_ls.model.program import Program
from intentlang_ls.model.script import Statement
from intentlang_ls.simulation.backoff import Backoff, longest_total_wait

# Nested retries multiply. Without a ceiling the digits alone would take quadratic time.
CEILING = 10**60
_COUNTLESS = 10**24


class Bounds(NamedTuple):
    attempts: int = 0
    elapsed_ms: int = 0
    tokens: int = 0


def describe_bounds(bounds: Bounds | None, *, with_tokens: bool = False) -> str:
    if bounds is None:
        return "no bound, since a cycle is reachable"
    if max(bounds) >= _COUNTLESS:
        return "more attempts or time than will ever end"
    text = f"up to {counted(bounds.attempts, 'attempt')}, {format_duration(bounds.elapsed_ms)}"
    return f"{text}, {counted(bounds.tokens, 'token')}" if with_tokens else text


def in_sequence(parts: Iterable[Bounds]) -> Bounds:
    return Bounds(*(min(sum(column), CEILING) for column in zip(*parts, strict=True)))


def worst_of(choices: Iterable[Bounds]) -> Bounds:
    return Bounds(*map(max, zip(*choices, strict=True)))


def agent_bounds(agent: Agent, bounds_of: Callable[[str], Bounds], backoff: Backoff) -> Bounds:
    if agent.script is None:
        own = Bounds(1, agent.timeout.value, agent.token_budget.value)
        handed_over = worst_of(map(bounds_of, agent.hand_overs))
    else:
        own = Bounds(1, agent.timeout.value if agent.called_skills else 0, 0)
        handed_over = _script_bounds(agent.script, bounds_of)
    attempts = Bounds(*(each * (agent.retries + 1) for each in in_sequence([own, handed_over])))
    waits = Bounds(elapsed_ms=longest_total_wait(backoff, agent.retries))
    fallback = bounds_of(agent.falls_back_to) if agent.falls_back_to else Bounds()
    return in_sequence([attempts, waits, fallback])


def _script_bounds(script: Iterable[Statement], bounds_of: Callable[[str], Bounds]) -> Bounds:
    return in_sequence(
        bounds_of(statement.name)
        if statement.kind == "delegate"
        else worst_of(_script_bounds(arm.body, bounds_of) for arm in statement.arms)
        for statement in script
    )


class WorstCase(NamedTuple):
    # None where a cycle is reachable.
    bounds: Bounds | None
    # The environments that may change it.
    environments: frozenset[Declaration]


def worst_case(program: Program, name: str, environment: Declaration | None = None) -> WorstCase:
    """With the default backoff. Remembered until an agent that `name` can reach is edited."""
    if environment and environment not in (base := worst_case(program, name)).environments:
        return base
    memo = program.memo

    def unknown_successors(each: str) -> list[str]:
        agent = program.agent(each, environment)
        return [
            successor
            for successor in (agent.successors if agent else ())
            if ("worst case", successor, environment) not in memo
            and (environment is None or environment in worst_case(program, successor).environments)
        ]

    def compute_bottom_up() -> None:
        for members in components([name], unknown_successors):
            shared = ("worst case of", members[0], environment)
            compute = partial(_component_worst_case, program, members, environment)
            for member in members:
                memo.get(("worst case", member, environment), partial(memo.get, shared, compute))

    key = ("worst case", name, environment)
    if key not in memo:
        memo.untracked(compute_bottom_up)
    return memo.get(key, lambda: WorstCase(None, frozenset()))


def _union(sets: list[frozenset[Declaration]]) -> frozenset[Declaration]:
    """The largest itself where it holds the others, so that a long chain shares one set."""
    largest = max(sets, key=len)
    others = [each for each in sets if each is not largest and not each <= largest]
    return largest.union(*others) if others else largest


def _component_worst_case(
    program: Program, members: list[str], environment: Declaration | None
) -> WorstCase:
    agents = [agent for name in members if (agent := program.agent(name, environment))]
    successors = {name for agent in agents for name in agent.successors}
    beyond = {name: worst_case(program, name, environment) for name in successors - set(members)}
    own = frozenset(
        each
        for agent in agents
        for each in program.environments_of(agent.name)
        if any(node.tokens[0].text != "model" for node in program.overlays(each)[agent.name])
    )
    environments = _union([own, *(each.environments for each in beyond.values())])
    known = {name: each.bounds for name, each in beyond.items() if each.bounds is not None}
    if len(known) < len(successors):
        return WorstCase(None, environments)
    bounds = agent_bounds(agents[0], known.__getitem__, Backoff()) if agents else Bounds()
    return WorstCase(bounds, environments)
