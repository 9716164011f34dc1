"""Finds an agent that is named like a backup, but that no request can reach."""

from bisect import bisect_left
from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import is_backup_name
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.gateway import gateway_repeats, harmless_gateway_fixes
from intentlang_ls.rules.rule import Finding, Level, Related, Rule, Scope

UNREACHED_BACKUP = Rule(
    "unreached-backup",
    Level.INFO,
    finds="An agent with `backup` or `fallback` in its name that nothing refers to, beside one "
    "that retries.",
    consequence="When retries run out, the error goes to the caller, and the backup stays idle.",
    fixes="Add a gateway.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 2 }
        agent "backup" { prompt system model "claude-haiku-latest" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 2 }
        agent "triage-gateway" { prompt system model "gpt-4o" on_error "fallback" fallback "backup"
            on input { delegate to triage } }
        agent "backup" { prompt system model "claude-haiku-latest" }""",
    depends_on_importers=True,
    scope=Scope.ELSEWHERE,
)


@UNREACHED_BACKUP.checks("agent")
def check(program: Program, backup: Declaration) -> Iterator[Finding]:
    name = backup.name
    if not is_backup_name(name) or program.referring_kinds("agent", name):
        return
    if program.is_mentioned(name) or not program.is_complete:
        return
    retrying = program.retrying_agents()
    at = bisect_left(retrying, program.sort_key(backup), key=program.sort_key)
    beside = [each for each in retrying[max(at - 1, 0) : at + 2] if not is_backup_name(each.name)]
    if beside:
        primary = program.agent_of(beside[0])
        yield Finding(
            backup.name_span,
            f"Nothing reaches {quoted(name)}: when the retries of {quoted(primary.name)} run out, "
            "the error goes to the caller",
            "Put a gateway agent in front that falls back to it."
            + gateway_repeats(program, primary, name).advice,
            (Related(primary.on_error.span, "retries, and then fails"),),
            lambda: harmless_gateway_fixes(program, primary, name),
        )
