"""The report of `tune`. Its fields are public JSON keys."""

from dataclasses import dataclass

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.reports.types.scenarios import (
    MismatchReport,
)
from intentlang_ls.reports.types.tones import Tone


@dataclass(frozen=True, kw_only=True)
class LossReport:
    """A rate, `success_rate` or `full_rate`, that is lower than today's beyond chance."""

    rate: str
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class ScoreReport:
    """A candidate in one scenario. `passes` is null where it was not run, or not settled."""

    name: str
    passes: bool | None
    # It says why, where the scenario cannot run with these changes or is undecided.
    message: str | None = optional()
    undecided: bool | None = optional()
    # Whether it lacks the runs to pass or fail, which only a possible winner gets.
    unsettled: bool | None = optional()
    # Whether it was stopped early, so that its figures are rough.
    dropped: bool | None = optional()
    requests: int | None = optional()
    success_rate: float | None = optional()
    full_rate: float | None = optional()
    p95_ms: int | None = optional()
    mean_cost: float | None = optional()
    mismatches: list[MismatchReport] | None = optional()
    assumptions: list[AssumptionReport] | None = optional()
    losses: list[LossReport] | None = optional()
    # The agents that gave the degraded answers.
    stop_gaps: list[str] | None = optional()


@dataclass(frozen=True, kw_only=True)
class CandidateReport:
    """Some changes by `AGENT.ATTRIBUTE`, where null removes one, and how the program then fares."""

    changes: dict[str, str | int | list[str] | None]
    summary: str
    # Whether all scenarios pass, and it loses no answers.
    passes: bool
    # Whether it passes again on fresh seeds, or None where that was not tried.
    confirmed: bool | None
    # This is "degraded" where it passes with more degraded answers than today, or thanks to them.
    tone: Tone
    mean_cost: float | None
    p95_ms: int | None
    worst_case_ms: int | None
    scenarios: list[ScoreReport]
    # The saved scenarios that expect the failure which it cures, and so would fail.
    outdates: list[str] | None = optional()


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
    # Where nothing passes, a sentence on each demand that is met only at the price of another.
    conflicts: list[str]
    verdict: str
    notes: list[str]
    on_agentspec: AgentSpecReport | None = optional()
