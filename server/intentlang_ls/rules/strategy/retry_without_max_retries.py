"""Finds agents that are set to retry, but have no retries."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import set_attribute
from intentlang_ls.rules.repeats import repeats_of
from intentlang_ls.rules.rule import Finding, Fix, Level, Related, Rule, Scope

RETRY_WITHOUT_MAX_RETRIES = Rule(
    "retry-without-max-retries",
    Level.WARNING,
    finds='`on_error "retry"` with `max_retries` absent or 0.',
    consequence="`max_retries` is 0 by default, so the first rate limit reaches the caller.",
    fixes="Set `max_retries 3`.",
    bad='agent "triage" { prompt system model "gpt-4o" on_error "retry" }',
    good='agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 3 }',
    scope=Scope.ELSEWHERE,
)


@RETRY_WITHOUT_MAX_RETRIES.checks_strategy()
def check(program: Program, agent: Agent) -> Finding | None:
    retries = agent.max_retries
    if agent.on_error.value != "retry" or retries.value != 0 or agent.damaged:
        return None
    repeats = repeats_of(program, agent, runs_again=True)

    def fixes() -> Iterator[Fix]:
        edit = set_attribute(program, agent, "max_retries", 3)
        return repeats.allowed([Fix("Set `max_retries 3`", [edit])])

    return Finding(
        agent.on_error.value_span,
        f"Agent {quoted(agent.name)} is set to retry, but never does: its `max_retries` is 0",
        f"Set `max_retries` to 1 or more.{repeats.advice}",
        (Related(retries.span, "set here"),) if retries.node else (),
        fixes,
    )
