"""Finds a call that is the right one, and that the runtime starts or gives up at the wrong time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from intentlang_ls.common.graphs import reachable
from intentlang_ls.drill.alignment import is_same, racing_agents
from intentlang_ls.drill.playback import ObservedCall, grace_ms
from intentlang_ls.drill.prediction import PredictedCall, Prediction
from intentlang_ls.simulation.plan import Plan, StepPlan


class WrongDeadline(NamedTuple):
    """A call that was given up well before or after the dry run gives it up."""

    number: int
    predicted: PredictedCall
    observed: ObservedCall


class EarlyStart(NamedTuple):
    """A step's call that came while a step that it depends on was still waiting for its answer."""

    number: int
    step: StepPlan
    unfinished: str


def wrong_deadlines(
    plan: Plan, without_latency: Prediction, seen: Sequence[ObservedCall]
) -> Iterator[WrongDeadline]:
    """Yields each call that was given up well before or after the dry run gives it up."""
    racing = racing_agents(
        plan, (each for each in without_latency.calls if each.is_in_cancelled_step)
    )
    hangs = [
        each for each in without_latency.calls if each.error == "timeout" and each.agent.timeout
    ]
    for number, call in enumerate(seen):
        if call.error != "timeout" or any(each.name in racing for each in call.callers):
            continue
        alike = (each for each in hangs if is_same(each, call))
        due = min(alike, key=lambda each: abs(each.lasted_ms - call.lasted_ms), default=None)
        if due and abs(due.lasted_ms - call.lasted_ms) > grace_ms(due.agent.stated_timeout.value):
            yield WrongDeadline(number, due, call)


def early_starts(
    steps: Mapping[str, StepPlan],
    matches: Mapping[int, PredictedCall],
    seen: Sequence[ObservedCall],
) -> Iterator[EarlyStart]:
    ends: dict[tuple[int, str], int] = {}
    for number, predicted in matches.items():
        call, request, step = seen[number], predicted.request, steps[predicted.step]
        for name in reachable(step.depends_on, lambda each: steps[each].depends_on):
            if ends.get((request, name), 0) > call.at_ms:
                yield EarlyStart(number, step, name)
        # A runtime may give a call up without hanging up, so the end of such a call is not known.
        if call.error != "timeout":
            ends[request, step.name] = call.at_ms + call.lasted_ms
