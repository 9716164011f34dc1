"""Cuts the calls of a request into its agents' attempts, and marks those that a deadline cut."""

from bisect import insort
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf

from intentlang_ls.model.agent import provider_of
from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap, deadline_of
from intentlang_ls.profiling.requests.spool import Call, Stay
from intentlang_ls.simulation.engine.sdk import RETRIED_ERRORS
from intentlang_ls.simulation.plan import AgentPlan

_CUT_ERRORS = "timeout", "cancelled"
# How far from its deadline a call may end that the deadline cut off, as a share of the timeout.
# A runtime's clock starts before the first call, and a cancellation takes a moment.
_SLACK_OF_A_TIMEOUT = 0.1
_SLACK_OF_ANOTHER_END = 0.005
# No runtime waits less before a retry, if it waits at all.
_SHORTEST_WAIT_MS = 40


@dataclass(slots=True)
class Attempt:
    """An attempt of an agent that calls a model.

    For an `on input` block it is one call of a skill, or a span in which nothing was called.
    """

    agent: str
    start: float
    end: float
    calls: list[Call] = field(default_factory=list)
    has_failed: bool = False
    # The turns that its model answered.
    turns: int = 0
    # How often a skill failed, and the model was then asked again.
    errors_read: int = 0
    # The milliseconds before each first retry of an SDK.
    sdk_waits: tuple[float, ...] = ()
    # When the span that holds it ends.
    closes: float = inf
    # The failed calls of the present turn.
    failures: tuple[Call, ...] = ()

    @property
    def failed_in_skill(self) -> bool:
        return self.has_failed and self.calls[-1].is_skill


class AttemptSplitter:
    """Tells a further turn, the next model and an SDK's retry from a new attempt."""

    def __init__(self, program: ProgramMap, sdk_retries: Mapping[str, int]) -> None:
        self._program = program
        self._sdk_retries = sdk_retries
        # How long the runtime pauses between a skill's answer and the next turn.
        self._pauses = 0
        self._paused_ms = 0.0

    def attempts(self, errand: Errand) -> list[Attempt]:
        """Returns the attempts in the order of their start."""
        found: list[Attempt] = []
        latest: dict[str, Attempt] = {}
        for call in errand.calls:
            assert call.agent
            agent, attempt = self._program.agents[call.agent], latest.get(call.agent)
            # A runtime may log a hand-over as the call of a tool.
            if call.is_skill and call.target not in self._program.callers and agent.hand_overs:
                continue
            if attempt is None or not self._goes_on(attempt, call, agent, found[-1]):
                attempt = latest[agent.name] = Attempt(agent.name, call.start, call.end)
                attempt.closes = _end_of_span(call, errand.stays)
                found.append(attempt)
            self._add(attempt, call, agent)
        for stay in errand.stays:
            if stay.agent and self._is_idle(stay.agent, stay, found):
                idle = Attempt(stay.agent, stay.start, stay.end, has_failed=stay.has_failed)
                insort(found, idle, key=lambda each: each.start)
        return found

    def _is_idle(self, name: str, stay: Stay, attempts: list[Attempt]) -> bool:
        """Returns whether this is the first span of an `on input` block that called nothing."""
        if name not in self._program.may_be_silent:
            return False
        reach = self._program.reach[name]
        # A delegate's span may follow that of its caller, and need not lie inside it.
        return not any(each.agent in reach and each.end >= stay.start for each in attempts)

    def _goes_on(self, attempt: Attempt, call: Call, agent: AgentPlan, newest: Attempt) -> bool:
        if agent.script is not None or (call.start >= attempt.closes and call.end > attempt.closes):
            return False
        is_asked_again = agent.name in self._program.repeated and attempt.closes == inf
        if newest is not attempt:
            # Only a router goes on after another agent, to read its delegate's answer.
            is_sound = not (attempt.has_failed or newest.has_failed or is_asked_again)
            return agent.is_router and is_sound
        previous = attempt.calls[-1]
        if call.is_skill:
            return not attempt.failures
        if attempt.failures:
            return not previous.is_cut and self._is_another_try(attempt, call)
        if not previous.is_skill:
            is_side_by_side = agent.name in self._program.repeated and call.start < previous.end
            return not (is_asked_again or is_side_by_side)
        pause = call.start - attempt.end
        if not attempt.has_failed:
            self._pauses += 1
            self._paused_ms += pause
            return True
        if attempt.end - attempt.start >= deadline_of(agent) * (1 - _SLACK_OF_ANOTHER_END):
            return False
        usual = self._paused_ms / max(self._pauses, 1)
        return agent.name not in self._program.retried or pause < _SHORTEST_WAIT_MS + 3 * usual

    def _is_another_try(self, attempt: Attempt, call: Call) -> bool:
        """Returns whether the call is the next model of the same turn, or an SDK's retry."""
        previous = attempt.failures[-1]
        tries = sum(each.target == call.target for each in attempt.failures)
        if call.target != previous.target:
            return not tries
        is_retried = previous.error in RETRIED_ERRORS
        if not is_retried or tries > self._sdk_retries.get(provider_of(call.target.name), 0):
            return False
        if tries == 1:
            attempt.sdk_waits += (call.start - previous.end,)
        return True

    def _add(self, attempt: Attempt, call: Call, agent: AgentPlan) -> None:
        if call.duration is not None and (call.error or not call.tokens):
            call.is_cut = self._is_cut(call, call.duration, attempt, agent)
        if not call.is_skill:
            attempt.errors_read += attempt.has_failed and not attempt.failures
            attempt.has_failed = call.has_failed
            attempt.failures = (*attempt.failures, call) if attempt.has_failed else ()
            call.turn = attempt.turns + 1
            attempt.turns += not attempt.has_failed
        elif call.has_failed:
            attempt.has_failed = True
        attempt.calls.append(call)
        attempt.end = max(attempt.end, call.end)

    def _is_cut(self, call: Call, duration: float, attempt: Attempt, agent: AgentPlan) -> bool:
        """Returns whether a call without a sign of an answer ended at one of its deadlines."""
        slack = _SLACK_OF_A_TIMEOUT if call.error in _CUT_ERRORS else _SLACK_OF_ANOTHER_END
        timeout = own_timeout = deadline_of(agent)
        if call.is_skill:
            of_tool = self._program.plan.tool_timeouts.get(call.target.name)
            own_timeout = of_tool.value if of_tool else timeout
        return (
            abs(call.end - attempt.start - timeout) <= slack * timeout
            or abs(duration - own_timeout) <= slack * own_timeout
        )


def _end_of_span(call: Call, stays: list[Stay]) -> float:
    """Returns when the innermost span of the call's agent around it ends."""
    end = inf
    for agent, start, stay_end, _, _ in stays:
        if agent == call.agent and start <= call.start < stay_end < end:
            end = stay_end
    return end
