"""The worst case of one request."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from intentlang_ls.model.behaviour import AgentBehaviour, ScriptStatement
from intentlang_ls.scenario.backoff import Backoff, longest_total_wait
from intentlang_ls.simulation.analysis.script_totals import ScriptTotal
from intentlang_ls.simulation.loops import LoopCounter

# Nested retries multiply. Without a ceiling the digits alone would take quadratic time.
CEILING = 10**60


class Figure(IntEnum):
    """A figure of `Bounds`, by its place there."""

    ATTEMPTS = 0
    ELAPSED_MS = 1
    TOKENS = 2
    COST = 3


class Bounds(NamedTuple):
    """The most that one request can take, over all faults, routes and branches."""

    attempts: int = 0
    elapsed_ms: int = 0
    tokens: int = 0
    # In nanodollars.
    cost: int = 0
    # The figures that grow with a loop that cannot be counted. They are given for one item.
    per_item: frozenset[Figure] = frozenset()
    # The figures that nothing limits, such as the time where no `timeout` applies.
    unlimited: frozenset[Figure] = frozenset()

    @property
    def figures(self) -> tuple[int, int, int, int]:
        return self[:4]

    def in_all(self, figure: Figure) -> int | None:
        """Returns the bound for a whole request, or None where there is none in all."""
        return None if figure in self.per_item | self.unlimited else self.figures[figure]

    def for_each_item(self, figure: Figure) -> int | None:
        return self.figures[figure] if figure in self.per_item - self.unlimited else None


class CallCosts(NamedTuple):
    """The most that the model calls of one attempt can cost, and the cost of each skill."""

    models: int = 0
    skill: Callable[[str], int] = lambda name: 0


_FREE = CallCosts()
_NOTHING = Bounds()
_LITERALS_ONLY = LoopCounter()


def _capped(figures: Iterable[int], like: Bounds) -> Bounds:
    attempts, elapsed_ms, tokens, cost = (min(each, CEILING) for each in figures)
    return Bounds(attempts, elapsed_ms, tokens, cost, like.per_item, like.unlimited)


def _combined(combine: Callable[[Iterable[int]], int], parts: Iterable[Bounds]) -> Bounds:
    *columns, per_item, unlimited = zip(_NOTHING, *parts, strict=True)
    like = Bounds(per_item=frozenset().union(*per_item), unlimited=frozenset().union(*unlimited))
    return _capped(map(combine, columns), like)


def in_sequence(parts: Iterable[Bounds]) -> Bounds:
    return _combined(sum, parts)


def in_parallel(parts: list[Bounds]) -> Bounds:
    return in_sequence(parts)._replace(elapsed_ms=max(each.elapsed_ms for each in parts))


def worst_of(choices: Iterable[Bounds]) -> Bounds:
    return _combined(max, choices)


def agent_bounds(
    agent: AgentBehaviour,
    bounds_of: Callable[[str], Bounds],
    backoff: Backoff,
    costs: CallCosts = _FREE,
    counter: LoopCounter = _LITERALS_ONLY,
) -> Bounds:
    """Returns an agent's worst case. `bounds_of` gives those of the agents that it leads to."""
    assert agent.timeout, "an agent without a timeout has bounds of its own"
    skills = agent.called_skills
    if agent.script is None:
        calls = costs.models + sum(map(costs.skill, skills))
        own = Bounds(1, agent.timeout.value, agent.token_budget.value, calls)
        handed_over = worst_of(map(bounds_of, agent.hand_overs)) if agent.delegates else _NOTHING
    else:
        own = Bounds(1, agent.timeout.value if skills else 0, 0)
        handed_over = ScriptBounds(
            counter, bounds_of, lambda name: Bounds(cost=costs.skill(name))
        ).of(agent.script)
    retries, name = agent.retries, agent.falls_back_to
    tries, waits = retries + 1, longest_total_wait(backoff, retries)
    fallback = bounds_of(name) if name else _NOTHING
    total = Bounds(
        (own.attempts + handed_over.attempts) * tries + fallback.attempts,
        (own.elapsed_ms + handed_over.elapsed_ms) * tries + waits + fallback.elapsed_ms,
        (own.tokens + handed_over.tokens) * tries + fallback.tokens,
        (own.cost + handed_over.cost) * tries + fallback.cost,
        handed_over.per_item | fallback.per_item if fallback.per_item else handed_over.per_item,
    )
    return total if max(total.figures) <= CEILING else _capped(total.figures, total)


class ScriptBounds(ScriptTotal[Bounds]):
    """The worst case of a block's hand-overs and skills."""

    def __init__(
        self,
        counter: LoopCounter,
        bounds_of: Callable[[str], Bounds],
        of_skill: Callable[[str], Bounds],
    ) -> None:
        super().__init__(counter)
        self._bounds_of = bounds_of
        self._of_skill = of_skill

    def of_action(self, statement: ScriptStatement) -> Bounds:
        if statement.kind == "delegate":
            return self._bounds_of(statement.name)
        return self._of_skill(statement.name) if statement.kind == "use" else _NOTHING

    def in_sequence(self, parts: Iterable[Bounds]) -> Bounds:
        return in_sequence(parts)

    def worst_of(self, choices: Iterable[Bounds]) -> Bounds:
        return worst_of(choices)

    def repeated(self, part: Bounds, times: int | None) -> Bounds:
        if times is None:
            return part._replace(per_item=frozenset(x for x in Figure if part.figures[x]))
        return _capped((x * times for x in part.figures), part) if times else _NOTHING
