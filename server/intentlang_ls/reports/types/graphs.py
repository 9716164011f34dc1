"""The graph of who falls back or hands over to whom."""

from dataclasses import dataclass

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.links import SourceLink


@dataclass(frozen=True, kw_only=True)
class GraphNode:
    """An agent, pipeline or step. An agent's id is `agent:NAME`, as events spell their targets."""

    id: str
    name: str
    # The agent that a step runs.
    agent: str | None = optional()
    detail: str
    source: SourceLink


@dataclass(frozen=True, kw_only=True)
class GraphEdge:
    """A way: "fallback", "delegate", "step" to a first step, or "then" to a later."""

    start: str
    end: str
    via: str


@dataclass(frozen=True, kw_only=True)
class Graph:
    """Who falls back or hands over to whom, and how many nodes are not listed."""

    nodes: list[GraphNode]
    edges: list[GraphEdge]
    left_out: int
