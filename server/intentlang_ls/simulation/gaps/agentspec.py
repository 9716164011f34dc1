"""Finds what is assumed of AgentSpec's server."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import Assumption, Quantity
from intentlang_ls.simulation.gaps.usage import Usage, first_few, target_names


def find_clients(usage: Usage) -> Iterator[Assumption]:
    client = usage.plan.program.client
    is_used = any(each.target.kind is TargetKind.MODEL for each in usage.endpoints)
    if usage.scenario.runtime is RuntimeName.AGENTSPEC and client and client.is_guessed and is_used:
        yield Assumption(
            kind="provider",
            targets=(f"agent:{client.agent}",),
            statement=f"AgentSpec is assumed to send every call to {client.provider}. Its "
            f"variables choose, since {quoted(client.agent)} sorts first and names no provider.",
            remedy=f"Give {quoted(client.agent)} one `model`, written as PROVIDER/MODEL.",
            affects=Quantity.EVERYTHING,
        )


def find_offered_skills(usage: Usage) -> Iterator[Assumption]:
    """A model's choice of skills is always a guess, so no verdict waits for this one."""
    is_relevant = usage.scenario.runtime is RuntimeName.AGENTSPEC and usage.plan.tool_timeouts
    if is_relevant and any(each.called_models for each in usage.agents):
        yield Assumption(
            kind="offered-skills",
            statement="AgentSpec offers every skill to every agent, whose model is assumed to ask "
            "only for those that it `uses`.",
            remedy="Keep a skill that an agent must not call in a program of its own.",
            affects=Quantity.NOTHING,
        )


def find_mcp_uses(usage: Usage) -> Iterator[Assumption]:
    """AgentSpec's source registers an MCP tool as SERVER/TOOL, where `use skill` does not look."""
    agents = usage.agents if usage.scenario.runtime is RuntimeName.AGENTSPEC else ()
    used = (x.name for agent in agents for x in walk_script(agent.script or (), "use"))
    targets = (Target(TargetKind.SKILL, x) for x in used if usage.plan.program.skills[x].is_mcp)
    if names := target_names(filter(usage.has_called, targets)):
        yield Assumption(
            kind="mcp",
            targets=names,
            statement=f"`use skill` is assumed to reach the MCP tool of {first_few(names)}. By its "
            "source, AgentSpec asks the agent's model instead.",
            remedy="Give the skill a `tool http`, or let the model call it with `uses skill`.",
            affects=Quantity.EVERYTHING,
        )
