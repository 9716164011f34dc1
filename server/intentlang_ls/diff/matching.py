"""Pairs the targets that a change gains with those that it loses, by bipartite matching."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from intentlang_ls.scenario.targets import Target

T = TypeVar("T")


def without(items: Iterable[T], others: Iterable[T]) -> list[T]:
    """Returns the items that are not among the others, in their order."""
    excluded = set(others)
    return [each for each in items if each not in excluded]


def maximum_matching(
    gained: list[Target], lost: list[Target], fits: Callable[[Target, Target], bool]
) -> dict[Target, Target]:
    """Pairs as many gained targets as possible, each with a lost one of its own that it fits."""
    gained_by_lost: dict[Target, Target] = {}
    free = deque(lost)

    def augment(target: Target, visited: set[Target]) -> bool:
        """Finds `target` a partner: a free one, or else one whose partner can move to another."""
        if partner := next((each for each in free if fits(target, each)), None):
            free.remove(partner)
            gained_by_lost[partner] = target
            return True
        for each, rival in gained_by_lost.items():
            if each not in visited and fits(target, each):
                visited.add(each)
                if augment(rival, visited):
                    gained_by_lost[each] = target
                    return True
        return False

    for target in gained:
        if free:
            augment(target, set())
    return {target: partner for partner, target in gained_by_lost.items()}
