"""Sampled logs, cached tokens, and models that a log names in two ways."""

from random import Random

import pytest

from intentlang_ls.scenario.profile import Price, Tokens
from tests.support.logs import START_S, export, span
from tests.support.profiles import log_of, read_back

PROGRAM = """package "p" version "1" lang "3.0"
prompt "p" { content "Hi" }
agent "triage" {
  uses prompt "p"
  model "MODEL"
  delegate to agent "technical" when "it is broken"
  delegate to agent "billing" when "it costs"
}
agent "technical" { uses prompt "p" model "MODEL" }
agent "billing" { uses prompt "p" model "MODEL" }
"""


@pytest.fixture
def measured(project, cli):
    def measure(entries, *flags, model="gpt-4o"):
        project({"log.jsonl": log_of(entries), "main.ias": PROGRAM.replace("MODEL", model)})
        outcome = cli("profile", "log.jsonl", *flags)
        assert outcome.status == 0, outcome.err
        return read_back(outcome.out), outcome.out

    return measure


def request(number, *, fails, state=""):
    """A failing request is retried, and is slower, larger and routed otherwise than the rest."""
    call = {"trace": f"t{number}", "request__model": "gpt-4o"}
    size = {"usage__input_tokens": 1100 if fails else 100, "usage__output_tokens": 10}
    end = {"endTimeUnixNano": str((START_S + (9 if fails else 1)) * 10**9)}
    spans = [
        *([span("0", agent__name="triage", error="429", **call)] if fails else []),
        span("1", agent__name="triage", **call, **size) | end,
        span("2", agent__name="billing" if fails else "technical", **call, **size) | end,
    ]
    return export(*(each | {"traceState": state} for each in spans))


@pytest.mark.parametrize(
    ("state", "flags"),
    [
        ("ot=th:e6666666666666", []),
        ("", ["--sample-rate", "0.1"]),
        ("ot=th:8", ["--sample-rate", "10%"]),
    ],
)
def test_a_sample_that_keeps_every_error_gives_the_figures_of_the_whole(measured, state, flags):
    failing = [request(number, fails=True) for number in range(20)]
    others = [request(number, fails=False) for number in range(20, 120)]
    sample = failing + [request(number, fails=False, state=state) for number in range(20, 30)]
    Random(1).shuffle(sample)
    whole, _ = measured(failing + others, "main.ias")
    weighted, text = measured(sample, "main.ias", *flags)
    model, same = whole.model["gpt-4o"], weighted.model["gpt-4o"]
    assert (same.errors, same.tokens) == (model.errors, model.tokens)
    assert (same.latency.p50, same.latency.p99) == (model.latency.p50, model.latency.p99)
    assert weighted.agent["triage"].routes == whole.agent["triage"].routes
    assert weighted.agent["triage"].tokens == whole.agent["triage"].tokens
    assert "# 80 calls, of which 20 failed." in text
    assert "a sample of about 260 calls" in text


def test_the_rate_of_a_log_of_lines_can_be_stated(measured):
    lines = [{"model": "o3"}, {"model": "o3", "error": "429"}]
    assert measured(lines, "--sample-rate=0.25")[0].model["o3"].errors == {"rate_limit": 0.2}


@pytest.mark.parametrize("rate", ["0", "10", "-0.1", "nan", "200%", "%", "a tenth"])
def test_a_sample_rate_is_a_share(cli, rate):
    outcome = cli("profile", "log.jsonl", f"--sample-rate={rate}")
    assert (outcome.status, "such as 0.1 or 10%" in outcome.err) == (2, True)


def test_cached_tokens_are_measured_and_priced(measured):
    usage = {"input_tokens": 7, "output_tokens": 100}
    usage |= {"cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 500}
    profile, _ = measured([{"model": "claude-sonnet-4-5", "usage": usage}], "main.ias")
    table = profile.model["claude-sonnet-4-5"]
    assert table.tokens == Tokens(input=7, output=100, cache_read=10_000, cache_write=500)
    assert table.price == Price(input=3, output=15, cache_read=0.3, cache_write=3.75)
    assert profile.model["gpt-4o"].price.cache_read == 1.25


def test_cached_tokens_count_towards_the_tier_of_a_price(measured):
    usage = {"input_tokens": 7, "output_tokens": 100, "cache_read_input_tokens": 300_000}
    profile, _ = measured([{"model": "claude-sonnet-4-5", "usage": usage}])
    assert profile.model["claude-sonnet-4-5"].price.input == 6


@pytest.mark.parametrize(
    ("cache_prices", "dollars"),
    [(", cache_read = 0.2, cache_write = 4", 2 + 10 + 2 + 400), ("", 2 + 10 + 20 + 250)],
)
def test_a_forecast_charges_cached_tokens(project, cli, cache_prices, dollars):
    profile = f"""[model.gpt-4o]
    tokens = {{ input = 1e6, output = 1e6, cache_read = 1e7, cache_write = 1e8 }}
    price = {{ input = 2, output = 10{cache_prices} }}
    """
    project({"p.profile.toml": profile, "main.ias": PROGRAM.replace("MODEL", "gpt-4o")})
    flags = "--agent=billing", "--runs=1", "--profile=p.profile.toml", "--output-format=json"
    assert cli("simulate", "main.ias", *flags).json["cost"] == dollars


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06"),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku-20241022"),
        ("gpt-4", "gpt-4-0613"),
    ],
)
def test_answers_under_a_snapshot_join_the_name_that_was_asked_for(measured, asked, answered):
    answers = [{"model": answered, "latency_ms": 800}] * 3
    profile, _ = measured([*answers, {"model": asked, "error": "429"}])
    assert {name: each.errors for name, each in profile.model.items()} == {
        asked: {"rate_limit": 0.25}
    }
    assert measured(answers, "main.ias", model=asked)[0].model[asked].latency.p50 == 800


def test_a_snapshot_with_failures_joins_the_programs_name_for_it(measured):
    answer = {"model": "gpt-4o-2024-08-06", "latency_ms": 800}
    profile, _ = measured([answer] * 3 + [answer | {"error": "429"}], "main.ias", model="gpt-4o")
    assert {name: each.errors for name, each in profile.model.items()} == {
        "gpt-4o": {"rate_limit": 0.25}
    }


def test_a_snapshot_that_was_asked_for_keeps_its_table(measured):
    alias, snapshot = {"model": "gpt-4o"}, {"model": "gpt-4o-2024-05-13"}
    failed = {"error": "429"}
    assert len(measured([alias, alias | failed, snapshot])[0].model) == 2
    assert len(measured([alias | failed, snapshot, snapshot | failed])[0].model) == 2
    assert (
        len(measured([alias | failed, snapshot], "main.ias", model=snapshot["model"])[0].model) == 2
    )
