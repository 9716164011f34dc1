"""Finds the failures of model calls that only the span of their agent shows."""

from bisect import insort

from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap, deadline_of
from intentlang_ls.profiling.requests.spool import Call, Stay
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import AgentPlan

# How far from the deadline the agent's span may end, and how long a pause between calls may be,
# as a share of the timeout.
_SLACK = 0.02


def restore_failures(errand: Errand, program: ProgramMap) -> None:
    """Adds each such failure to the errand's calls."""
    for stay in errand.stays:
        if stay.has_failed and stay.agent and (agent := program.agents[stay.agent]).called_models:
            if abs(stay.end - stay.start - deadline_of(agent)) <= _SLACK * deadline_of(agent):
                _restore_hung_call(errand, stay, agent)
            else:
                _fail_rejected_answer(errand, stay)


def _restore_hung_call(errand: Errand, stay: Stay, agent: AgentPlan) -> None:
    """A span is exported when it ends, and that of a call which was abandoned may never do so."""
    slack = _SLACK * deadline_of(agent)
    inside = [each for each in errand.calls if stay.start <= each.start < stay.end - slack]
    start = max((each.end for each in inside), default=stay.start)
    # After a model's answer comes a skill, and the logs do not show which.
    is_models_turn = not inside or (inside[-1].is_skill and not inside[-1].error)
    if is_models_turn and stay.end - start > slack:
        model, time = Target(TargetKind.MODEL, agent.called_models[0]), stay.end - start
        call = Call(model, agent.name, start, time, stay.end, "timeout", stay.weight, None)
        insort(errand.calls, call, key=lambda each: each.start)


def _fail_rejected_answer(errand: Errand, stay: Stay) -> None:
    """An attempt that failed on an answer and was retried changes no figure of a backtest.

    Unless it counts as a failure, a program without that retry is forecast to lose nothing.
    """
    inside = [each for each in errand.calls if stay.start <= each.start < stay.end]
    if not inside or inside[-1].is_skill or any(x.error or x.agent != stay.agent for x in inside):
        return
    # A router's span may fail with a delegate that ran beside it, and whose call comes next.
    following = next((each for each in errand.calls if each.start >= stay.end), None)
    if following and following.agent == stay.agent:
        inside[-1].error = "bad_format"
