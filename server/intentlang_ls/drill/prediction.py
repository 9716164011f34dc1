"""What the stand-in should see of a scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.model.agent import bare_model, provider_of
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
    # The model with the prefix that the program gives it.
    written_model: str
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
    fired_faults: list[Fault]
    events: Sequence[Event]
    # The requests, from 1, that hang with no deadline to end them.
    endless_requests: list[int]

    @property
    def is_endless(self) -> bool:
        return bool(self.endless_requests)


def as_drilled(dry_run: DryRun) -> DryRun:
    """Returns a dry run under the conditions of a drill, where a runtime depends on those.

    The drill sets `OLLAMA_HOST`, by which AgentSpec chooses a client where the program does not.
    The stand-in's model asks for no skill, so it never meets a tool that is refused.
    """
    plan = dry_run.written_plan
    client, refused = plan.program.client, dry_run.plan.skill_departures
    if client and client.is_guessed:
        client = client._replace(provider="ollama")

    def without_refused_skills(agent: AgentPlan) -> AgentPlan:
        skills = (x for x in agent.skills if not (x.value in refused and refused[x.value].refusal))
        base = agent.base and without_refused_skills(agent.base)
        return replace(agent, skills=tuple(skills), base=base)

    agents = {name: without_refused_skills(each) for name, each in plan.agents.items()}
    plan = replace(plan, agents=agents, program=plan.program._replace(client=client))
    return replace(dry_run, written_plan=plan)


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
                    name,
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
        [fault for fault, count in zip(scenario.faults, run.fired, strict=True) if count],
        run.events,
        [each.number for each in run.requests if each.is_endless],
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
