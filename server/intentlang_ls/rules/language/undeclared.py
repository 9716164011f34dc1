"""Finds prompt variables and skills that a declaration uses without listing them."""

from collections.abc import Iterator
from functools import partial

from intentlang_ls.common.spelling import NameIndex
from intentlang_ls.common.text import quoted
from intentlang_ls.model.program import Program
from intentlang_ls.model.references import Reference
from intentlang_ls.model.source import Declaration, Span, local_names
from intentlang_ls.rules.edits import insert_after, insert_before, replace_name
from intentlang_ls.rules.rule import Finding, Fix, Level, Rule
from intentlang_ls.syntax.tree import string_literal

UNDECLARED_VARIABLE = Rule(
    "undeclared-variable",
    Level.ERROR,
    finds="A `{{name}}` that is missing from its prompt's `variables`, where that block has any.",
    consequence="The toolchain refuses to deploy the program.",
    fixes="Use the nearest name.",
    bad='prompt "greeting" { content "Dear {{nmae}}" variables { name string } }',
    good='prompt "greeting" { content "Dear {{name}}" variables { name string } }',
)
_SKILL = """
    skill "search" { description "Search the manuals" input { query string } output { hits string }
        tool command { binary "kb" } }"""
UNDECLARED_SKILL = Rule(
    "undeclared-skill",
    Level.WARNING,
    finds="`use skill` in an agent that has no `uses skill` for it.",
    consequence="The agent is deployed without the skill that its block calls.",
    fixes="Add `uses skill`. Safe.",
    has_safe_fixes=True,
    bad=_SKILL + 'agent "triage" { prompt system model "gpt-4o" on input { use skill search } }',
    good=_SKILL
    + """agent "triage" { prompt system uses skill "search" model "gpt-4o"
        on input { use skill search } }""",
)


@UNDECLARED_VARIABLE.checks("prompt")
def check_variables(program: Program, prompt: Declaration) -> Iterator[Finding]:
    declared = {token.value for token in local_names(prompt, "variable")}
    if not declared or prompt.damaged:
        return
    index = NameIndex(declared)
    for use in prompt.references:
        if use.kind == "variable" and use.enforced and use.name not in declared:
            match = index.nearest(use.name)
            advice = f"Did you mean {quoted(match)}?" if match else "Add it to `variables`."
            span = prompt.span(use)
            span = span if use.name else span.between(span.start - 2, span.end)
            message = f"This prompt has no variable {quoted(use.name)}"
            yield Finding(span, message, advice, fixes=partial(_replacements, span, use, match))


def _replacements(span: Span, use: Reference, match: str | None) -> Iterator[Fix]:
    if match:
        yield replace_name(span, use.node, match)


@UNDECLARED_SKILL.checks("agent")
def check_skills(program: Program, agent: Declaration) -> Iterator[Finding]:
    if agent.damaged or not agent.node.last("on_input"):
        return
    uses = [each for each in agent.references if each.kind == "skill" and each.enforced]
    declared = {each.name for each in uses if each.node.kind == "skill"}
    for use in uses:
        # An unknown skill is one mistake, and has its own finding.
        if use.name not in declared and (
            program.declares("skill", use.name) or not program.is_complete
        ):
            yield _undeclared_skill(agent, use)


def _undeclared_skill(agent: Declaration, use: Reference) -> Finding:
    line = f"uses skill {string_literal(use.name)}"

    def fixes() -> Iterator[Fix]:
        neighbour = agent.node.last("skill") or agent.node.last("prompt")
        anchor = agent.span(neighbour or agent.node.children[0])
        edit = insert_after(anchor, line) if neighbour else insert_before(anchor, line)
        yield Fix(f"Add `uses skill {quoted(use.name)}`", [edit], safe=True)

    message = f"Agent {quoted(agent.name)} calls the skill {quoted(use.name)} without declaring it"
    return Finding(agent.span(use), message, f"Add `uses skill {quoted(use.name)}`.", fixes=fixes)
