"""The times of many requests, as percentiles and in bins of a round width."""

from collections import Counter

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.reports.replays import Replays
from intentlang_ls.reports.types.forecasts import HistogramBin
from intentlang_ls.simulation.sample import Sample

_MOST_BINS = 16
_PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}


def percentiles(times: Distribution) -> dict[str, int]:
    return {name: times.percentile(percent) for name, percent in _PERCENTILES.items()}


def histogram(sample: Sample, replays: Replays) -> list[HistogramBin]:
    parts = sample.full_times, sample.degraded_times, sample.unanswered_times
    times = [ms for part in parts for ms, _ in part.items()]
    shortest, longest = min(times), max(times)
    width = _bin_width(longest - shortest) if longest > shortest else 1000
    full, degraded, failures = (_counts_by_bin(part, width) for part in parts)
    timed = reversed(sample.examples.by_time.values())
    first = {(each.elapsed_ms // width, each.is_degraded): each.request for each in timed}
    return [
        HistogramBin(
            from_ms=n * width,
            until_ms=(n + 1) * width,
            runs=full[n] + degraded[n] + failures[n],
            failures=failures[n],
            degraded=degraded[n],
            examples=replays.examples(first.get((n, True)), first.get((n, False))),
        )
        for n in range(shortest // width, longest // width + 1)
    ]


def _counts_by_bin(times: Distribution, width: int) -> Counter[int]:
    counts: Counter[int] = Counter()
    for ms, count in times.items():
        counts[ms // width] += count
    return counts


def _bin_width(spread: int) -> int:
    widths = (step * 10**power for power in range(30) for step in (1, 2, 5))
    return int(next(width for width in widths if spread < width * (_MOST_BINS - 1)))
