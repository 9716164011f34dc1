"""One trace in each format: an agent whose model fails once, answers, and has a tool fail."""

import csv
import io
import json
from dataclasses import replace

import pytest

from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from tests.support.logs import START_S, export, span

START = START_S * 1000
CALL = Observation(START, "t1", "desk", latency_ms=1500)
CALLS = [
    replace(CALL, model="gpt-4o", error="429"),
    replace(CALL, model="gpt-4o", input_tokens=400, output_tokens=20, is_beside_error=True),
    replace(CALL, skill="search", error="exit code 1"),
]
USAGE = {"usage__input_tokens": 400, "usage__output_tokens": 20}
SPANS = [
    span("2", "1", name="chat", request__model="gpt-4o", error="429"),
    span("3", "1", name="chat", request__model="gpt-4o", **USAGE),
    span("4", "1", name="execute_tool search", error="exit code 1"),
    span("1", name="invoke_agent desk"),
]


def attributes(otlp):
    return {each["key"]: next(iter(each["value"].values())) for each in otlp["attributes"]}


def console(otlp):
    message = otlp["status"].get("message")
    return {
        "name": otlp["name"],
        "context": {"trace_id": "0xt1", "span_id": f"0x{otlp['spanId']}", "trace_state": "[]"},
        "parent_id": f"0x{otlp['parentSpanId']}" if otlp["parentSpanId"] else None,
        "start_time": "2027-01-15T08:00:00.000000Z",
        "end_time": "2027-01-15T08:00:01.500000Z",
        "status": {"status_code": "ERROR" if message else "UNSET", "description": message},
        "attributes": attributes(otlp),
    }


def jaeger(otlp, **more_tags):
    tags = attributes(otlp) | more_tags
    if message := otlp["status"].get("message"):
        tags |= {"error": True, "otel.status_description": message}
    parent = {"refType": "CHILD_OF", "traceID": "t1", "spanID": otlp["parentSpanId"]}
    return {
        "traceID": "t1",
        "spanID": otlp["spanId"],
        "operationName": otlp["name"],
        "references": [parent] if otlp["parentSpanId"] else [],
        "startTime": START_S * 10**6,
        "duration": 1_500_000,
        "tags": [{"key": key, "value": value} for key, value in tags.items()],
    }


def phoenix(otlp):
    message, kind = otlp["status"].get("message"), {"chat": "LLM"}.get(otlp["name"], "CHAIN")
    ids = {"trace_id": "t1", "span_id": otlp["spanId"]}
    span = console(otlp) | {"context": ids, "parent_id": otlp["parentSpanId"] or None}
    del span["status"]
    status = {"status_code": "ERROR" if message else "OK", "status_message": message or ""}
    return span | status | {"span_kind": kind}


def data_frame(spans):
    """Phoenix's spans as rows, each of which has the columns of all."""
    rows = [
        {key: value for key, value in span.items() if not isinstance(value, dict)}
        | {
            f"{part}.{key}": x
            for part in ("context", "attributes")
            for key, x in span[part].items()
        }
        for span in spans
    ]
    columns = dict.fromkeys(key for row in rows for key in row)
    return [columns | row for row in rows]


def observation(number, kind, name, error=None, **more):
    return {
        "id": str(number),
        "traceId": "t1",
        "parentObservationId": "1" if number > 1 else None,
        "type": kind,
        "name": name,
        "startTime": "2027-01-15T08:00:00.000Z",
        "endTime": "2027-01-15T08:00:01.500Z",
        "latency": 1.5,
        "level": "ERROR" if error else "DEFAULT",
        "statusMessage": error,
        "model": "gpt-4o" if kind == "GENERATION" else None,
        "usageDetails": {},
    } | more


OBSERVATIONS = [
    observation(2, "GENERATION", "reply", "429"),
    observation(3, "GENERATION", "reply", usageDetails={"input": 400, "output": 20, "total": 420}),
    observation(4, "TOOL", "search", "exit code 1"),
    observation(1, "AGENT", "desk"),
]


def snake_case(entry):
    """Langfuse's export to blob storage, which also has its own form of times."""
    names = {key: "".join(f"_{c.lower()}" if c.isupper() else c for c in key) for key in entry}
    names["model"] = "provided_model_name"
    times = {key: entry[key].replace("T", " ").rstrip("Z") for key in ("startTime", "endTime")}
    return {names[key]: value for key, value in (entry | times).items()}


def as_csv(entries):
    text = io.StringIO()
    writer = csv.DictWriter(text, entries[0])
    writer.writeheader()
    writer.writerows(
        {key: json.dumps(value) if isinstance(value, dict) else value for key, value in row.items()}
        for row in entries
    )
    return text.getvalue()


JAEGER = {"traceID": "t1", "spans": [jaeger(each) for each in SPANS], "processes": {}}
ENTRIES = {
    "otlp": [export(*SPANS)],
    "tempo": [{"batches": [{"scopeSpans": [{"spans": SPANS}]}]}],
    "old tempo": [{"batches": [{"instrumentationLibrarySpans": [{"spans": SPANS}]}]}],
    "tempo's second API": [{"trace": export(*SPANS), "metrics": {}}],
    "console": [console(each) for each in SPANS],
    "phoenix": [{"data": [phoenix(each) for each in SPANS], "next_cursor": None}],
    "phoenix's data frame": data_frame([phoenix(each) for each in SPANS]),
    "jaeger": [{"data": [JAEGER], "total": 0, "errors": None}],
    "one jaeger trace": [JAEGER],
    "jaeger's third API": [{"result": export(*SPANS)}],
    "langfuse": OBSERVATIONS,
    "langfuse in snake case": [snake_case(each) for each in OBSERVATIONS],
    "langfuse's API": [{"data": OBSERVATIONS, "meta": {"page": 1}}],
    "langfuse's download": [{"trace": {"id": "t1"}, "observations": OBSERVATIONS}],
    "langfuse's trace": [
        {"id": "t1", "observations": [o | {"traceId": None} for o in OBSERVATIONS]}
    ],
}


@pytest.mark.parametrize("indent", [None, 4])
@pytest.mark.parametrize("name", ENTRIES)
def test_every_format_gives_the_same_calls(read, name, indent):
    text = "".join(json.dumps(each, indent=indent) + "\n" for each in ENTRIES[name])
    assert read(text) == (CALLS, {Skip.PARENT_SPAN: 1})


@pytest.mark.parametrize("name", ENTRIES)
def test_an_export_that_was_sent_again_counts_once(read, name):
    assert read(ENTRIES[name] * 3) == (CALLS, {Skip.PARENT_SPAN: 1, Skip.DUPLICATE: 8})


@pytest.mark.parametrize("name", ["langfuse", "langfuse in snake case", "phoenix's data frame"])
def test_rows_as_csv(read, name):
    assert read(as_csv(ENTRIES[name]))[0] == CALLS


def test_phoenix_may_nest_its_attributes(read):
    llm = {"model_name": "gpt-4o", "token_count": {"prompt": 400.0, "completion": 20.0}}
    [call], _ = read([phoenix(SPANS[1]) | {"attributes": {"llm": llm}}])
    assert (call.model, call.input_tokens, call.output_tokens) == ("gpt-4o", 400, 20)


def test_the_copy_of_an_observation_that_knows_its_end_is_kept(read):
    failed = OBSERVATIONS[0]
    begun = failed | {"level": "DEFAULT", "statusMessage": None, "endTime": None}
    for copies in [begun, failed], [failed, begun]:
        assert [each.error for each in read(copies)[0]] == ["429"]
    assert read([begun]) == ([], {Skip.UNFINISHED: 1})


def test_a_warning_of_langfuse_is_an_answer(read):
    calls, _ = read([observation(2, "GENERATION", "reply", "slow", level="WARNING")])
    assert [each.error for each in calls] == [None]


def test_langfuse_keeps_the_model_that_a_span_asked_for(read):
    metadata = {"attributes": {"gen_ai.request.model": "chat"}}
    assert read([observation(2, "GENERATION", "reply", metadata=metadata)])[0][0].model == "chat"


def test_a_field_may_give_a_path_in_the_entry(read):
    assert (
        read([console(SPANS[0])], agent="attributes.gen_ai.request.model")[0][0].agent == "gpt-4o"
    )
    assert read(OBSERVATIONS[:1], agent="name")[0][0].agent == "reply"


def test_jaeger_has_an_exception_in_its_logs(read):
    said = {"event": "exception", "exception.type": "APITimeoutError", "exception.message": "Late"}
    logs = [{"fields": [{"key": key, "value": value} for key, value in said.items()]}]
    failed = jaeger(SPANS[1], **{"otel.status_code": "ERROR"}) | {"logs": logs}
    assert read([JAEGER | {"spans": [failed]}])[0][0].error == "APITimeoutError: Late"


def test_jaeger_has_the_chance_of_a_sample_on_the_root(read):
    root = jaeger(SPANS[3], **{"sampler.type": "probabilistic", "sampler.param": 0.01})
    assert read([JAEGER | {"spans": [jaeger(SPANS[1]), root]}])[0][0].weight == 100


@pytest.mark.parametrize(
    "keys",
    [
        {"type": "TOOL", "level": "ERROR", "start_time": 1},
        {"batches": [{"size": 2}], "data": [{"embedding": []}], "trace": {"id": "t"}},
        {"context": {"user": "u"}, "start_time": 1, "observations": ["seen"], "result": "no"},
    ],
)
def test_a_home_made_line_with_a_formats_keys_stays_a_line(read, keys):
    assert read([keys | {"model": "o3", "error": "429"}])[0][0].error == "429"
