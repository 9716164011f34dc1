"""The results that `simulate`, `analyze`, `test` and the server's commands give.

The fields are public JSON keys, in order. `make docs` writes the clients' types from these classes.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

from intentlang_ls.reports.json_data import optional
from intentlang_ls.scenario.expectations import Outcome


class Tone(StrEnum):
    """How a medium marks and colours a line."""

    # A report may leave such a line out.
    ROUTINE = auto()
    PLAIN = auto()
    GOOD = auto()
    BAD = auto()
    # A change of course, or a result that is neither good nor bad.
    TURN = auto()
    # An answer that is only a stop-gap.
    DEGRADED = auto()


@dataclass(frozen=True, kw_only=True)
class SourceLink:
    """A place, from 1. The path is from the program's folder, and null for an unsaved file."""

    path: str | None
    line: int
    column: int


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


@dataclass(frozen=True, kw_only=True)
class GraphEdge:
    """A way: "fallback", "delegate", "step" to a first step, or "then" to a later."""

    start: str
    end: str
    via: str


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
    degraded: bool
    # In US dollars, or None where nothing has a price.
    cost: float | None
    verdict: str
    tone: Tone
    outcomes: dict[str, int] | None = optional()
    runtime: str
    missed_faults: list[str]
    notes: list[str]
    visits: list[Visit]
    edges_taken: list[GraphEdge]
    events: list[EventReport]


@dataclass(frozen=True, kw_only=True)
class HistogramBin:
    """The requests that took from `from_ms` up to `until_ms`, and those without a full answer."""

    from_ms: int
    until_ms: int
    runs: int
    failures: int
    degraded: int


@dataclass(frozen=True, kw_only=True)
class AnswerCounts:
    """How many requests got a full answer, a degraded one, or none."""

    full: int
    degraded: int
    unanswered: int


@dataclass(frozen=True, kw_only=True)
class BudgetReport:
    """How many requests an agent's `budget daily` pays for, by that agent's own calls."""

    agent: str
    dollars: float
    requests: int


@dataclass(frozen=True, kw_only=True)
class CostReport:
    """US dollars for a request, without the calls of the `unpriced` targets."""

    mean: float
    p95: float
    max: float
    unpriced: list[str]
    budgets: list[BudgetReport]


@dataclass(frozen=True, kw_only=True)
class CauseReport:
    """The requests without a full answer whose first error was this one. The share is of all."""

    target: str | None
    error: str
    share: float
    requests: int
    agents: list[str]


@dataclass(frozen=True, kw_only=True)
class SliceReport:
    """The requests that arrived in a slice of time, and the calls that began or were refused."""

    from_ms: int
    until_ms: int
    requests: int
    outcomes: dict[str, int]
    degraded: int
    calls: int
    refused: int


@dataclass(frozen=True, kw_only=True)
class SampleReport:
    """Many runs, or traffic. Every share and percentile counts requests."""

    runs: int
    requests: int
    success_rate: float
    success_interval: list[float]
    verdict: str
    tone: Tone
    percentiles_ms: dict[str, int]
    outcomes: dict[str, float]
    errors: dict[str, float]
    served_by: dict[str, float]
    histogram: list[HistogramBin]
    failing_seed: int | None
    # With traffic, the number of a request without an answer in that seed's run.
    failing_request: int | None = optional()
    full_rate: float
    degraded_rate: float
    counts: AnswerCounts
    answered_percentiles_ms: dict[str, int] | None
    calls: dict[str, float]
    cost: CostReport | None
    causes: list[CauseReport]
    series: list[SliceReport] | None = optional()
    runtime: str
    missed_faults: list[str]
    notes: list[str]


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
    degraded: bool = False
    verdict: str
    tone: Tone


@dataclass(frozen=True, kw_only=True)
class CasesReport:
    """The standard cases of one subject or of all."""

    cases: list[CaseReport]
    runtime: str
    missed_faults: list[str]
    notes: list[str]


# One scenario under several runtimes, by their names.
Comparison = dict[str, TraceReport | SampleReport]

DryRunReport = TraceReport | SampleReport | CasesReport | Comparison


@dataclass(frozen=True, kw_only=True)
class AnalysisReport:
    """What `analyze` says of one agent or pipeline."""

    kind: str
    name: str
    max_attempts: int | None
    max_elapsed_ms: int | None
    max_tokens: int | None
    single_points_of_failure: list[str]
    fatal_hangs: list[str]
    success_probability: float | None
    success_probability_reason: str | None
    full_probability: float | None
    degrading_outages: list[str]
    # In US dollars without the `unpriced` targets, or None where nothing has a price.
    max_cost: float | None
    unpriced: list[str]


class ScenarioStatus(StrEnum):
    """How the test of a stored scenario ends."""

    PASSED = auto()
    FAILED = auto()
    # The scenario could not be run.
    ERROR = auto()


@dataclass(frozen=True, kw_only=True)
class MismatchReport:
    """An expectation that does not hold, in words."""

    key: str
    expected: str
    actual: str


@dataclass(frozen=True, kw_only=True)
class ScenarioListing:
    """A stored scenario and its line, from 1."""

    name: str
    line: int


@dataclass(frozen=True, kw_only=True)
class ScenarioReport(ScenarioListing):
    """The test of a stored scenario. A failure comes with the run that shows it."""

    status: ScenarioStatus
    message: str | None = optional()
    warnings: list[str] | None = optional()
    mismatches: list[MismatchReport] | None = optional()
    seed: int | None = optional()
    result: TraceReport | None = optional()
    # Whether any request got a degraded answer.
    degraded: bool | None = optional()
    # The figures of a scenario with many runs or traffic.
    forecast: SampleReport | None = optional()
    notes: list[str] | None = optional()


@dataclass(frozen=True, kw_only=True)
class GraphNode:
    """An agent, pipeline or step. An agent's id is `agent:NAME`, as events spell their targets."""

    id: str
    name: str
    # The agent that a step runs.
    agent: str | None = optional()
    detail: str
    source: SourceLink


@dataclass(frozen=True, kw_only=True)
class Graph:
    """Who falls back or hands over to whom, and how many nodes are not listed."""

    nodes: list[GraphNode]
    edges: list[GraphEdge]
    left_out: int


@dataclass(frozen=True, kw_only=True)
class TargetChoice:
    """A target, and the errors that a fault on it can have."""

    on: str
    errors: list[str]


@dataclass(frozen=True, kw_only=True)
class RouteChoice:
    """A router and its delegates, of which the first is the default."""

    agent: str
    delegates: list[str]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a dry-run form can offer for one agent or pipeline."""

    targets: list[TargetChoice]
    runtimes: list[str]
    environments: list[str]
    routes: list[RouteChoice]
    graph: Graph


@dataclass(frozen=True, kw_only=True)
class ScoreReport:
    """A candidate in one scenario. `passes` is null where it was not run, as another had failed."""

    name: str
    passes: bool | None
    # It says why, where the scenario cannot run with these changes.
    message: str | None = optional()
    # Whether it was stopped early as hopeless, so that its figures are rough.
    dropped: bool | None = optional()
    requests: int | None = optional()
    success_rate: float | None = optional()
    full_rate: float | None = optional()
    p95_ms: int | None = optional()
    mean_cost: float | None = optional()
    mismatches: list[MismatchReport] | None = optional()


@dataclass(frozen=True, kw_only=True)
class CandidateReport:
    """Some changes by `AGENT.ATTRIBUTE`, where null removes one, and how the program then fares."""

    changes: dict[str, str | int | list[str] | None]
    summary: str
    passes: bool
    # Whether it passes again on fresh seeds, or None where that was not tried.
    confirmed: bool | None
    # This is "degraded" where it passes with more degraded answers than today's program.
    tone: Tone
    mean_cost: float | None
    p95_ms: int | None
    worst_case_ms: int | None
    scenarios: list[ScoreReport]


@dataclass(frozen=True, kw_only=True)
class TuningReport:
    """What `tune` found. The candidates are ranked, and `left_out` counts others by the reason."""

    current: CandidateReport
    best: CandidateReport | None
    candidates: list[CandidateReport]
    # The name of the scenario whose cost and p95 the candidates are compared by.
    yardstick: str
    left_out: dict[str, int]
    untried: int
    verdict: str
    notes: list[str]
