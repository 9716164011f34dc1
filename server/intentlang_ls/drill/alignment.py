"""Aligns the observed calls with the predicted ones, up to the first that differs."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from intentlang_ls.common.graphs import reachable
from intentlang_ls.drill.playback import ObservedCall
from intentlang_ls.drill.prediction import PredictedCall, Prediction
from intentlang_ls.simulation.plan import Plan


class Divergence(NamedTuple):
    """The first call that differs, from 0. One side has none where its calls have run out."""

    number: int
    predicted: PredictedCall | None
    observed: ObservedCall | None


class Alignment(NamedTuple):
    """The calls that are alike on both sides, up to where they part."""

    # The predicted calls, by the number of the observed call that each one is.
    matches: dict[int, PredictedCall]
    divergence: Divergence | None


def align(plan: Plan, prediction: Prediction, seen: Sequence[ObservedCall]) -> Alignment:
    """Matches each observed call with a predicted one, until one has no match.

    Layers follow each other. Within one, each step's calls keep their order.
    """
    number, matches = 0, {}
    in_order = sorted(prediction.calls, key=lambda each: (each.request, each.layer, each.step))
    for _, layer in groupby(in_order, lambda each: (each.request, each.layer)):
        steps = [list(calls) for _, calls in groupby(layer, lambda each: each.step)]
        # A cancelled step races with the failure, so only its first call is certain.
        cancelled = [each[0] for each in steps if each[0].is_in_cancelled_step]
        steps = [each[:1] if each[0].is_in_cancelled_step else each for each in steps]
        racing = racing_agents(plan, cancelled)
        spare = sum(prediction.most_calls[each.step] - 1 for each in cancelled)
        while number < len(seen):
            if step := _step_for(steps, seen[number]):
                matches[number] = step.pop(0)
            elif spare > 0 and any(each.name in racing for each in seen[number].callers):
                spare -= 1
            else:
                break
            number += 1
        if waiting := [each[0] for each in steps if each]:
            observed = seen[number] if number < len(seen) else None
            alike = (each for each in waiting if observed and each.model == observed.model)
            return Alignment(matches, Divergence(number, next(alike, waiting[0]), observed))
    return Alignment(
        matches, Divergence(number, None, seen[number]) if number < len(seen) else None
    )


def racing_agents(plan: Plan, cancelled: Iterable[PredictedCall]) -> set[str]:
    """Returns the agents that may be at work in a step when it is cancelled."""
    callers = (each.agent.name for each in cancelled)
    return set(reachable(callers, lambda name: plan.agents[name].successors))


def _step_for(steps: list[list[PredictedCall]], call: ObservedCall) -> list[PredictedCall] | None:
    """Returns the step that expects this call next, if any does.

    Of several it takes the caller's, or else the one with the most calls left.
    """
    fitting = [each for each in steps if each and is_same(each[0], call)]
    return max(fitting, key=lambda each: (each[0].agent in call.callers, len(each)), default=None)


def is_same(predicted: PredictedCall, seen: ObservedCall) -> bool:
    has_error = predicted.is_in_cancelled_step or predicted.error == seen.error
    has_model = (predicted.provider, predicted.model) == (seen.provider, seen.model)
    # Agents often share a model, and then only the prompt tells a retry from a fallback.
    return has_error and has_model and predicted.agent.name not in seen.ruled_out
