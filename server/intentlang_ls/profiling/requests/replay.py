"""Follows a program through the attempts of one request, to see which way the request went."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from intentlang_ls.profiling.requests.attempts import Attempt
from intentlang_ls.profiling.requests.attribution import Errand
from intentlang_ls.profiling.requests.program_map import ProgramMap, deadline_of
from intentlang_ls.simulation.plan import AgentPlan, StatementPlan

# A chain of agents is followed no further, which keeps within Python's stack.
_DEEPEST = 100
# A span may seem to start this long before the end of the call that it follows.
_ROUNDING_MS = 1


class Lapse(Enum):
    """A way in which a runtime departs from its program. Each value reads on from an agent."""

    NO_RETRY = "gave up with retries left"
    NO_FALLBACK = "failed and did not fall back"
    UNSEEN_FALLBACK = "failed, and no span shows that a canned answer followed"
    NO_HAND_OVER = "answered and handed over to none of its delegates"
    SKIPPED_STEP = "left out a step of its `on input`"
    EXTRA_ATTEMPT = "was asked where the program does not ask it"
    OWN_FAILURE = "failed although its calls answered"
    LATE = "went on past its `timeout`"


class Departure(NamedTuple):
    """An agent that did not do what the program says."""

    agent: str
    lapse: Lapse


class ItemCount(NamedTuple):
    """The items of a loop. One that a failure ended had at least so many."""

    items: int
    is_complete: bool


class Wait(NamedTuple):
    """The milliseconds before a retry, which is counted from 1."""

    retry: int
    time: float


class Replay:
    """The way of one request. `served_by` is None where it got no answer."""

    def __init__(self, program: ProgramMap, errand: Errand, attempts: list[Attempt]) -> None:
        self._program = program
        self._left = attempts[::-1]
        self._now = 0.0
        self._waiting: set[str] = set()
        # The delegates that each router chose, in their order.
        self.routes: dict[str, list[str]] = {}
        # By the agent and the collection.
        self.items: dict[tuple[str, str], ItemCount] = {}
        self.conditions: dict[str, bool] = {}
        self.waits: list[Wait] = []
        self.departures: set[Departure] = set()
        # When each attempt ended after which the runtime was seen to fall back.
        self._fell_back: list[float] = []
        self.served_by = self._serve(errand.agent)
        self.unexplained = self._left[::-1]
        if self._left:
            self._depart(self._left[-1].agent, Lapse.EXTRA_ATTEMPT)
            self.served_by = None if attempts[-1].has_failed else attempts[-1].agent
        if self.served_by and self._ends_in_error(errand, self.served_by, attempts):
            if attempts and attempts[-1].has_failed:
                self._depart(attempts[-1].agent, Lapse.UNSEEN_FALLBACK)
            else:
                self._depart(self.served_by, Lapse.OWN_FAILURE)
            self.served_by = None

    def _ends_in_error(self, errand: Errand, served_by: str, attempts: list[Attempt]) -> bool:
        """Returns whether the spans that end the request say that it failed."""
        if not any(each.has_failed for each in errand.stays):
            return False
        end = max(self._now, *(each.end for each in errand.stays if each.agent), 0)
        roots = [each.has_failed for each in errand.stays if not each.agent]
        # A canned answer may have no span, so it shows only in a root that did not fail.
        if any(roots) or (roots and self._program.agents[served_by].script is not None):
            return any(roots)
        # A caller's span may keep the error that its fallback has made good.
        own = [each.has_failed for each in errand.stays if each.agent == served_by]
        if own and not own[-1] and any(each.has_failed for each in attempts):
            return False
        if not own and self._program.agents[served_by].script is not None and self._fell_back:
            # A span that ends before its fallback begins tells nothing of the request's end.
            return any(
                each.has_failed
                and each.end >= end
                and each.start < self._fell_back[-1] - _ROUNDING_MS
                for each in errand.stays
            )
        last = [each.has_failed for each in errand.stays if each.agent and each.end >= end]
        return bool(last) and all(last)

    def _depart(self, agent: str, lapse: Lapse) -> None:
        self.departures.add(Departure(agent, lapse))

    def _is_next(self, name: str) -> bool:
        return bool(self._left) and self._left[-1].agent in self._program.openers[name]

    def _can_serve(self, name: str) -> bool:
        return self._is_next(name) or name in self._program.may_be_silent

    def _take(self) -> Attempt:
        attempt = self._left.pop()
        self._now = attempt.end
        return attempt

    def _serve(self, name: str) -> str | None:
        """Follows an agent's strategy, and returns who answered."""
        if name in self._waiting or len(self._waiting) > _DEEPEST or not self._can_serve(name):
            return None
        agent = self._program.agents[name]
        self._waiting.add(name)
        served_by = self._attempt(agent)
        for retry in range(1, agent.retries + 1):
            if served_by:
                break
            if not self._is_next(name):
                self._depart(name, Lapse.NO_RETRY)
                break
            if self._now:
                self.waits.append(Wait(retry, self._left[-1].start - self._now))
            served_by = self._attempt(agent)
        if not served_by and (fallback := agent.falls_back_to):
            if not self._can_serve(fallback) and fallback not in self._waiting:
                self._depart(name, Lapse.NO_FALLBACK)
            if self._is_next(fallback):
                self._fell_back.append(self._now)
            served_by = self._serve(fallback)
        self._waiting.remove(name)
        return served_by

    def _attempt(self, agent: AgentPlan) -> str | None:
        if agent.script is not None:
            is_idle = self._left and self._left[-1].agent == agent.name and not self._left[-1].calls
            if is_idle and self._take().has_failed:
                return None
            return self._follow(agent.name, agent.script)
        attempt = self._take()
        if not agent.is_router and attempt.end - attempt.start > deadline_of(agent) * 1.1:
            self._depart(agent.name, Lapse.LATE)
        if attempt.has_failed:
            return None
        return self._hand_over(agent) if agent.is_router else agent.name

    def _hand_over(self, router: AgentPlan) -> str | None:
        delegates = router.hand_overs
        chosen = self._left[-1].agent if self._left else None
        if chosen not in delegates:
            able = [*filter(self._is_next, delegates)] or [*filter(self._can_serve, delegates)]
            chosen = able[0] if able else None
        if chosen is None:
            self._depart(router.name, Lapse.NO_HAND_OVER)
            return router.name
        self.routes.setdefault(router.name, []).append(chosen)
        return self._serve(chosen)

    def _follow(self, name: str, statements: Iterable[StatementPlan]) -> str | None:
        """Follows some statements of an agent's block, and returns who gave the last answer."""
        served_by: str | None = name
        for statement in statements:
            if statement.loop:
                served_by = self._loop(name, statement, statement.loop.collection)
            elif statement.branches:
                served_by = self._follow(name, self._branch(name, statement))
            elif statement.kind == "respond":
                served_by = name
            elif statement.kind == "use" and self._starts(name, [statement]):
                served_by = None if self._take().has_failed else name
            elif statement.kind == "delegate" and self._can_serve(statement.name):
                served_by = self._serve(statement.name)
            else:
                self._depart(name, Lapse.SKIPPED_STEP)
            if not served_by:
                break
        return served_by

    def _loop(self, name: str, loop: StatementPlan, collection: str) -> str | None:
        [body], count = loop.bodies, 0
        served_by: str | None = name
        while served_by and self._starts(name, body):
            left = len(self._left)
            served_by = self._follow(name, body)
            if len(self._left) == left:
                break
            count += 1
        found = ItemCount(count, served_by is not None)
        self.items[name, collection] = max(found, self.items.get((name, collection), found))
        return served_by

    def _branch(self, name: str, choice: StatementPlan) -> tuple[StatementPlan, ...]:
        """Returns the body that the next attempt belongs to, or else one that calls nothing."""
        branches = choice.branches
        taken = next((each for each in branches if self._starts(name, each.body)), None)
        if taken is None:
            taken = next((x for x in branches if self._program.may_skip(x.body)), None)
        for branch in branches:
            if branch.condition:
                self.conditions.setdefault(branch.condition.text, branch is taken)
            if branch is taken:
                return branch.body
        return ()

    def _starts(self, name: str, statements: Iterable[StatementPlan]) -> bool:
        """Returns whether the next attempt can be the first of these statements."""
        if not self._left:
            return False
        following = self._left[-1]
        for statement in statements:
            if statement.kind == "use":
                calls = following.calls if following.agent == name else []
                return any(each.target.name == statement.name for each in calls)
            if statement.kind == "delegate" and self._is_next(statement.name):
                return True
            if any(self._starts(name, body) for body in statement.bodies):
                return True
            if not self._program.may_skip([statement]):
                break
        return False
