"""How far a figure can be trusted that rests on the few incidents of some logs.

More runs do not narrow this: the next week may hold several times as many incidents as the logs'.
"""

from math import fsum, hypot, sqrt
from typing import NamedTuple

from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.simulation.estimates import statistics_of
from intentlang_ls.simulation.intervals import Z_OF_95_PERCENT, Interval, wilson_interval
from intentlang_ls.simulation.sample import Sample

# Incidents differ in length. Where lengths are exponential, that doubles their sum's variance.
_LENGTH_DISPERSION = 2


class _Part(NamedTuple):
    """What one kind of incident adds to a mean, and how many of that kind the logs held."""

    effect: float
    seen: int


def rate_interval(sample: Sample, key: str) -> Interval:
    """Returns the 95% interval of the rate that `min_success_rate` or `min_full_rate` bounds."""
    of_runs = wilson_interval(sample.mean_for(key), sample.requests)
    return _with_incidents(of_runs, sample, key)


def objective_interval(sample: Sample, expected: Expectations, key: str) -> Interval:
    """Returns the 95% interval of the share or the mean that an objective bounds."""
    of_runs = sample.estimates[key].interval(statistics_of(expected)[key], Z_OF_95_PERCENT)
    return _with_incidents(of_runs, sample, key, getattr(expected, key))


def is_open_to_incidents(sample: Sample, expected: Expectations, key: str) -> bool:
    """Returns whether other weeks' incidents could reverse what the runs show of an objective."""
    statistic = statistics_of(expected)[key]
    wide = objective_interval(sample, expected, key)
    is_wider = wide != sample.estimates[key].interval(statistic, Z_OF_95_PERCENT)
    return bool(incidents_seen(sample)) and is_wider and wide.low < statistic.target < wide.high


def _with_incidents(of_runs: Interval, sample: Sample, key: str, limit: float = 0) -> Interval:
    """Widens the interval of an objective's share or mean by what is not known of incidents."""
    if not sample.during:
        return of_runs
    mean = sample.mean_for(key, limit)
    parts = [
        _Part(_effect(sample, during, key, limit), kind.seen)
        for kind, during in sample.during.items()
        if kind.seen and during.requests
    ]
    is_rise = fsum(each.effect for each in parts) > 0
    less, more = _margins(
        [_Part(abs(x.effect), x.seen) for x in parts if x.effect and (x.effect > 0) == is_rise]
    )
    if not more and not sample.undrawn_misses(key):
        return of_runs
    down, up = (less, more) if is_rise else (more, less)
    low, high = mean - hypot(mean - of_runs.low, down), mean + hypot(of_runs.high - mean, up)
    if key == "max_mean_cost":
        return Interval(max(low, 0), high)
    return Interval(max(low - sample.undrawn_misses(key), 0), min(high, 1))


def incidents_seen(sample: Sample) -> int:
    """Returns how many incidents of the logs the sample's requests rest on."""
    return sum(kind.seen or 0 for kind, during in sample.during.items() if during.requests)


def _effect(sample: Sample, during: Sample, key: str, limit: float) -> float:
    """Returns how much the mean of all requests exceeds that of those outside the incident."""
    outside = sample.requests - during.requests
    mean, inside = sample.mean_for(key, limit), during.mean_for(key, limit)
    if not outside:
        return 0 if key == "max_mean_cost" else mean - 1
    return (inside - mean) * during.requests / outside


def _margins(parts: list[_Part]) -> tuple[float, float]:
    """Returns how much less, and how much more, a weighted sum of Poisson counts may truly be.

    This is Fay and Feuer's gamma interval.
    """
    if not parts:
        return 0, 0
    weights = [_LENGTH_DISPERSION * each.effect / each.seen for each in parts]
    total = fsum(each.effect for each in parts)
    variance = fsum(weight * each.effect for weight, each in zip(weights, parts, strict=True))
    low = _gamma_quantile(total, variance, -Z_OF_95_PERCENT)
    high = _gamma_quantile(total + max(weights), variance + max(weights) ** 2, Z_OF_95_PERCENT)
    return total - low, high - total


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Returns Wilson and Hilferty's approximation of a gamma distribution's quantile."""
    spread = variance / (9 * mean**2)
    return mean * max(1 - spread + z * sqrt(spread), 0) ** 3
