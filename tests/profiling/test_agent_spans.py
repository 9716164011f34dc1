"""What the spans of agents add to the calls inside them."""

import json

import pytest

from tests.profiling.test_requests import HEAD, ONE, RETRIES, mixed
from tests.support.profiles import read_back

CHAIN = (
    ONE % 'on_error "fallback" fallback "b"'
    + 'agent "b" { uses prompt "p" model "gpt-4o" on_error "fallback" fallback "canned" }\n'
    + 'agent "canned" { uses prompt "p" model "gpt-4o" on input { respond "Sorry" } }\n'
)


def agent(name, start, end, error=None):
    return f"invoke_agent {name}", start, end, {"gen_ai.agent.name": name}, error


def chat(name, start, end, error=None):
    facts = {"gen_ai.agent.name": name, "gen_ai.request.model": "gpt-4o"}
    return "chat", start, end, facts, error


def export(number, spans):
    def record(index, name, start, end, facts, error):
        facts = facts | ({"error.type": error} if error else {})
        return {
            "traceId": f"t{number}",
            "spanId": f"s{index}",
            "parentSpanId": f"s{index - 1}" if name == "chat" else "",
            "name": name,
            "startTimeUnixNano": str((1_800_000_000 + 60 * number + start) * 10**9),
            "endTimeUnixNano": str((1_800_000_000 + 60 * number + end) * 10**9),
            "attributes": [{"key": x, "value": {"stringValue": y}} for x, y in facts.items()],
        }

    records = [record(index, *each) for index, each in enumerate(spans)]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": records}]}]})


@pytest.fixture
def measured(project, cli, monkeypatch):
    monkeypatch.setattr("intentlang_ls.profiling.backtest._FEWEST_RUNS", 400)
    monkeypatch.setattr("intentlang_ls.profiling.profiler.list_prices", lambda *_, **__: None)

    def measure(agents, requests):
        log = "\n".join(export(number, each) for number, each in enumerate(requests))
        project({"log.jsonl": log, "main.ias": HEAD + agents})
        return read_back(cli("profile", "log.jsonl", "main.ias").out)

    return measure


ANSWERED = [agent("a", 0, 1), chat("a", 0, 1)]


@pytest.mark.parametrize(("first_ends", "answered"), [(1, 1), (2, 0.8)])
def test_only_a_span_around_its_fallbacks_denies_a_canned_answer(measured, first_ends, answered):
    first = agent("a", 0, first_ends, "503"), chat("a", 0, 1, "503")
    failed = [*first, agent("b", 1, 2, "503"), chat("b", 1, 2, "503")]
    backtest = measured(CHAIN, mixed((80, ANSWERED), (20, failed))).backtests["a"]
    assert backtest.logs.answered == answered
    assert ("answered" in backtest.disagrees) == (answered < 1)


def test_a_call_that_hung_counts_without_a_span(measured):
    profile = measured(ONE % "", mixed((90, ANSWERED), (10, [agent("a", 0, 10, "timeout")])))
    cut = profile.model["gpt-4o"].latency.cut
    assert (cut.at, cut.share, profile.backtests["a"].disagrees) == (10_000, 0.1, ())


def test_an_answer_that_was_rejected_and_retried_is_a_failure(measured):
    retried = [
        agent("a", 0, 1, "JSONDecodeError"),
        chat("a", 0, 1),
        agent("a", 2, 3),
        chat("a", 2, 3),
    ]
    profile = measured(ONE % RETRIES, mixed((80, ANSWERED), (10, retried)))
    assert profile.model["gpt-4o"].errors == {"bad_format": 0.1}
    assert (profile.waits.backoff, profile.backtests["a"].disagrees) == (1000, ())


def test_calls_that_hung_without_a_span_can_be_an_incident(measured):
    calm = [ANSWERED] * 90
    [incident] = measured(ONE % "", calm + [[agent("a", 0, 10, "timeout")]] * 20 + calm).incidents
    assert (incident.share, list(incident.on.values())) == (0.1, [{"timeout": 1}])
