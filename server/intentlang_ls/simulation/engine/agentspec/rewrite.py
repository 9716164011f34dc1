"""Turns a written plan into the one that AgentSpec's server follows.

Whatever is passed over stays in the plan as a `Departure`, so that a trace can link to it.
"""

from collections.abc import Iterator
from dataclasses import replace

from intentlang_ls.model.agent import bare_model, is_provider_guessed, provider_of
from intentlang_ls.model.agentspec import TOKENS_RESERVED, Client, is_at_home
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.model.provider_models import provider_lacks
from intentlang_ls.scenario.profile import Sdk
from intentlang_ls.simulation.plan import (
    AgentPlan,
    Departure,
    DepartureKind,
    Located,
    PipelinePlan,
    Plan,
    SkillFacts,
)

# OpenAI's and Ollama's clients make no retry.
_SDKS = {"anthropic": Sdk(retries=2, backoff=500)}


def rewrite(plan: Plan) -> Plan:
    asked = [name for kind, name in plan.subjects if kind == "agent"]
    blocks = {name: script for name in asked if (script := plan.agents[name].script)}
    called = {each.name for script in blocks.values() for each in walk_script(script, "delegate")}
    called.update(name for pipeline in plan.pipelines.values() for name in pipeline.agents)
    agents = {
        name: _agent(plan, plan.agents[name], runs_block=name in blocks, is_called=name in called)
        for name in (*asked, *sorted(called))
    }
    used = dict.fromkeys(skill for agent in agents.values() for skill in agent.called_skills)
    skills = {name: plan.program.skills[name] for name in used}
    return replace(
        plan,
        agents=agents,
        pipelines={name: _in_file_order(each) for name, each in plan.pipelines.items()},
        tool_timeouts=dict.fromkeys(skills),
        idempotence={name: each.idempotence for name, each in skills.items()},
        sdks=_SDKS,
        skill_departures={
            name: departure
            for name, each in skills.items()
            if (departure := _skill_departure(name, each))
        },
    )


def _agent(plan: Plan, written: AgentPlan, *, runs_block: bool, is_called: bool) -> AgentPlan:
    """Returns an agent as it runs where it is asked directly, or called, or both."""
    agent = written.base or written
    model, sent_elsewhere = _model(plan, agent)
    uses_skill = any(walk_script(agent.script or (), "use"))
    return replace(
        agent,
        on_error=replace(agent.on_error, value="fail"),
        timeout=None,
        strategy=replace(agent.strategy, value="react"),
        models=replace(agent.models, value=(model,)),
        regenerations=None,
        skills=agent.skills if is_called or not runs_block else (),
        delegates=(),
        script=agent.script if runs_block else None,
        daily_budget=0,
        converses_too=runs_block and (is_called or uses_skill),
        departures=(*_departures(written), *filter(None, [sent_elsewhere])),
    )


def _model(plan: Plan, agent: AgentPlan) -> tuple[str, Departure | None]:
    """Returns the model as the one client asks for it, and the departure if that is another."""
    names, location = agent.models.value, agent.models.location
    model = "" if agent.lists_models or len(names) != 1 else names[0]
    client = plan.program.client or Client(agent.name, provider_of(model), is_guessed=False)
    if is_at_home(model, client):
        return model, None
    sent = f"{client.provider}/{bare_model(model)}"
    if not model:
        return sent, Departure(DepartureKind.MODEL_LIST, location, refusal="invalid_request")
    if provider_lacks(client.provider, bare_model(model), plan.program.models):
        refusal = "invalid_request"
    elif is_provider_guessed(model) and provider_of(model) == client.provider:
        return model, None
    else:
        refusal = ""
    return sent, Departure(DepartureKind.PROVIDER, location, model, client=client, refusal=refusal)


def _departures(written: AgentPlan) -> Iterator[Departure]:
    """Yields what the manual would have this agent do, under the scenario's environment."""
    agent = written.base or written
    for key in "models", "max_turns", "token_budget":
        override: Located[object] = getattr(written, key)
        if override.value != getattr(agent, key).value:
            yield Departure(DepartureKind.ENVIRONMENT, override.location)
    if agent.script:
        yield Departure(DepartureKind.BLOCK, agent.script[0].location, agent.name)
    if written.is_router:
        yield Departure(DepartureKind.DELEGATE_RULES, written.delegates[0].location)
    if written.strategy.value != "react":
        yield Departure(DepartureKind.STRATEGY, written.strategy.location)
    if agent.token_budget.value < TOKENS_RESERVED:
        yield Departure(DepartureKind.TOKEN_BUDGET, agent.token_budget.location)
    if written.regenerations and not written.is_router:
        yield Departure(DepartureKind.VALIDATE, written.regenerations.location)
    if written.retries:
        yield Departure(DepartureKind.RETRIES, written.max_retries.location)
    if written.falls_back_to:
        yield Departure(DepartureKind.FALLBACK, written.fallback.location)
    if timeout := written.timeout:
        yield Departure(DepartureKind.TIMEOUT, timeout.location, timeout_ms=timeout.value)


def _skill_departure(name: str, skill: SkillFacts) -> Departure | None:
    if tool := skill.unusable_tool:
        if tool.value == "execution":
            return Departure(DepartureKind.EXECUTION, tool.location, name, refusal="tool_error")
        return Departure(DepartureKind.COMMAND, tool.location, name, refusal="permission_denied")
    if timeout := skill.timeout:
        return Departure(DepartureKind.TOOL_TIMEOUT, timeout.location, name, timeout.value)
    return None


def _in_file_order(pipeline: PipelinePlan) -> PipelinePlan:
    """Returns the pipeline with one step in each layer. No `when` is read."""
    layer_of = {step.name: number for number, layer in enumerate(pipeline.layers) for step in layer}
    steps = sorted((x for layer in pipeline.layers for x in layer), key=lambda x: x.location[1:])
    layers, done, latest = [], set[str](), -1
    for step in steps:
        departure = None
        if not done.issuperset(step.depends_on):
            location = step.depends_on_location or step.location
            departure = Departure(DepartureKind.STEP_ORDER, location, step.name)
        elif layer_of[step.name] <= latest:  # By the manual it would have started earlier.
            departure = Departure(DepartureKind.STEP_ORDER, step.location, step.name)
        layers.append((step._replace(has_condition=False, depends_on=(), departure=departure),))
        done.add(step.name)
        latest = max(latest, layer_of[step.name])
    return pipeline._replace(layers=tuple(layers))
