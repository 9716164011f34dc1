"""A profile's incidents: spans of time in which some targets mostly fail, or are slow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from intentlang_ls.common.config.keys import Table, key
from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.config.value_types import Duration, Integer, MapOf, Number
from intentlang_ls.scenario.error_rates import ErrorRates
from intentlang_ls.scenario.errors import ERRORS
from intentlang_ls.scenario.latency import Latency, LatencyType
from intentlang_ls.scenario.targets import DEPENDENCIES, Target, TargetType

MAX_INCIDENTS = 100


@dataclass(frozen=True, kw_only=True)
class Incident(Table):
    """One kind of incident, which comes back at random. Times are in milliseconds."""

    on: Mapping[Target, Mapping[str, float]] = key(
        MapOf(TargetType(DEPENDENCIES), ErrorRates(ERRORS)),
        doc="Each provider:NAME, model:ID or skill:NAME that it hits, with the chance of each "
        "error for a call during it.",
    )
    share: float = key(Number(0, 1), doc="The share of all requests that come during one.")
    length: int = key(Duration(), doc="How long one lasts.")
    seen: int | None = key(
        Integer(1, 10**6),
        None,
        doc="How many the logs held. The fewer, the less sure is `share`. Without it, `share` "
        "counts as known.",
    )
    error_latency: Latency | None = key(
        LatencyType(), None, doc="How long a call takes to fail during one."
    )
    slowdown: float = key(
        Number(1, 1000), 1, doc="How many times as long the other calls take during one."
    )

    def check(self) -> Iterator[Mistake]:
        if not self.on:
            yield self.mistake("on", "needs a provider, a model or a skill")
        elif self.slowdown == 1 and not any(any(each.values()) for each in self.on.values()):
            yield self.mistake("on", "needs the chance of an error, where there is no `slowdown`")
        if not self.length:
            yield self.mistake("length", "must be at least 1ms")


class IncidentKind(NamedTuple):
    """What an `Incident` says of all of its targets, as a key to count requests by."""

    # Its place in the profile's list, which keeps its draws apart.
    number: int
    targets: tuple[Target, ...]
    share: float
    length: int
    seen: int | None
    slowdown: float

    @staticmethod
    def of(table: Incident, number: int) -> "IncidentKind":
        return IncidentKind(
            number, tuple(table.on), table.share, table.length, table.seen, table.slowdown
        )
