"""The state of one run, and of each line of work in it."""

from collections.abc import Generator
from typing import Any, TypeVar

from intentlang_ls.common.errors import UserError
from intentlang_ls.simulation.faults import Injector
from intentlang_ls.simulation.limits import MAX_EVENTS
from intentlang_ls.simulation.luck import Luck
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.scenario import Scenario
from intentlang_ls.simulation.trace import Cause, Event, Failure, Kind

T = TypeVar("T")
# Work on the virtual clock. It yields milliseconds to wait, `BEGIN` before it starts anything, or
# other work to get its result. Nesting through the driver keeps long chains off the call stack.
Work = Generator[Any, Any, T]
BEGIN = None


class AttemptFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Interrupted(Exception):
    """By the user, or by another step's failure."""

    def __init__(self, why: str, cause: Cause) -> None:
        self.why = why
        self.cause = cause


class TooManyEvents(UserError):
    pass


class Run:
    """What all requests of a run share."""

    def __init__(self, plan: Plan, scenario: Scenario, luck: Luck) -> None:
        self.plan = plan
        self.scenario = scenario
        self.luck = luck
        self.injector = Injector(scenario.faults, luck.strikes)
        self.now = 0
        self.attempts = 0
        self.model_calls = 0
        self.failed_compactions: dict[str, int] = {}
        self.events: list[Event] = []


class Strand:
    """One chain of fallbacks and hand-overs: a request to an agent, or a step of a pipeline."""

    __slots__ = ("run", "step", "waiting")

    def __init__(self, run: Run, step: str = "") -> None:
        self.run = run
        self.step = step
        self.waiting: set[str] = set()

    def emit(
        self,
        agent: str,
        kind: Kind,
        reason: str,
        cause: Cause = None,
        target: str = "",
        error: str = "",
        closes: int | None = None,
        wait_ms: int = 0,
    ) -> int:
        """Returns the event's index."""
        events = self.run.events
        index = len(events)
        if index >= MAX_EVENTS:
            raise TooManyEvents(
                f"the dry run stopped at the limit of {MAX_EVENTS:,} events. Lower `max_retries` "
                "or `requests`, or set `abort_at`."
            )
        fields = self.run.now, kind, agent, self.step, reason, cause, target, error, closes, wait_ms
        events.append(tuple.__new__(Event, fields))  # twice as quick as the constructor
        return index
