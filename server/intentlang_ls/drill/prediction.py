"""What the stand-in should see of a scenario, and why it cannot play some at all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from intentlang_ls.common.text import code, quoted
from intentlang_ls.drill.callers import Callers
from intentlang_ls.drill.provider_apis import is_sendable
from intentlang_ls.model.agent import bare_model, provider_of
from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.scenario.targets import TargetKind
from intentlang_ls.simulation import events
from intentlang_ls.simulation.engine.simulator import simulate
from intentlang_ls.simulation.events import Event
from intentlang_ls.simulation.loops import CountSource
from intentlang_ls.simulation.outcomes import Interruption
from intentlang_ls.simulation.plan import AgentPlan, Plan

# These events are the reason for the call or the answer that follows them.
_DECISIONS = (
    events.RetryScheduled,
    events.FellBack,
    events.NextModelTried,
    events.HandedOver,
    events.RemedyApplied,
)


@dataclass
class PredictedCall:
    """A model call of the dry run."""

    agent: AgentPlan
    provider: str
    model: str
    at_ms: int
    request: int
    # The step of a pipeline and its layer, from 0. An agent's calls are all one step.
    step: str
    layer: int
    # The decisions that lead to this call from the one before it.
    led_by: list[Event]
    # An error class, empty for an answer, or None where its step was cancelled meanwhile.
    error: str | None = None
    lasted_ms: int = 0
    is_in_cancelled_step: bool = False


@dataclass(frozen=True)
class Prediction:
    """A scenario's dry run, as far as a drill can check it."""

    outcomes: list[Outcome]
    calls: list[PredictedCall]
    # The decisions after the last call.
    closed_by: list[Event]
    elapsed_ms: int
    compacts: bool
    # The faults that had to fire and never did.
    missed_faults: list[Fault]
    # For each step that is cancelled, the most calls that it can make before that takes effect.
    most_calls: dict[str, int]
    # The collections whose count does not follow from the input that the runtime is sent.
    guessed_loops: list[str]


def predict(plan: Plan, scenario: Scenario) -> Prediction:
    run = simulate(plan, scenario)
    layers = plan.pipelines[scenario.pipeline].layers if scenario.pipeline else ()
    layer_of = {step.name: number for number, layer in enumerate(layers) for step in layer}
    calls: dict[Event, PredictedCall] = {}
    decisions: dict[str, list[Event]] = {}
    compacts = False
    for event in run.events:
        detail = event.detail
        if isinstance(detail, _DECISIONS):
            decisions.setdefault(event.step, []).append(event)
        elif isinstance(detail, events.CallStarted) and event.agent:
            compacts |= detail.target.kind is TargetKind.COMPACTION
            if detail.target.kind is TargetKind.MODEL:
                name, led_by = detail.target.name, decisions.pop(event.step, [])
                calls[event] = PredictedCall(
                    event.agent,
                    provider_of(name),
                    bare_model(name),
                    event.at_ms,
                    event.request,
                    event.step,
                    layer_of.get(event.step, 0),
                    led_by,
                )
        elif isinstance(detail, events.CallEnded) and event.parent in calls:
            if event.parent and not isinstance(detail.result, Interruption):
                call = calls[event.parent]
                call.error = "timeout" if detail.cut_by else detail.result.error
                call.lasted_ms = event.at_ms - call.at_ms
        elif isinstance(detail, events.StepEnded) and isinstance(detail.result, Interruption):
            for call in calls.values():
                call.is_in_cancelled_step |= (call.request, call.step) == (
                    event.request,
                    event.step,
                )
    cancelled = {each.step for each in calls.values() if each.is_in_cancelled_step}
    steps = (step for layer in layers for step in layer if step.name in cancelled)
    closed_by = [each for of_step in decisions.values() for each in of_step]
    return Prediction(
        [each.outcome for each in run.requests],
        list(calls.values()),
        closed_by,
        run.elapsed_ms,
        compacts,
        [
            fault
            for fault, count in zip(scenario.faults, run.fired, strict=True)
            if not count and not fault.may_miss
        ],
        {step.name: _most_calls(plan, scenario, step.agent) for step in steps},
        [
            event.detail.loop.collection
            for event in run.events
            if isinstance(event.detail, events.LoopEntered)
            and event.detail.items.source is not CountSource.EVALUATED
        ],
    )


def predict_without_latency(plan: Plan, scenario: Scenario) -> Prediction:
    """Predicts a scenario whose calls take no time, as those of the stand-in."""
    return predict(plan, replace(scenario, model_latency=1, tool_latency=1))


def _most_calls(plan: Plan, scenario: Scenario, agent: str) -> int:
    """Returns the most model calls that a step's agent can make.

    Other steps may use up any part of a fault's `times`, so both extremes are added up.
    """
    alone = replace(
        scenario.sent_to(Subject("agent", agent)), requests=1, model_latency=1, tool_latency=1
    )
    run = simulate(plan, alone)
    pairs = zip(scenario.faults, run.fired, strict=True)
    if not any(count and fault.times for fault, count in pairs):
        return run.model_calls
    lasting = tuple(each for each in scenario.faults if each.times is None)
    return run.model_calls + simulate(plan, replace(alone, faults=lasting)).model_calls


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
    if scenario.assume:
        yield "it assumes a condition, which only the runtime can decide"
    for fault in scenario.faults:
        yield from (
            f"the fault {quoted(fault.label)} {each}" for each in _fault_obstacles(fault, callers)
        )
    for agent in plan.agents.values():
        if agent.script is not None and agent.called_skills and not allows_skills:
            skill = quoted(agent.called_skills[0])
            user = quoted(agent.name)
            yield f"`use skill` in {user} would run the real {skill}; pass --allow-skills"
    prediction = predict(plan, scenario)
    for collection in prediction.guessed_loops:
        yield f"its `input` does not tell how many items {code(collection)} has for the runtime"
    for fault in prediction.missed_faults:
        yield f"the fault {quoted(fault.label)} never fires, so agreeing would prove nothing of it"
    if prediction.compacts:
        yield "it compacts, and the stand-in cannot tell that call from another"
    if _call_sequence(prediction) != _call_sequence(predict_without_latency(plan, scenario)):
        yield "its course depends on latency, and the stand-in answers at once; use a `delay`"


def _fault_obstacles(fault: Fault, callers: Callers) -> Iterator[str]:
    error = fault.effect.error
    if fault.rate not in (None, 0, 1):
        yield "fires by chance"
    if fault.start or fault.until is not None:
        yield "has `from` or `until`"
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
