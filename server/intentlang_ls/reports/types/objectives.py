"""The report of a dry run against its objective."""

from dataclasses import dataclass
from typing import NamedTuple

from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.runs import TraceReport


@dataclass(frozen=True, kw_only=True)
class CheckReport:
    """One part of an objective, in words. `actual` is empty where it only says that it holds."""

    key: str
    title: str
    expected: str
    actual: str
    holds: bool


@dataclass(frozen=True, kw_only=True)
class ObjectiveReport:
    """Whether a dry run meets its `expect`, as a test would judge it."""

    passes: bool
    verdict: str
    checks: list[CheckReport]
    warnings: list[str]


class JudgedRun(NamedTuple):
    """A result, and how it meets the objective if there is one."""

    result: TraceReport | SampleReport
    objective: ObjectiveReport | None = None
