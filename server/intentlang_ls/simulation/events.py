"""What happens in a run, as data. `reports/event_wording.py` words an event when it is shown."""

from dataclasses import dataclass
from enum import Enum, auto

from intentlang_ls.model.behaviour import Loop
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.loops import Items
from intentlang_ls.simulation.outcomes import Cause, Failure, Interruption, Reply, Response
from intentlang_ls.simulation.plan import (
    AgentPlan,
    BranchPlan,
    Departure,
    Located,
    Location,
    StepPlan,
)


@dataclass(slots=True)
class RequestSent:
    """One of several requests begins. In traffic, their number is not known."""

    of: int | None


@dataclass(slots=True)
class RequestAborted:
    """The user has interrupted the request."""


@dataclass(slots=True)
class StepStarted:
    """A step of a pipeline sends its request."""

    step: StepPlan


@dataclass(slots=True)
class StepEnded:
    """A step has its reply, or is cancelled."""

    step: StepPlan
    result: Reply | Interruption


@dataclass(slots=True)
class StepSkipped:
    """A step never starts, because the pipeline has stopped."""

    step: StepPlan
    interruption: Interruption


@dataclass(slots=True)
class AttemptStarted:
    """An attempt begins, and its deadline with it."""

    # The first attempt is number 1.
    number: int


@dataclass(slots=True)
class AttemptEnded:
    """An attempt has a result, or is stopped."""

    number: int
    result: Reply | Interruption
    turns: int


@dataclass(slots=True)
class CallStarted:
    """A model, a skill or the compactor is called."""

    target: Target
    cause: Cause


@dataclass(slots=True)
class CallEnded:
    """A call has its response, is cut off, or is stopped."""

    target: Target
    result: Response | Interruption
    # The timeout that ended the call before its response came.
    cut_by: Located[int] | None = None


@dataclass(slots=True)
class NextModelTried:
    """An agent goes on to the next of its `models`."""

    model: Target


@dataclass(slots=True)
class TurnRepeated:
    """The model is asked again after a stall."""

    stall: str
    turn: int


@dataclass(slots=True)
class TurnFollowed:
    """The model is asked again, since its task needs another turn."""

    turn: int
    # Whether it reads the results of skills.
    has_results: bool


@dataclass(slots=True)
class SkillErrorRead:
    """A skill's error does not end the attempt, since the model is told of it."""

    failure: Failure


@dataclass(slots=True)
class SdkRetryScheduled:
    """A provider's SDK starts to wait before it repeats a call."""

    # The first retry is number 1.
    number: int
    of: int
    wait_ms: int
    location: Location


@dataclass(slots=True)
class AnswerRejected:
    """A validation rule has the answer regenerated."""

    regeneration: int


@dataclass(slots=True)
class BranchDecided:
    """An `on input` block enters a branch, or passes it over."""

    branch: BranchPlan
    # None where the scenario does not decide the condition.
    holds: bool | None
    is_assumed: bool


@dataclass(slots=True)
class LoopEntered:
    """An `on input` block begins a `for each`."""

    loop: Loop
    items: Items
    location: Location


@dataclass(slots=True)
class Responded:
    """A `respond` statement answers without a model."""

    location: Location


@dataclass(slots=True)
class HandedOver:
    """An agent passes the request to a delegate."""

    delegate: str
    location: Location


@dataclass(slots=True)
class Departed:
    """The runtime does something else than the manual says."""

    departure: Departure


@dataclass(slots=True)
class RetryScheduled:
    """An agent starts to wait before a retry."""

    # The first retry is number 1.
    number: int
    wait_ms: int
    error: str
    # Whether the wait is the server's `retry_after`, which was longer than the backoff.
    is_servers_wait: bool


@dataclass(slots=True)
class FellBack:
    """An agent passes the request to its fallback."""

    error: str


@dataclass(slots=True)
class GaveUp:
    """An agent passes its error to the caller."""

    error: str
    # Whether the runtime refuses a retry that the strategy would allow.
    is_refused: bool
    # The strategy that the runtime passes over.
    departure: Departure | None = None


@dataclass(slots=True)
class Looped:
    """A request has come back to an agent that is still waiting on it."""

    cause: Cause


class Remedy(Enum):
    """What the guarded runtime tries before it lets an error surface."""

    COLLAPSE = auto()
    COMPACT = auto()
    DROP_OLDEST = auto()
    RAISE_CAP = auto()
    CONTINUE = auto()


class RecoveryEnding(Enum):
    """How the recovery from a withheld error ends."""

    RECOVERED = auto()
    # Another error has taken the place of the withheld one.
    REPLACED = auto()
    CUT_SHORT = auto()
    SURFACED = auto()


@dataclass(slots=True)
class ErrorWithheld:
    """The guarded runtime holds an error back to try its remedies."""

    failure: Failure


@dataclass(slots=True)
class RemedyApplied:
    """A remedy is used, for one of the times that an attempt allows."""

    remedy: Remedy
    use: int
    of: int


@dataclass(slots=True)
class RecoveryEnded:
    """An error is no longer withheld."""

    withheld: Failure
    ending: RecoveryEnding
    new_error: str = ""


@dataclass(slots=True)
class RecoveryNoted:
    """A retry starts with a note on why the last attempt failed."""

    error: str


@dataclass(slots=True)
class ToolErrorFedBack:
    """A skill's error goes back to the model."""

    failure: Failure
    # The turn in which the model is told, or None where none is left.
    turn: int | None


@dataclass(slots=True)
class BreakerOpened:
    """A circuit breaker has reached its limit."""

    target: Target
    # The error or stall that has come `count` times in a row.
    error: str
    count: int


@dataclass(slots=True)
class ModelSkipped:
    """A model is passed over because its breaker is open."""

    model: Target


@dataclass(slots=True)
class CompactionSkipped:
    """An agent no longer compacts, because that keeps failing."""

    failures: int


RequestDetail = RequestSent | RequestAborted | StepStarted | StepEnded | StepSkipped
AttemptDetail = (
    AttemptStarted
    | AttemptEnded
    | CallStarted
    | CallEnded
    | NextModelTried
    | TurnRepeated
    | TurnFollowed
    | SkillErrorRead
    | SdkRetryScheduled
    | AnswerRejected
    | BranchDecided
    | LoopEntered
    | Responded
    | HandedOver
    | Departed
)
StrategyDetail = RetryScheduled | FellBack | GaveUp | Looped
GuardDetail = (
    ErrorWithheld
    | RemedyApplied
    | RecoveryEnded
    | RecoveryNoted
    | ToolErrorFedBack
    | BreakerOpened
    | ModelSkipped
    | CompactionSkipped
)
Detail = RequestDetail | AttemptDetail | StrategyDetail | GuardDetail
# Each of these closes its parent.
Closing = StepEnded | AttemptEnded | CallEnded | RecoveryEnded


@dataclass(slots=True, eq=False)
class Event:
    """One thing that happened, with when and where it did."""

    at_ms: int
    # The request that it belongs to, from 1.
    request: int
    # The step of a pipeline that it is part of, or else empty.
    step: str
    # None where it concerns the whole request.
    agent: AgentPlan | None
    # The event that opened the innermost step, attempt, recovery or call around this one.
    parent: "Event | None"
    detail: Detail

    @property
    def closes(self) -> "Event | None":
        return self.parent if isinstance(self.detail, Closing) else None
