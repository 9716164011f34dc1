"""The report of many runs, or of traffic."""

from dataclasses import dataclass

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.reports.types.tones import Tone


@dataclass(frozen=True, kw_only=True)
class ExampleReport:
    """One degraded and one failed request of some that are counted, where there is any."""

    degraded: ReplayKeys | None = optional()
    failed: ReplayKeys | None = optional()


@dataclass(frozen=True, kw_only=True)
class HistogramBin:
    """The requests that took from `from_ms` up to `until_ms`, and those without a full answer."""

    from_ms: int
    until_ms: int
    runs: int
    failures: int
    degraded: int
    examples: ExampleReport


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
    example: ReplayKeys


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
    examples: ExampleReport


@dataclass(frozen=True, kw_only=True)
class OutageReport:
    """A fault that begins or ends during the traffic. Without `until_ms` it lasts to the end."""

    fault: str
    from_ms: int
    until_ms: int | None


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
    # The `route` that makes one run with that seed go the same way.
    failing_route: dict[str, str] | None = optional()
    full_rate: float
    full_interval: list[float]
    degraded_rate: float
    counts: AnswerCounts
    examples: ExampleReport
    # A failed request for each of the `errors`, and a degraded one for each agent that gives such.
    error_examples: dict[str, ReplayKeys]
    stop_gap_examples: dict[str, ReplayKeys]
    answered_percentiles_ms: dict[str, int] | None
    calls: dict[str, float]
    cost: CostReport | None
    causes: list[CauseReport]
    series: list[SliceReport] | None = optional()
    outages: list[OutageReport] | None = optional()
    runtime: str
    on_agentspec: AgentSpecReport | None = optional()
    missed_faults: list[str]
    notes: list[str]
    assumptions: list[AssumptionReport]
