"""Edits an agent's error strategy, in the environment's overlay if the finding is there."""

from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.agent import Agent, AttributeValue
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.edits import insert_after, insert_before, remove
from intentlang_ls.rules.rule import Edit
from intentlang_ls.syntax.tree import string_literal


def set_attribute(program: Program, agent: Agent, key: str, value: str | int) -> Edit:
    """Sets an attribute of an agent that has `on_error`, `max_retries` or `fallback` already."""
    owner = agent.environment or agent.declaration
    bare = isinstance(value, int) and agent.environment is None
    text = str(value) if bare else string_literal(str(value))
    setting: AttributeValue[object] = getattr(agent, key)
    if setting.node and setting.owner is owner:
        return Edit(setting.value_span, text)
    if agent.environment:
        return insert_after(owner.span(program.overlays(owner)[agent.name][-1]), f"{key} {text}")
    if key != "on_error":
        return insert_after(agent.on_error.span, f"{key} {text}")
    first = owner.node.all("max_retries", "fallback")[0]
    return insert_before(owner.span(first), f"{key} {text}")


def remove_attribute(program: Program, agent: Agent, key: str) -> list[Edit]:
    """Removes an attribute with all its repeats, or an earlier one would come into effect."""
    if environment := agent.environment:
        overrides = program.overlays(environment)[agent.name]
        return [remove(environment.span(n)) for n in overrides if n.tokens[0].text == key]
    return [remove(agent.declaration.span(node)) for node in agent.declaration.node.all(key)]


def is_relied_on(program: Program, agent: Agent) -> bool:
    """Tells whether an environment switches to the fallback that the agent itself names."""
    overlaid = (program.agent_of(agent.declaration, e) for e in program.environments_of(agent.name))
    return agent.environment is None and any(
        each.falls_back_to and each.fallback == agent.fallback and each.on_error != agent.on_error
        for each in overlaid
    )


def leads_to(program: Program, start: str, goal: str) -> bool:
    """Tells whether `start` can reach `goal` in any environment, so an edge back closes a cycle."""

    def successors(name: str) -> list[str]:
        variants = (program.agent(name, each) for each in (None, *program.environments_of(name)))
        return [edge.target for agent in variants if agent for edge in agent.edges]

    is_target = start == goal or program.referring_kinds("agent", goal)
    return bool(is_target) and goal in reachable([start], successors)


def new_agent(
    program: Program, name: str, like: Declaration, *more: str, model: str = ""
) -> str | None:
    """Returns the text of an agent with the prompt and model of `like`, if that has both."""
    parts = like.node.last("prompt"), like.node.last("model", "models")
    if program.is_complete and not program.declares("prompt", text_of(parts[0])):
        return None
    lines = [like.span(node).text for node in parts if node]
    if model:
        lines[-1:] = [f"model {string_literal(model)}"]
    body = "".join(f"  {line}\n" for line in (*lines, *more))
    return f"agent {string_literal(name)} {{\n{body}}}" if len(lines) == len(parts) else None
