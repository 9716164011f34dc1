"""The results of `drill`. The fields are public JSON keys."""

from dataclasses import dataclass
from enum import StrEnum, auto


class DrillStatus(StrEnum):
    """How a real runtime compares with the dry run of one scenario."""

    AGREES = auto()
    DIFFERS = auto()
    SKIPPED = auto()


@dataclass(frozen=True, kw_only=True)
class CallReport:
    """A model call. Its error is null for an answer."""

    provider: str
    model: str
    error: str | None
    at_ms: int


@dataclass(frozen=True, kw_only=True)
class CallSequence:
    """The calls of a scenario, and the outcome of its last request."""

    outcome: str
    calls: list[CallReport]
    elapsed_ms: int


@dataclass(frozen=True, kw_only=True)
class DrillReport:
    """One scenario of a drill. A skipped one has only its reason."""

    path: str
    name: str
    line: int
    status: DrillStatus
    reason: str | None
    # Whether anything goes wrong in it: by a fault, a profile or an interrupt.
    has_faults: bool
    # How many of the runtime's calls met a fault.
    faults_played: int = 0
    predicted: CallSequence | None = None
    observed: CallSequence | None = None
    # The index of the first observed call that differs, or of the one that is missing.
    parts_at: int | None = None
    # The exit status or HTTP status, and the end of the command's output.
    runtime_status: str | None = None
    output: str | None = None
