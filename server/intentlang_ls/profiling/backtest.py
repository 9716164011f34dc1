"""Forecasts the requests that a profile was measured from, and compares that with the logs."""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import quoted
from intentlang_ls.profiling.statistics.answers import LoggedAnswers
from intentlang_ls.profiling.tables import shares, significant
from intentlang_ls.reports.numbers import percent
from intentlang_ls.scenario.backtests import Backtest, RequestFigures
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sample import Sample

# Fewer requests to an agent would agree with almost any forecast.
ENOUGH_REQUESTS = 30
# How far a forecast may be off: on a time or the calls, and on the requests that a share leaves out
# or takes in, whichever are fewer.
TOLERANCE = 0.1
TOLERANCE_OF_SHARES = 0.25

_FEWEST_RUNS = 4000
_MOST_RUNS = 20_000
_BEYOND_CHANCE = 3
# Times that are this close agree, however short they are.
_SAME_MS = 20


def backtest(plan: Plan, scenario: Scenario, logged: LoggedAnswers, progress: Progress) -> Backtest:
    """Returns the backtest of the scenario's agent under the plan's profile."""
    plan = replace(plan, subjects=(scenario.require_subject(),)).pruned()
    sample = _forecast(plan, scenario, logged, progress)
    logs, forecast = _logged_figures(logged), _forecast_figures(sample, logged)
    disagrees = tuple(_disagreements(logged, logs, forecast, sample.requests))
    return Backtest(
        requests=logged.count,
        logs=logs,
        forecast=forecast,
        disagrees=disagrees,
        cause=_likely_cause(plan, logged, disagrees) if disagrees else "",
    )


def _forecast(plan: Plan, scenario: Scenario, logged: LoggedAnswers, progress: Progress) -> Sample:
    """Sends requests down each branch of `on input` as often as the logs did."""
    # A starter profile is written without loading the simulator.
    from intentlang_ls.simulation.engine.simulator import Simulator
    from intentlang_ls.simulation.sampling import take_sample

    runs = min(max(2 * logged.count, _FEWEST_RUNS), _MOST_RUNS)
    whole, total = Sample(), sum(logged.conditions.values())
    for conditions, weight in logged.conditions.items():
        if count := round(runs * weight / total):
            branch = replace(scenario, runs=count, seed=whole.runs, assume=dict(conditions))
            whole.merge(take_sample(Simulator(plan, branch), progress))
    return whole


def _logged_figures(logged: LoggedAnswers) -> RequestFigures:
    is_timed = bool(logged.times.count)
    return RequestFigures(
        answered=round(sum(logged.served_by.values()) / logged.weight, 5),
        p50=logged.times.quantile(0.5) if is_timed else None,
        p95=logged.times.quantile(0.95) if is_timed else None,
        calls=significant(logged.calls / logged.weight),
        served_by=shares(logged.served_by, logged.weight),
    )


def _forecast_figures(sample: Sample, logged: LoggedAnswers) -> RequestFigures:
    times, is_timed = sample.times(), bool(logged.times.count)
    calls = sum(count for key, count in sample.calls.items() if key.startswith("model:"))
    return RequestFigures(
        answered=round(sample.success_rate, 5),
        p50=round(significant(times.percentile(50))) if is_timed else None,
        p95=round(significant(times.percentile(95))) if is_timed else None,
        calls=significant(calls / sample.requests),
        served_by=shares(sample.served_by, sample.requests),
    )


def _disagreements(
    logged: LoggedAnswers, logs: RequestFigures, forecast: RequestFigures, runs: int
) -> Iterator[str]:
    """Yields each figure that differs by more than its tolerance, and by more than chance."""
    noise = _BEYOND_CHANCE * sqrt(1 / logged.count + 1 / runs)

    def shares_differ(seen: float, expected: float) -> bool:
        both, gap = (seen * logged.count + expected * runs) / (logged.count + runs), seen - expected
        # One request more or less is never beyond chance, however rare its kind.
        chance = noise * sqrt(both * (1 - both)) + 1 / min(logged.count, runs)
        return abs(gap) > max(TOLERANCE_OF_SHARES * min(seen, 1 - seen), chance)

    if shares_differ(logs.answered, forecast.answered):
        yield "answered"
    if any(
        shares_differ(logs.served_by.get(name, 0), forecast.served_by.get(name, 0))
        for name in logs.served_by.keys() | forecast.served_by.keys()
    ):
        yield "served_by"
    times = ("p50", 0.5, logs.p50, forecast.p50), ("p95", 0.95, logs.p95, forecast.p95)
    for name, share, seen, expected in times:
        if seen is not None and expected is not None:
            margin = noise * sqrt(share * (1 - share))
            low, high = (logged.times.quantile(share + side) for side in (-margin, margin))
            if (
                abs(expected - seen) > max(TOLERANCE * seen, _SAME_MS)
                and not low <= expected <= high
            ):
                yield name
    variance = max(logged.squared_calls / logged.weight - (logged.calls / logged.weight) ** 2, 0)
    if abs(forecast.calls - logs.calls) > max(TOLERANCE * logs.calls, noise * sqrt(variance)):
        yield "calls"


def departures_of(logged: LoggedAnswers) -> list[str]:
    """Words how the runtime departed from the program, leaving out what a torn trace explains."""
    return [
        f"in {count:,} of {logged.count:,} requests, {quoted(agent)} {lapse.value}"
        for (agent, lapse), count in logged.departures.most_common()
        if count >= max(3, logged.count / 2000)
    ]


def _likely_cause(plan: Plan, logged: LoggedAnswers, figures: tuple[str, ...]) -> str:
    is_of_time = set(figures) <= {"p50", "p95"}
    idle = logged.idle_time / logged.time if logged.time else 0
    if is_of_time and idle > TOLERANCE / 2:
        return f"{percent(idle)} of a request's time passes outside its model and skill calls"
    if departures := departures_of(logged):
        return f"the runtime does not follow the program: {departures[0]}"
    endpoints = Endpoints(plan, Scenario())
    for name in plan.agents:
        if (models := endpoints.models(name)) and models[0].is_latency_assumed:
            model = quoted(models[0].target.name)
            return f"the logs hold no answer of {model}, so they may be of another program"
    if is_of_time and idle < -TOLERANCE / 2:
        return "calls run side by side that the program makes one after another"
    if is_of_time:
        return "calls are slow together in a way that a profile cannot say"
    return "failures depend on the request or on load, and not only on chance and incidents"
