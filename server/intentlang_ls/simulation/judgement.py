"""Compares what a scenario expects with what happens."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import NamedTuple

from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import listed, shorten
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.money import dollars
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.expectation_checks import ExpectationChecks, Mismatch
from intentlang_ls.simulation.intervals import Interval, count_to_decide, wilson_interval
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RunResult, calls_of
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import take_sample
from intentlang_ls.simulation.steering import undecided_conditions

# A saved objective allows this much more time and cost than was seen.
_HEADROOM = 1.1
# The share of the requests that must be within each limit on time.
SHARES_IN_TIME = {"max_p50": 0.5, "max_p95": 0.95, "max_p99": 0.99}
# The figure that each key of an objective is compared with.
FIGURES: dict[str, Callable[[Sample], object]] = {
    "min_success_rate": lambda sample: sample.success_rate,
    "min_full_rate": lambda sample: sample.full_rate,
    "max_p50": lambda sample: sample.times().percentile(50),
    "max_p95": lambda sample: sample.times().percentile(95),
    "max_p99": lambda sample: sample.times().percentile(99),
    "max_mean_cost": lambda sample: dollars(sample.costs.mean),
}


class InconclusiveRate(NamedTuple):
    """A rate, or a share of requests in time, whose target lies inside its 95% interval."""

    key: str
    target: float
    interval: Interval
    # About how many requests would decide it, or None where the estimate is the target.
    requests_to_decide: int | None


@dataclass(frozen=True)
class Judgement:
    """Whether a scenario passes, and the evidence."""

    mismatches: list[Mismatch]
    # The faults that had to fire and never did.
    missed_faults: list[Fault]
    # How many requests ended otherwise than the last of their run, where nothing judges those.
    overlooked_requests: int
    inconclusive_rates: list[InconclusiveRate]
    sample: Sample
    # The targets that `max_calls` allows some calls of, and that no request called.
    uncalled: list[Target]
    # Whether one draw from a profile has decided it.
    is_single_draw: bool
    # Whether it has a profile that says nothing of any model or skill within its reach.
    is_profile_idle: bool
    # The conditions that the scenario leaves open, and that are taken as false.
    undecided: list[str]

    @property
    def passes(self) -> bool:
        return not self.mismatches and not self.missed_faults


def judge(simulator: Simulator, expected: Expectations, progress: Progress) -> Judgement:
    """Samples a scenario, and judges the sample against the expectations.

    Raises `UserError` for an objective on cost where something that is called has no price.
    """
    require_prices(expected, simulator.plan, ())  # This spares the runs where there is no profile.
    return judge_sample(simulator, expected, take_sample(simulator, progress, expected))


def judge_sample(simulator: Simulator, expected: Expectations, sample: Sample) -> Judgement:
    scenario = simulator.scenario
    require_prices(expected, simulator.plan, sample.unpriced)
    mismatches = [*sample.first_breach.mismatches] if sample.first_breach else []
    mismatches += ExpectationChecks(expected).of_figures(
        {
            name: figure(sample)
            for name, figure in FIGURES.items()
            if getattr(expected, name) is not None
        }
    )
    faults = enumerate(scenario.faults)
    missed = [each for number, each in faults if number not in sample.fired and not each.may_miss]
    counts_all = (expected.outcomes, expected.min_success_rate, expected.min_full_rate) != (
        None,
        None,
        None,
    )
    inconclusive_rates = (
        list(_inconclusive_rates(expected, sample)) if _has_chance(simulator) else []
    )
    limits = (expected.max_calls or {}).items()
    uncalled = [target for target, most in limits if most and not calls_of(target, sample.calls)]
    overlooked = 0 if counts_all else _overlooked(expected, sample)
    is_single_draw = sample.requests == 1 and bool(scenario.profile) and _has_chance(simulator)
    return Judgement(
        mismatches,
        missed,
        overlooked,
        inconclusive_rates,
        sample,
        uncalled,
        is_single_draw,
        _is_profile_idle(simulator),
        list(
            dict.fromkeys(
                undecided_conditions(
                    simulator.plan.agents.values(), scenario, simulator.plan.profile
                )
            )
        ),
    )


def _overlooked(expected: Expectations, sample: Sample) -> int:
    """Counts the requests that ended otherwise than the last of their run.

    Where it is expected, another agent's answer or another error is another ending too.
    """
    if not sample.first_breach:
        if expected.served_by is not None:
            others = sample.requests - sample.served_by[expected.served_by]
            return max(others, sample.ended_differently)
        if expected.error is not None:
            return sample.requests - sample.errors[expected.error]
    return sample.ended_differently


def _is_profile_idle(simulator: Simulator) -> bool:
    profile = simulator.plan.profile
    called = {target for each in simulator.endpoints.dependencies() for target in each.targets}
    return profile is not None and bool(called) and called.isdisjoint(profile.tables)


def require_prices(expected: Expectations, plan: Plan, unpriced: Collection[Target]) -> None:
    """Raises `UserError` for an objective on cost that would leave calls out."""
    if expected.max_mean_cost is None:
        return
    on_cost = expected.origin.child("max_mean_cost")
    if plan.profile is None:
        raise on_cost.error("needs a `profile` with prices")
    if unpriced:
        names = listed(sorted(shorten(str(each)) for each in unpriced), "and")
        raise on_cost.error(
            f"cannot be judged without the cost of {names}: "
            "give each a `price` in the profile, and a model its `tokens`"
        )


def _has_chance(simulator: Simulator) -> bool:
    """Returns whether the seed matters. With only constant latencies and prices it does not."""
    endpoints = simulator.endpoints
    routers = (each for each in simulator.plan.agents.values() if each.is_router)
    return (
        replace(simulator.scenario, profile=None).has_chance
        or any(each.sigma or each.errors or each.outages for each in endpoints.dependencies())
        or any(len(endpoints.routes(each)) > 1 for each in routers)
        or any(
            each.varies for name in simulator.plan.agents for each in endpoints.items(name).values()
        )
    )


def _inconclusive_rates(expected: Expectations, sample: Sample) -> Iterator[InconclusiveRate]:
    rates = [
        ("min_success_rate", expected.min_success_rate, sample.success_rate),
        ("min_full_rate", expected.min_full_rate, sample.full_rate),
    ]
    for key, share in SHARES_IN_TIME.items():
        if (limit := getattr(expected, key)) is not None:
            in_time = sum(count for ms, count in sample.times().items() if ms <= limit)
            rates.append((key, share, in_time / sample.requests))
    for key, target, rate in rates:
        interval = wilson_interval(rate, sample.requests)
        if target is not None and interval.low < target <= interval.high:
            yield InconclusiveRate(key, target, interval, count_to_decide(rate, target))


def _with_room(elapsed_ms: int) -> int:
    """Returns a bound that a harmless edit keeps: a quarter more, and up to a whole second."""
    return max(ceil(elapsed_ms * 1.25 / 1000), 1) * 1000


def expectations_from(scenario: Scenario, sample: Sample, example: RunResult) -> Expectations:
    """Returns what was seen: how one run went, or for many an objective that they meet."""
    if scenario.runs == 1 and not scenario.traffic:
        return Expectations(
            outcome=example.last.outcome,
            error=example.last.error,
            served_by=example.last.served_by,
            attempts=example.attempts,
            model_calls=example.model_calls,
            outcomes=example.outcomes if sample.requests > 1 else None,
            max_elapsed=_with_room(example.elapsed_ms),
        )

    def safely_below(rate: float) -> float:
        return floor(wilson_interval(rate, sample.requests).low * 1000) / 1000

    if not scenario.profile and not scenario.traffic:
        return Expectations(
            min_success_rate=safely_below(sample.success_rate),
            # An apology would meet the success rate, however often it is given.
            min_full_rate=safely_below(sample.full_rate) if sample.degraded else None,
            max_attempts=sample.most_attempts,
            max_elapsed=_with_room(sample.longest_run_ms),
        )
    is_priced = sample.costs.total > 0 and not sample.unpriced
    return Expectations(
        min_success_rate=safely_below(sample.success_rate),
        min_full_rate=safely_below(sample.full_rate),
        max_p95=ceil(sample.times().percentile(95) * _HEADROOM / 100) * 100,
        max_mean_cost=float(f"{dollars(sample.costs.mean) * _HEADROOM:.3g}") if is_priced else None,
    )
