"""A profile's latency: some percentiles of a call's time, and where the logs stopped seeing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from intentlang_ls.common.config.keys import Table, TableOf, key, write_table
from intentlang_ls.common.config.origin import Mistake, Origin
from intentlang_ls.common.config.value_types import Duration, JsonSchema, Number
from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import code

# Each key, with the share of the calls that take no longer.
PERCENTILES = {
    "p1": 0.01,
    "p10": 0.1,
    "p25": 0.25,
    "p50": 0.5,
    "p75": 0.75,
    "p90": 0.9,
    "p95": 0.95,
    "p98": 0.98,
    "p99": 0.99,
    "p995": 0.995,
    "p998": 0.998,
    "p999": 0.999,
    "p9999": 0.9999,
}


class Quantile(NamedTuple):
    """The milliseconds that a share of the calls do not exceed, and the key that says so."""

    share: float
    time: int
    key: str


@dataclass(frozen=True, kw_only=True)
class Cut(Table):
    """The calls that a deadline cut off, of which it is only known that they take this long."""

    at: int = key(Duration(), doc="The longest that the logs waited for a call.")
    share: float = key(Number(1e-9, 0.499), doc="The share of the calls that take longer still.")


def _percentile(name: str) -> Any:
    return key(Duration(), None, doc=f"{PERCENTILES[name] * 100:g}% of the calls take no longer.")


@dataclass(frozen=True, kw_only=True)
class Latency(Table):
    """Percentiles in milliseconds. `p50` and `p99` alone are a log-normal, or if equal constant."""

    p1: int | None = _percentile("p1")
    p10: int | None = _percentile("p10")
    p25: int | None = _percentile("p25")
    p50: int = key(Duration(), doc="Half of the calls take no longer.")
    p75: int | None = _percentile("p75")
    p90: int | None = _percentile("p90")
    p95: int | None = _percentile("p95")
    p98: int | None = _percentile("p98")
    p99: int | None = _percentile("p99")
    p995: int | None = _percentile("p995")
    p998: int | None = _percentile("p998")
    p999: int | None = _percentile("p999")
    p9999: int | None = _percentile("p9999")
    cut: Cut | None = key(
        TableOf(Cut), None, doc="The calls that a deadline cut off, whose whole time is not known."
    )

    @classmethod
    def constant(cls, time: int) -> "Latency":
        return cls(p50=time, p99=time)

    @property
    def quantiles(self) -> list[Quantile]:
        """All that is known, from the quickest calls. The cut is the last."""
        times = {name: getattr(self, name) for name in PERCENTILES}
        known = [Quantile(PERCENTILES[x], time, x) for x, time in times.items() if time is not None]
        return [*known, Quantile(1 - self.cut.share, self.cut.at, "cut")] if self.cut else known

    def check(self) -> Iterator[Mistake]:
        quantiles = self.quantiles
        if quantiles[-1].key == "p50":
            yield self.mistake("p99", "is missing: give a percentile above `p50`, or one duration")
        for lower, upper in pairwise(quantiles):
            if upper.share <= lower.share:
                yield self.mistake(lower.key, "cannot be known: it lies among the `cut` calls")
            elif upper.time < lower.time:
                least, given = format_duration(lower.time), format_duration(upper.time)
                problem = f"must be at least {code(lower.key)}, which is {least}, not {given}"
                yield self.mistake(upper.key, problem)
            elif upper.time and not lower.time:
                problem = f"must be at least 1ms where {code(upper.key)} is longer"
                yield self.mistake(lower.key, problem)


class LatencyType(TableOf[Latency]):
    """Reads a latency, which is some percentiles or one duration."""

    def __init__(self) -> None:
        super().__init__(Latency)

    def read(self, origin: Origin) -> Latency:
        if isinstance(origin.value, dict):
            return super().read(origin)
        return Latency.constant(Duration().read(origin))

    def write(self, value: Latency) -> object:
        if value == Latency.constant(value.p50):
            return Duration().write(value.p50)
        return write_table(value)

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [Duration().json_schema(), super().json_schema()]}
