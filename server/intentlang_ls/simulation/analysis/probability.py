"""The exact chance that a request gets an answer, and a full one."""

from collections.abc import Iterable
from functools import partial
from math import ceil
from operator import itemgetter, or_
from typing import NamedTuple

from intentlang_ls.common.text import code, quoted
from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.analysis.decision_diagram import (
    DecisionDiagram,
    DecisionNode,
    TooManyCombinations,
)
from intentlang_ls.simulation.analysis.timing import outlast_own_timeout, slack_ms
from intentlang_ls.simulation.endpoints import Endpoint, Endpoints
from intentlang_ls.simulation.events import LoopEntered
from intentlang_ls.simulation.loops import CountSource, TooManyItems
from intentlang_ls.simulation.plan import AgentPlan, StatementPlan
from intentlang_ls.simulation.steering import Action, is_canned, unfold


class Inexact(NamedTuple):
    """Stands in for a probability that cannot be calculated."""

    reason: str


class Chances(NamedTuple):
    """The chance of any answer, and of a full one."""

    success: float
    full: float
    # The chance of a full answer where the request has come by way of a fallback.
    full_after_fallback: float


class _CallChances(NamedTuple):
    """The chances that one call answers, and that it fails before its deadline."""

    answers: float
    # A hang is left out, because it uses up the deadline and so ends the attempt.
    fails_in_time: float


CERTAIN = Chances(1.0, 1.0, 1.0)
_CYCLE = Inexact("a cycle is reachable")
TOO_MANY = Inexact("the outages and routes combine in too many ways")
Uncertain = Chances | DecisionNode[Chances]


class NotExact(Exception):
    """Stops a calculation, with the reason why it would not be exact."""


class Probabilities:
    """Works out the chances of agents, each after those that it leads to."""

    def __init__(self, scenario: Scenario, endpoints: Endpoints) -> None:
        self._scenario = scenario
        self._endpoints = endpoints
        self._why_inexact = _why_inexact(scenario)
        self._diagram = DecisionDiagram()
        self._known: dict[str, Uncertain | Inexact] = {}

    def add(self, agent: AgentPlan) -> None:
        """Calculates the chances of an agent that reaches no cycle."""
        try:
            self._known[agent.name] = self._why_inexact or self._invocation(agent)
        except NotExact as error:
            self._known[agent.name] = Inexact(str(error))
        except TooManyCombinations:
            self._known[agent.name] = TOO_MANY

    def of_all(self, agents: Iterable[str]) -> Chances | Inexact:
        """Returns the chances that each of these agents answers one request."""
        try:
            together = self._all(map(self._of, agents))
        except NotExact as error:
            return Inexact(str(error))
        except TooManyCombinations:
            return TOO_MANY
        return self._mean(together)

    def _mean(self, together: Uncertain) -> Chances:
        means = (self._diagram.mean(together, itemgetter(number)) for number in range(len(CERTAIN)))
        return Chances(*(min(each, 1.0) for each in means))

    def _of(self, agent: str) -> Uncertain:
        known = self._known.get(agent, _CYCLE)
        if isinstance(known, Inexact):
            raise NotExact(known.reason)
        return known

    def _all(self, parts: Iterable[Uncertain]) -> Uncertain:
        total: Uncertain = CERTAIN
        for part in parts:
            total = self._diagram.combine(_both, total, part)
        return total

    def _invocation(self, agent: AgentPlan) -> Uncertain:
        attempt = self._attempt(agent)
        fallback = self._of(agent.falls_back_to) if agent.falls_back_to else Chances(0.0, 0.0, 0.0)
        is_stop_gap = agent.name in (self._scenario.degraded or ())
        return self._diagram.combine(
            partial(_under_strategy, agent.retries, is_stop_gap), attempt, fallback
        )

    def _attempt(self, agent: AgentPlan) -> Uncertain:
        if agent.script is None:
            return self._conversation(agent)
        actions, own = self._actions(agent.name, agent.script), CERTAIN
        statements = [each for each in actions if isinstance(each, StatementPlan)]
        tools = [self._endpoints.skill(each.name) for each in statements if each.kind == "use"]
        delegates = [each.name for each in statements if each.kind == "delegate"]
        if self._scenario.degraded is None and is_canned(actions):
            own = own._replace(full_after_fallback=0.0)
        self._require_steady(agent, tools, hands_over=bool(delegates))
        return self._all([own, self._used(tools), *map(self._of, delegates)])

    def _conversation(self, agent: AgentPlan) -> Uncertain:
        """Returns the chances of an attempt that asks a model, over each of its courses."""
        turns = self._endpoints.turns(agent.name)
        if turns.counts.most > agent.max_turns.value:
            raise NotExact(f"{quoted(agent.name)} can run out of turns")
        mixed: Uncertain = Chances(0.0, 0.0, 0.0)
        for course, chance in turns.courses():
            tools = [self._endpoints.skill(each.value) for each in course.skills]
            self._require_steady(agent, tools, course.turns, hands_over=agent.is_router)
            if turns.reads_skill_errors and any(x.faults or x.errors or x.outages for x in tools):
                raise NotExact(f"{quoted(agent.name)} carries on after a skill's error")
            earlier = [self._diagram.map(_answered, self._asked(agent))] * (course.turns - 1)
            answer = self._all([self._accepted_answer(agent), self._used(tools), *earlier])
            mixed = self._diagram.combine(partial(plus_share, chance), mixed, answer)
        return self._all([mixed, self._routed(agent)]) if agent.is_router else mixed

    def _used(self, tools: list[Endpoint]) -> Uncertain:
        return self._all(self._diagram.map(_answered, self._call(tool)) for tool in tools)

    def _actions(self, agent: str, script: Iterable[StatementPlan]) -> list[Action]:
        """Returns what a block does, or raises where a loop's count is not one known number."""
        counts = self._endpoints.items(agent)
        most = {text: each.most for text, each in counts.items()}
        try:
            actions = list(unfold(script, self._scenario, most))
        except TooManyItems:
            raise NotExact(f"the loops of {quoted(agent)} have too many items") from None
        for each in actions:
            if isinstance(each, LoopEntered):
                collection, source = each.loop.collection, each.items.source
                if source is CountSource.ASSUMED:
                    raise NotExact(f"the number of items in {code(collection)} is not known")
                if source is CountSource.PROFILE and counts[collection].varies:
                    raise NotExact(f"the number of items in {code(collection)} varies")
        return actions

    def _require_steady(
        self, agent: AgentPlan, tools: list[Endpoint], turns: int = 1, *, hands_over: bool
    ) -> None:
        """Raises unless each call's chance is its own, whatever came before it."""
        models = self._endpoints.models(agent.name)
        for each in (*models, *tools):
            name = quoted(str(each.target))
            if each.curve:
                raise NotExact(f"the latency of {name} varies")
            if each.incidents:
                raise NotExact(f"an incident of {name} can begin or end during a request")
            if each.sdk:
                raise NotExact(f"the SDK of {name} retries by itself")
            if any(x.varies or x.median > each.latency for x in each.error_latency.values()):
                raise NotExact(f"a failure of {name} can take longer than an answer")
            if each.limits:
                raise NotExact(f"{name} has a limit")
            if any(rate.error in STALLS for rate in each.errors):
                raise NotExact(f"{name} can stall")
        longest = models_asked = 0
        for model in models:
            longest += model.latency
            models_asked += 1
            if not _call_chances(model, is_down=bool(model.outages)).fails_in_time:
                break
        # A failure that has a time of its own does not speed up with its turn.
        pace = max(self._endpoints.turns(agent.name).skill_turn_time, 1)
        earlier_turns = (turns - 1) * sum(
            ceil(model.latency * pace) for model in models[:models_asked]
        )
        if self._rejection(agent).fails_in_time and agent.regenerations:
            longest *= agent.regenerations.value + 1
        longest += earlier_turns
        longest += sum(tool.latency for tool in tools)
        begins_at_the_end = hands_over or any(not tool.latency for tool in tools)
        if slack_ms(agent, longest, then_begins_more=begins_at_the_end) < 0 or outlast_own_timeout(
            tools
        ):
            raise NotExact(
                f"a deadline could cut a call of {quoted(agent.name)} that is not hanging"
            )

    def _call(self, endpoint: Endpoint) -> _CallChances | DecisionNode[_CallChances]:
        is_down = self._is_down(endpoint)
        return self._diagram.map(lambda down: _call_chances(endpoint, is_down=down), is_down)

    def _is_down(self, endpoint: Endpoint) -> bool | DecisionNode[bool]:
        is_down: bool | DecisionNode[bool] = False
        for table, chance, _ in endpoint.outages:
            own = self._diagram.draw(("down", table), (1 - chance, chance), (False, True))
            is_down = self._diagram.combine(or_, is_down, own)
        return is_down

    def _rejection(self, agent: AgentPlan) -> _CallChances:
        if agent.delegates or not agent.regenerations:
            return _CallChances(1.0, 0.0)
        return _call_chances(self._endpoints.output(agent.name), is_down=False)

    def _asked(self, agent: AgentPlan) -> _CallChances | DecisionNode[_CallChances]:
        asked: _CallChances | DecisionNode[_CallChances] = _CallChances(0.0, 1.0)
        for model in self._endpoints.models(agent.name):
            asked = self._diagram.combine(_in_sequence, asked, self._call(model))
        return asked

    def _accepted_answer(self, agent: AgentPlan) -> Uncertain:
        asked = self._asked(agent)
        rounds = agent.regenerations.value + 1 if agent.regenerations else 1
        return self._diagram.combine(partial(_checked, rounds), asked, self._rejection(agent))

    def _routed(self, router: AgentPlan) -> Uncertain:
        routes = self._endpoints.routes(router)
        if routes[1:] and self._endpoints.turns(router.name).reroutes:
            raise NotExact(f"{quoted(router.name)} can take another route when it is asked again")
        result = self._of(routes[0].rule.value)
        shares, numbers = [each.share for each in routes], range(len(routes))
        taken = self._diagram.draw(("route", router.name), shares, numbers)
        for number in numbers[1:]:
            if_taken = self._diagram.combine(
                partial(_if_taken, number), taken, self._of(routes[number].rule.value)
            )
            result = self._diagram.combine(lambda own, other: own or other, if_taken, result)
        return result


def _why_inexact(scenario: Scenario) -> Inexact | None:
    """Returns why the calls of this scenario are not independent of each other, if they are not."""
    faults = scenario.faults
    reasons = {
        "a fault stalls": any(each.effect.error in STALLS for each in faults),
        "a fault has a delay": any(each.delay for each in faults),
        "a fault is limited by `times`, `from` or `until`": any(
            each.times or each.start or each.until for each in faults
        ),
        "the user interrupts": scenario.abort_at is not None,
        "there are several requests": scenario.requests > 1,
    }
    return next((Inexact(reason) for reason, applies in reasons.items() if applies), None)


def _call_chances(endpoint: Endpoint, *, is_down: bool) -> _CallChances:
    answers, fails = 1.0, 0.0
    for _, fault in endpoint.faults:
        fires = answers * (1 if fault.rate is None else fault.rate)
        answers -= fires
        if fault.effect.error != "timeout":
            fails += fires
    if is_down:
        return _CallChances(0.0, fails + answers)
    fails += answers * sum(each.chance for each in endpoint.errors if each.error != "timeout")
    return _CallChances(answers * max(1 - sum(each.chance for each in endpoint.errors), 0), fails)


def _in_sequence(earlier: _CallChances, model: _CallChances) -> _CallChances:
    """Returns the chances of a list of models, each asked after all before it fail in time."""
    return _CallChances(
        earlier.answers + earlier.fails_in_time * model.answers,
        earlier.fails_in_time * model.fails_in_time,
    )


def _answered(call: _CallChances) -> Chances:
    return Chances(call.answers, call.answers, call.answers)


def _checked(rounds: int, asked: _CallChances, check: _CallChances) -> Chances:
    """Returns the chance of an accepted answer within so many rounds of regeneration."""
    again = check.fails_in_time * asked.answers
    tries = rounds if again == 1 else (1 - again**rounds) / (1 - again)
    chance = asked.answers * check.answers * tries
    return Chances(chance, chance, chance)


def _both(first: Chances, second: Chances) -> Chances:
    return Chances(*(ours * theirs for ours, theirs in zip(first, second, strict=True)))


def plus_share(share: float, total: Chances, part: Chances) -> Chances:
    return Chances(*(ours + share * theirs for ours, theirs in zip(total, part, strict=True)))


def _if_taken(number: int, taken: int, chances: Chances) -> Chances | None:
    return chances if taken == number else None


def _under_strategy(
    retries: int, is_stop_gap: bool, attempt: Chances, fallback: Chances
) -> Chances:
    all_fail = float((1 - attempt.success) ** (retries + 1))
    success = 1 - all_fail * (1 - fallback.success)
    # Each attempt that succeeds is as likely to give a full answer as any other.
    by_attempt = (1 - all_fail) / attempt.success if attempt.success and not is_stop_gap else 0
    by_fallback = all_fail * fallback.full_after_fallback
    full = min(by_attempt * attempt.full + by_fallback, success)
    after_fallback = 0 if is_stop_gap else by_attempt * attempt.full_after_fallback + by_fallback
    return Chances(success, full, min(after_fallback, success))
