"""Pairs the targets that a change gains with those that it loses, by bipartite matching."""

from collections.abc import Callable

from intentlang_ls.scenario.targets import Target


def maximum_matching(
    gained: list[Target], lost: list[Target], fits: Callable[[Target, Target], bool]
) -> dict[Target, Target]:
    """Pairs as many gained targets as possible, each with a lost one of its own that it fits."""
    gained_by_lost: dict[Target, Target] = {}

    def augment(target: Target, visited: set[Target]) -> bool:
        """Finds `target` a partner: a free one, or else one whose partner can move to another."""
        for each in sorted(lost, key=lambda each: each in gained_by_lost):
            if each not in visited and fits(target, each):
                visited.add(each)
                if each not in gained_by_lost or augment(gained_by_lost[each], visited):
                    gained_by_lost[each] = target
                    return True
        return False

    for target in gained:
        augment(target, set())
    return {target: partner for partner, target in gained_by_lost.items()}
