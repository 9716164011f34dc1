"""The report of `analyze`."""

from dataclasses import dataclass

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.agentspec import AgentSpecReport
from intentlang_ls.reports.types.assumptions import AssumptionReport


@dataclass(frozen=True, kw_only=True)
class PerItemReport:
    """The worst case where each loop that cannot be counted has one item.

    It holds only the figures that grow with such a loop, and so have no bound in all.
    """

    max_attempts: int | None
    max_elapsed_ms: int | None
    max_tokens: int | None
    max_cost: float | None
    max_calls: dict[str, int]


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
    # The open routes and branches on which the chance of success is least.
    worst_path: str | None
    # Whether the chances rest on an assumption, and so may be lower.
    undecided: bool
    assumptions: list[AssumptionReport]
    # For each `skill:` target, the most calls in one request, or None for no bound.
    max_calls: dict[str, int | None]
    per_item: PerItemReport | None
    on_agentspec: AgentSpecReport | None = optional()
