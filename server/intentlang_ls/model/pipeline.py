"""Reads pipelines, and orders their steps into the layers in which they run."""

from typing import NamedTuple

from intentlang_ls.common.graphs import components
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.source import Declaration
from intentlang_ls.syntax.tree import Node, Token


class Step(NamedTuple):
    """One agent's run in a pipeline, with the steps that it waits for."""

    name: str
    agent: str
    depends_on: list[Token]
    node: Node


def read_steps(pipeline: Declaration) -> dict[str, Step]:
    """Returns a pipeline's steps by name. Of two steps with one name, the first counts."""
    steps: dict[str, Step] = {}
    for node in pipeline.node.all("step"):
        needs = node.last("depends_on")
        step = Step(text_of(node), text_of(node.last("agent")), needs.values if needs else [], node)
        steps.setdefault(step.name, step)
    return steps


def dependencies(steps: dict[str, Step]) -> dict[str, list[str]]:
    """Returns the steps that each step waits for, leaving out names that are no step."""
    return {
        name: [token.value for token in step.depends_on if token.value in steps]
        for name, step in steps.items()
    }


def layers(pipeline: Declaration) -> list[list[Step]]:
    """Returns the steps in layers, each in order of name, and each step after its dependencies."""
    steps = read_steps(pipeline)
    needs = dependencies(steps)
    depth: dict[str, int] = {}
    for component in components(steps, needs.__getitem__):
        for name in component:
            depth[name] = 1 + max((depth.get(need, -1) for need in needs[name]), default=-1)
    result: list[list[Step]] = [[] for _ in range(1 + max(depth.values(), default=-1))]
    for name in sorted(steps):
        result[depth[name]].append(steps[name])
    return result
