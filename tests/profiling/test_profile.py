"""`intentlang profile`."""

import gc
import json
import socket
import sys
import tracemalloc
from datetime import UTC, datetime
from math import log, sqrt
from pathlib import Path
from random import Random
from statistics import NormalDist

import pytest

from intentlang_ls.logs import parser, reader
from intentlang_ls.logs.observations import Observation
from intentlang_ls.profiling.aggregation import MAX_NAMES, CallAggregator, Window, model_name
from intentlang_ls.profiling.requests.spool import temporary_spool
from intentlang_ls.profiling.study import Study
from intentlang_ls.scenario.latency import Latency
from intentlang_ls.scenario.profile import Price, Tokens
from tests.fuzz.targets import run
from tests.support.profiles import log_of, read_back

ROOT = Path(__file__).parents[2]
ANSWER = {"model": "gpt-4o", "latency_ms": 800, "input_tokens": 100, "output_tokens": 10}
FAILURE = {"model": "gpt-4o", "latency_ms": 5, "error": "429 Too Many Requests"}
PROGRAM = """package "p" version "1" lang "3.0"
prompt "p" { content "Hi" }
skill "search" { description "Search" tool command { binary "search" } }
agent "triage" {
  uses prompt "p"
  model "openai/gpt-4o"
  delegate to agent "technical" when "it is broken"
  delegate to agent "billing" when "it costs"
}
agent "technical" { uses prompt "p" uses skill "search" model "gpt-4o" }
agent "billing" { uses prompt "p" model "ollama/llama3.2" }
agent "canned" { uses prompt "p" model "claude-never-called" on input { respond "Sorry" } }
environment "prod" { agent "billing" { model "claude-haiku-4-5" } }
"""


@pytest.fixture
def measured(project, cli):
    """Returns the profile of some calls, with the command's outcome."""

    def measure(calls, *arguments):
        project({"log.jsonl": log_of(calls), "main.ias": PROGRAM})
        outcome = cli("profile", "log.jsonl", *arguments)
        assert outcome.status == 0, outcome.err
        return read_back(outcome.out), outcome

    return measure


def test_a_log_drawn_from_a_profile_gives_that_profile(measured):
    random, count = Random(12), 20_000
    p50, p99, rates = 1200, 9000, {"rate_limit": 0.05, "unavailable": 0.02}
    sigma = log(p99 / p50) / NormalDist().inv_cdf(0.99)
    kinds = [FAILURE, FAILURE | {"error": "503 Service Unavailable"}, None]
    calls = [
        failure
        or ANSWER
        | {"latency_ms": random.lognormvariate(log(p50), sigma)}
        | {"input_tokens": random.randint(1000, 2000), "output_tokens": random.randint(200, 400)}
        for failure in random.choices(kinds, [*rates.values(), 0.93], k=count)
    ]
    profile, outcome = measured(calls)
    table = profile.model["gpt-4o"]
    # Each tolerance is about four standard errors.
    assert table.latency.p50 == pytest.approx(p50, rel=0.032)
    assert table.latency.p99 == pytest.approx(p99, rel=0.095)
    assert (table.tokens.input, table.tokens.output) == pytest.approx((1500, 300), rel=0.006)
    assert table.errors == {
        error: pytest.approx(rate, abs=4 * sqrt(rate / count)) for error, rate in rates.items()
    }
    assert "# 20,000 calls, of which" in outcome.out
    assert not profile.incidents
    [warning] = outcome.err.splitlines()
    assert "without the program's .ias file there is no backtest" in warning


@pytest.mark.slow
def test_whatever_is_written_reads_back():
    run("measured_profiles", 12, 100)


def test_latency_and_tokens_are_of_answers_and_errors_of_all_calls(measured):
    profile, _ = measured([ANSWER, *[FAILURE | {"input_tokens": 9, "output_tokens": 0}] * 3])
    table = profile.model["gpt-4o"]
    assert table.latency == Latency(p50=800, p99=800)
    assert table.tokens == Tokens(input=100, output=10)
    assert table.errors == {"rate_limit": 0.75}


def test_a_skill_has_a_price_only_where_the_user_gives_one(measured, cli):
    assert measured([ANSWER], "main.ias")[0].skill["search"].price is None
    assert measured([ANSWER], "main.ias", "--skill-price", "0")[0].skill["search"].price.call == 0
    for wrong in ("-1", "nan", "free"):
        assert cli("profile", "main.ias", f"--skill-price={wrong}").status == 2


def test_rounded_chances_never_exceed_one(measured):
    messages = ["429"] * 4 + ["503", "401"]
    calls = [FAILURE | {"error": each} for each in messages]
    profile, outcome = measured([*calls, ANSWER | {"model": "o3"}])
    assert 0.9999 < sum(profile.model["gpt-4o"].errors.values()) <= 1
    assert "every call failed" in outcome.out


def test_another_shape_of_log_is_read_by_its_fields(measured):
    calls = [{"llm": {"name": "o3"}, "took": 1.5}]
    profile, _ = measured(calls, "--field", "model=llm.name", "--field", "latency_s=took")
    assert profile.model["o3"].latency.p50 == 1500


def test_a_tail_over_instant_answers_is_valid(measured):
    profile, _ = measured([{"skill": "cache", "latency_ms": ms} for ms in (0, 0.2, 0.3, 40)])
    assert profile.skill["cache"].latency == Latency(p50=1, p99=40)


@pytest.mark.parametrize(
    ("model", "provider", "name"),
    [
        ("gpt-4o", None, "gpt-4o"),
        ("gpt-4o", "OpenAI", "gpt-4o"),
        ("openai/gpt-4o", "openai", "gpt-4o"),
        ("llama3.2", "ollama", "ollama/llama3.2"),
        ("llama3.2", "ollama_chat", "ollama/llama3.2"),
        ("ollama_chat/llama3.2", "ollama_chat", "ollama/llama3.2"),
        ("meta/llama-3", "openai", "openai/meta/llama-3"),
        ("gpt-4o", "azure", "azure/gpt-4o"),
        ("azure/gpt-4o", "azure", "azure/gpt-4o"),
    ],
)
def test_a_model_has_the_name_that_a_program_would_give_it(model, provider, name):
    assert model_name(model, provider) == name


def test_two_spellings_of_a_model_share_a_table(measured):
    profile, _ = measured([ANSWER, FAILURE | {"model": "openai/gpt-4o"}])
    assert {name: table.errors for name, table in profile.model.items()} == {
        "gpt-4o": {"rate_limit": 0.5}
    }


def test_an_agent_does_not_hide_its_models_latency_and_errors(measured):
    calls = [ANSWER | {"agent": "a"}, FAILURE | {"agent": "a"}, ANSWER | {"input_tokens": 300}]
    profile, _ = measured(calls)
    agent = profile.agent["a"]
    assert (agent.tokens.input, agent.latency, agent.errors) == (100, None, None)
    assert profile.model["gpt-4o"].tokens.input == 200


def test_an_entry_with_only_an_agent_is_not_taken_for_a_call(measured):
    profile, outcome = measured([{"agent": "a", "latency_ms": 30_000}])
    assert profile.agent["a"].latency is None
    assert '# latency = "30s"' in outcome.out
    assert "left out 1 entry with only an agent" in outcome.err


def test_a_call_without_a_model_counts_under_its_provider(measured):
    calls = [{"provider": "OpenAI", "latency_ms": 7}, {"provider": "openai", "error": "429"}]
    profile, outcome = measured([*calls, ANSWER])
    assert profile.provider["openai"].errors == {"rate_limit": 0.5}
    assert "lack 2 calls with only a provider, of which 1 failed" in outcome.err


def test_a_log_of_failures_gives_no_rates(measured):
    profile, outcome = measured([FAILURE] * 104)
    assert profile.model["gpt-4o"].errors is None
    assert "rate_limit 104" in outcome.out
    assert "only failures" in outcome.err


def test_answers_of_models_give_no_rates_to_skills_that_log_only_failures(measured):
    profile, outcome = measured([ANSWER, {"skill": "search", "error": "exit status 1"}])
    assert profile.skill["search"].errors is None
    assert "only the failures of skills" in outcome.err


def test_failures_in_a_log_of_their_own_count_once_and_with_a_warning(measured, project):
    project({"failed.jsonl": log_of([FAILURE])})
    profile, outcome = measured([ANSWER] * 3, "failed.jsonl", "./failed.jsonl")
    assert profile.model["gpt-4o"].errors == {"rate_limit": 0.25}
    assert "failed.jsonl holds only failures" in outcome.err


def test_weak_evidence_is_named_in_the_file_and_on_the_terminal(project, cli):
    calls = [ANSWER, FAILURE | {"error": "the moon is full"}]
    project({"log.jsonl": log_of(calls) + '{"model": "torn'})
    outcome = cli("profile", "log.jsonl")
    for warning in "fewer than 500 calls", "no class of error for 1 message", "skipped in log":
        assert warning in outcome.out
        assert warning in outcome.err
    assert "rough: only 1 failure" in outcome.out


def test_no_failure_is_no_proof_of_none(measured):
    _, outcome = measured([ANSWER] * 100)
    assert "may be up to 3.0%" in outcome.out
    assert "no call failed" in outcome.err


def test_a_window_around_an_incident(measured):
    calls = [
        ANSWER | {"time": "2026-03-01T08:59:59Z"},
        FAILURE | {"time": "2026-03-01T09:00:00Z"},
        ANSWER | {"time": "2026-03-01T09:30:00Z"},
        ANSWER,
    ]
    window = "--since", "2026-03-01T09:00", "--until", "2026-03-01T10:30+01:00"
    profile, outcome = measured(calls, *window)
    assert profile.model["gpt-4o"].errors == {"rate_limit": 1}
    assert "2 other calls fell outside the window" in outcome.out
    assert "skipped 1 call without a time" in outcome.err


def test_a_starter_has_what_the_program_calls_and_marks_each_figure(project, cli):
    project({"main.ias": PROGRAM})
    outcome = cli("profile", "main.ias")
    profile = read_back(outcome.out)
    assert set(profile.model) == {"gpt-4o", "ollama/llama3.2", "claude-haiku-4-5"}
    assert set(profile.provider) == {"openai", "ollama", "anthropic"}
    assert profile.skill["search"].latency
    assert profile.agent["triage"].routes == {"technical": 1, "billing": 1}
    figures = [line for line in outcome.out.splitlines() if " = {" in line]
    assert all(line.endswith(("PLACEHOLDER, not measured", "list price")) for line in figures)
    assert "nothing here is measured" in outcome.err


def test_beside_measurements_no_placeholder_is_in_effect(measured):
    profile, outcome = measured([ANSWER, ANSWER | {"model": "ollama/llama3.1"}], "main.ias")
    assert profile.model["gpt-4o"].latency.p50 == 800
    assert profile.model["ollama/llama3.2"].latency is None
    assert profile.skill["search"].errors is None
    assert profile.agent["triage"].routes is None
    assert "No routes: " in outcome.out
    assert 'If it is "ollama/llama3.1", give that table this name' in outcome.out.replace(
        "\n# ", " "
    )
    assert 'no call of "claude-haiku-4-5", "ollama/llama3.2" and "search"' in outcome.err


def test_routes_follow_the_first_delegate_after_the_router(measured):
    paths = [["triage", "technical", "technical", "billing"]] * 3
    paths += [["triage", "billing"], ["billing"], ["triage"], ["billing", "triage"]]
    calls = [
        ANSWER
        | {"request_id": f"r{number}", "agent": agent, "time": f"2026-03-01T09:00:0{second}Z"}
        for number, path in enumerate(paths)
        for second, agent in reversed(list(enumerate(path)))
    ]
    profile, _ = measured(calls, "main.ias")
    assert profile.agent["triage"].routes == {"technical": 0.75, "billing": 0.25}


def test_prices_are_dated_and_need_no_network(measured, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a look-up"))
    days = {datetime.now(UTC).date()}
    profile, outcome = measured([ANSWER, ANSWER | {"model": "ollama/llama3.2"}])
    days.add(datetime.now(UTC).date())
    assert profile.model["gpt-4o"].price == Price(input=2.5, output=10)
    assert profile.model["ollama/llama3.2"].price is None
    assert any(f"List prices for {day}" in outcome.out for day in days)


def test_the_size_of_a_call_selects_the_tier_of_its_price(measured):
    def price(tokens):
        profile, _ = measured([ANSWER | {"model": "claude-sonnet-4-5", "input_tokens": tokens}])
        return profile.model["claude-sonnet-4-5"].price.input

    assert (price(1000), price(300_000)) == (3, 6)


def test_without_the_extra_a_comment_says_how_to_add_prices(measured, monkeypatch):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    profile, outcome = measured([ANSWER])
    assert profile.model["gpt-4o"].price is None
    assert "`prices` extra" in outcome.out


def test_a_file_is_replaced_only_by_force(project, cli):
    project({"main.ias": PROGRAM, "p.profile.toml": "# mine"})
    arguments = "profile", "main.ias", "--output", "p.profile.toml"
    refused = cli(*arguments)
    assert (refused.status, Path("p.profile.toml").read_text()) == (2, "# mine")
    assert "--force" in refused.err
    assert cli(*arguments, "--force")[:2] == (0, "")
    assert Path("p.profile.toml").read_text() == cli("profile", "main.ias").out


def test_an_interruption_leaves_the_file_alone(project, cli, monkeypatch):
    def interrupted(*_, **__):
        yield parser.Batch([Observation(model="gpt-4o")])
        raise KeyboardInterrupt

    monkeypatch.setattr(reader, "parse_logs", interrupted)
    project({"log.jsonl": "", "p.profile.toml": "# mine"})
    assert cli("profile", "log.jsonl", "--output", "p.profile.toml", "--force").status == 130
    assert Path("p.profile.toml").read_text() == "# mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "needs a log"),
        ("gone.jsonl", "gone.jsonl: No such file"),
        ("gone.ias", "gone.ias: No such file"),
        ("empty.jsonl", "empty.jsonl"),
        ("empty.ias", "no agent calls a model or a skill"),
        ("log.jsonl --since yesterday", "must be a time such as"),
        ("log.jsonl --since 2026-03-02 --until 2026-03-01", "later than --since"),
        ("log.jsonl --since 2030-01-01", "1 call fell outside the window"),
        ("log.jsonl --output log.jsonl --force", "cannot be the --output"),
        ("log.jsonl --output .git", "a folder"),
        ("log.jsonl --force", "needs --output"),
        ("main.ias --since 2026-03-01", "need a log"),
        ("main.ias --schema", "takes no file"),
    ],
)
def test_bad_input_is_refused(project, cli, arguments, message):
    call = ANSWER | {"time": "2026-03-01T09:00:00Z"}
    project({"log.jsonl": log_of([call]), "main.ias": PROGRAM, "empty.jsonl": "", "empty.ias": ""})
    outcome = cli("profile", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_ids_in_place_of_names_are_refused(project, cli):
    project({"log.jsonl": log_of({"model": f"call-{n}"} for n in range(MAX_NAMES + 1))})
    outcome = cli("profile", "log.jsonl")
    assert outcome.status == 2
    assert "more than the limit of 2,000" in outcome.err


@pytest.mark.slow
def test_memory_does_not_grow_with_the_log():
    def peak(count):
        calls = (
            Observation(
                time=(1_800_000_000 + n) * 1000,
                request=str(n),
                agent="a",
                model="m",
                latency_ms=n % 900,
                error=None if n % 9 else "503",
            )
            for n in range(count)
        )
        # This empties the free lists, whose objects would be reused without being traced.
        gc.collect()
        tracemalloc.start()
        try:
            with temporary_spool() as spool:
                CallAggregator(spool, Window(), None, None).add_log("log", calls)
                spool.finish({})
                Study(spool, None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12_000) < 1.5 * peak(3000)


def test_the_schema_is_the_published_one(cli):
    published = json.loads((ROOT / "docs/profile.schema.json").read_text(encoding="utf-8"))
    assert cli("profile", "--schema").json == published
