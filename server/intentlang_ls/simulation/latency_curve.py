"""The whole distribution of a call's time, from the percentiles that a profile gives."""

from bisect import bisect
from itertools import pairwise
from math import exp, log
from statistics import NormalDist

from intentlang_ls.scenario.latency import Latency, Quantile

_standard_normal = NormalDist().inv_cdf
# A tail is cut at this multiple of its last percentile, which keeps a steep one finite.
_LOG_OF_LONGEST_TAIL = log(10**6)


class LatencyCurve:
    """A quantile function: log-normal from each percentile to the next, and Pareto past the last.

    `p50` and `p99` alone are one log-normal, with its lighter tail.
    """

    __slots__ = ("_last", "_pieces", "_starts", "_tail", "cut", "median", "varies")

    def __init__(self, latency: Latency) -> None:
        known = latency.quantiles
        self.median = latency.p50
        self.cut = latency.cut
        self.varies = known[0].time < known[-1].time
        self._last = known[-1]
        # The shares at which the second and later pieces start.
        self._starts = [each.share for each in known[1:-1]]
        self._pieces = [
            (lower.time, _standard_normal(lower.share), _sigma(lower, upper))
            for lower, upper in pairwise(known)
        ]
        is_log_normal = [each.key for each in known] == ["p50", "p99"]
        self._tail = None if is_log_normal else _tail_exponent(known)

    def at(self, share: float) -> float:
        """Returns the milliseconds that this share of the calls do not exceed."""
        if self._tail is not None and share > self._last.share:
            rarity = log((1 - self._last.share) / (1 - share))
            return self._last.time * exp(min(self._tail * rarity, _LOG_OF_LONGEST_TAIL))
        time, start, sigma = self._pieces[bisect(self._starts, share)]
        return time * exp(sigma * (_standard_normal(share) - start))


def _sigma(lower: Quantile, upper: Quantile) -> float:
    if lower.time == upper.time:
        return 0
    width = _standard_normal(upper.share) - _standard_normal(lower.share)
    return log(upper.time / lower.time) / width


def _tail_exponent(known: list[Quantile]) -> float:
    """Returns the power by which time grows with rarity, between the last percentiles.

    Two that lie close together would give mostly noise, so the earlier is at least twice as common.
    """
    last = known[-1]
    far_enough = (each for each in reversed(known) if 1 - each.share >= 1.99 * (1 - last.share))
    earlier = next(far_enough, known[0])
    if earlier.time == last.time:
        return 0
    return log(last.time / earlier.time) / log((1 - earlier.share) / (1 - last.share))
