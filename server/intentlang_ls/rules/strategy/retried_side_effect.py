"""Finds skills that failure handling can call again, and that are not known to be safe.

Retries and regenerations are counted from the callers down: an agent runs as often as its most
repeated caller, times its own attempts. Fallbacks are compared from the skills up, in `exposure`.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.model.idempotence import Idempotence, http_method
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.exposure import attempt_exposure, exposure, skill_names
from intentlang_ls.rules.marks import mark_fixes
from intentlang_ls.rules.overlays import in_environment, strategy_environments
from intentlang_ls.rules.rule import Finding, Level, Related, Rule, Scope

# Nested retries multiply, so counting stops here.
_MOST_RUNS = 10**9
_GOOD = """
    skill "refund" { description "Refund an order" input { order string } output { receipt string }
        tool http { method "POST" url "https://shop.example/refunds" } }
    agent "billing" { prompt system uses skill "refund" model "gpt-4o" }"""
RETRIED_SIDE_EFFECT = Rule(
    "retried-side-effect",
    Level.INFO,
    finds="A skill that is not known to be safe to repeat, where retries (also those of a caller), "
    "a fallback or a regenerated answer can call it again. It is a warning where the skill is "
    'marked `metadata { idempotent "false" }`.',
    consequence="An attempt that fails after the call repeats it, so a customer may be charged or "
    "refunded twice.",
    fixes='Mark the skill `idempotent "true"` or `"false"`. Only you can tell which, so '
    "`--unsafe-fixes` applies neither.",
    bad=_GOOD.replace('"gpt-4o"', '"gpt-4o" on_error "retry" max_retries 2'),
    good=_GOOD,
    scope=Scope.ELSEWHERE,
)


class _RunCount(NamedTuple):
    """Tells how often retries can run an agent in one request, by its worst callers."""

    runs: int
    # The nearest agent of that chain that retries.
    cause: str | None
    # The environments that may change the count.
    environments: frozenset[Declaration]


_RUNS_ONCE = _RunCount(runs=1, cause=None, environments=frozenset())


@RETRIED_SIDE_EFFECT.checks("agent")
def check_retries(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    if not agent.skills and not agent.script:
        return
    uses = [
        (skill, span)
        for skill, span in _skill_uses(agent)
        if program.idempotence(skill) not in (Idempotence.SAFE, None)
    ]
    if not uses or agent.damaged or program.resolve("agent", agent.name) is not declaration:
        return
    base = _run_count(program, agent.name, None)
    if base.cause or agent.most_regenerations:
        yield from (_repeated_use(program, agent, base, *use) for use in uses)
        return
    for environment in base.environments:
        count = _run_count(program, agent.name, environment)
        if count.cause:
            overlaid = program.agent_of(declaration, environment)
            for use in uses:
                finding = _repeated_use(program, overlaid, count, *use)
                yield in_environment(program, environment, finding, [agent.name, count.cause])


@RETRIED_SIDE_EFFECT.checks("agent")
def check_fallback(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    if not (agent.skills or agent.hand_overs or agent.script) or agent.damaged:
        return
    own = program.environments_of(agent.name)
    if not (agent.falls_back_to or own) or program.resolve("agent", agent.name) is not declaration:
        return
    # The fallback comes first, since it is seldom more than a stop-gap without skills.
    if not own and exposure(program, agent.falls_back_to).is_always_empty:
        return
    if attempt_exposure(program, agent.name, None).is_always_empty:
        return
    in_base = list(_repeated_by_fallback(program, agent))
    yield from in_base
    said = {each.message for each in in_base}
    for environment in exposure(program, agent.name).environments:
        overlaid = program.agent_of(declaration, environment)
        for finding in _repeated_by_fallback(program, overlaid):
            if finding.message not in said:
                involved = [agent.name, *overlaid.successors]
                yield in_environment(program, environment, finding, involved)


def _skill_uses(agent: Agent) -> list[tuple[str, Span]]:
    if agent.script is None:
        return [(skill.value, skill.value_span) for skill in agent.skills]
    calls = walk_script(agent.script, "use")
    return [(call.name, agent.declaration.span(call.node.values[0])) for call in calls]


def _repeated_use(
    program: Program, agent: Agent, count: _RunCount, skill: str, span: Span
) -> Finding:
    causes: dict[str, Related] = {}
    if count.cause and (cause := program.agent(count.cause, agent.environment)):
        causes["retries"] = Related(cause.max_retries.span, f"{quoted(cause.name)} retries")
    if agent.regenerations and agent.most_regenerations:
        causes["regenerations"] = Related(agent.regenerations.span, "has the answer written again")
    calls = count.runs * (agent.most_regenerations + 1)
    times = f"{calls:,}" if calls < _MOST_RUNS else f"over {_MOST_RUNS - 1:,}"
    declaration = program.resolve("skill", skill)
    method = http_method(declaration) if declaration else ""
    call = f"send the {method} of" if method in ("POST", "PATCH") else "call"
    message = f"{' and '.join(causes).capitalize()} can {call} {quoted(skill)} {times} times"
    finding = Finding(span, f"{message} in one request", related=tuple(causes.values()))
    return _with_advice(program, finding, skill, "move it out of what is repeated")


def _repeated_by_fallback(program: Program, agent: Agent) -> Iterator[Finding]:
    if agent.falls_back_to in ("", agent.name):
        return
    first = attempt_exposure(program, agent.name, agent.environment)
    again = exposure(program, agent.falls_back_to, agent.environment)
    backup, span = quoted(agent.falls_back_to), agent.fallback.value_span
    for shared, kind, level in (
        (first.unsafe & again.unsafe, "must not run twice", Level.WARNING),
        (first.unknown & again.unknown, "are not known to be safe to repeat", None),
    ):
        names = skill_names(program, shared)
        for skill in names:
            message = (
                f"The fallback {backup} can call {quoted(skill)} again, "
                f"after {quoted(agent.name)} has called it"
            )
            cure = "fall back to an agent that does not call it"
            yield _with_advice(program, Finding(span, message), skill, cure)
        if shared and not names:
            message = f"The fallback {backup} can call {shared.bit_count():,} skills again"
            advice = "`intentlang analyze` lists the calls of each."
            yield Finding(span, f"{message} that {kind}", advice, level=level)


def _with_advice(program: Program, finding: Finding, skill: str, cure: str) -> Finding:
    if program.idempotence(skill) is Idempotence.UNSAFE:
        advice = f'It is marked `idempotent "false"`, so {cure}.'
        return finding._replace(help=advice, level=Level.WARNING)
    advice = f'If that does no harm, mark the skill `idempotent "true"`. If it does, {cure}.'
    return finding._replace(help=advice, fixes=partial(mark_fixes, program, skill), cause=skill)


def _run_count(program: Program, name: str, environment: Declaration | None) -> _RunCount:
    """Returns how often an agent can run."""
    return program.memo.get_bottom_up(
        name,
        lambda each: ("run count", each, environment),
        lambda each: program.callers(each, environment),
        lambda members: _component_run_count(program, members, environment),
    )


def _component_run_count(
    program: Program, members: list[str], environment: Declaration | None
) -> _RunCount:
    """Counts the agents of a cycle as one, since other rules report the cycle itself."""
    callers = {caller for name in members for caller in program.callers(name, environment)}
    above = [_run_count(program, each, environment) for each in sorted(callers - set(members))]
    runs, cause, _ = max(above, key=lambda each: each.runs, default=_RUNS_ONCE)
    for name in sorted(members):
        if (outline := program.outline(name, environment)) and outline.retries:
            runs, cause = min(runs * (outline.retries + 1), _MOST_RUNS), name
    own = frozenset(each for name in members for each in _calling_environments(program, name))
    return _RunCount(runs, cause, own.union(*(each.environments for each in above)))


def _calling_environments(program: Program, name: str) -> Iterator[Declaration]:
    """Yields the environments that change this agent's strategy, or may make it a fallback."""
    yield from program.referrers("agent", name, by="environment")
    # An environment can also switch on a `fallback` that the caller itself names.
    for caller in program.referring_agents(name):
        yield from strategy_environments(program, caller)
