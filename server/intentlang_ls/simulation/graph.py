"""Who falls back or hands over to whom."""

from typing import NamedTuple

from intentlang_ls.model.agent import Agent
from intentlang_ls.model.span import Span
from intentlang_ls.simulation.plan import Plan


class Vertex(NamedTuple):
    # `KIND:NAME`, as events spell their targets.
    id: str
    name: str
    detail: str
    span: Span


class Arrow(NamedTuple):
    start: str
    end: str
    # "fallback", "delegate" or "step".
    via: str


def _detail(agent: Agent) -> str:
    if agent.retries:
        return f"retry ×{agent.retries}"
    return "fallback" if agent.falls_back_to else "fail"


def graph_of(plan: Plan) -> tuple[list[Vertex], list[Arrow]]:
    """The plan's subjects come first, and the other agents by their distance from those."""
    vertices, arrows = [], []
    for name, pipeline in plan.pipelines.items():
        vertices.append(
            Vertex(f"pipeline:{name}", name, "pipeline", pipeline.declaration.name_span)
        )
        arrows += [Arrow(f"pipeline:{name}", f"agent:{each}", "step") for each in pipeline.agents]
    for name, agent in plan.agents.items():
        vertices.append(Vertex(f"agent:{name}", name, _detail(agent), agent.declaration.name_span))
        arrows += [Arrow(f"agent:{name}", f"agent:{each}", "delegate") for each in agent.hand_overs]
        if agent.falls_back_to:
            arrows.append(Arrow(f"agent:{name}", f"agent:{agent.falls_back_to}", "fallback"))
    return vertices, list(dict.fromkeys(arrows))
