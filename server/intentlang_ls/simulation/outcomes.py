"""How a call, an agent's work and a request end."""

from dataclasses import dataclass
from typing import NamedTuple

from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.plan import Location, StepPlan

# What decided something: a place in a file, a fault, or the name of a key or setting.
Cause = Location | Fault | str | None


@dataclass(slots=True)
class Response:
    """What a provider does with one call, if no deadline cuts it short."""

    latency: int
    # An error class or a stall, or empty for an answer.
    error: str = ""
    cause: Cause = None
    retry_after: int = 0
    # Whether a limit turned the call away.
    is_refused: bool = False
    # The incident that made it fail, or slowed it down.
    incident: IncidentKind | None = None
    # Whether it takes longer than the logs ever waited, so that its time is a guess.
    is_past_cut: bool = False
    # Whether its error was drawn from the profile, and is of a class that no retry cures.
    is_lasting: bool = False


@dataclass(slots=True)
class Failure:
    """An error or a stall on its way to whoever deals with it."""

    error: str
    # The model, skill or check that it came from, or None where a hand-over passed it on.
    target: Target | None = None
    cause: Cause = None
    retry_after: int = 0
    # Whether it is a hang that no deadline ends, so that the caller would wait for ever.
    is_endless: bool = False
    # Whether it was drawn from the profile, and is of a class that no retry cures.
    is_lasting: bool = False


@dataclass(slots=True)
class Reply:
    """What an attempt, an agent or a pipeline gives its caller."""

    outcome: Outcome
    served_by: str | None = None
    failure: Failure | None = None
    # Whether the answer is a stop-gap, or was made from one.
    is_degraded: bool = False


@dataclass(frozen=True, slots=True)
class Interruption:
    """Why work was stopped from outside: a step of its pipeline failed, or else the user did it."""

    failed_step: StepPlan | None = None

    @property
    def cause(self) -> Cause:
        return self.failed_step.location if self.failed_step else "abort_at"


class FirstFailure(NamedTuple):
    """The first thing that went wrong in a request: an error at a target, in an agent's work."""

    agent: str
    target: Target | None
    error: str
