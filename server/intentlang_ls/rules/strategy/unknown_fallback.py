"""Finds a `fallback` that names no agent."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import leads_to
from intentlang_ls.rules.backups import existing_backup_fixes
from intentlang_ls.rules.rule import Finding, Fix, Level, Rule
from intentlang_ls.rules.unknown_names import unknown_name

UNKNOWN_FALLBACK = Rule(
    "unknown-fallback",
    Level.ERROR,
    finds="A `fallback` that names no agent, even where `on_error` ignores it.",
    consequence="There is nobody to take over, and the toolchain refuses to deploy the program.",
    fixes="Use the nearest name, import the file that declares it, create it with another model, "
    "or fall back to an agent that exists.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spair" }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
    depends_on_importers=True,
    help_on_agentspec="Remove it: AgentSpec never falls back.",
)


@UNKNOWN_FALLBACK.checks_strategy()
def check(program: Program, agent: Agent) -> Finding | None:
    fallback = agent.fallback
    name, node = fallback.value, fallback.node
    if not name or node is None or program.declares("agent", name) or not program.is_complete:
        return None
    message = f"There is no agent {quoted(name)} to fall back to"
    finding = unknown_name(
        program, agent.declaration, node, fallback.value_span, "agent", name, message
    )

    def fixes() -> Iterator[Fix]:
        yield from finding.fixes()
        # A slip of the pen has its cure above, and other agents would only bury that.
        meant = program.nearest("agent", name, excluding=agent.name)
        if meant is None or leads_to(program, meant, agent.name):
            yield from existing_backup_fixes(program, agent)

    return finding._replace(fixes=fixes)
