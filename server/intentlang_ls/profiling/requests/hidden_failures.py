"""Finds the failures of model calls that only the span of their agent shows."""

from collections.abc import Iterator

from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap, deadline_of
from intentlang_ls.profiling.requests.spool import Call, Stay
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import AgentPlan

# How far from the deadline the agent's span may end, and how long a pause between calls may be,
# as a share of the timeout.
_SLACK = 0.02


def hung_calls(errand: Errand, program: ProgramMap) -> Iterator[Call]:
    """Yields the model calls that a deadline cut off, and that have no span.

    A span is exported when it ends, and that of a call which was abandoned may never do so.
    """
    for stay, agent in _failed_stays(errand, program):
        if not _ends_at_deadline(stay, agent):
            continue
        slack = _SLACK * deadline_of(agent)
        inside = [each for each in errand.calls if stay.start <= each.start < stay.end - slack]
        start = max((each.end for each in inside), default=stay.start)
        # After a model's answer comes a skill, and the logs do not show which.
        is_models_turn = not inside or (inside[-1].is_skill and not inside[-1].error)
        if is_models_turn and stay.end - start > slack:
            model, time = Target(TargetKind.MODEL, agent.called_models[0]), stay.end - start
            yield Call(model, agent.name, start, time, stay.end, "timeout", stay.weight, None)


def fail_rejected_answers(errand: Errand, program: ProgramMap) -> None:
    """Gives an error to each answer on which an attempt failed that was then retried.

    The retry hides it from the backtest, and a program without one would seem to lose nothing.
    """
    for stay, agent in _failed_stays(errand, program):
        inside = [each for each in errand.calls if stay.start <= each.start < stay.end]
        if not inside or inside[-1].is_skill or _ends_at_deadline(stay, agent):
            continue
        # A router's span may fail with a delegate that ran beside it, and whose call comes next.
        following = next((each for each in errand.calls if each.start >= stay.end), None)
        is_retried = following and following.agent == agent.name
        if is_retried and all(not x.error and x.agent == agent.name for x in inside):
            inside[-1].error = "bad_format"


def _failed_stays(errand: Errand, program: ProgramMap) -> Iterator[tuple[Stay, AgentPlan]]:
    for stay in errand.stays:
        if stay.has_failed and stay.agent and (agent := program.agents[stay.agent]).called_models:
            yield stay, agent


def _ends_at_deadline(stay: Stay, agent: AgentPlan) -> bool:
    return abs(stay.end - stay.start - deadline_of(agent)) <= _SLACK * deadline_of(agent)
