"""Finds fallbacks that work, but are likely to fail with their primary or to protect less."""

from collections.abc import Iterator

from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agent import Agent, model_id
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.program import Program
from intentlang_ls.rules.edits import insert_after
from intentlang_ls.rules.rule import Finding, Fix, Level, Related, Rule, Scope
from intentlang_ls.syntax.tree import string_literal

FALLBACK_SAME_MODEL = Rule(
    "fallback-same-model",
    Level.INFO,
    finds="A fallback that uses exactly the models of the agent it stands in for.",
    consequence="One outage stops both.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "gpt-4o" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
    scope=Scope.ELSEWHERE,
)
FALLBACK_NOT_SIMPLER = Rule(
    "fallback-not-simpler",
    Level.INFO,
    finds="A fallback with a longer timeout or more skills than the agent it stands in for.",
    consequence="The caller has already waited once, and each skill is one more thing to fail.",
    bad="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "claude-haiku-latest" timeout "2m" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "fallback" fallback "spare" }
        agent "spare" { prompt system model "claude-haiku-latest" timeout "10s" }""",
    scope=Scope.ELSEWHERE,
)
_GUARDED = """
    guardrail "pii" { mode "warn" keywords ["passport"] }
    agent "triage" { prompt system model "gpt-4o" uses guardrail "pii"
        on_error "fallback" fallback "spare" }"""
FALLBACK_DROPS_GUARDRAIL = Rule(
    "fallback-drops-guardrail",
    Level.INFO,
    finds="A fallback that calls a model, and lacks a guardrail of the agent it stands in for.",
    consequence="During an outage, answers reach users unfiltered.",
    fixes="Add the guardrail to the fallback.",
    bad=_GUARDED + 'agent "spare" { prompt system model "claude-haiku-latest" }',
    good=_GUARDED
    + 'agent "spare" { prompt system model "claude-haiku-latest" uses guardrail "pii" }',
    scope=Scope.ELSEWHERE,
)


def _backup(program: Program, agent: Agent) -> Agent | None:
    if agent.falls_back_to in ("", agent.name) or agent.damaged:
        return None
    backup = program.agent(agent.falls_back_to, agent.environment)
    return None if backup is None or backup.damaged else backup


@FALLBACK_SAME_MODEL.checks_strategy(with_fallback=True)
def check_model(program: Program, agent: Agent) -> Finding | None:
    backup, models = _backup(program, agent), set(map(model_id, agent.models.value))
    if backup is None or not models or set(map(model_id, backup.models.value)) != models:
        return None
    # An `on input` block calls no model, whichever the agent names.
    if agent.script is not None or backup.script is not None:
        return None
    return Finding(
        agent.fallback.value_span,
        f"{quoted(backup.name)} uses the same model as {quoted(agent.name)}, "
        "so one outage stops both",
        "Give the fallback a model of another provider.",
        (Related(backup.models.span, "the fallback's model"),),
    )


@FALLBACK_NOT_SIMPLER.checks_strategy(with_fallback=True)
def check_simplicity(program: Program, agent: Agent) -> Finding | None:
    backup = _backup(program, agent)
    # A gateway's own timeout and skills say nothing of the work that it hands over.
    if backup is None or (agent.script is not None and agent.hand_overs):
        return None
    burdens = {}
    only_responds = backup.script is not None and not (backup.called_skills or backup.hand_overs)
    if backup.timeout.value > agent.timeout.value and not only_responds:
        burdens["a longer timeout"] = backup.timeout.span
    # A skill that the fallback lists and never calls cannot fail.
    skills = [each for each in backup.skills if each.value in backup.called_skills]
    if len(skills) > len(agent.skills):
        burdens["more skills"] = skills[-1].span
    if not burdens:
        return None
    return Finding(
        agent.fallback.value_span,
        f"The fallback {quoted(backup.name)} has {listed(burdens, 'and')} "
        f"than {quoted(agent.name)}",
        "A fallback should be quicker and have less that can fail.",
        tuple(Related(span, burden) for burden, span in burdens.items()),
    )


@FALLBACK_DROPS_GUARDRAIL.checks_strategy(with_fallback=True)
def check_guardrails(program: Program, agent: Agent) -> Finding | None:
    backup = _backup(program, agent)
    if backup is None or backup.script is not None:
        return None
    block = backup.declaration.node
    kept = {text_of(node) for node in block.all("guardrail")}
    dropped = {
        name: agent.declaration.span(node)
        for node in agent.declaration.node.all("guardrail")
        if (name := text_of(node)) not in kept and program.declares("guardrail", name)
    }
    if not dropped:
        return None
    names = listed([quoted(name) for name in dropped], "and")
    guardrails = f"the guardrail {names}" if len(dropped) == 1 else f"the guardrails {names}"

    def fixes() -> Iterator[Fix]:
        if anchor := block.last("guardrail") or block.last("prompt", "skill"):
            lines = (f"uses guardrail {string_literal(name)}" for name in dropped)
            edits = [insert_after(backup.declaration.span(anchor), line) for line in lines]
            yield Fix(f"Add {guardrails} to {quoted(backup.name)}", edits)

    return Finding(
        agent.fallback.value_span,
        f"The fallback {quoted(backup.name)} lacks {guardrails} of {quoted(agent.name)}, "
        "so its answers go out unfiltered",
        "Add `uses guardrail` to the fallback.",
        tuple(Related(span, "only the primary has this") for span in dropped.values()),
        fixes,
    )
