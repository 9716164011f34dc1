"""The reports of one run, and of the standard cases."""

from dataclasses import dataclass
from enum import StrEnum, auto

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.reports.types.graphs import GraphEdge
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.expectations import Outcome


@dataclass(frozen=True, kw_only=True)
class EventReport:
    """An event in words. Its cause is a `source`, a `fault` or a `setting`."""

    at_ms: int
    kind: str
    agent: str | None
    reason: str
    tone: Tone
    step: str | None = optional()
    target: str | None = optional()
    error: str | None = optional()
    # The index of the event that opened what this one ends.
    closes: int | None = optional()
    wait_ms: int | None = optional()
    source: SourceLink | None = optional()
    fault: str | None = optional()
    setting: str | None = optional()


class Fate(StrEnum):
    """What became of an agent or a step in a run."""

    ANSWERED = auto()
    DEGRADED = auto()
    INCOMPLETE = auto()
    FAILED = auto()
    # It was stopped from outside: by another step's failure, or by the user.
    CANCELLED = auto()
    # It is a step that never started.
    SKIPPED = auto()


@dataclass(frozen=True, kw_only=True)
class Visit:
    """What became of the graph's node with this id. The attempts are those of all requests."""

    node: str
    fate: Fate
    attempts: int
    error: str | None = optional()


@dataclass(frozen=True, kw_only=True)
class TraceReport:
    """One run. The outcome is the last request's, and the counts are those of all."""

    outcome: Outcome
    error: str | None
    served_by: str | None
    attempts: int
    model_calls: int
    elapsed_ms: int
    # Whether a call hangs for ever. `elapsed_ms` then leaves the wait out.
    endless: bool | None = optional()
    degraded: bool
    # In US dollars, or None where nothing has a price.
    cost: float | None
    verdict: str
    tone: Tone
    outcomes: dict[str, int] | None = optional()
    runtime: str
    on_agentspec: AgentSpecReport | None = optional()
    missed_faults: list[str]
    notes: list[str]
    assumptions: list[AssumptionReport]
    visits: list[Visit]
    edges_taken: list[GraphEdge]
    events: list[EventReport]


@dataclass(frozen=True, kw_only=True)
class CaseReport:
    """A standard case, with the keys that replay it. Past the event limit it has no outcome."""

    kind: str
    name: str
    case: str
    faults: list[dict[str, str | int | float | bool]]
    route: dict[str, str]
    assume: dict[str, bool]
    # The routes and branches that lead to what the fault hits, in words.
    via: str
    outcome: Outcome | None = None
    error: str | None = None
    served_by: str | None = None
    attempts: int | None = optional()
    model_calls: int | None = optional()
    elapsed_ms: int | None = optional()
    endless: bool | None = optional()
    degraded: bool = False
    verdict: str
    tone: Tone
    on_agentspec: AgentSpecReport | None = optional()


@dataclass(frozen=True, kw_only=True)
class CasesReport:
    """The standard cases of one subject or of all."""

    cases: list[CaseReport]
    runtime: str
    missed_faults: list[str]
    notes: list[str]
    assumptions: list[AssumptionReport]
