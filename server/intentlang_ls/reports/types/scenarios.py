"""The report of a stored scenario's test."""

from dataclasses import dataclass
from enum import StrEnum, auto

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.forecasts import (
    SampleReport,
)
from intentlang_ls.reports.types.runs import (
    TraceReport,
)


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
