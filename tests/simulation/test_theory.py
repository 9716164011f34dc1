"""Holds forecasts against results that the engine did not make."""

from math import ceil, exp, factorial, log, sqrt
from random import Random
from statistics import NormalDist, fmean, variance

import pytest

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.common.progress import no_progress
from intentlang_ls.simulation.intervals import wilson_interval
from tests.support.forecasts import DESK, about, forecast, under
from tests.support.texts import HEADER, agent, retries

MODEL = '[model."gpt-4o"]\n'
TAIL = 'latency = { p50 = "1s", p99 = "9s" }\n'
SIGMA = log(9) / 2.326348
LOG_OF_LATENCY = NormalDist(log(1000), SIGMA)
PATIENT = HEADER + agent("a", 'timeout "10m"')


def traffic(rate, span):
    return {"per_second": rate, "for": span}


def test_latencies_are_log_normal_through_the_two_points():
    times = under(MODEL + TAIL, PATIENT, agent="a", runs=8000).sample(no_progress).times()
    for percent in 1, 25, 50, 95, 99:
        assert LOG_OF_LATENCY.cdf(log(times.percentile(percent))) == about(percent / 100, 8000)


@pytest.mark.parametrize("count", [0, 1])
def test_a_timeout_cuts_off_the_tail_anew_in_each_attempt(count):
    program = retries("a", count, 'timeout "2s"') if count else agent("a", 'timeout "2s"')
    result = forecast(MODEL + TAIL, HEADER + program, agent="a", runs=5000)
    tail = 1 - LOG_OF_LATENCY.cdf(log(2000))
    assert result.errors == {"timeout": about(tail ** (count + 1), 5000)}


def test_errors_exclude_one_another_and_do_not_depend_on_the_latency():
    errors = "errors = { auth = 0.1, network = 0.3 }"
    result = forecast(MODEL + TAIL + errors, PATIENT, agent="a", runs=5000)
    assert result.errors == {"auth": about(0.1, 5000), "network": about(0.3, 5000)}
    assert LOG_OF_LATENCY.cdf(log(result.answered_percentiles_ms["p50"])) == about(0.5, 3000)


def test_retries_are_geometric_and_do_not_help_in_an_outage():
    profile = MODEL + "errors = { network = 0.5 }\ndown = 0.2"
    result = forecast(profile, DESK, agent="stubborn", runs=4000)
    assert result.success_rate == about(0.8 * (1 - 0.5**3), 4000)
    calls = 0.2 * 3 + 0.8 * (1 + 0.5 + 0.25)
    assert result.calls["model:gpt-4o"] == pytest.approx(calls, abs=4 / sqrt(4000))


@pytest.mark.parametrize(
    ("latency", "mean_s"), [('latency = "1s"\n', 1), (TAIL, exp(SIGMA**2 / 2))]
)
@pytest.mark.slow
def test_a_limit_on_open_calls_loses_what_erlang_says(latency, mean_s):
    profile = MODEL + latency + "limit = { concurrent = 5 }"
    result = forecast(profile, PATIENT, agent="a", traffic=traffic(4, "40m"))
    terms = [(4 * mean_s) ** busy / factorial(busy) for busy in range(6)]
    # Losses come in clusters, so the requests count as fewer independent ones.
    assert result.errors == {"rate_limit": about(terms[-1] / sum(terms), result.requests / 3)}


@pytest.mark.parametrize(("burst", "holds"), [("", 120), (", burst = 10", 10)])
def test_a_saturated_bucket_admits_what_it_holds_and_what_flows_in(burst, holds):
    profile = MODEL + f"limit = {{ per_minute = 120{burst} }}"
    result = forecast(profile, PATIENT, agent="a", traffic=traffic(20, "2m"))
    assert holds + 240 - 2 <= result.counts.full <= holds + 240
    assert sum(each.refused for each in result.series) == result.counts.unanswered


def test_a_bucket_of_one_loses_what_erlang_says():
    profile = MODEL + "limit = { per_minute = 60, burst = 1 }"
    result = forecast(profile, PATIENT, agent="a", traffic=traffic(2, "30m"))
    assert result.success_rate == about(1 / 3, result.requests)


def test_waiting_for_retry_after_is_just_enough():
    profile = MODEL + 'latency = "1s"\nlimit = { per_minute = 7, burst = 1 }'
    result = forecast(profile, DESK, agent="stubborn", requests=2, runtime="guarded")
    assert (result.outcome, result.attempts) == ("success", 3)
    assert result.elapsed_ms == ceil(60_000 / 7) + 1000


def test_arrivals_are_poisson():
    run = under(MODEL + TAIL, PATIENT, agent="a", traffic=traffic(3, "30s"))
    counts = [
        each.outcomes.total() for seed in range(60) for _, each in run.simulator.run(seed).series
    ]
    assert len(counts) == 1800
    assert fmean(counts) == pytest.approx(3, abs=4 * sqrt(3 / 1800))
    assert variance(counts) == pytest.approx(3, abs=4 * sqrt((3 + 2 * 3**2) / 1800))
    assert counts.count(0) / 1800 == about(exp(-3), 1800)


def test_routes_follow_their_weights():
    profile = "[agent.router]\nroutes = { other = 3, payer = 1 }"
    result = forecast(profile, DESK, agent="router", runs=2000)
    assert result.served_by == {"other": about(0.75, 2000), "payer": about(0.25, 2000)}


def test_the_interval_is_that_of_newcombes_worked_examples():
    assert wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=5e-5)


@pytest.mark.parametrize(("count", "excess"), [(1, 0), (7, 0), (1000, 0), (70_000, 0.001)])
def test_percentiles_are_never_too_low_however_the_values_were_split(count, excess):
    random = Random(count)
    values = [int(random.lognormvariate(16, 2)) for _ in range(count)]
    whole, merged, parts = Distribution(), Distribution(), [Distribution() for _ in range(3)]
    for value in values:
        whole.add(value)
        random.choice(parts).add(value)
    for part in parts:
        merged.merge(part)
    assert list(merged.items()) == list(whole.items())
    assert (merged.largest, merged.total) == (max(values), sum(values))
    values.sort()
    for percent in 1, 50, 95, 99, 100:
        exact = values[-(-count * percent // 100) - 1]
        assert exact <= merged.percentile(percent) <= exact * (1 + excess)
