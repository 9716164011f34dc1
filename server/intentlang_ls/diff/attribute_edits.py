"""The attributes in which two plans differ, wherever and however they are written."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.durations import spell_duration
from intentlang_ls.diff.differences import AttributeEdit, Place
from intentlang_ls.model.agent import model_id
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.simulation.plan import AgentPlan, Located, Location, Plan, StatementPlan


class PlannedAttribute(NamedTuple):
    """What an attribute means, how it is shown, and where it is."""

    meaning: object
    text: str | None
    location: Location


def place_of(location: Location) -> Place:
    return Place(location.path or Path(), location.line)


def declarations(plan: Plan) -> dict[Subject, dict[str, PlannedAttribute]]:
    """Returns the attributes of each agent, pipeline and skill of a plan."""
    found = {Subject("agent", name): dict(_of_agent(each)) for name, each in plan.agents.items()}
    for name, pipeline in plan.pipelines.items():
        steps = [[(s.name, s.agent, s.has_condition) for s in layer] for layer in pipeline.layers]
        text = " then ".join(_list(step.agent for step in layer) for layer in pipeline.layers)
        found[Subject("pipeline", name)] = {
            "steps": PlannedAttribute(steps, text, pipeline.location)
        }
    for name, timeout in plan.tool_timeouts.items():
        found[Subject("skill", name)] = {}
        if (unusable := plan.skill_departures.get(name)) and unusable.refusal:
            tool = PlannedAttribute(unusable.kind, unusable.kind.name.lower(), unusable.location)
            found[Subject("skill", name)]["tool"] = tool
        if timeout:
            text = f'"{spell_duration(timeout.value)}"'
            found[Subject("skill", name)]["timeout"] = PlannedAttribute(
                text, text, timeout.location
            )
    return found


def edits_between(
    old: Plan, new: Plan, old_names: Mapping[Subject, Subject] | None = None
) -> dict[Subject, list[AttributeEdit]]:
    """Returns the edits of each declaration that both plans hold, under any new name."""
    before, edits = declarations(old), {}
    for owner, attributes in declarations(new).items():
        was = (old_names or {}).get(owner, owner)
        if was in before and (own := _edits_of(owner, before[was], attributes)):
            edits[owner] = own
    return edits


def _edits_of(
    owner: Subject, old: dict[str, PlannedAttribute], new: dict[str, PlannedAttribute]
) -> list[AttributeEdit]:
    edits = []
    for name in old | new:
        absent = PlannedAttribute(None, None, (new.get(name) or old[name]).location)
        before, after = old.get(name, absent), new.get(name, absent)
        if before.meaning != after.meaning:
            texts = (None, None) if before.text == after.text else (before.text, after.text)
            edits.append(AttributeEdit(owner, name, *texts, place_of(after.location)))
    return edits


def _of_agent(agent: AgentPlan) -> Iterator[tuple[str, PlannedAttribute]]:
    def single(value: Located[str] | Located[int], text: str) -> PlannedAttribute:
        return PlannedAttribute(value.value, text if value.is_written else None, value.location)

    def several(values: tuple[Located[str], ...]) -> PlannedAttribute:
        names = [each.value for each in values]
        location = values[0].location if values else agent.location
        return PlannedAttribute(names, _list(names) if names else None, location)

    models = agent.models.value
    text = _list(models) if models else None
    yield "models", PlannedAttribute(list(map(model_id, models)), text, agent.models.location)
    yield "on_error", single(agent.on_error, f'"{agent.on_error.value}"')
    yield "fallback", single(agent.fallback, f'"{agent.fallback.value}"')
    if agent.timeout:
        yield "timeout", single(agent.timeout, f'"{spell_duration(agent.timeout.value)}"')
    yield "max_retries", single(agent.max_retries, str(agent.max_retries.value))
    yield "max_turns", single(agent.max_turns, str(agent.max_turns.value))
    yield "token_budget", single(agent.token_budget, str(agent.token_budget.value))
    yield "strategy", single(agent.strategy, f'"{agent.strategy.value}"')
    checked = agent.regenerations or Located(0, agent.location, is_written=False)
    yield "validate", single(checked, f"max_retries {checked.value}")
    yield "uses skill", several(agent.skills)
    yield "delegate", several(agent.delegates)
    script = None if agent.script is None else _script(agent.script)
    location = agent.script[0].location if agent.script else agent.location
    yield "on input", PlannedAttribute(script, script, location)


def _script(statements: Iterable[StatementPlan]) -> str:
    words = []
    for statement in statements:
        words += [statement.kind, statement.name]
        if loop := statement.loop:
            words += [loop.variable, "in", *(token.text for token in loop.tokens)]
        for number, branch in enumerate(statement.branches):
            if number:
                words.append("else if" if branch.condition else "else")
            words += [token.text for token in branch.condition.tokens] if branch.condition else []
            words.append(_script(branch.body))
    return " ".join(["{", *filter(None, words), "}"])


def _list(names: Iterable[str]) -> str:
    spelt = [f'"{name}"' for name in names]
    return spelt[0] if len(spelt) == 1 else f"[{', '.join(spelt)}]"
