"""Finds agents that are set to fall back, but name no fallback."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import set_attribute
from intentlang_ls.rules.backups import existing_backup_fixes, new_backup
from intentlang_ls.rules.edits import add_declaration, unused_name
from intentlang_ls.rules.repeats import repeats_of
from intentlang_ls.rules.rule import Finding, Fix, Level, Related, Rule

MISSING_FALLBACK = Rule(
    "missing-fallback",
    Level.ERROR,
    finds='`on_error "fallback"` without a `fallback`.',
    consequence="There is nobody to take over, and the toolchain refuses to deploy the program.",
    fixes="Fall back to an agent that has the same skills and guardrails, or create one with "
    "another model.",
    bad='agent "triage" { prompt system model "gpt-4o" on_error "fallback" }',
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
    help_on_agentspec="Remove `on_error`: AgentSpec never falls back.",
)


@MISSING_FALLBACK.checks_strategy()
def check(program: Program, agent: Agent) -> Finding | None:
    if agent.on_error.value != "fallback" or agent.fallback.value or agent.damaged:
        return None
    empty = agent.fallback.value_span if agent.fallback.node else None
    advice = 'Name one in `fallback ""`.' if empty else 'Add `fallback "NAME"`.'
    return Finding(
        agent.on_error.value_span,
        f"Agent {quoted(agent.name)} is set to fall back, but names no agent to fall back to",
        advice + repeats_of(program, agent, runs_again=True).advice,
        (Related(empty, "the name goes here"),) if empty else (),
        fixes=lambda: _fixes(program, agent),
        also_fixed_at=empty,
    )


def _fixes(program: Program, agent: Agent) -> Iterator[Fix]:
    existing = list(existing_backup_fixes(program, agent))
    yield from (each for each in existing if not each.is_listed_only)
    name = unused_name(program, "agent", f"{agent.name}-backup")
    if text := new_backup(program, name, agent.declaration):
        edits = [
            set_attribute(program, agent, "fallback", name),
            add_declaration(agent.declaration, text),
        ]
        # The new agent gets this one's skills.
        created = Fix(f"Create the agent {quoted(name)} and fall back to it", edits)
        yield from repeats_of(program, agent, runs_again=True).allowed([created])
    yield from (each for each in existing if each.is_listed_only)
