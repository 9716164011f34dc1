"""Finds POST and PATCH skills that retries can call more than once in a request.

An agent runs as often as its most repeated caller, times its own attempts. The counts are computed
from the callers down, one strongly connected component at a time, and kept in the program's memo.
"""

from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.overlays import STRATEGY_KEYS, in_environment
from intentlang_ls.rules.rule import Finding, Level, Related, Rule

_TOOLS = [kind for kind, attribute in BLOCKS["skill"].items() if attribute.group == "tool"]
_METHODS = ("POST", "PATCH")
# Nested retries multiply, so counting stops here.
_MOST_RUNS = 10**9
_GOOD = """
    skill "refund" { description "Refund an order" input { order string } output { receipt string }
        tool http { method "POST" url "https://shop.example/refunds" } }
    agent "billing" { prompt system uses skill "refund" model "gpt-4o" }"""
RETRIED_SIDE_EFFECT = Rule(
    "retried-side-effect",
    Level.INFO,
    finds="A skill that sends a POST or PATCH request, in an agent that retries or that a caller's "
    "retries run again.",
    consequence="An attempt that fails after the call repeats it, so a customer may be charged or "
    "refunded twice.",
    bad=_GOOD.replace('"gpt-4o"', '"gpt-4o" on_error "retry" max_retries 2'),
    good=_GOOD,
)


class _RunCount(NamedTuple):
    """Tells how often retries can run an agent in one request, by its worst callers."""

    runs: int
    # The nearest agent of that chain that retries.
    cause: Agent | None
    # The environments that may change the count.
    environments: frozenset[Declaration]


_RUNS_ONCE = _RunCount(runs=1, cause=None, environments=frozenset())


@RETRIED_SIDE_EFFECT.checks("agent")
def check(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    if not agent.skills and not agent.script:
        return
    uses = [
        (skill, method, span)
        for skill, span in _skill_uses(agent)
        if (method := _method(program, skill)) in _METHODS
    ]
    if not uses or agent.damaged or program.resolve("agent", agent.name) is not declaration:
        return
    base = _repeats(program, agent.name, None)
    for environment in [None] if base.cause else base.environments:
        runs, cause, _ = _repeats(program, agent.name, environment)
        if cause is None:
            continue
        count = f"{runs:,}" if runs < _MOST_RUNS else f"over {_MOST_RUNS - 1:,}"
        for skill, method, span in uses:
            finding = Finding(
                span,
                f"Retries can send the {method} of {quoted(skill)} {count} times in one request",
                "Make the call safe to repeat, or move it out of what is retried.",
                (Related(cause.max_retries.span, f"{quoted(cause.name)} retries"),),
            )
            involved = [agent.name, cause.name]
            yield (
                in_environment(program, environment, finding, involved) if environment else finding
            )


def _skill_uses(agent: Agent) -> list[tuple[str, Span]]:
    if agent.script is None:
        return [(skill.value, skill.value_span) for skill in agent.skills]
    calls = walk_script(agent.script, "use")
    return [(call.name, agent.declaration.span(call.node.values[0])) for call in calls]


def _method(program: Program, name: str) -> str:
    def read() -> str:
        skill = program.resolve("skill", name)
        tool = skill.node.last(*_TOOLS) if skill else None
        return text_of(tool.last("method")).upper() if tool else ""

    return program.memo.get(("method", name), read)


def _callers(program: Program, name: str, environment: Declaration | None) -> list[str]:
    names = {each.name for each in program.referrers("agent", name, by="agent")}
    names.update(program.overlays(environment) if environment else ())
    agents = (program.agent(each, environment) for each in sorted(names))
    return [agent.name for agent in agents if agent and name in agent.successors]


def _repeats(program: Program, name: str, environment: Declaration | None) -> _RunCount:
    """Returns how often an agent can run."""
    return program.memo.get_bottom_up(
        name,
        lambda each: ("repeats", each, environment),
        lambda each: _callers(program, each, environment),
        lambda members: _component_repeats(program, members, environment),
    )


def _component_repeats(
    program: Program, members: list[str], environment: Declaration | None
) -> _RunCount:
    """Counts the agents of a cycle as one, since other rules report the cycle itself."""
    callers = {caller for name in members for caller in _callers(program, name, environment)}
    above = [_repeats(program, each, environment) for each in sorted(callers - set(members))]
    runs, cause, _ = max(above, key=lambda each: each.runs, default=_RUNS_ONCE)
    for name in sorted(members):
        if (agent := program.agent(name, environment)) and agent.retries:
            runs, cause = min(runs * (agent.retries + 1), _MOST_RUNS), agent
    own = frozenset(each for name in members for each in _strategy_environments(program, name))
    return _RunCount(runs, cause, own.union(*(each.environments for each in above)))


def _strategy_environments(program: Program, name: str) -> Iterator[Declaration]:
    """Yields the environments that change this agent's strategy, or make it a fallback."""
    for environment in program.referrers("agent", name, by="environment"):
        overrides = program.overlays(environment).get(name)
        if not overrides or any(node.tokens[0].text in STRATEGY_KEYS for node in overrides):
            yield environment
