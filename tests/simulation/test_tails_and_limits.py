"""A profile's percentiles, cut tails, SDK retries and token limits, against theory."""

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.simulation.judgement import Decision
from tests.support.forecasts import DESK, about, forecast, judged, under
from tests.support.texts import HEADER, agent

MODEL = '[model."gpt-4o"]\n'
CUT = MODEL + 'latency = { p50 = "1s", p90 = "5s", cut = { at = "10s", share = 0.05 } }'
TRAFFIC = {"per_second": 10, "for": "2m"}


def waiting(timeout):
    return HEADER + agent("a", f'timeout "{timeout}"')


def test_latencies_pass_through_each_percentile():
    profile = MODEL + 'latency = { p10 = "900ms", p50 = "1s", p90 = "8s", p99 = "1m" }'
    times = under(profile, waiting("1h"), agent="a", runs=4000).sample(no_progress).times()
    for ms, share in (900, 0.1), (1000, 0.5), (8000, 0.9), (60_000, 0.99):
        assert sum(n for time, n in times.items() if time <= ms) / 4000 == about(share, 4000)


@pytest.mark.parametrize(("timeout", "lost"), [("5s", 0.1), ("10s", 0.05), ("40s", 0.0125)])
def test_a_cut_tail_goes_on_as_a_power_law(timeout, lost):
    """From 5s to 10s the share of slower calls halves, and so it does with each doubling."""
    result = forecast(CUT, waiting(timeout), agent="a", runs=4000)
    assert result.errors == {"timeout": about(lost, 4000)}
    assert ("tail" in {each.kind for each in result.assumptions}) == (timeout == "40s")


@pytest.mark.parametrize(
    ("target", "decision"),
    [(0.9, Decision.HOLDS), (0.97, Decision.UNDECIDED), (0.999, Decision.FAILS)],
)
def test_an_objective_that_needs_the_unseen_tail_is_undecided(target, decision):
    judgement = judged(CUT, waiting("40s"), {"min_success_rate": target}, agent="a", runs=2000)
    assert judgement.decision is decision


def test_an_sdk_retries_inside_each_of_the_agents_attempts():
    profile = MODEL + "errors = { unavailable = 0.7 }\nsdk = { retries = 1 }"
    result = forecast(profile, DESK, agent="stubborn", runs=2000)
    assert 1 - result.success_rate == about(0.7**6, 2000)


@pytest.mark.parametrize(("error", "calls"), [("rate_limit", 3), ("auth", 1)])
def test_an_sdk_repeats_only_what_may_pass(error, calls):
    profile = MODEL + f"errors = {{ {error} = 1 }}\nsdk = {{ retries = 2 }}"
    assert forecast(profile, DESK, agent="plain", runs=1).model_calls == calls


def test_an_sdks_waits_count_towards_the_deadline():
    profile = MODEL + 'errors = { network = 1 }\nsdk = { retries = 9, backoff = "4s" }'
    result = forecast(profile, DESK, agent="plain", runs=1)
    assert (result.error, result.elapsed_ms) == ("timeout", 10_000)


def test_a_failure_takes_its_own_time_and_a_scenario_overrides_the_waits():
    profile = '[waits]\nbackoff = "100ms"\nbackoff_factor = 3\n' + MODEL
    profile += 'errors = { network = 1 }\nerror_latency = { network = "10ms" }'
    assert forecast(profile, DESK, agent="stubborn", runs=1).elapsed_ms == 430
    assert forecast(profile, DESK, agent="stubborn", runs=1, backoff="1s").elapsed_ms == 4030


@pytest.mark.parametrize(
    ("key", "size"),
    [
        ("tokens_per_minute", 2000),
        ("input_tokens_per_minute", 1000),
        ("output_tokens_per_minute", 400),
    ],
)
def test_a_token_limit_admits_a_full_bucket_and_what_flows_in(key, size):
    tokens = "tokens = { input = 900, cache_write = 100, cache_read = 600, output = 400 }"
    profile = MODEL + f"limit = {{ {key} = 60000 }}\n{tokens}"
    result = forecast(profile, DESK, agent="plain", traffic=TRAFFIC)
    assert result.counts.full == pytest.approx(3 * 60_000 / size, abs=2)


def test_a_token_limit_without_tokens_decides_nothing():
    profile = MODEL + 'latency = "1s"\nlimit = { tokens_per_minute = 10 }'
    judgement = judged(profile, DESK, {"min_success_rate": 0.9}, agent="plain", traffic=TRAFFIC)
    assert [each.kind for each in judgement.undecided["min_success_rate"]] == ["tokens"]
