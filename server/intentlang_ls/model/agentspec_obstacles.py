"""Finds what cannot work on AgentSpec's server.

Each search starts from the program's index of values, and so visits no declaration that is fine.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from intentlang_ls.model.agent import Agent, bare_model, is_provider_guessed, parse_int
from intentlang_ls.model.agentspec import (
    TOKENS_RESERVED,
    UNUSABLE_TOOLS,
    client_of,
    is_at_home,
    written_models,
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


def agents_sent_elsewhere(program: Program) -> Iterator[Agent]:
    """Yields the agents whose model is asked of another provider than its own, by model."""
    models = program.memo.get("foreign models", lambda: _foreign_models(program))
    return (each for each in _agents(program, Indexed.MODEL, models) if calls_model(program, each))


def agents_with_model_list(program: Program) -> Iterator[Agent]:
    """Yields the agents that call a model with an empty name, once for each name in the list."""
    listing = _agents(program, Indexed.MODELS, program.values_in_use(Indexed.MODELS))
    return (each for each in listing if calls_model(program, each))


def agents_without_tokens(program: Program) -> Iterator[Agent]:
    """Yields the agents whose budget allows no call. A block is run without a budget."""
    budgets = program.values_in_use(Indexed.TOKEN_BUDGET)
    too_small = [each for each in budgets if 0 < (parse_int(each) or 0) < TOKENS_RESERVED]
    for agent in _agents(program, Indexed.TOKEN_BUDGET, too_small):
        if agent.script is None or is_step(program, agent.name):
            yield agent


def skills_without_tool(program: Program) -> Iterator[Declaration]:
    """Yields the skills whose tool the server refuses or does not read."""
    return _in_effect(program, Indexed.TOOL, UNUSABLE_TOOLS)


def _foreign_models(program: Program) -> list[str]:
    client = client_of(program)
    if client is None:
        return []
    spellings = defaultdict(list)
    for model in written_models(program):
        spellings[bare_model(model)].append(model)
    # A provider has each model that the program puts there, as `openai/claude-haiku-4-5` does.
    return [
        model
        for same in spellings.values()
        if not any(is_at_home(each, client) for each in same)
        for model in same
        if not is_provider_guessed(model)
    ]


def _agents(program: Program, attribute: Indexed, values: Iterable[str]) -> Iterator[Agent]:
    return map(program.agent_of, _in_effect(program, attribute, values))


def _in_effect(
    program: Program, attribute: Indexed, values: Iterable[str]
) -> Iterator[Declaration]:
    """Yields the declarations with one of the values, but none that another shadows."""
    for value in values:
        for each in program.declarations_with(attribute, value):
            if program.resolve(each.kind, each.name) is each:
                yield each
