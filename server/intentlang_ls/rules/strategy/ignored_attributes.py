"""Finds a `fallback` or `max_retries` that the agent's `on_error` never uses.

Throughout, `key` is the attribute, and `needs` is the value of `on_error` that would use it.
"""

from collections.abc import Iterator
from typing import Any

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent, AttributeValue
from intentlang_ls.model.program import Program
from intentlang_ls.rules.agent_edits import leads_to, remove_attribute, set_attribute
from intentlang_ls.rules.edits import insert_after
from intentlang_ls.rules.gateway import harmless_gateway_fixes
from intentlang_ls.rules.repeats import repeats_of_setting
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Related, Rule, Scope

IGNORED_FALLBACK = Rule(
    "ignored-fallback",
    Level.WARNING,
    finds="A `fallback` while `on_error` is absent, `retry` or `fail`, in every environment.",
    consequence="The backup is never called. One agent cannot retry and then fall back: that takes "
    "a second agent, a gateway, which the fix writes.",
    fixes="Add a gateway, switch `on_error`, or remove the attribute.",
    bad="""
        agent "triage" { prompt system model "gpt-4o"
            on_error "retry" max_retries 2 fallback "spare" }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
    good="""
        agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 2 }
        agent "triage-gateway" { prompt system model "gpt-4o" on_error "fallback" fallback "spare"
            on input { delegate to triage } }
        agent "spare" { prompt system model "claude-haiku-latest" }""",
    tag="faded",
    scope=Scope.ELSEWHERE,
)
IGNORED_MAX_RETRIES = Rule(
    "ignored-max-retries",
    Level.WARNING,
    finds="`max_retries` above 0 while `on_error` is absent, `fail` or `fallback`, in every "
    "environment.",
    consequence="The agent gets one attempt, however many retries the file seems to give it.",
    fixes="Add a gateway, switch `on_error`, or remove the attribute.",
    bad='agent "triage" { prompt system model "gpt-4o" max_retries 3 }',
    good='agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 3 }',
    tag="faded",
    scope=Scope.ELSEWHERE,
)


@IGNORED_FALLBACK.checks_strategy()
def check_fallback(program: Program, agent: Agent) -> Finding | None:
    if not agent.fallback.value or not _is_ignored(program, agent, "fallback", "fallback"):
        return None
    effect = f"never falls back to {quoted(agent.fallback.value)}"
    return _finding(program, agent, "fallback", "fallback", effect)


@IGNORED_MAX_RETRIES.checks_strategy()
def check_max_retries(program: Program, agent: Agent) -> Finding | None:
    if agent.max_retries.value <= 0 or not _is_ignored(program, agent, "max_retries", "retry"):
        return None
    return _finding(program, agent, "max_retries", "retry", "never retries")


def _is_ignored(program: Program, agent: Agent, key: str, needs: str) -> bool:
    setting: AttributeValue[Any] = getattr(agent, key)
    if agent.on_error.value == needs or (agent.damaged and agent.on_error.node is None):
        return False
    if agent.environment:
        return setting.owner is agent.environment and not agent.damaged
    overlaid = (program.agent_of(agent.declaration, e) for e in program.environments_of(agent.name))
    return not any(
        (each.on_error.value == needs and getattr(each, key) == setting)
        or (each.environment and each.environment.damaged)
        for each in overlaid
    )


def _finding(program: Program, agent: Agent, key: str, needs: str, effect: str) -> Finding:
    strategy = agent.on_error
    cause = f"is {quoted(strategy.value)}{'' if strategy.node else ' by default'}"
    advice = f'Set `on_error "{needs}"`, or remove it.'
    if strategy.value != "fail":
        advice = "One agent cannot retry and then fall back: put a gateway agent in front of it."
    return Finding(
        getattr(agent, key).span,
        f"Agent {quoted(agent.name)} {effect}: `{key}` is ignored because `on_error` {cause}",
        advice + repeats_of_setting(program, agent, "on_error", needs).advice,
        (Related(strategy.span, "the strategy in effect"),) if strategy.node else (),
        lambda: _fixes(program, agent, key, needs),
    )


def _fixes(program: Program, agent: Agent, key: str, needs: str) -> Iterator[Fix]:
    backup = agent.fallback.value
    if agent.on_error.value != "fail":
        yield from harmless_gateway_fixes(program, agent, backup)
    can_switch = needs == "retry" or not leads_to(program, backup, agent.name)
    if can_switch:
        switch = Fix(f'Switch to `on_error "{needs}"`', _switch(program, agent, key, needs))
        yield from repeats_of_setting(program, agent, "on_error", needs).allowed([switch])
    yield Fix(f"Remove `{key}`", remove_attribute(program, agent, key))


def _switch(program: Program, agent: Agent, key: str, needs: str) -> list[Edit]:
    """Switches the strategy, and removes what the old one used, or its fix would switch back."""
    if agent.environment and agent.on_error.owner is not agent.environment:
        edits = [insert_after(getattr(agent, key).span, f'on_error "{needs}"')]
    else:
        edits = [set_attribute(program, agent, "on_error", needs)]
    old_key = "fallback" if needs == "retry" else "max_retries"
    if agent.on_error.value != "fail" and not _is_kept_in_effect(program, agent, old_key):
        edits += remove_attribute(program, agent, old_key)
    return edits


def _is_kept_in_effect(program: Program, agent: Agent, key: str) -> bool:
    """Tells whether an environment sets the agent's present strategy itself, and inherits `key`."""
    overlaid = (program.agent_of(agent.declaration, e) for e in program.environments_of(agent.name))
    return agent.environment is None and any(
        each.on_error.owner is each.environment
        and each.on_error.value == agent.on_error.value
        and getattr(each, key) == getattr(agent, key)
        for each in overlaid
    )
