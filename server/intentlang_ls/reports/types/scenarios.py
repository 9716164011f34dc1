"""The report of a stored scenario's test."""

from dataclasses import dataclass
from enum import StrEnum, auto

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.reports.types.forecasts import (
    SampleReport,
)
from intentlang_ls.reports.types.objectives import CheckReport
from intentlang_ls.reports.types.runs import (
    TraceReport,
)


class ScenarioStatus(StrEnum):
    """How the test of a stored scenario ends."""

    PASSED = auto()
    FAILED = auto()
    # The scenario could not be run, or is undecided.
    ERROR = auto()


@dataclass(frozen=True, kw_only=True)
class MismatchReport:
    """An expectation that does not hold, in words."""

    key: str
    expected: str
    actual: str
    # The routes and branches on which it fails, where the scenario leaves those open.
    via: str | None = optional()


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
    # The index of the event of `result` that decided the failure, where one did.
    deciding_event: int | None = optional()
    # Whether any request got a degraded answer.
    degraded: bool | None = optional()
    # The figures of a scenario with many runs or traffic.
    forecast: SampleReport | None = optional()
    notes: list[str] | None = optional()
    # The keys of `expect` that rest on an assumption, where that is why its status is "error".
    undecided: list[str] | None = optional()
    assumptions: list[AssumptionReport] | None = optional()
    checks: list[CheckReport] | None = optional()
    # How many runs were drawn beyond the scenario's own, on all paths together.
    extra_runs: int | None = optional()
    # That, and how many paths were tried, in words.
    sampling: list[str] | None = optional()
    runtime: str | None = optional()
    on_agentspec: AgentSpecReport | None = optional()
