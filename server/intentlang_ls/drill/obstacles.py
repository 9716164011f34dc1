"""Tells why the stand-in cannot play a scenario, from what its dry run really reaches."""

from collections.abc import Iterator

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import code, quoted
from intentlang_ls.drill.apis.errors import is_sendable
from intentlang_ls.drill.callers import Callers
from intentlang_ls.drill.other_hosts import other_host_of
from intentlang_ls.drill.prediction import Prediction, predict, predict_without_latency
from intentlang_ls.model.behaviour import walk_script
from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import TargetKind
from intentlang_ls.simulation import events
from intentlang_ls.simulation.plan import BranchPlan, Plan


def why_unplayable(
    plan: Plan, scenario: Scenario, callers: Callers, *, allows_skills: bool
) -> str | None:
    """Returns why the stand-in cannot play this scenario, or None if it can."""
    return next(_obstacles(plan, scenario, callers, allows_skills), None)


def _obstacles(
    plan: Plan, scenario: Scenario, callers: Callers, allows_skills: bool
) -> Iterator[str]:
    if scenario.profile:
        yield "it has a profile"
    if scenario.traffic:
        yield "it has traffic"
    if scenario.abort_at is not None:
        yield "the user interrupts it"
    for fault in scenario.faults:
        if fault.rate not in (None, 0, 1):
            yield f"the fault {quoted(fault.label)} fires by chance"
        if fault.start or fault.until is not None:
            yield f"the fault {quoted(fault.label)} has `from` or `until`"
    prediction = predict(plan, scenario)
    details = (each.detail for each in prediction.events)
    if any(isinstance(each, events.BranchDecided) and each.is_assumed for each in details):
        yield "it assumes a condition, which only the runtime can decide"
    for fault in prediction.fired_faults:
        yield from (
            f"the fault {quoted(fault.label)} {each}" for each in _fault_obstacles(fault, callers)
        )
    for call in prediction.calls:
        if host := other_host_of(call.written_model):
            model = quoted(call.written_model)
            yield f"it calls {model}, and the stand-in cannot take the place of {host.name}"
    if not allows_skills:
        yield from (f"{each}; pass --allow-skills" for each in _skill_uses(plan, prediction))
    for collection in prediction.guessed_loops:
        yield f"its `input` does not tell how many items {code(collection)} has for the runtime"
    for fault in prediction.missed_faults:
        yield f"the fault {quoted(fault.label)} never fires, so agreeing would prove nothing of it"
    if any(number < scenario.requests for number in prediction.endless_requests):
        yield "a request before the last hangs for ever"
    if prediction.compacts:
        yield "it compacts, and the stand-in cannot tell that call from another"
    if _call_sequence(prediction) != _call_sequence(predict_without_latency(plan, scenario)):
        yield "its course depends on latency, and the stand-in answers at once; use a `delay`"


def _skill_uses(plan: Plan, prediction: Prediction) -> Iterator[str]:
    """Yields each `use skill` that the dry run reaches, or that an open condition may lead to."""
    for event in prediction.events:
        if not event.agent or event.agent.script is None:
            continue
        user = quoted(event.agent.name)
        match event.detail:
            case events.CallStarted(target=target) if target.kind is TargetKind.SKILL:
                yield f"`use skill` in {user} would run the real {quoted(target.name)}"
            case events.BranchDecided(branch=branch, holds=None) if branch.condition:
                condition = f"only the runtime can decide {code(branch.condition.text)} in {user}"
                for skill in _skills_behind(plan, branch):
                    yield f"{condition}, which may run the real {quoted(skill)}"


def _skills_behind(plan: Plan, branch: BranchPlan) -> Iterator[str]:
    yield from (each.name for each in walk_script(branch.body, "use"))
    delegates = (each.name for each in walk_script(branch.body, "delegate"))
    for name in reachable(delegates, lambda each: plan.agents[each].successors):
        yield from (each.name for each in walk_script(plan.agents[name].script or (), "use"))


def _fault_obstacles(fault: Fault, callers: Callers) -> Iterator[str]:
    error = fault.effect.error
    if fault.on.kind not in (TargetKind.AGENT, TargetKind.MODEL, TargetKind.PROVIDER):
        yield f"is on {'a skill' if fault.on.kind is TargetKind.SKILL else 'no model call'}"
    if error in STALLS:
        yield "is a stall"
    if error and not is_sendable(error):
        yield "has an error that no provider sends"
    if fault.on.kind is TargetKind.AGENT and (other := callers.lookalike(fault.on.name)):
        yield f"is on an agent that cannot be told from {quoted(other)}, with its model and prompt"


def _call_sequence(prediction: Prediction) -> object:
    """Returns the outcomes and the calls, without their times.

    A cancelled step's calls race with the failure anyway, so they are left out.
    """
    calls = (each for each in prediction.calls if not each.is_in_cancelled_step)
    by_step = sorted(calls, key=lambda each: (each.request, each.step))
    return prediction.outcomes, [
        (each.step, each.agent.name, each.model, each.error) for each in by_step
    ]
