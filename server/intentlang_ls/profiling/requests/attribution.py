"""Finds the agent that made each call, and the agent that each request was sent to."""

from collections.abc import Set
from math import inf
from typing import NamedTuple

from intentlang_ls.profiling.requests.program_map import ProgramMap
from intentlang_ls.profiling.requests.spool import Call, LoggedRequest, Stay


class Errand(NamedTuple):
    """A request to one agent from outside. The trace of a pipeline has one for each step."""

    agent: str
    calls: list[Call]
    stays: list[Stay]
    # When the program would have started it, where it is a step.
    due: float = inf


class Attribution:
    """Places requests in a program. Of the `named` agents, the `framed` ones have spans."""

    def __init__(self, program: ProgramMap, named: Set[str], framed: Set[str]) -> None:
        self._program = program
        self._named = named
        self._entries = {name: self._entry_before(name, framed) for name in program.agents}

    def errands(self, request: LoggedRequest) -> list[Errand]:
        """Gives each call its agent, and returns no errand where that of any is not known."""
        agents, reach = self._program.agents, self._program.reach
        stays = [each for each in request.stays if each.agent is None or each.agent in agents]
        starts = {each.agent: each.start for each in reversed(stays) if each.agent}
        for call in request.calls:
            if (agent := self._agent_of(call, stays)) is None:
                return []
            call.agent = agent
            starts[agent] = min(call.start, starts.get(agent, call.start))
        # When the work of each agent began that no other has handed the request to.
        outermost: dict[str, float] = {}
        for name in sorted(starts, key=lambda name: (starts[name], -len(reach[name]))):
            if not any(name in reach[each] for each in outermost):
                outermost[self._entries[name]] = starts[name]
        if len(outermost) == 1:
            return [Errand(next(iter(outermost)), request.calls, stays)]
        errands = [Errand(name, [], []) for name in outermost]

        def owner(agent: str | None, start: float) -> Errand:
            able = [each for each in errands if agent in reach[each.agent]]
            begun = [each for each in able if outermost[each.agent] <= start]
            return (begun or able)[-1]

        for call in request.calls:
            owner(call.agent, call.start).calls.append(call)
        for stay in stays:
            if stay.agent:
                owner(stay.agent, stay.start).stays.append(stay)
        return [each for each in errands if each.calls or each.stays]

    def _agent_of(self, call: Call, stays: list[Stay]) -> str | None:
        callers = self._program.callers.get(call.target, set())
        if call.agent in callers:
            return call.agent
        named = call.agent
        if named not in self._program.agents:
            around = [x.agent for x in stays if x.agent and x.start <= call.start < x.end]
            named = next((x for x in reversed(around) if x in callers), None)
            if named:
                return named
            named = around[-1] if around else None
        # An agent without a span of its own has its calls under that of an agent before it.
        able = callers & self._program.reach[named] - self._named if named else callers
        return next(iter(able)) if len(able) == 1 else named

    def _entry_before(self, name: str, framed: Set[str]) -> str:
        """Returns the agent that a request was sent to, where its first sign is of this one.

        An `on input` block that hands over leaves no sign of its own, unless it has a span.
        """
        program = self._program
        unseen = {x for x in program.agents.keys() - framed if name in program.openers[x]} - {name}
        inner = {each for x in program.agents.values() for each in x.successors}
        return next(iter(unseen - inner)) if len(unseen - inner) == 1 else name
