"""Expectations that today's program meets, for a dry run that is saved without any."""

from collections.abc import Sequence
from math import ceil, floor

from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.money import dollars
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.intervals import wilson_interval
from intentlang_ls.simulation.results import RunResult
from intentlang_ls.simulation.sample import Sample

# A saved objective allows this much more time and cost than was seen.
_HEADROOM = 1.1


def seen_in_run(run: RunResult) -> Expectations:
    return Expectations(
        outcome=run.last.outcome,
        error=run.last.error,
        served_by=run.last.served_by,
        attempts=run.attempts,
        model_calls=run.model_calls,
        outcomes=run.outcomes if len(run.requests) > 1 else None,
        max_elapsed=_with_room(run.elapsed_ms),
    )


def seen_in_samples(scenario: Scenario, samples: Sequence[Sample]) -> Expectations:
    """Returns an objective that each of these samples meets."""
    success_rate = min(_safely_below(each.success_rate, each.requests) for each in samples)
    full_rate = min(_safely_below(each.full_rate, each.requests) for each in samples)
    if not scenario.profile and not scenario.traffic:
        return Expectations(
            min_success_rate=success_rate,
            # An apology would meet the success rate, however often it is given.
            min_full_rate=full_rate if any(each.degraded for each in samples) else None,
            max_attempts=max(each.most_attempts for each in samples),
            max_elapsed=_with_room(max(each.longest_run_ms for each in samples)),
        )
    times = [each.time_to_answer(95) for each in samples]
    p95 = max(each or 0 for each in times)
    cost = max(dollars(each.costs.mean) for each in samples)
    is_priced = cost > 0 and not any(each.unpriced for each in samples)
    return Expectations(
        min_success_rate=success_rate,
        min_full_rate=full_rate,
        max_p95=None if None in times else ceil(p95 * _HEADROOM / 100) * 100,
        max_mean_cost=float(f"{cost * _HEADROOM:.3g}") if is_priced else None,
    )


def _safely_below(rate: float, requests: int) -> float:
    return floor(wilson_interval(rate, requests).low * 1000) / 1000


def _with_room(elapsed_ms: int) -> int:
    """Returns a bound that a harmless edit keeps: a quarter more, and up to a whole second."""
    return max(ceil(elapsed_ms * 1.25 / 1000), 1) * 1000
