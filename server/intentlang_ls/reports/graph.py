"""Who falls back or hands over to whom, and which step waits for which.

A step and the agent that it runs are one node, so an agent that two steps run is drawn twice.
"""

from collections.abc import Iterator
from urllib.parse import quote

from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.types.graphs import Graph, GraphEdge, GraphNode
from intentlang_ls.simulation.plan import AgentPlan, PipelinePlan, Plan, StepPlan


def agent_id(name: str) -> str:
    return f"agent:{name}"


def pipeline_id(name: str) -> str:
    return f"pipeline:{name}"


def step_id(pipeline: str, step: str) -> str:
    return f"step:{quote(pipeline, safe='')}/{step}"


def edges_into(pipeline: str, step: StepPlan) -> list[GraphEdge]:
    """A step follows those that it waits for, or else the start of its pipeline."""
    end = step_id(pipeline, step.name)
    if not step.depends_on:
        return [GraphEdge(start=pipeline_id(pipeline), end=end, via="step")]
    return [
        GraphEdge(start=step_id(pipeline, each), end=end, via="then") for each in step.depends_on
    ]


def graph_of(plan: Plan, linker: Linker, most_nodes: int | None = None) -> Graph:
    """The plan's subjects come first, and the other agents by their distance from those."""
    nodes: list[GraphNode] = []
    edges: list[GraphEdge] = []
    for pipeline in plan.pipelines.values():
        nodes += _pipeline_nodes(plan, pipeline, linker)
        for step in _steps(pipeline):
            edges += edges_into(pipeline.name, step)
            edges += _edges_from(step_id(pipeline.name, step.name), plan.agents[step.agent])
    asked = _asked_outside_steps(plan)
    for name, agent in plan.agents.items():
        if name in asked:
            source = linker.link(agent.location)
            nodes.append(
                GraphNode(id=agent_id(name), name=name, detail=_strategy(agent), source=source)
            )
            edges += _edges_from(agent_id(name), agent)
    shown = {node.id for node in nodes[:most_nodes]}
    between = [each for each in dict.fromkeys(edges) if each.start in shown and each.end in shown]
    return Graph(nodes=nodes[:most_nodes], edges=between, left_out=len(nodes) - len(shown))


def _steps(pipeline: PipelinePlan) -> list[StepPlan]:
    return [step for layer in pipeline.layers for step in layer]


def _pipeline_nodes(plan: Plan, pipeline: PipelinePlan, linker: Linker) -> Iterator[GraphNode]:
    name, source = pipeline.name, linker.link(pipeline.location)
    yield GraphNode(id=pipeline_id(name), name=name, detail="pipeline", source=source)
    for step in _steps(pipeline):
        yield GraphNode(
            id=step_id(name, step.name),
            name=step.name,
            agent=step.agent,
            detail=_strategy(plan.agents[step.agent]),
            source=linker.link(step.location),
        )


def _edges_from(start: str, agent: AgentPlan) -> Iterator[GraphEdge]:
    for delegate in agent.hand_overs:
        yield GraphEdge(start=start, end=agent_id(delegate), via="delegate")
    if agent.falls_back_to:
        yield GraphEdge(start=start, end=agent_id(agent.falls_back_to), via="fallback")


def _asked_outside_steps(plan: Plan) -> set[str]:
    """Returns the agents that need a node of their own."""
    names = {subject.name for subject in plan.subjects if subject.kind == "agent"}
    for agent in plan.agents.values():
        names.update(agent.hand_overs)
        if agent.falls_back_to:
            names.add(agent.falls_back_to)
    return names


def _strategy(agent: AgentPlan) -> str:
    if agent.retries:
        return f"retry ×{agent.retries}"
    return "fallback" if agent.falls_back_to else "fail"
