"""LiteLLM's payloads, AgentSpec's lines, and any others by `--field`."""

from dataclasses import replace

import pytest

from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from tests.support.logs import START_S, payload

START = START_S * 1000
OWN = [
    {"at": START_S, "model_name": "gpt-4o", "reply": {"text": "Hi"}, "took": 1.5, "use": [7, 2]},
    {"at": START_S, "model_name": "gpt-4o", "reply": {"error": "429"}, "took": "0.1"},
]


def test_a_payload_gives_the_whole_call_by_the_name_that_was_asked_for(read):
    calls, skipped = read([payload(), payload(model_group="chat"), payload(cache_hit=True)])
    call = Observation(START + 250, "t1", None, "gpt-4o", "openai")
    call = replace(call, latency_ms=2500, input_tokens=120, output_tokens=30)
    assert (calls, skipped) == (
        [call, replace(call, model="chat", provider=None)],
        {Skip.CACHED: 1},
    )


def test_a_failed_payload_is_classified_by_what_it_has(imported, patterns):
    imported(
        [
            payload("litellm.Timeout: Request timed out."),
            payload("No.", error_information={"error_class": "AuthenticationError"}),
            payload(status="failure", error_information={"error_code": "429"}),
            payload("exit code 1", metadata={"mcp_tool_call_metadata": {"name": "search"}}),
        ]
    )
    on_model = {("model:gpt-4o", error) for error in ("timeout", "auth", "rate_limit")}
    assert set(patterns()) == on_model | {("skill:search", "tool_error")}


def test_agentspec_lines_and_error_bodies(imported, patterns):
    slog = {"time": "2027-01-15T09:00:00.123456789+01:00", "level": "WARN", "msg": "failed"}
    refused = "react: turn 1: openai: request failed: dial tcp: connection refused"
    counts = imported(
        [
            slog | {"model": "gpt-4o", "error": "openai: HTTP 429"},
            slog | {"level": "INFO", "msg": "config resolved", "agent": "triage"},
            slog | {"error": "file watcher closed"},
            {"error": "internal_error", "message": refused},
            {"error": "internal_error", "message": "openai: HTTP 401", "agent": "triage"},
            {"agent": "triage", "action": "invoke", "duration_ms": 900, "status": "success"},
        ]
    )
    assert (counts["added"], counts["answered"], counts["skipped"]) == (3, 1, 3)
    assert set(patterns()) == {
        ("model:gpt-4o", "rate_limit"),
        ("provider:openai", "network"),
        ("agent:triage", "auth"),
    }


def test_fields_point_into_objects_and_lists(read):
    fields = {"time": "at", "latency_s": "took", "input_tokens": "use.0", "output_tokens": "use.1"}
    calls, _ = read(OWN, model="model_name", error="reply.error", **fields)
    call = Observation(START, model="gpt-4o")
    assert calls == [
        replace(call, latency_ms=1500, input_tokens=7, output_tokens=2),
        replace(call, latency_ms=100, error="429"),
    ]


def test_a_log_without_names_can_be_given_one(imported, patterns):
    body = {"error": "rate_limited", "message": "Per-agent rate limit exceeded"}
    imported([body], "--field", "agent==triage")
    assert set(patterns()) == {("agent:triage", "rate_limit")}


@pytest.mark.parametrize(
    "time",
    [START_S, START_S * 1000, str(START_S * 10**9), "2027-01-15 08:00", "2027-01-15T09:00+01:00"],
)
def test_the_spellings_of_a_time(read, time):
    assert read([{"model": "m", "time": time}])[0][0].time == START


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00", 0])
def test_a_time_that_was_never_set_is_none(read, time):
    assert read([{"model": "m", "time": time}])[0][0].time is None


@pytest.mark.parametrize(
    ("said", "error"),
    [
        *(({"error": none}, None) for none in (None, "", False, 0, {}, {"code": None}, "None")),
        ({"status": 200}, None),
        ({"level": "INFO"}, None),
        ({"error": {"code": 429}}, '{"code": 429}'),
        ({"error": {"message": "Wait.", "code": 429}}, "429: Wait."),
        ({"error": {"message": "No.", "type": "authentication"}}, "authentication: No."),
        ({"error": {"message": "No.", "type": "error", "code": 7}}, "No."),
        ({"error": "Wait.", "status_code": 429}, "429: Wait."),
        ({"error": "timed out", "status": 500}, "timed out"),
        ({"error": True}, "true"),
        ({"status": 503}, "status 503"),
        ({"success": False, "message": "timed out"}, "failed: timed out"),
    ],
)
def test_a_failure_is_never_taken_for_an_answer(read, said, error):
    assert read([{"model": "m"} | said])[0][0].error == error


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([], "Its keys are `at`, `model_name`, `reply`, `took`, `use`, `reply.text` and `reply.e"),
        ([], "`--field model=model_name --field error=reply.error`"),
        (["model=model_name"], "add `--field error=reply.error`"),
        (["model=model_nam"], 'Did you mean "model_name"?'),
        (["model=model_name", "error=reply.eror"], 'Did you mean "reply.error"?'),
        (
            ["model=model_name", "error=reply.error", "latency_s=model_name"],
            '"gpt-4o" is not a number',
        ),
        (["modle=model_name"], 'Did you mean "model"?'),
        (["model"], "must be NAME=KEY"),
        (["model=a", "model=b"], "twice"),
        (["latency_s=a", "latency_ms=b"], "only one"),
        (["error==429"], "only an agent, model, provider or skill"),
    ],
)
def test_a_log_that_is_not_understood_is_refused_and_not_stored(cli, write_log, fields, message):
    log = write_log(OWN)
    result = cli("history", "import", log, *(f"--field={each}" for each in fields))
    assert result.status == 2 and message in result.err
    assert not log.with_name(".intentlang").exists()
