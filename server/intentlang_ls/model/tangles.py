"""Cycles among agents, kept up to date without walking the whole graph after each edit."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from intentlang_ls.common.graphs import components, cycles, shortest_path
from intentlang_ls.model.agent import Edge

# How many edges to follow in search of one cycle to show, so that a dense web stays linear.
PATH_EFFORT = 40
Edges = Callable[[str], Sequence[Edge]]


class Tangle:
    """Agents that can all reach each other by fallbacks in effect and hand-overs."""

    def __init__(self, members: Iterable[str], edges: Edges) -> None:
        self.members = sorted(members)
        inside = set(self.members)
        self.edges = {n: [e for e in edges(n) if e.target in inside] for n in self.members}

    def _targets(self, via: str | None) -> Callable[[str], Iterable[str]]:
        return lambda name: (edge.target for edge in self.edges[name] if via in (None, edge.via))

    @cached_property
    def _pure_cycles(self) -> dict[tuple[str, str], list[str]]:
        """For each kind of edge and agent: those on a cycle with it by such edges alone."""
        return {
            (via, name): members
            for via in ("fallback", "delegate")
            for members in cycles(self.edges, self._targets(via))
            for name in members
        }

    def cycle_of(self, name: str, kind: str) -> list[str]:
        return self._pure_cycles.get((kind, name), self.members)

    def kind_of_cycle(self, name: str, edge: Edge) -> str | None:
        """ "fallback" or "delegate" where such edges alone lead back to `name`; else "mixed"."""
        if edge.target not in self.edges:
            return None
        own, other = (self._pure_cycles.get((edge.via, each)) for each in (name, edge.target))
        return edge.via if own and own is other else "mixed"

    def path_back(self, name: str, edge: Edge, via: str | None) -> list[str]:
        found = shortest_path(edge.target, name, self._targets(via), self.edges, PATH_EFFORT)
        return [name, *(found or [edge.target, "…", name])]


def find_tangles(starts: Iterable[str], edges: Edges) -> list[Tangle]:
    found = cycles(starts, lambda name: [edge.target for edge in edges(name)])
    return [Tangle(members, edges) for members in found]


class AgentGraph:
    def __init__(self) -> None:
        self._edges: dict[str, tuple[Edge, ...]] = {}
        self.tangles: dict[str, Tangle] = {}

    def edges(self, name: str) -> tuple[Edge, ...]:
        return self._edges.get(name, ())

    def heights(self) -> dict[str, int]:
        """No edge leads to an agent with a greater height."""
        groups = components(self._edges, lambda name: [edge.target for edge in self.edges(name)])
        return {name: height for height, group in enumerate(groups) for name in group}

    def update(
        self, changed: dict[str, tuple[Edge, ...]], is_target: Callable[[str], bool]
    ) -> set[str]:
        """Takes agents' new edges. Returns the agents whose tangle is no longer the same."""
        loosened: set[str] = set()
        for name, edges in changed.items():
            if edges:
                self._edges[name] = edges
            else:
                del self._edges[name]
            if tangle := self.tangles.get(name):
                loosened.update(tangle.edges)
                for member in tangle.edges:
                    del self.tangles[member]
        starts = [name for name, edges in changed.items() if edges and is_target(name)]
        for tangle in find_tangles([*starts, *loosened], self.edges):
            if any(member not in self.tangles for member in tangle.edges):
                loosened.update(tangle.edges)
                self.tangles.update(dict.fromkeys(tangle.edges, tangle))
        return loosened
