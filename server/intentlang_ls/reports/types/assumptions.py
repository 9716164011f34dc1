"""The report of an assumption."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class AssumptionReport:
    """What a result took for granted, and what to write where so that it is known."""

    kind: str
    targets: list[str]
    statement: str
    remedy: str
    # What may be worse than the result shows: answers, fullness, time, cost, calls or repeats.
    affects: list[str]
