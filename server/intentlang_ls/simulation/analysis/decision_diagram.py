"""Values that depend on draws which are made once for a whole request.

An outage or a route holds for all of a request's calls, so those calls are not independent. Such a
value is kept as a decision diagram: a node for each draw that matters to it, and at the ends the
plain values. Equal nodes are shared, and a node whose branches are equal is left out.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)
C = TypeVar("C", bound=Hashable)

# These keep the recursion off the end of the stack, and the work within a few seconds.
_MOST_DRAWS = 150
_MOST_STEPS = 300_000


class TooManyCombinations(Exception):
    """The draws depend on each other in more ways than can be followed."""


@dataclass(frozen=True, eq=False)
class DecisionNode(Generic[A]):
    """A value that depends on one draw. Its branches depend only on earlier draws."""

    draw: int
    branches: tuple["A | DecisionNode[A]", ...]


class DecisionDiagram:
    """Makes and combines the values of one analysis."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._chances: list[Sequence[float]] = []
        self._nodes: dict[Hashable, object] = {}
        self._steps = 0

    def draw(
        self, name: Hashable, chances: Sequence[float], values: Sequence[A]
    ) -> A | DecisionNode[A]:
        """Returns one of `values`, by the draw with this name."""
        if len(values) == 1:
            return values[0]
        if name not in self._numbers:
            if len(self._numbers) == _MOST_DRAWS:
                raise TooManyCombinations
            self._numbers[name] = len(self._chances)
            self._chances.append(chances)
        return self._node(self._numbers[name], tuple(values))

    def combine(
        self, function: Callable[[A, B], C], first: A | DecisionNode[A], second: B | DecisionNode[B]
    ) -> C | DecisionNode[C]:
        """Applies the function under each way in which the draws can fall."""
        known: dict[Hashable, C | DecisionNode[C]] = {}

        def combined(left: A | DecisionNode[A], right: B | DecisionNode[B]) -> C | DecisionNode[C]:
            if not isinstance(left, DecisionNode) and not isinstance(right, DecisionNode):
                return function(left, right)
            if (left, right) not in known:
                self._steps += 1
                if self._steps > _MOST_STEPS:
                    raise TooManyCombinations
                draw = max(each.draw for each in (left, right) if isinstance(each, DecisionNode))
                pairs = zip(self._split(left, draw), self._split(right, draw), strict=True)
                known[left, right] = self._node(draw, tuple(combined(*pair) for pair in pairs))
            return known[left, right]

        return combined(first, second)

    def map(self, function: Callable[[A], C], value: A | DecisionNode[A]) -> C | DecisionNode[C]:
        return self.combine(lambda each, _: function(each), value, None)

    def mean(self, value: A | DecisionNode[A], measure: Callable[[A], float]) -> float:
        known: dict[DecisionNode[A], float] = {}

        def mean_of(each: A | DecisionNode[A]) -> float:
            if not isinstance(each, DecisionNode):
                return measure(each)
            if each not in known:
                weighted = zip(self._chances[each.draw], each.branches, strict=True)
                known[each] = sum(chance * mean_of(branch) for chance, branch in weighted if chance)
            return known[each]

        return mean_of(value)

    def _split(self, value: A | DecisionNode[A], draw: int) -> Sequence[A | DecisionNode[A]]:
        if isinstance(value, DecisionNode) and value.draw == draw:
            return value.branches
        return [value] * len(self._chances[draw])

    def _node(self, draw: int, branches: tuple[A | DecisionNode[A], ...]) -> A | DecisionNode[A]:
        if len(set(branches)) == 1:
            return branches[0]
        # True equals 1, and one kind of tuple another, so the types are part of the key.
        key = draw, branches, tuple(map(type, branches))
        return cast(DecisionNode[A], self._nodes.setdefault(key, DecisionNode(draw, branches)))
