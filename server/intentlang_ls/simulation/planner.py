"""Copies from a live program the plan of a dry run."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from intentlang_ls.common.durations import parse_duration
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import Agent, AttributeValue
from intentlang_ls.model.agentspec import (
    client_of,
    is_at_home,
    unusable_tool,
    written_models,
)
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.behaviour import normal_expression
from intentlang_ls.model.idempotence import Idempotence
from intentlang_ls.model.pipeline import dependencies, layers, read_steps
from intentlang_ls.model.program import Program
from intentlang_ls.model.script import Statement
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.scenario.breaker_limits import BreakerLimits
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.plan import (
    AgentPlan,
    BranchPlan,
    Condition,
    Located,
    Location,
    PipelinePlan,
    Plan,
    ProgramFacts,
    SkillFacts,
    StatementPlan,
    StepPlan,
)

T = TypeVar("T")


def all_subjects(program: Program) -> list[Subject]:
    return [
        Subject(each.kind, each.name)
        for kind in ("agent", "pipeline")
        for each in program.all(kind)
    ]


def build_plan(
    program: Program,
    subjects: Sequence[Subject],
    environment: str = "",
    breakers: BreakerLimits | None = None,
    *,
    is_shallow: bool = False,
) -> Plan:
    """Returns the plan of these subjects as it is written, before any runtime rewrites it.

    A shallow plan stops at the agents that a subject's `on input` or its steps ask. It is only for
    a rewrite that goes no further.

    Raises `UserError` where a subject leads to an agent that is missing or has no model.
    """
    overlay = program.resolve("environment", environment)
    pipelines = {
        name: _pipeline_plan(declaration)
        for kind, name in subjects
        if kind == "pipeline" and (declaration := program.resolve(kind, name))
    }
    starts = [name for kind, name in subjects if kind == "agent"]
    starts += [name for pipeline in pipelines.values() for name in pipeline.agents]
    agents: dict[str, AgentPlan] = {}
    asked = {name for kind, name in subjects if kind == "agent"}

    def successors(name: str) -> list[str]:
        if not is_shallow:
            return agents[name].successors
        return agents[name].hand_overs if name in asked and not agents[name].is_router else []

    for name in reachable(starts, successors):
        agent = program.agent(name, overlay)
        if agent is None:
            raise UserError(f"the agent {quoted(name)} is in none of the files that can be read")
        if agent.script is None and not agent.models.value:
            raise UserError(f"the agent {quoted(name)} has no model")
        agents[name] = _agent_plan(agent)
        if overlay and name in program.overlays(overlay):
            base = _agent_plan(program.agent_of(agent.declaration))
            agents[name] = replace(agents[name], base=base)
    facts = _program_facts(program, agents.values())
    skills = dict.fromkeys(skill for agent in agents.values() for skill in agent.called_skills)
    return Plan(
        tuple(subjects),
        agents,
        pipelines,
        {skill: facts.skills[skill].timeout for skill in skills},
        breakers or BreakerLimits(),
        idempotence={skill: facts.skills[skill].idempotence for skill in skills},
        program=facts,
    )


def _program_facts(program: Program, agents: Collection[AgentPlan]) -> ProgramFacts:
    client = client_of(program)
    models = (model for agent in agents for model in (agent.base or agent).models.value)
    # Most programs have one provider, and a hover then need not read every agent.
    is_uniform = client and not client.is_guessed and all(is_at_home(x, client) for x in models)
    skills = dict.fromkeys(
        skill
        for agent in agents
        for skill in (*agent.called_skills, *(each.value for each in agent.skills))
    )
    return ProgramFacts(
        client,
        () if is_uniform else written_models(program),
        {skill: _skill_facts(program, skill) for skill in skills},
    )


def _skill_facts(program: Program, name: str) -> SkillFacts:
    skill = program.resolve("skill", name)
    tool = unusable_tool(skill) if skill else None
    return SkillFacts(
        _tool_timeout(skill),
        program.idempotence(name) or Idempotence.UNKNOWN,
        Located(tool.kind, _locate(skill.span(tool))) if skill and tool else None,
        is_mcp=bool(skill and skill.node.last("tool_mcp")),
    )


def _locate(span: Span) -> Location:
    line, column = span.file.document.position(span.chunk, span.start)
    return Location(span.file.path, line + 1, column + 1)


def _agent_plan(agent: Agent) -> AgentPlan:
    location = _locate(agent.declaration.name_span)

    def located(attribute: AttributeValue[T]) -> Located[T]:
        if attribute.node is None:
            return Located(attribute.value, location, is_written=False)
        return Located(attribute.value, _locate(attribute.span))

    return AgentPlan(
        name=agent.name,
        location=location,
        on_error=located(agent.on_error),
        max_retries=located(agent.max_retries),
        fallback=located(agent.fallback),
        timeout=located(agent.timeout),
        max_turns=located(agent.max_turns),
        token_budget=located(agent.token_budget),
        strategy=located(agent.strategy),
        models=located(agent.models),
        regenerations=located(agent.regenerations) if agent.regenerations else None,
        skills=tuple(map(located, agent.skills)),
        delegates=tuple(map(located, agent.delegates)),
        script=None if agent.script is None else _script_plan(agent.declaration, agent.script),
        daily_budget=_daily_budget(agent.declaration),
        lists_models=bool(agent.models.node and agent.models.node.kind == "models"),
    )


def _daily_budget(agent: Declaration) -> float:
    with suppress(ValueError):
        return float(text_of(agent.node.last("budget_daily")))
    return 0


def _script_plan(owner: Declaration, script: Iterable[Statement]) -> tuple[StatementPlan, ...]:
    statements = []
    for statement in script:
        branches = []
        for arm in statement.arms:
            condition = None
            if statement.kind == "if" and arm.condition is not None:
                condition = Condition(normal_expression(arm.span.text), arm.condition)
            branches.append(BranchPlan(condition, _script_plan(owner, arm.body), _locate(arm.span)))
        location = _locate(owner.span(statement.node))
        statements.append(
            StatementPlan(statement.kind, statement.name, tuple(branches), location, statement.loop)
        )
    return tuple(statements)


def _pipeline_plan(pipeline: Declaration) -> PipelinePlan:
    needs = dependencies(read_steps(pipeline))
    planned = tuple(
        tuple(
            StepPlan(
                step.name,
                step.agent,
                bool(step.node.last("when")),
                _locate(pipeline.span(step.node)),
                tuple(needs[step.name]),
                gets_request=not (needs[step.name] or step.node.last("input")),
                depends_on_location=_locate(
                    pipeline.span(step.node.last("depends_on") or step.node)
                ),
            )
            for step in layer
        )
        for layer in layers(pipeline)
    )
    return PipelinePlan(pipeline.name, _locate(pipeline.name_span), planned)


def _tool_timeout(skill: Declaration | None) -> Located[int] | None:
    tool = (
        skill.node.last("tool_mcp", "tool_http", "tool_command", "tool_inline") if skill else None
    )
    node = tool.last("timeout") if tool else None
    ms = parse_duration(text_of(node))
    if skill is None or node is None or ms is None or ms <= 0:
        return None
    return Located(ms, _locate(skill.span(node)))
