"""The tables of a profile that is being drafted, and how their figures are rounded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context, Decimal
from typing import NamedTuple

from intentlang_ls.profiling.statistics.survival import Times
from intentlang_ls.profiling.statistics.tokens import TokenSums
from intentlang_ls.scenario.latency import Latency, LatencyType

# Chances that are rounded down cannot add up to more than 1.
_SHARES = Context(prec=5, rounding=ROUND_DOWN)
# A percentile is left out where those around it give it this closely.
_CLOSE = 0.025
_ROUGH = 0.25


class KeyDraft(NamedTuple):
    """One key of a table. One that is not in effect is written as a comment."""

    value: object
    remark: str = ""
    is_in_effect: bool = True


@dataclass
class TableDraft:
    """One table, with the comments that open it."""

    comments: list[str] = field(default_factory=list)
    entries: dict[str, KeyDraft] = field(default_factory=dict)


def significant(number: float, digits: int = 3) -> float:
    rounded = float(f"{number:.{digits}g}")
    return int(rounded) if rounded.is_integer() else rounded


def shares(weights: Mapping[str, float], total: float) -> dict[str, float]:
    """Returns the share of each weight that is above 0, from the largest."""
    ranked = sorted(weights.items(), key=lambda pair: (-pair[1], pair[0]))
    # Sums of weights are a little off, which must not round 0.25 down to 0.2499.
    exact = ((name, Decimal(f"{each / total:.10f}")) for name, each in ranked)
    return {name: float(_SHARES.plus(share)) for name, share in exact if share > 0}


def latency_of(times: Times) -> object:
    return LatencyType().write(times.latency(_CLOSE))


def error_latency_of(times: Times, usual_ms: float) -> object:
    """Returns the time of failures: one duration, unless they are slow enough to matter."""
    if times.quantile(0.9) <= usual_ms / 2:
        return LatencyType().write(Latency.constant(times.quantile(0.5)))
    return LatencyType().write(times.latency(_ROUGH))


def mean_tokens(tokens: TokenSums) -> dict[str, float]:
    sums = {"input": tokens.input, "output": tokens.output}
    cached = {"cache_read": tokens.cache_read, "cache_write": tokens.cache_write}
    sums |= {key: total for key, total in cached.items() if total}
    return {key: tenths(total / tokens.weight) for key, total in sums.items()}


def tenths(mean: float) -> float:
    rounded = round(mean, 1)
    return int(rounded) if rounded.is_integer() else rounded
