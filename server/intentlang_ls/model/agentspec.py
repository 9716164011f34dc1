"""What AgentSpec's server, at commit 2af96ec, makes of a whole program."""

from typing import NamedTuple

from intentlang_ls.model.agent import Agent, is_provider_guessed, provider_of
from intentlang_ls.model.indexed import Indexed, tool_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.syntax.tree import Node

COMMIT = "2af96ec"
# The server makes a call only while so many tokens of an agent's `token_budget` are left.
TOKENS_RESERVED = 4096
UNUSABLE_TOOLS = ("tool_command", "execution")


class Client(NamedTuple):
    """The one client that serves every agent: that of the agent whose name sorts first."""

    agent: str
    provider: str
    # Whether that agent's model names no provider, so that the deployment's variables choose.
    is_guessed: bool


def client_of(program: Program) -> Client | None:
    """Returns the client of a program, or None if it has no agent."""
    name = program.first_agent()
    agent = None if name is None else program.agent(name)
    if agent is None:
        return None
    model = single_model(agent)
    if not is_provider_guessed(model):
        return Client(agent.name, provider_of(model), is_guessed=False)
    # The server looks for Ollama's variable and then OpenAI's, which those who name them set.
    named = {provider_of(each) for each in written_models(program)}
    provider = next((each for each in ("ollama", "openai") if each in named), "anthropic")
    return Client(agent.name, provider, is_guessed=True)


def single_model(agent: Agent) -> str:
    """Returns the agent's `model`. The server reads no `models [...]`, and gets an empty name."""
    node = agent.models.node
    return agent.models.value[0] if node and node.kind != "models" and agent.models.value else ""


def written_models(program: Program) -> tuple[str, ...]:
    """Returns each model that an agent names, with its prefix."""

    def of_all_agents() -> tuple[str, ...]:
        single, listed = map(program.values_in_use, (Indexed.MODEL, Indexed.MODELS))
        return tuple(sorted({*single, *listed}))

    return program.memo.get("written models", of_all_agents)


def is_at_home(model: str, client: Client) -> bool:
    """Tells whether a model is known to be the client's provider's own."""
    return not is_provider_guessed(model) and provider_of(model) == client.provider


def unusable_tool(skill: Declaration) -> Node | None:
    """Returns a skill's `tool command`, which is refused, or its `execution`, which is unread."""
    tool = tool_of(skill)
    return tool if tool and tool.kind in UNUSABLE_TOOLS else None
