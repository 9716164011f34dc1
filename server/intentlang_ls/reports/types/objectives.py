"""The report of a dry run against its objective."""

from dataclasses import dataclass
from typing import NamedTuple

from intentlang_ls.reports.json_data import optional, to_json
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
    # Whether it rests on an assumption, so that it neither holds nor fails.
    undecided: bool = False
    # The 95% interval of a figure that is sampled.
    interval: str | None = optional()
    # The routes and branches on which it is worst, where the scenario leaves those open.
    via: str | None = optional()


@dataclass(frozen=True, kw_only=True)
class ObjectiveReport:
    """Whether a dry run meets its `expect`, as a test would judge it."""

    passes: bool
    undecided: bool
    verdict: str
    checks: list[CheckReport]
    # For each assumption that leaves it undecided, what it is and how to settle it.
    reasons: list[str]
    # How many paths were tried, and how many more runs were drawn.
    sampling: list[str]
    warnings: list[str]


class JudgedRun(NamedTuple):
    """A result, and how it meets the objective if there is one."""

    result: TraceReport | SampleReport
    objective: ObjectiveReport | None = None

    def to_json(self) -> dict[str, object]:
        objective = {"objective": to_json(self.objective)} if self.objective else {}
        return {**to_json(self.result), **objective}
