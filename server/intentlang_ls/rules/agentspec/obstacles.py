"""Finds what cannot work on AgentSpec's server, and tells a project that names no runtime once."""

from collections.abc import Iterator
from functools import partial

from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.agentspec import TOKENS_RESERVED, Client, client_of, unusable_tool
from intentlang_ls.model.agentspec_obstacles import (
    is_in_effect,
    needs_budget,
    needs_model,
    with_foreign_model,
    with_model_list,
    with_small_budget,
    with_unusable_tool,
)
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.edits import remove
from intentlang_ls.rules.rule import Edit, Finding, Fix, Level, Related, Rule, Scope
from intentlang_ls.syntax.tree import string_literal

WRONG_PROVIDER = Rule(
    "agentspec-wrong-provider",
    Level.ERROR,
    finds="A model of another provider than that of the agent whose name sorts first.",
    consequence="AgentSpec's server has one client for all agents. It asks that provider for the "
    "model, so each call fails. Names sort by their bytes: `Z` comes before `a`.",
    bad="""
        agent "billing" { prompt system model "gpt-4o" }
        agent "triage" { prompt system model "claude-haiku-4-5" }""",
    good="""
        agent "billing" { prompt system model "gpt-4o" }
        agent "triage" { prompt system model "gpt-4o-mini" }""",
    scope=Scope.AGENTSPEC,
    depends_on_importers=True,
)
MODEL_LIST = Rule(
    "agentspec-model-list",
    Level.ERROR,
    finds="`models [...]` in an agent whose model is called.",
    consequence="AgentSpec's server makes one call with an empty model name, which fails.",
    fixes="Keep the first model.",
    bad='agent "triage" { prompt system models ["gpt-4o", "gpt-4o-mini"] }',
    good='agent "triage" { prompt system model "gpt-4o" }',
    scope=Scope.AGENTSPEC,
)
TOKEN_BUDGET = Rule(
    "agentspec-token-budget",
    Level.ERROR,
    finds=f"A `token_budget` under {TOKENS_RESERVED:,}.",
    consequence="AgentSpec's server calls no model, and replies with HTTP 200 and no text.",
    fixes="Remove the attribute.",
    bad='agent "triage" { prompt system model "gpt-4o" token_budget 2000 }',
    good='agent "triage" { prompt system model "gpt-4o" token_budget 20000 }',
    scope=Scope.AGENTSPEC,
)
UNUSABLE_TOOL = Rule(
    "agentspec-unusable-tool",
    Level.ERROR,
    finds="A skill with `tool command`, or with `execution` in place of a tool.",
    consequence="Each call of the skill fails on AgentSpec's server. The model answers without its "
    "result, and the caller gets HTTP 200.",
    bad="""
        skill "track" { description "Finds a parcel" input { id string } output { place string }
            tool command { binary "track" } }""",
    good="""
        skill "track" { description "Finds a parcel" input { id string } output { place string }
            tool http { method "GET" url "https://parcels.example.com/track" } }""",
    scope=Scope.AGENTSPEC,
)
UNNAMED_RUNTIME = Rule(
    "unnamed-runtime",
    Level.INFO,
    finds="A program that would break on AgentSpec's server. It gets one note, in its root file.",
    consequence="The program passes `check` and its dry runs, and fails once it is deployed there.",
    bad='agent "triage" { prompt system models ["gpt-4o", "gpt-4o-mini"] }',
    good='agent "triage" { prompt system model "gpt-4o" }',
    scope=Scope.UNNAMED,
    depends_on_importers=True,
)


@WRONG_PROVIDER.checks_among(with_foreign_model)
def check_provider(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent, client = program.agent_of(declaration), client_of(program)
    if client and (first := program.agent(client.agent)) and needs_model(program, declaration):
        related = (Related(first.models.span, "this chooses the provider of every agent"),)
        advice = "Use models of one provider, or put a proxy in front of them."
        yield Finding(agent.models.value_span, _sent_elsewhere(agent, client), advice, related)


@MODEL_LIST.checks_among(with_model_list)
def check_model_list(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    if needs_model(program, declaration):
        yield Finding(
            agent.models.span,
            f"AgentSpec sends an empty model name for `models [...]`, so each call of "
            f"{quoted(agent.name)} fails",
            "Name one `model`. A proxy can try the others.",
            fixes=partial(_keep_first_model, agent),
        )


@TOKEN_BUDGET.checks_among(with_small_budget)
def check_budget(program: Program, declaration: Declaration) -> Iterator[Finding]:
    agent = program.agent_of(declaration)
    if needs_budget(program, declaration):
        yield Finding(
            agent.token_budget.span,
            f"AgentSpec makes no call with a `token_budget` under {TOKENS_RESERVED:,}, so "
            f"{quoted(agent.name)} answers with no text",
            f"Allow {TOKENS_RESERVED:,} tokens more than the turns before the last one use.",
            fixes=partial(_remove_budget, agent),
        )


@UNUSABLE_TOOL.checks_among(with_unusable_tool)
def check_tool(program: Program, skill: Declaration) -> Iterator[Finding]:
    if is_in_effect(program, skill) and (tool := unusable_tool(skill)):
        is_command = tool.kind == "tool_command"
        cause = "refuses every `tool command`" if is_command else "does not read `execution`"
        span = skill.span(tool)
        yield Finding(
            span.between(span.start, tool.tokens[1 if is_command else 0].end),
            f"AgentSpec {cause}, so each call of {quoted(skill.name)} fails",
            "Serve it with `tool http` or `tool mcp`.",
        )


@UNNAMED_RUNTIME.checks_among(lambda program: filter(None, [program.header]))
def check_unnamed(program: Program, header: Declaration) -> Iterator[Finding]:
    if causes := list(_causes(program)):
        yield Finding(
            header.name_span,
            f"This program would break on AgentSpec's server, which {listed(causes, 'and')}",
            'Set `runtime = "agentspec"` in intentlang.toml to see each place, or '
            '`runtime = "documented"` if you deploy elsewhere.',
        )


def _causes(program: Program) -> Iterator[str]:
    """Yields each kind of obstacle that the program has. It looks no further than the first."""
    elsewhere = (each for each in with_foreign_model(program) if needs_model(program, each))
    if (client := client_of(program)) and (first := next(elsewhere, None)):
        yield f"sends {quoted(program.agent_of(first).models.value[0])} to {client.provider}"
    if any(needs_model(program, each) for each in with_model_list(program)):
        yield "cannot read `models [...]`"
    if any(needs_budget(program, each) for each in with_small_budget(program)):
        yield f"makes no call with a `token_budget` under {TOKENS_RESERVED:,}"
    skills = (each for each in with_unusable_tool(program) if is_in_effect(program, each))
    if tool := next(map(unusable_tool, skills), None):
        yield "refuses `tool command`" if tool.kind == "tool_command" else "runs no `execution`"


def _sent_elsewhere(agent: Agent, client: Client) -> str:
    model, first = quoted(agent.models.value[0]), quoted(client.agent)
    if client.is_guessed:
        return (
            f"AgentSpec probably sends {model} to {client.provider}: all agents share the provider "
            f"of {first}, which sorts first and leaves that choice to the deployment's variables"
        )
    return (
        f"AgentSpec sends {model} to {client.provider}: all agents share the provider of {first}, "
        "whose name sorts first"
    )


def _keep_first_model(agent: Agent) -> Iterator[Fix]:
    model = agent.models.value[0]
    edit = Edit(agent.models.span, f"model {string_literal(model)}")
    yield Fix(f"Use only {quoted(model)}", [edit])


def _remove_budget(agent: Agent) -> Iterator[Fix]:
    yield Fix("Remove `token_budget`", [remove(agent.token_budget.span)])
