"""A profile's backtests: its forecast of the requests that it was measured from, beside those."""

from collections.abc import Mapping
from dataclasses import dataclass

from intentlang_ls.common.config.keys import Table, TableOf, key
from intentlang_ls.common.config.value_types import (
    Boolean,
    Duration,
    Integer,
    ListOf,
    MapOf,
    Name,
    Number,
    OneOf,
    Text,
)

FIGURES = "answered", "served_by", "p50", "p95", "calls"


@dataclass(frozen=True, kw_only=True)
class RequestFigures(Table):
    """What became of some requests. Times are in milliseconds."""

    answered: float = key(Number(0, 1), doc="The share of the requests that got an answer.")
    p50: int | None = key(Duration(), None, doc="Half of the requests took no longer.")
    p95: int | None = key(Duration(), None, doc="95% of the requests took no longer.")
    calls: float = key(Number(0, 10**9), doc="The mean model calls of a request.")
    served_by: Mapping[str, float] = key(
        MapOf(Name("agent"), Number(0, 1)), {}, doc="The share that each agent answered."
    )


@dataclass(frozen=True, kw_only=True)
class Backtest(Table):
    """The backtest of one agent."""

    requests: int = key(Integer(1), doc="How many requests to the agent the logs held.")
    logs: RequestFigures = key(TableOf(RequestFigures), doc="What the logs show.")
    forecast: RequestFigures = key(TableOf(RequestFigures), doc="What the profile forecast.")
    disagrees: tuple[str, ...] = key(
        ListOf(OneOf(FIGURES)),
        (),
        doc="The figures that differ beyond chance and tolerance. With any, the agent's objectives "
        "are undecided.",
    )
    cause: str = key(Text(), "", doc="The likely cause of that.")
    accepted: bool = key(Boolean(), False, doc="Whether to judge objectives in spite of it.")
