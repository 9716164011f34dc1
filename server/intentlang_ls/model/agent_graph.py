"""Keeps the cycles among agents up to date, without walking the whole graph after an edit.

Only the strongly connected components that hold a cycle are stored. An edit drops the components of
the agents whose edges changed, and searches again from those agents and the dropped members.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cached_property

from intentlang_ls.common.graphs import components, cycles, shortest_path
from intentlang_ls.model.agent import AgentEdge

# The search for a cycle to show follows this many edges at most, so a dense graph stays linear.
MOST_EDGES_SEARCHED = 40
Edges = Callable[[str], Sequence[AgentEdge]]


class CycleKind(StrEnum):
    """Which edges a cycle is made of. The value of a pure kind is their `via`."""

    FALLBACK = "fallback"
    DELEGATE = "delegate"
    MIXED = "mixed"


class Component:
    """A strongly connected component: agents that can all reach each other.

    Its edges are the fallbacks in effect and the delegations among those agents.
    """

    def __init__(self, members: Iterable[str], edges: Edges) -> None:
        self.members = sorted(members)
        inside = set(self.members)
        self.edges = {n: [e for e in edges(n) if e.target in inside] for n in self.members}

    def _targets(self, kind: CycleKind) -> Callable[[str], Iterable[str]]:
        any_edge = kind is CycleKind.MIXED
        return lambda name: (e.target for e in self.edges[name] if any_edge or e.via == kind)

    @cached_property
    def _pure_cycles(self) -> dict[tuple[str, str], list[str]]:
        """Maps a kind of edge and an agent to the agents on a cycle with it by such edges alone."""
        return {
            (kind, name): members
            for kind in (CycleKind.FALLBACK, CycleKind.DELEGATE)
            for members in cycles(self.edges, self._targets(kind))
            for name in members
        }

    def cycle_of(self, name: str, kind: CycleKind) -> list[str]:
        """Returns the agents that share a cycle of this kind with `name`."""
        return self._pure_cycles.get((kind, name), self.members)

    def kind_of_cycle(self, name: str, edge: AgentEdge) -> CycleKind | None:
        """Returns the kind of cycle that an edge from `name` is on, or None if it is on none."""
        if edge.target not in self.edges:
            return None
        own, other = (self._pure_cycles.get((edge.via, each)) for each in (name, edge.target))
        return CycleKind(edge.via) if own and own is other else CycleKind.MIXED

    def path_back(self, name: str, edge: AgentEdge, kind: CycleKind) -> list[str]:
        """Returns a cycle from `name` through `edge`, with "…" for a part too long to search."""
        found = shortest_path(
            edge.target, name, self._targets(kind), self.edges, MOST_EDGES_SEARCHED
        )
        return [name, *(found or [edge.target, "…", name])]


def cyclic_components(starts: Iterable[str], edges: Edges) -> list[Component]:
    found = cycles(starts, lambda name: [edge.target for edge in edges(name)])
    return [Component(members, edges) for members in found]


class AgentGraph:
    """Holds each agent's edges in the base program, and its component."""

    def __init__(self) -> None:
        self._edges: dict[str, tuple[AgentEdge, ...]] = {}
        self.components: dict[str, Component] = {}

    def copy(self) -> "AgentGraph":
        graph = AgentGraph()
        graph._edges, graph.components = dict(self._edges), dict(self.components)
        return graph

    def edges(self, name: str) -> tuple[AgentEdge, ...]:
        return self._edges.get(name, ())

    def ranks(self) -> dict[str, int]:
        """Returns each agent's topological rank. No edge leads to an agent of a higher rank."""
        groups = components(self._edges, lambda name: [edge.target for edge in self.edges(name)])
        return {name: rank for rank, group in enumerate(groups) for name in group}

    def update(
        self, changed: dict[str, tuple[AgentEdge, ...]], is_target: Callable[[str], bool]
    ) -> set[str]:
        """Takes agents' new edges, and returns the agents whose component is no longer the same."""
        affected: set[str] = set()
        for name, edges in changed.items():
            if edges:
                self._edges[name] = edges
            else:
                del self._edges[name]
            if component := self.components.get(name):
                affected.update(component.edges)
                for member in component.edges:
                    del self.components[member]
        starts = [name for name, edges in changed.items() if edges and is_target(name)]
        for component in cyclic_components([*starts, *affected], self.edges):
            if any(member not in self.components for member in component.edges):
                affected.update(component.edges)
                self.components.update(dict.fromkeys(component.edges, component))
        return affected
