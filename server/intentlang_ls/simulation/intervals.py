"""How far a share that was sampled can be trusted."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

Z_OF_95_PERCENT = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    """A confidence interval."""

    low: float
    high: float


def wilson_interval(rate: float, count: float, z: float = Z_OF_95_PERCENT) -> Interval:
    """Returns Wilson's interval of a share, which holds up near 0 and 1."""
    centre = rate + z * z / (2 * count)
    margin = z * sqrt(rate * (1 - rate) / count + z * z / (4 * count * count))
    low, high = ((centre + side) / (1 + z * z / count) for side in (-margin, margin))
    return Interval(min(max(low, 0.0), rate), max(min(high, 1.0), rate))
