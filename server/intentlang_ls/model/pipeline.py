"""Pipelines, and the layers in which their steps run."""

from typing import NamedTuple

from intentlang_ls.common.graphs import components
from intentlang_ls.model.declaration import Declaration, text_of
from intentlang_ls.syntax.tree import Node, Token


class Step(NamedTuple):
    name: str
    agent: str
    depends_on: list[Token]
    node: Node


def read_steps(pipeline: Declaration) -> dict[str, Step]:
    """By name. Of two steps with one name, the first counts."""
    steps: dict[str, Step] = {}
    for node in pipeline.node.all("step"):
        needs = node.last("depends_on")
        step = Step(text_of(node), text_of(node.last("agent")), needs.values if needs else [], node)
        steps.setdefault(step.name, step)
    return steps


def dependencies(steps: dict[str, Step]) -> dict[str, list[str]]:
    return {
        name: [token.value for token in step.depends_on if token.value in steps]
        for name, step in steps.items()
    }


def layers(pipeline: Declaration) -> list[list[Step]]:
    """A step's layer is one after its deepest dependency. Each layer is in order of name."""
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
