"""Finds what cannot work on AgentSpec's server.

The suspects of each obstacle come from the program's index of values, so that a search visits
hardly a declaration that is fine.
"""

from collections.abc import Iterator
from itertools import chain

from intentlang_ls.model.agent import Agent, bare_model, known_provider, parse_int
from intentlang_ls.model.agentspec import (
    TOKENS_RESERVED,
    UNUSABLE_TOOLS,
    client_of,
)
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.model.indexed import Indexed
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration


def is_step(program: Program, name: str) -> bool:
    return "pipeline" in program.referring_kinds("agent", name)


def is_delegate(program: Program, name: str) -> bool:
    """Tells whether an `on input` block hands over to the agent. The server reads no other way."""
    callers = filter(None, map(program.agent, sorted(program.referring_agents(name))))
    return any(each.script and name in each.hand_overs for each in callers)


def calls_model(program: Program, agent: Agent) -> bool:
    """Tells whether the server may call an agent's model, as it does in place of a failed skill."""
    if agent.script is None or any(walk_script(agent.script, "use")):
        return True
    return is_step(program, agent.name) or is_delegate(program, agent.name)


def with_foreign_model(program: Program) -> Iterator[Declaration]:
    """Yields the agents whose model would be asked of another provider than its own, by model."""
    models = program.memo.get("foreign models", lambda: _foreign_models(program))
    return program.declarations_with(Indexed.MODEL, models)


def with_model_list(program: Program) -> Iterator[Declaration]:
    """Yields the agents with `models [...]`, once for each name in the list."""
    return program.declarations_with(Indexed.MODELS, program.values_in_use(Indexed.MODELS))


def with_small_budget(program: Program) -> Iterator[Declaration]:
    """Yields the agents whose `token_budget` allows no call."""
    budgets = program.values_in_use(Indexed.TOKEN_BUDGET)
    too_small = [each for each in budgets if 0 < (parse_int(each) or 0) < TOKENS_RESERVED]
    return program.declarations_with(Indexed.TOKEN_BUDGET, too_small)


def with_unusable_tool(program: Program) -> Iterator[Declaration]:
    """Yields the skills whose tool the server refuses or does not read."""
    return program.declarations_with(Indexed.TOOL, UNUSABLE_TOOLS)


def is_in_effect(program: Program, declaration: Declaration) -> bool:
    return program.resolve(declaration.kind, declaration.name) is declaration


def needs_model(program: Program, declaration: Declaration) -> bool:
    """Tells whether an agent is in effect, and the server may call its model."""
    agent = program.agent_of(declaration)
    return is_in_effect(program, declaration) and calls_model(program, agent)


def needs_budget(program: Program, declaration: Declaration) -> bool:
    """Tells whether an agent is in effect, and is held to its budget. A block runs without one."""
    agent = program.agent_of(declaration)
    return is_in_effect(program, declaration) and (
        agent.script is None or is_step(program, agent.name)
    )


def _foreign_models(program: Program) -> list[str]:
    client = client_of(program)
    if client is None:
        return []
    models = program.values_in_use(Indexed.MODEL)
    placed = chain(models, program.values_in_use(Indexed.MODELS))
    # A provider has each model that the program puts there, as `openai/claude-haiku-4-5` does.
    served = {bare_model(each) for each in placed if known_provider(each) == client.provider}
    return sorted(
        [each for each in filter(known_provider, models) if bare_model(each) not in served]
    )
