"""What singles out one request of a forecast."""

from dataclasses import dataclass

from intentlang_ls.reports.json_data import optional


@dataclass(frozen=True, kw_only=True)
class ReplayKeys:
    """The keys that show one request of a forecast, in place of the scenario's own."""

    seed: int
    runs: int | None = optional()
    trace: int | None = optional()
    route: dict[str, str] | None = optional()
    assume: dict[str, bool] | None = optional()
    runtime: str | None = optional()
    # Whether an objective has judged the forecast, and so left the profile's placeholders out.
    as_judged: bool | None = optional()
