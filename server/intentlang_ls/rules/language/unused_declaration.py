"""Finds prompts, skills and guardrails that nothing uses."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.rule import Finding, Level, Rule

UNUSED_DECLARATION = Rule(
    "unused-declaration",
    Level.INFO,
    finds="A prompt, skill or guardrail that nothing uses, in the root file of a program with "
    "agents.",
    consequence="It has no effect. An unused guardrail protects nobody.",
    bad="""
        guardrail "pii" { mode "warn" keywords ["passport"] }
        agent "triage" { prompt system model "gpt-4o" }""",
    good="""
        guardrail "pii" { mode "warn" keywords ["passport"] }
        agent "triage" { prompt system model "gpt-4o" uses guardrail "pii" }""",
    tag="faded",
    depends_on_importers=True,
)


@UNUSED_DECLARATION.checks("prompt", "skill", "guardrail")
def check(program: Program, declaration: Declaration) -> Iterator[Finding]:
    kind, name = declaration.kind, declaration.name
    if declaration.file is not program.root or not name or declaration.damaged:
        return
    if any(user != "policy" for user in program.referring_kinds(kind, name)):
        return
    if program.declares_any("agent") and program.is_complete and not program.is_mentioned(name):
        message = f"Nothing uses the {kind} {quoted(name)}"
        yield Finding(
            declaration.name_span, message, f"Add `uses {kind}` to an agent, or remove it."
        )
