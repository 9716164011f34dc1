"""Finds the attributes that AgentSpec's server passes over."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import STRATEGIES
from intentlang_ls.model.agentspec import unusable_tool
from intentlang_ls.model.agentspec_obstacles import is_delegate, is_step
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.indexed import tool_of
from intentlang_ls.model.pipeline import read_steps
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.rule import Finding, Level, Rule, Scope
from intentlang_ls.syntax.tree import Node

IGNORED = Rule(
    "agentspec-ignored",
    Level.WARNING,
    finds="What AgentSpec's server passes over: `on_error`, `max_retries`, `fallback`, `timeout`, "
    "`strategy`, `delegate` rules, `validate`, guardrails, budgets, environments, the `on input` "
    "of a delegate or a step, and a step's `when`, `parallel` and wait for a later step.",
    consequence="The file promises a protection that is not there. A proxy in front of the "
    "providers can retry, fall back and time out instead.",
    bad='agent "triage" { prompt system model "gpt-4o" on_error "retry" max_retries 2 }',
    good='agent "triage" { prompt system model "gpt-4o" }',
    tag="faded",
    scope=Scope.AGENTSPEC,
)

_AT_A_PROXY = "Remove it, and have a proxy in front of the providers do this."
_IN_THE_CALLER = "Remove it, and check the answer in the caller."
# Each attribute of an agent has its spelling, what happens instead, and advice.
_OF_AGENTS = {
    "on_error": ("`on_error`", "the error goes to the caller", _AT_A_PROXY),
    "max_retries": ("`max_retries`", "the agent gets one attempt", _AT_A_PROXY),
    "fallback": ("`fallback`", "no other agent takes over", _AT_A_PROXY),
    "timeout": ("`timeout`", "it waits for as long as a call takes", _AT_A_PROXY),
    "strategy": ("`strategy`", "every agent runs as `react`", "Remove it."),
    "delegate": (
        "`delegate` rules",
        "the agent answers itself",
        "Hand over with `delegate to` in an `on input` block.",
    ),
    "validate": ("`validate`", "the first answer is returned unchecked", _IN_THE_CALLER),
    "guardrail": ("guardrails", "the answer is not filtered", _IN_THE_CALLER),
    "budget_daily": ("`budget daily`", "spending has no limit", "Set a limit at the provider."),
    "budget_monthly": ("`budget monthly`", "spending has no limit", "Set a limit at the provider."),
}


@IGNORED.checks("agent")
def check_agent(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    # These say just what the server does, or have a finding of their own.
    is_harmless = {
        "on_error": agent.on_error.value == "fail" or agent.on_error.value not in STRATEGIES,
        "max_retries": agent.max_retries.value <= 0,
        "fallback": not agent.fallback.value,
        "strategy": agent.strategy.value == "react",
    }
    for node in declaration.node.all(*_OF_AGENTS):
        if node in declaration.attributes and not is_harmless.get(node.kind):
            yield _finding(declaration, node, *_OF_AGENTS[node.kind])
    if block := declaration.node.last("on_input"):
        in_pipeline = is_step(program, agent.name)
        if in_pipeline or is_delegate(program, agent.name):
            yield _finding(
                declaration,
                block,
                f"`on input` where {quoted(agent.name)} is a "
                + ("step" if in_pipeline else "delegate"),
                "it calls the agent's model instead",
                "Only the agent that is asked runs its block, so move the statements there.",
            )


@IGNORED.checks("skill")
def check_skill(program: Program, skill: Declaration) -> Iterator[Finding]:
    tool = tool_of(skill)
    if tool and not unusable_tool(skill) and (timeout := tool.last("timeout")):
        advice = "Remove it, and have the tool limit its own time."
        yield _finding(skill, timeout, "a tool's `timeout`", "the call may take longer", advice)


@IGNORED.checks("environment")
def check_environment(program: Program, environment: Declaration) -> Iterator[Finding]:
    if environment.node.all("overlay"):
        yield Finding(
            environment.name_span,
            "AgentSpec ignores environments: its server applies none of these overrides",
            "Write the values that you deploy in the declarations themselves.",
        )


@IGNORED.checks("pipeline")
def check_pipeline(program: Program, pipeline: Declaration) -> Iterator[Finding]:
    steps = read_steps(pipeline)
    later = set(steps)
    for step in steps.values():
        later.remove(step.name)
        for need in (each for each in step.depends_on if each.value in later):
            name, needed = quoted(step.name), quoted(need.value)
            yield Finding(
                pipeline.span(need),
                f"AgentSpec runs steps in file order, so {name} runs before {needed}",
                f"Move {needed} above {name}.",
            )
        if when := step.node.last("when"):
            yield _finding(pipeline, when, "a step's `when`", "the step always runs", "Remove it.")
        if (parallel := step.node.last("parallel")) and text_of(parallel) == "true":
            yield _finding(pipeline, parallel, "`parallel`", "steps run one by one", "Remove it.")


def _finding(owner: Declaration, node: Node, what: str, effect: str, advice: str) -> Finding:
    """Reports an attribute. Of a block, it marks only the words before the brace."""
    span = owner.span(node)
    head = span.text.partition("{")[0].rstrip() if node.kind in ("on_input", "validate") else None
    span = span.between(span.start, span.start + len(head)) if head else span
    return Finding(span, f"AgentSpec ignores {what}: {effect}", advice)
