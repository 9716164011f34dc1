"""The exact chance that AgentSpec's server answers a request, and in full."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from intentlang_ls.common.text import quoted
from intentlang_ls.model.agentspec import TOKENS_RESERVED
from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.agentspec import block_of
from intentlang_ls.simulation.analysis.decision_diagram import TooManyCombinations
from intentlang_ls.simulation.analysis.probability import (
    CERTAIN,
    TOO_MANY,
    Chances,
    Inexact,
    NotExact,
    Probabilities,
    Uncertain,
    plus_share,
)
from intentlang_ls.simulation.endpoints import Endpoint, Endpoints
from intentlang_ls.simulation.engine.sdk import RETRIED_ERRORS
from intentlang_ls.simulation.plan import AgentPlan, DepartureKind, Plan, StatementPlan

_DEGRADED = Chances(1.0, 0.0, 0.0)
_ANSWER = ""


def server_chances(plan: Plan, scenario: Scenario, subject: Subject) -> Chances | Inexact:
    return _ServerProbabilities(plan, scenario).of_subject(subject)


class _ServerProbabilities(Probabilities):
    """Works out the chances of a plan that the agentspec runtime has rewritten."""

    def __init__(self, plan: Plan, scenario: Scenario) -> None:
        super().__init__(scenario, Endpoints(plan, scenario))
        self._plan = plan

    def of_subject(self, subject: Subject) -> Chances | Inexact:
        try:
            return self._why_inexact or self._mean(self._all(self._parts(subject)))
        except NotExact as error:
            return Inexact(str(error))
        except TooManyCombinations:
            return TOO_MANY

    def _parts(self, subject: Subject) -> Iterator[Uncertain]:
        """Yields the chances of each thing that a request needs."""
        agents, block = self._plan.agents, block_of(self._plan, subject)
        asked = self._plan.entry_agents(subject)
        if block is None:
            yield from (self._within_budget(agents[name]) for name in asked)
        for action in self._actions(subject.name, block) if block else ():
            if isinstance(action, StatementPlan) and action.kind == "delegate":
                asked.append(action.name)
                yield self._conversation(agents[action.name])
            elif isinstance(action, StatementPlan) and action.kind == "use":
                yield self._diagram.combine(
                    _or_else, self._skill(action.name), self._model(agents[subject.name])
                )
        if not set(asked).isdisjoint(self._scenario.degraded or ()):
            yield _DEGRADED

    def _within_budget(self, agent: AgentPlan) -> Uncertain:
        if agent.departure(DepartureKind.TOKEN_BUDGET):
            return _DEGRADED
        [model] = self._endpoints.models(agent.name)
        turns = self._endpoints.turns(agent.name).counts.most + bool(agent.skills)
        sizes = (model.in_turn(turn, 1).size for turn in range(1, turns))
        needed = sum(each.input + each.output for each in sizes) + TOKENS_RESERVED
        if agent.token_budget.is_written and needed > agent.token_budget.value:
            raise NotExact(f"{quoted(agent.name)} can run out of tokens")
        return self._conversation(agent)

    def _conversation(self, agent: AgentPlan) -> Uncertain:
        turns, model = self._endpoints.turns(agent.name), self._model(agent)
        if turns.counts.most > agent.max_turns.value:
            raise NotExact(f"{quoted(agent.name)} can run out of turns")
        mixed: Uncertain = Chances(0.0, 0.0, 0.0)
        for course, chance in turns.courses():
            skills = self._all(self._skill(each.value) for each in course.skills)
            if turns.reads_skill_errors and skills != CERTAIN:
                raise NotExact(f"{quoted(agent.name)} carries on after a skill's error")
            if course.trailing and agent.max_turns.value > 1:
                skills = self._diagram.combine(_or_else, skills, model)
            answer = self._all([skills, *[model] * course.turns])
            mixed = self._diagram.combine(partial(plus_share, chance), mixed, answer)
        return mixed

    def _model(self, agent: AgentPlan) -> Uncertain:
        [model] = self._endpoints.models(agent.name)
        return self._diagram.map(partial(_model_chances, model), self._is_down(model))

    def _skill(self, name: str) -> Uncertain:
        skill = self._endpoints.skill(name)
        return self._diagram.map(partial(_skill_chances, skill), self._is_down(skill))


def _model_chances(model: Endpoint, is_down: bool) -> Chances:
    """Returns the chances of a call with the client's retries. A cut answer is degraded."""
    results = _results(model, is_down)
    again = sum(results[error] for error in RETRIED_ERRORS)
    tries = sum(again**retry for retry in range((model.sdk.value.retries if model.sdk else 0) + 1))
    full = results[_ANSWER] * tries
    return Chances(full + results["max_output_tokens"] * tries, full, full)


def _skill_chances(skill: Endpoint, is_down: bool) -> Chances:
    """Returns the chances that a call does not hang, and that it answers."""
    results = _results(skill, is_down)
    return Chances(1 - results["timeout"], results[_ANSWER], results[_ANSWER])


def _or_else(skill: Chances, model: Chances) -> Chances:
    """Returns the chances where the model is asked after a skill's error."""
    return skill._replace(success=skill.full + (skill.success - skill.full) * model.success)


def _results(endpoint: Endpoint, is_down: bool) -> dict[str, float]:
    """Returns the chance of an answer and of each error, for one call."""
    name = quoted(str(endpoint.target))
    if endpoint.incidents:
        raise NotExact(f"an incident of {name} can begin or end during a request")
    if endpoint.limits:
        raise NotExact(f"{name} has a limit")
    if any(rate.error in STALLS for rate in endpoint.errors):
        raise NotExact(f"{name} can stall")
    results, left = defaultdict[str, float](float), 1.0
    for _, fault in endpoint.faults:
        fires = left * (1 if fault.rate is None else fault.rate)
        results[fault.effect.error] += fires
        left -= fires
    if endpoint.refusal or is_down:
        results[endpoint.refusal.value if endpoint.refusal else "unavailable"] += left
        return results
    for rate in endpoint.errors:
        results[rate.error] += left * rate.chance
    results[_ANSWER] += left * max(1 - sum(rate.chance for rate in endpoint.errors), 0)
    return results
