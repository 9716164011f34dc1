"""Measures what real libraries wrote. `samples/record.py` shows the calls behind each file."""

from pathlib import Path

import pytest

from intentlang_ls.scenario.profile import Tokens
from tests.support.profiles import read_back

SAMPLES = Path(__file__).parent / "samples"
OPENAI = Tokens(input=400, output=50, cache_read=600)
ANTHROPIC = Tokens(input=100, output=50, cache_read=600, cache_write=300)
CUT_OFF = "Cut off at the token limit: 1 answer"


@pytest.fixture
def measure(cli):
    def run(name):
        outcome = cli("profile", SAMPLES / name)
        assert outcome.status == 0, outcome.err
        return read_back(outcome.out), outcome.out

    return run


def errors(profile):
    return {name: table.errors for name, table in profile.model.items()}


def test_the_console_exporter_among_other_output(measure):
    profile, text = measure("console-1.46.2.txt")
    assert errors(profile) == {"gpt-4o": {"timeout": 0.5}}
    assert profile.agent["desk"].tokens == Tokens(input=1000, output=50)
    assert CUT_OFF in text


def test_pydantic_ai_with_a_span_for_each_failed_attempt(measure):
    profile, text = measure("pydantic-ai-2.85.0.jsonl")
    assert errors(profile) == {
        "gpt-4o": {"rate_limit": 0.2, "unavailable": 0.2},
        "claude-haiku-4-5": {"unavailable": 0.5},
    }
    assert profile.model["gpt-4o"].tokens == OPENAI
    standby = profile.model["claude-haiku-4-5"]
    # Its span took 256 ms, of which the first model's attempt took 23.
    assert (standby.tokens, standby.latency.p50) == (ANTHROPIC, 233)
    assert not profile.skill
    assert CUT_OFF in text


def test_pydantic_ai_without_spans_for_its_attempts(measure):
    profile, text = measure("pydantic-ai-1.20.0.jsonl")
    assert errors(profile) == {
        "gpt-4o": {"unavailable": 0.4},
        "claude-haiku-4-5": {"unavailable": 0.5},
    }
    assert "found no class of error for 3 messages" in text
    assert profile.model["claude-haiku-4-5"].tokens == ANTHROPIC
    assert not profile.skill


@pytest.mark.parametrize(
    ("name", "agents"), [("openinference-0.1.86.jsonl", ["desk"]), ("openllmetry-0.62.4.jsonl", [])]
)
def test_instrumentations_of_both_sdks(measure, name, agents):
    profile, text = measure(name)
    assert errors(profile) == {
        "gpt-4o": {"rate_limit": 0.25, "unavailable": 0.25},
        "claude-haiku-4-5": {"unavailable": 0.25},
    }
    assert profile.model["gpt-4o"].tokens == OPENAI
    assert profile.model["claude-haiku-4-5"].tokens == ANTHROPIC
    assert list(profile.agent) == agents
    assert text.count(CUT_OFF) == 2


def test_langfuse_names_only_its_answers_by_their_snapshot(measure):
    profile, text = measure("langfuse-5.4.0.jsonl")
    assert errors(profile) == {"gpt-4o": {"rate_limit": 0.25, "unavailable": 0.25}}
    assert profile.model["gpt-4o"].tokens == profile.agent["desk"].tokens == OPENAI
    assert "[skill.search]\n# 1 call, of which 1 failed." in text


def test_a_litellm_group_is_one_model_whoever_serves_it(measure):
    profile, text = measure("litellm-1.115.1.jsonl")
    assert errors(profile) == {"chat": {"unavailable": 0.33333, "rate_limit": 0.16666}}
    tokens = Tokens(input=300, output=50, cache_read=600, cache_write=100)
    assert profile.model["chat"].tokens == tokens
    assert CUT_OFF in text


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*-*")), ids=lambda path: path.name)
def test_each_failure_is_imported_once(imported, path):
    first, second = imported(path.read_bytes()), imported(path.read_bytes())
    assert first["added"] == second["known"] > 0
    assert second["added"] == 0
