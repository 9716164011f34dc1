"""Gives an agent a fallback: an agent that exists, or a new one that no rule objects to."""

from collections.abc import Iterator
from itertools import islice

from intentlang_ls.common.durations import spell_duration
from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import (
    DEFAULT_TIMEOUT,
    Agent,
    is_backup_name,
    is_model_name,
    is_provider_guessed,
    model_id,
    provider_of,
)
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.known_models import proposed_models
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.agent_edits import leads_to, new_agent, set_attribute
from intentlang_ls.rules.repeats import repeats_of
from intentlang_ls.rules.rule import Fix
from intentlang_ls.rules.stand_ins import equipment_of, shortfall
from intentlang_ls.syntax.tree import string_literal

_CANDIDATES_WEIGHED = 100
_CANDIDATES_OFFERED = 5


def likely_backups(program: Program, most: int) -> list[str]:
    """Returns up to `most` agents, those first whose names say that they are backups."""
    names = islice(program.names("agent"), most)
    return sorted(names, key=lambda name: (not is_backup_name(name), name))


def best_backups(program: Program, agent: Agent, most: int) -> list[str]:
    """Returns up to `most` agents that would close no cycle, those first that can do its job."""
    able: list[str] = []
    others: list[str] = []
    for name in likely_backups(program, _CANDIDATES_WEIGHED):
        if not leads_to(program, name, agent.name):
            (others if backup_caveat(program, agent, name) else able).append(name)
        if len(able) == most:
            break
    return [*able, *others][:most]


def backup_caveat(program: Program, agent: Agent, backup: str) -> str:
    """Says why no fix may pick this fallback by itself, or returns the empty string."""
    lacking = shortfall(program, agent.name, backup)
    return f"it lacks {lacking}" if lacking else ""


def existing_backup_fixes(program: Program, agent: Agent) -> Iterator[Fix]:
    for name in best_backups(program, agent, _CANDIDATES_OFFERED):
        fix = Fix(f"Fall back to {quoted(name)}", [set_attribute(program, agent, "fallback", name)])
        repeats = repeats_of(program, agent, backups=[name])
        yield from repeats.allowed([fix.with_caveat(backup_caveat(program, agent, name))])


def new_backup(program: Program, name: str, primary: Declaration) -> str | None:
    """Returns the text of an agent with another model, the same means and no more time."""
    environments = None, *program.environments_of(primary.name)
    variants = [program.agent_of(primary, each) for each in environments]
    lines = _means_of(program, variants[0])
    if (timeout := min(each.timeout.value for each in variants)) < DEFAULT_TIMEOUT:
        lines.append(f"timeout {string_literal(spell_duration(timeout))}")
    taken = {model_id(model) for each in variants for model in each.models.value}
    model = name if is_model_name(name) else _other_model(program, taken)
    return new_agent(program, name, primary, *lines, model=model)


def _means_of(program: Program, agent: Agent) -> list[str]:
    """Returns the attributes that let another agent do this one's job.

    A router's backup hands over as it does. Any other gets the skills and guardrails themselves.
    """
    block = agent.declaration.node
    if agent.is_router:
        copied = block.all("skill", "guardrail", "client", "delegate")
        return [
            agent.declaration.span(node).text
            for node in copied
            if program.declares("agent" if node.kind == "delegate" else node.kind, text_of(node))
        ]
    skills, guardrails = equipment_of(program, agent)
    client = text_of(block.last("client"))
    clients = [client] if program.declares("client", client) else []
    return [
        *(f"uses skill {string_literal(each)}" for each in skills),
        *(f"uses guardrail {string_literal(each)}" for each in guardrails),
        *(f"connects to client {string_literal(each)}" for each in clients),
    ]


def _other_model(program: Program, taken: set[str]) -> str:
    """Returns a model that is not taken, and if possible one of another provider."""
    providers = set(map(provider_of, taken))
    free = (
        model
        for model in proposed_models(program)
        if model_id(model) not in taken and not is_provider_guessed(model)
    )
    return min(free, key=lambda model: provider_of(model) in providers, default="")
