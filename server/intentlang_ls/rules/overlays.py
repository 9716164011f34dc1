"""Runs the strategy checks on the base program, and again under each environment."""

from collections.abc import Iterable, Iterator, Sequence

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import STRATEGIES, Agent
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.rule import Finding, Related, Rule, StrategyCheck

STRATEGY_KEYS = ("on_error", "max_retries", "fallback")


def check_strategy(
    program: Program, declaration: Declaration, checks: Sequence[StrategyCheck]
) -> Iterator[tuple[Rule, Finding]]:
    """Yields an agent's findings, and then those that only an environment has."""
    base = program.agent_of(declaration)
    in_base = _run(program, base, checks)
    for check, finding in in_base.items():
        yield check.rule, finding
    own = program.environments_of(base.name)
    of_fallback = program.environments_of(base.falls_back_to) if base.falls_back_to else []
    if not (own or of_fallback) or program.resolve("agent", base.name) is not declaration:
        return
    for environment in dict.fromkeys([*own, *of_fallback]):
        agent = program.agent_of(declaration, environment)
        due = checks if environment in own else [each for each in checks if each.with_fallback]
        for check, finding in _run(program, agent, due).items():
            if check not in in_base or in_base[check].message != finding.message:
                involved = [agent.name, *([agent.falls_back_to] if check.with_fallback else ())]
                yield check.rule, in_environment(program, environment, finding, involved)


def _run(
    program: Program, agent: Agent, checks: Sequence[StrategyCheck]
) -> dict[StrategyCheck, Finding]:
    if agent.on_error.value not in STRATEGIES:
        return {}
    falls_back = bool(agent.falls_back_to)
    return {
        check: finding
        for check in checks
        if (falls_back or not check.with_fallback) and (finding := check.run(program, agent))
    }


def in_environment(
    program: Program, environment: Declaration, finding: Finding, involved: Iterable[str]
) -> Finding:
    """Moves a finding that appears only in an environment to the override that causes it."""
    message = f"In environment {quoted(environment.name)}: {finding.message}"
    if finding.span.chunk is environment.chunk:
        return finding._replace(message=message)
    related = (Related(finding.span, "together with this"), *finding.related)
    span = first_override(program, environment, involved)
    return finding._replace(span=span, message=message, related=related)


def first_override(program: Program, environment: Declaration, agents: Iterable[str]) -> Span:
    """Returns the span of the first override of these agents, preferring one of a strategy."""
    overlays = program.overlays(environment)
    nodes = [node for name in agents for node in overlays.get(name, ())]
    if not nodes:
        return environment.name_span
    first = min(nodes, key=lambda node: (node.tokens[0].text not in STRATEGY_KEYS, node.start))
    return environment.span(first.values[-1])


def strategy_environments(program: Program, name: str) -> Iterator[Declaration]:
    """Yields the environments that change this agent's strategy."""
    for environment in program.environments_of(name):
        if any(
            node.tokens[0].text in STRATEGY_KEYS for node in program.overlays(environment)[name]
        ):
            yield environment
