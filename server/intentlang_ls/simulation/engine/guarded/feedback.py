"""Tool feedback: the model is told of its own mistake, and tries the skill again."""

from intentlang_ls.simulation.engine.invocation import Invocation
from intentlang_ls.simulation.engine.routines import BEGIN, Routine
from intentlang_ls.simulation.engine.state import AttemptFailed
from intentlang_ls.simulation.events import ToolErrorFedBack
from intentlang_ls.simulation.plan import Location

_FED_BACK = ("tool_error", "invalid_arguments")


def use_with_feedback(invocation: Invocation, skill: str, location: Location) -> Routine[bool]:
    """Calls a skill, and asks the model again after each error that it can correct.

    Returns False where the model stalls until its turns run out.
    """
    while failure := (yield from invocation.call_skill(skill, location)):
        if failure.error not in _FED_BACK:
            raise AttemptFailed(failure)
        if invocation.turn >= invocation.agent.max_turns.value:
            invocation.emit(ToolErrorFedBack(failure, turn=None))
            raise AttemptFailed(failure)
        invocation.require_time()
        yield BEGIN
        invocation.turn += 1
        invocation.emit(ToolErrorFedBack(failure, invocation.turn))
        if not (yield from invocation.ask_models()):
            return False
    return True
