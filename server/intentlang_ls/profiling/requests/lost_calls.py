"""Restores the model calls that a deadline cut off and that have no span.

A span is exported when it ends, and that of a call which was abandoned may never do so. Only the
agent's span shows it then, by failing at the deadline with no call under way.
"""

from bisect import insort

from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap, deadline_of
from intentlang_ls.profiling.requests.spool import Call
from intentlang_ls.scenario.targets import Target, TargetKind

# How far from the deadline the agent's span may end, and how long a pause between calls may be,
# as a share of the timeout.
_SLACK = 0.02


def restore_lost_calls(errand: Errand, program: ProgramMap) -> None:
    """Adds each such call to the errand's."""
    for stay in errand.stays:
        if not (stay.has_failed and stay.agent):
            continue
        agent = program.agents[stay.agent]
        slack = _SLACK * deadline_of(agent)
        if not agent.called_models or abs(stay.end - stay.start - deadline_of(agent)) > slack:
            continue
        inside = [each for each in errand.calls if stay.start <= each.start < stay.end - slack]
        start = max((each.end for each in inside), default=stay.start)
        # After a model's answer comes a skill, and the logs do not show which.
        is_models_turn = not inside or (inside[-1].is_skill and not inside[-1].error)
        if is_models_turn and stay.end - start > slack:
            model, time = Target(TargetKind.MODEL, agent.called_models[0]), stay.end - start
            call = Call(model, agent.name, start, time, stay.end, "timeout", stay.weight, None)
            insort(errand.calls, call, key=lambda each: each.start)
