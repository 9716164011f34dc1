"""Makes draws alike without changing the distribution of any one of them."""

from math import sqrt
from statistics import NormalDist

_NORMAL = NormalDist()
# A quantile stays this far from 0 and 1, where a latency has no value.
_EDGE = 2.0**-52


def correlated(own: float, shared: float, correlation: float) -> float:
    """Mixes two uniform draws into one. Those that have one `shared` draw are then correlated."""
    score = sqrt(correlation) * _NORMAL.inv_cdf(shared)
    score += sqrt(1 - correlation) * _NORMAL.inv_cdf(own)
    return min(max(_NORMAL.cdf(score), _EDGE), 1 - _EDGE)
