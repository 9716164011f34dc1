"""A home-made log's failure is never read as an answer, and no unit is guessed."""

import json
import tomllib

import pytest

from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.timestamps import datetime_of
from intentlang_ls.scenario.classifier import classify

CALL = {"model": "gpt-4o", "latency_ms": 900}


@pytest.mark.parametrize(
    ("said", "error"),
    [
        ({"statusCode": 429}, "rate_limit"),
        ({"http_status": "503"}, "unavailable"),
        ({"HTTP Status": 429.0}, "rate_limit"),
        ({"http.status_code": 401}, "auth"),
        ({"res": {"statusCode": 429}}, "rate_limit"),
        ({"status": {"code": "DEADLINE_EXCEEDED"}}, "timeout"),
        ({"status": "429 Too Many Requests"}, "rate_limit"),
        ({"status": "rate_limited", "error": None}, "rate_limit"),
        ({"status": "denied"}, "permission_denied"),
        ({"outcome": "TimedOut"}, "timeout"),
        ({"result": "failure", "code": 429}, "rate_limit"),
        ({"success": 0}, "unavailable"),
        ({"success": "false"}, "unavailable"),
        ({"OK": "No", "status": 200}, "unavailable"),
        ({"is_error": 1}, "unavailable"),
        ({"timed_out": True}, "timeout"),
        ({"level": "error", "msg": "connection reset"}, "network"),
        ({"level": 50, "err": {"message": "429"}}, "rate_limit"),
        ({"severity": "CRITICAL"}, "unavailable"),
        ({"errorMessage": "Incorrect API key"}, "auth"),
        ({"errors": [{"message": "timed out"}]}, "timeout"),
        ({"finish_reason": "content_filter"}, "permission_denied"),
        ({"stop_reason": "refusal"}, "permission_denied"),
        ({"finish_reason": "timeout"}, "timeout"),
        ({"error": {"status": 503, "request": {"messages": ["my quota"]}}}, "unavailable"),
    ],
)
def test_a_failure_in_any_spelling(read, said, error):
    [call], _ = read([CALL | said])
    assert classify(call.error).error == error


@pytest.mark.parametrize(
    "said",
    [
        *({"error": each} for each in (float("nan"), "NaN", "<nil>", "NULL", "N/A", " ", "0", [])),
        {"error": "%!s(<nil>)"},
        {"error": {"code": 0, "message": "OK"}},
        {"err": "undefined", "statusCode": "200 OK"},
        {"success": "TRUE", "level": "warn", "cache_status": "miss"},
        {"status": "completed", "event": "error_report_written"},
        {"failed": 0, "timeout": 30, "error_count": 0},
        {"level": "info", "prompt": "it failed", "output": {"status": "error"}},
        {"result": "The capital of France is Paris.", "finish_reason": "stop"},
        {"status": None, "error": None},
        {"stop_reason": "tool_use", "country_code": "US", "grpc_status": 0, "tags": ["beta"]},
        {"response": "Errors are a part of life: learn from them.", "traceback": None},
        {"stack": "production"},
    ],
)
def test_an_answer_in_any_spelling(read, said):
    [call], _ = read([CALL | said])
    assert call.error is None


@pytest.mark.parametrize(
    ("key", "answered", "failed"),
    [
        ("status", "A1", "E7"),
        ("statusCode", 0, 8),
        ("statusCode", 200, None),
        ("state", "green", "red"),
        ("level", "info", "warning"),
        ("upstream_status", 200, 502),
        ("llm_ok", True, False),
        ("disposition", "served", "rejected"),
        ("disposition", "kept", "dropped"),
        ("how", "kept", "dropped"),
        ("Zustand", "ok", "kaputt"),
        ("upstream", 200, 529),
        ("event", "call_done", "call_failed"),
        ("why", "fine", "too many requests"),
        ("resp_code", 200, 500),
        ("grpc_status", 0, 14),
        ("ret", 0, -1),
        ("levelno", 20, 40),
        ("healthy", True, False),
        ("finish_reason", "stop", "OTHER"),
        ("response", "hello", "RateLimitError: slow down"),
    ],
)
def test_an_unclear_outcome_stops_until_the_flag_settles_it(cli, write_log, key, answered, failed):
    log = write_log([CALL | {key: answered}] * 3 + [CALL | {key: failed}])
    for command in ["profile"], ["history", "import"]:
        result = cli(*command, log)
        assert (result.status, result.out) == (2, "")
        assert f"`{key}` looks like" in result.err and f"--field success={key}:" in result.err
    settled = cli("profile", log, f"--field=success={key}:{answered}")
    assert sum(tomllib.loads(settled.out)["model"]["gpt-4o"]["errors"].values()) == 0.25
    assert "4 calls answered" in cli("history", "import", log, f"--field=success={key}:*").out


@pytest.mark.parametrize(
    ("said", "key"),
    [
        ({"stack": "at call (client.js)\n" * 40}, "stack"),
        ({"tags": ["beta", "error"]}, "tags"),
        ({"attempts": [{"status": 429}, {"status": 500}]}, "attempts.1.status"),
        ({"problem": "x"}, "problem"),
        ({"output": {"error": "x"}}, "output.error"),
    ],
)
def test_a_sign_of_failure_in_a_stack_or_a_list_stops(cli, write_log, said, key):
    assert f"`{key}` looks like" in cli("profile", write_log([CALL | said])).err


@pytest.mark.parametrize(
    "wrap",
    [
        "web-7d9f-x2 app {}".format,
        "May  1 10:00:00 host web[12]: {}".format,
        lambda line: json.dumps({"log": line, "kubernetes": {"pod_name": "web"}}),
    ],
)
def test_a_failure_as_cluster_tools_pass_it_on(read, wrap):
    remark = f"DEBUG sending {json.dumps(CALL)}"
    [call], _ = read(f"{wrap(json.dumps(CALL | {'error': '429'}))}\n{wrap(remark)}\n")
    assert call.error == "429"


TOKENS = {"usage": {"input_tokens": 9, "output_tokens": 5}}


@pytest.mark.parametrize("answered", [{"Erfolg": "ja"}, {}])
@pytest.mark.parametrize(("failures", "unreported"), [(1, 0), (6, 4)])
def test_a_value_that_comes_only_without_tokens_stops(
    cli, write_log, answered, failures, unreported
):
    lines = [CALL | TOKENS | answered] * 90 + [CALL | answered] * unreported
    log = write_log(lines + [CALL | {"Erfolg": "nein"}] * failures)
    result = cli("profile", log)
    assert result.status == 2 and "`Erfolg` looks like" in result.err and '"nein"' in result.err
    assert cli("profile", log, "--field=success=Erfolg:*").status == 0


def test_other_facts_of_a_call_are_no_outcome(read):
    def line(number):
        is_stream = number % 10 == 0
        facts = {"region": "abc"[number % 3], "id": f"c{number}", "stream": is_stream}
        facts |= {"size": 200 if number % 7 else 1024, "rating": "good" if number < 9 else "none"}
        return CALL | facts | ({} if is_stream else TOKENS)

    assert len(read([line(each) for each in range(100)])[0]) == 100


@pytest.mark.parametrize("padding", [0, 2**20])
def test_broken_json_on_one_line_is_named(cli, write_log, padding):
    log = write_log('{"model": "%s" "error": null}' % ("m" + " " * padding))
    assert "Expecting ',' delimiter" in cli("profile", log).err


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, str.title])
def test_langfuses_table_in_any_letter_case(read, spell):
    header = spell("id,traceId,type,level,statusMessage,model,startTime,endTime")
    row = "o1,t1,GENERATION,ERROR,429,gpt-4o,2026-05-01T10:00:00Z,2026-05-01T10:00:02Z"
    [call], _ = read(f"{header}\n{row}\n")
    assert (call.request, call.error, call.latency_ms) == ("t1", "429", 2000)


def test_one_kind_of_error_does_not_hide_another(cli, write_log):
    log = write_log([CALL | {"error": "429"}, CALL | {"reply": {"error": "503"}}])
    assert "--field error=reply.error" in cli("profile", log).err


def test_a_message_does_not_repeat_what_a_user_wrote(cli, write_log):
    log = write_log([CALL | {"note": "my PRIVATE transplant failed"}])
    for flags in [], ["--field=latency_s=note", "--field=success=note:*"]:
        result = cli("profile", log, *flags)
        assert result.status == 2 and "note" in result.err and "PRIVATE" not in result.err


def test_a_truncated_answer_stays_one_beside_its_tokens(read):
    [call], _ = read([CALL | {"truncated": True, "input_tokens": 9, "output_tokens": 5}])
    assert call.is_truncated


def test_what_is_no_finished_call_is_skipped(read):
    audit = {"agent": "a", "action": "invoke", "status": "denied"}
    calls, skipped = read([CALL | {"status": "started"}, audit, CALL | {"status": "truncated"}])
    assert ([each.is_truncated for each in calls], skipped) == (
        [True],
        {Skip.TURNED_AWAY: 1, Skip.UNFINISHED: 1},
    )


@pytest.mark.parametrize(
    "said",
    [
        {"latency_sec": 2.5},
        {"latencyMs": 2500},
        {"Latency (s)": "2,5"},
        {"elapsed_seconds": "2.5"},
        {"response_time_ms": "2,500.0"},
        {"duration_ms": "2.500,0"},
        {"total_duration_ns": 2.5e9, "queue_duration_ms": 7},
        *({"duration": each} for each in ("2.5s", "2500 ms", "0m2.5s", "PT2.5S", "0:00:02.5")),
    ],
)
def test_a_latency_with_its_unit(read, said):
    assert read([{"model": "m"} | said])[0][0].latency_ms == pytest.approx(2500)


@pytest.mark.parametrize("key", ["latency", "Duration", "responseTime", "total_duration"])
def test_a_latency_without_a_unit_stops_only_a_profile(cli, write_log, key):
    log = write_log([{"model": "gpt-4o", key: 2.5}])
    result = cli("profile", log)
    assert result.status == 2 and f"`--field latency_s={key}` for seconds" in result.err
    assert cli("profile", log, f"--field=latency_s={key}").status == 0
    assert cli("history", "import", log).status == 0


def test_a_spreadsheets_cells(cli, read, write_log):
    [call], _ = read('Model,Tool,Input Tokens\nm,NULL,"1,200"\n')
    assert (call.model, call.skill, call.input_tokens) == ("m", None, 1200)
    for text in 'model,latency_ms\nm,"1,200"\n', "model;latency_ms\nm;1.200\n":
        assert "two ways" in cli("profile", write_log(text)).err


@pytest.mark.parametrize(
    "rows", ["m;1.250\nm;0,5", "m;1,250\nm;0.5", "m;1.250,0\nm;0,5", "m;1 250\nm;0,500"]
)
def test_a_tables_fractions_show_its_decimal_mark(read, rows):
    assert [each.latency_ms for each in read(f"model;latency_ms\n{rows}")[0]] == [1250, 0.5]


def test_a_date_is_not_guessed(read):
    assert read("model;time\nm;01/05/2026 06:00")[0][0].time is None
    first = read("model;time\nm;01/05/2026 06:00\nm;13/05/2026 06:00")[0][0]
    assert datetime_of(first.time).month == 5


@pytest.mark.parametrize(
    "time",
    [
        *("2026/5/14 6:00", "14.05.2026 06:00:00", "46156,25", "14/05/2026 06:00"),
        *("5/14/2026 6:00:00 AM", "14 May 2026 06:00:00", "May 14, 2026 6:00 AM"),
    ],
)
def test_a_spreadsheets_time(read, time):
    [call] = read(f"model;time\nm;{time}")[0]
    assert datetime_of(call.time).isoformat() == "2026-05-14T06:00:00+00:00"
