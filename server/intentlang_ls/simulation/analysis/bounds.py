"""The worst case of one request."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from intentlang_ls.model.behaviour import AgentBehaviour, ScriptStatement
from intentlang_ls.scenario.backoff import Backoff, longest_total_wait

# Nested retries multiply. Without a ceiling the digits alone would take quadratic time.
CEILING = 10**60


class Bounds(NamedTuple):
    """The most that one request can take, over all faults, routes and branches."""

    attempts: int = 0
    elapsed_ms: int = 0
    tokens: int = 0
    # In nanodollars.
    cost: int = 0


class CallCosts(NamedTuple):
    """The most that the model calls of one attempt can cost, and the cost of each skill."""

    models: int = 0
    skill: Callable[[str], int] = lambda name: 0


_FREE = CallCosts()
_NOTHING = Bounds()


def in_sequence(parts: Iterable[Bounds]) -> Bounds:
    return Bounds(*(min(sum(column), CEILING) for column in zip(*parts, strict=True)))


def in_parallel(parts: list[Bounds]) -> Bounds:
    return in_sequence(parts)._replace(elapsed_ms=max(each.elapsed_ms for each in parts))


def worst_of(choices: Iterable[Bounds]) -> Bounds:
    return Bounds(*map(max, zip(*choices, strict=True)))


def agent_bounds(
    agent: AgentBehaviour,
    bounds_of: Callable[[str], Bounds],
    backoff: Backoff,
    costs: CallCosts = _FREE,
) -> Bounds:
    """Returns an agent's worst case. `bounds_of` gives those of the agents that it leads to."""
    skills = agent.called_skills
    if agent.script is None:
        calls = costs.models + sum(map(costs.skill, skills))
        own = Bounds(1, agent.timeout.value, agent.token_budget.value, calls)
        handed_over = worst_of(map(bounds_of, agent.hand_overs)) if agent.delegates else _NOTHING
    else:
        own = Bounds(1, agent.timeout.value if skills else 0, 0)
        handed_over = _script_bounds(agent.script, bounds_of, costs)
    retries, name = agent.retries, agent.falls_back_to
    tries, waits = retries + 1, longest_total_wait(backoff, retries)
    fallback = bounds_of(name) if name else _NOTHING
    total = Bounds(
        (own.attempts + handed_over.attempts) * tries + fallback.attempts,
        (own.elapsed_ms + handed_over.elapsed_ms) * tries + waits + fallback.elapsed_ms,
        (own.tokens + handed_over.tokens) * tries + fallback.tokens,
        (own.cost + handed_over.cost) * tries + fallback.cost,
    )
    return total if max(total) <= CEILING else in_sequence([total])


def _script_bounds(
    script: Iterable[ScriptStatement], bounds_of: Callable[[str], Bounds], costs: CallCosts
) -> Bounds:
    def of_statement(statement: ScriptStatement) -> Bounds:
        if statement.kind == "delegate":
            return bounds_of(statement.name)
        if statement.kind == "use":
            return Bounds(cost=costs.skill(statement.name))
        return worst_of(_script_bounds(body, bounds_of, costs) for body in statement.bodies)

    return in_sequence(map(of_statement, script))
