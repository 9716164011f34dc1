"""Finds retries that multiply along a chain of hand-overs."""

from collections.abc import Iterator

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.overlays import in_environment
from intentlang_ls.rules.rule import Finding, Level, Related, Rule, Scope
from intentlang_ls.simulation.analysis.bounds import Figure
from intentlang_ls.simulation.analysis.worst_case import worst_case

_MOST_ATTEMPTS = 20

RETRY_AMPLIFICATION = Rule(
    "retry-amplification",
    Level.WARNING,
    finds=f"An agent that retries and delegates, so that one request can cause more than "
    f"{_MOST_ATTEMPTS} attempts.",
    consequence="Retries at each level multiply, and flood a provider that is already struggling.",
    bad="""
        agent "front" { prompt system model "gpt-4o" on_error "retry" max_retries 4
            delegate to agent "billing" when "invoices" }
        agent "billing" { prompt system model "gpt-4o" on_error "retry" max_retries 4 }""",
    good="""
        agent "front" { prompt system model "gpt-4o" delegate to agent "billing" when "invoices" }
        agent "billing" { prompt system model "gpt-4o" on_error "retry" max_retries 4 }""",
    scope=Scope.ELSEWHERE,
)


@RETRY_AMPLIFICATION.checks("agent")
def check(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    if not agent.hand_overs or program.resolve("agent", agent.name) is not declaration:
        return
    environments = set(program.environments_of(agent.name))
    if agent.retries:
        if finding := _finding(program, agent):
            yield finding
            return
        environments |= worst_case(program, agent.name).environments
    for environment in environments:
        if finding := _finding(program, program.agent_of(declaration, environment)):
            yield in_environment(
                program, environment, finding, _involved(program, agent.name, environment)
            )


def _finding(program: Program, agent: Agent) -> Finding | None:
    bounds = worst_case(program, agent.name, agent.environment).bounds if agent.retries else None
    if bounds is None or bounds.attempts <= _MOST_ATTEMPTS:
        return None
    count = f"{bounds.attempts:,}" if bounds.attempts < 10**15 else f"{bounds.attempts:.0e}"
    each_item = " for each item" if Figure.ATTEMPTS in bounds.per_item else ""
    return Finding(
        agent.max_retries.value_span,
        f"One request to {quoted(agent.name)} can cause {count} attempts{each_item}, because each "
        "of its retries repeats those of the agents it delegates to",
        "Retry at one level only.",
        tuple(
            Related(inner.max_retries.span, f"{quoted(name)} retries too")
            for name in agent.hand_overs[:5]
            if (inner := program.agent(name, agent.environment)) and inner.retries
        ),
    )


def _involved(program: Program, name: str, environment: Declaration) -> Iterator[str]:
    def changed_successors(each: str) -> list[str]:
        agent = program.agent(each, environment)
        successors = agent.successors if agent else []
        return [s for s in successors if environment in worst_case(program, s).environments]

    return reachable([name], changed_successors)
