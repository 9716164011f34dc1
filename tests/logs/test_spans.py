from itertools import permutations

import pytest

from intentlang_ls.logs import parser
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.spans import trace_reader
from tests.support.logs import START_S, export, span

OLD = {"system": "openai", "usage__prompt_tokens": 12, "usage__completion_tokens": 3}
NEW = {"provider__name": "openai", "usage__input_tokens": 12, "usage__output_tokens": 3}


def chat(span_id, parent="", **options):
    return span(span_id, parent, operation__name="chat", request__model="gpt-4o", **options)


def agent(span_id, name, parent="", **options):
    return span(span_id, parent, name=f"invoke_agent {name}", request__model="gpt-4o", **options)


def places(calls):
    return sorted((each.agent, each.model or each.skill or "", each.error or "") for each in calls)


@pytest.mark.parametrize("names", [OLD, NEW])
def test_old_and_new_names_give_the_same_call(read, names):
    calls, _ = read([export(chat("1", response__model="gpt-4o-2024-08-06", **names))])
    time = START_S * 1000
    assert calls == [Observation(time, "t1", None, "gpt-4o", "openai", None, 1500, 12, 3)]


def test_a_call_counts_once_for_its_nearest_agent_in_any_order_of_lines(read):
    spans = [
        agent("1", "triage", error="429"),
        chat("2", "1", error="429"),
        span("3", "2", name="retry"),
        chat("4", "3", error="429"),
        span("5", "4", name="POST", error="429", agent__name="triage", system="openai"),
    ]
    for order in permutations(spans):
        calls, skipped = read([export(each) for each in order])
        assert places(calls) == [("triage", "gpt-4o", "429")]
        assert skipped == {Skip.PARENT_SPAN: 2, Skip.NO_CALL: 2}


def test_a_tool_counts_beside_the_calls_that_it_makes(read):
    tool = span("2", "1", operation__name="execute_tool", tool__name="ask")
    spans = agent("1", "triage"), tool, agent("3", "expert", "2"), chat("4", "3")
    calls, _ = read([export(*spans, span("5", "2", name="execute_tool ask"))])
    assert places(calls) == [("expert", "gpt-4o", ""), ("triage", "ask", "")]


def test_an_agent_that_fails_by_itself_is_no_failure_of_its_model(read):
    calls, _ = read([export(agent("1", "triage", error="too many turns"), chat("2", "1"))])
    assert places(calls) == [("triage", "", "too many turns"), ("triage", "gpt-4o", "")]


@pytest.mark.parametrize("code", [2, "2", "STATUS_CODE_ERROR"])
def test_a_failure_without_a_message_takes_that_of_its_exception(read, code):
    said = [{"key": "exception.message", "value": {"stringValue": "Request timed out."}}]
    failed = {"status": {"code": code}}
    events = {"events": [{"name": "exception", "attributes": said}]}
    calls, _ = read([export(chat("1") | failed | events, chat("2") | failed)])
    assert [each.error for each in calls] == ["Request timed out.", "failed"]


def test_spans_that_are_their_own_ancestors_end(read):
    calls, _ = read([export(span("1", "2"), span("2", "1"), chat("3", "1"))])
    assert len(calls) == 1


@pytest.fixture
def small_buffer(monkeypatch):
    monkeypatch.setattr(trace_reader, "MAX_WAITING_SPANS", 4)
    monkeypatch.setattr(trace_reader, "_BATCH", 1)
    monkeypatch.setattr(parser, "_BATCH_SIZE", 1)


def test_traces_that_make_room_lose_no_call(read, small_buffer):
    pairs = ((chat("2", "1", trace=f"t{n}"), agent("1", "a", trace=f"t{n}")) for n in range(20))
    calls, _ = read([export(*pair) for pair in pairs])
    assert places(calls) == [("a", "gpt-4o", "")] * 20


def test_only_an_agents_span_with_none_inside_is_marked_as_empty(read):
    calls, _ = read([export(agent("1", "a"), chat("2", agent__name="a"))])
    assert [each.is_empty_agent_span for each in calls] == [True, False]
    calls, _ = read([export(agent("1", "a") | {"endTimeUnixNano": None, "traceId": None})])
    assert [each.is_empty_agent_span for each in calls] == [True]
    calls, _ = read([export(agent("1", "a"), span("2", "1", name="GET"))])
    assert [each.is_empty_agent_span for each in calls] == [False]


def test_a_field_names_an_attribute(read):
    calls, _ = read([export(chat("1", team="billing"))], agent="gen_ai.team")
    assert calls[0].agent == "billing"


def test_a_span_is_known_again_in_another_batch(imported, patterns):
    first, second = chat("1", error="429"), chat("2", error="429")
    assert imported([export(first)])["added"] == 1
    assert imported([export(second, first, chat("3", trace="t2", error="429"))])["added"] == 2
    assert patterns() == {("model:gpt-4o", "rate_limit"): (3, 2)}


def with_attributes(otlp, **attributes):
    """Adds attributes of any name. `a__b` stands for `a.b`."""
    more = [
        {"key": key.replace("__", "."), "value": {"stringValue": value}}
        for key, value in attributes.items()
    ]
    return otlp | {"attributes": otlp["attributes"] + more}


def raising(otlp, kind):
    event = with_attributes({"name": "exception", "attributes": []}, exception__type=kind)
    return otlp | {"events": [event]}


def test_a_copy_is_known_only_while_its_trace_waits(read, small_buffer):
    def calls(between):
        others = [chat("1", trace=f"other{n}") for n in range(between)]
        return len(read([export(chat("1"), *others), export(chat("1"))])[0]) - between

    assert (calls(3), calls(4)) == (1, 2)


def test_spans_with_one_id_and_different_starts_are_no_copies(read):
    assert len(read([export(chat("1"), chat("1") | {"startTimeUnixNano": "1"})])[0]) == 2


@pytest.mark.parametrize(
    "tool",
    [
        span("2", "1", tool__name="ask", error="GraphInterrupt: waiting for approval"),
        span("2", "1", tool__name="ask", error="(Interrupt(value='May I?', id='1'),)"),
        span("2", "1", tool__name="ask", error="GraphInterrupt((Interrupt(value=1),))"),
        raising(span("2", "1", tool__name="ask", error="May I?"), "pydantic_ai.CallDeferred"),
    ],
)
def test_a_pause_is_neither_a_failure_nor_an_answer(read, tool):
    paused = agent("1", "triage", error="langgraph.errors.GraphInterrupt: May I?")
    assert read([export(paused, tool)]) == ([], {Skip.PAUSED: 2})


@pytest.mark.parametrize(
    "error", ["KeyboardInterrupt", "InterruptedError: read", "TypeError: GraphInterrupt() failed"]
)
def test_other_interruptions_are_failures(read, error):
    assert read([export(span("1", tool__name="ask", error=error))])[0][0].error == error


def test_a_tool_that_hands_over_answered(read):
    tool = span("1", tool__name="transfer", error="ParentCommand: Command(goto='billing')")
    assert places(read([export(tool)])[0]) == [(None, "transfer", "")]


def test_a_failure_needs_no_status(read):
    recovered = raising(chat("3", usage__output_tokens=5), "APITimeoutError")
    refused = with_attributes(chat("2"), http__response__status_code="429")
    calls, _ = read([export(raising(chat("1"), "APITimeoutError"), refused, recovered)])
    assert [each.error for each in calls] == ["APITimeoutError", "status 429", None]


def test_a_span_around_a_failure_answered_only_where_it_shows_an_answer(read):
    failed = chat("2", "1", error="429")
    assert places(read([export(chat("1"), failed)])[0]) == [(None, "gpt-4o", "429")]
    calls, _ = read([export(chat("1", usage__output_tokens=5), failed)])
    assert [each.error for each in calls] == [None, "429"]


def attempt(span_id, error):
    return with_attributes(chat(span_id, "1", error=error), pydantic_ai__model_request__attempt="0")


def test_a_fallback_attempt_counts_once_beside_the_sdks_span(read):
    standby = {"request__model": "o3", "usage__output_tokens": 5}
    sdk = chat("3", "1", error="429"), span("4", "1", **standby)
    calls, _ = read([export(span("1", **standby), attempt("2", "ModelHTTPError"), *sdk)])
    assert places(calls) == [(None, "gpt-4o", "429"), (None, "o3", "")]


def test_a_standby_whose_error_ends_the_chain_failed_too(read):
    calls, _ = read([export(span("1", request__model="o3", error="400"), attempt("2", "429"))])
    assert places(calls) == [(None, "gpt-4o", "429"), (None, "o3", "400")]


@pytest.mark.parametrize(
    ("error", "failed"),
    [
        ("status_code: 503, model_name: b, body: None", [("b", "azure")]),
        ("FallbackExceptionGroup", [("a", "openai"), ("b", "azure")]),
        ("Request timed out.", [("a", "openai")]),
    ],
)
def test_a_chain_is_no_model(read, error, failed):
    chain = span("1", request__model="fallback:a,b", system="fallback:openai,azure", error=error)
    assert [(each.model, each.provider) for each in read([export(chain)])[0]] == failed


def test_an_sdks_span_without_a_model_has_that_of_the_span_around_it(read):
    inner = span("2", "1", operation__name="chat", error="429")
    assert places(read([export(chat("1", error="429"), inner)])[0]) == [(None, "gpt-4o", "429")]


@pytest.mark.parametrize(
    ("state", "weight"),
    [
        ("ot=th:0", 1),
        ("ot=th:c", 4),
        ("vendor=x,ot=rv:0123456789abcd;th:e6666666666666", 10),
        ("['{key=ot, value=th:8}']", 2),
        ("ot=p:3;r:10", 8),
        ("ot=p:63", None),
        ("robot=th:8", None),
        ("ot=th:nonsense", None),
    ],
)
def test_the_weight_of_a_trace_state(read, state, weight):
    assert read([export(chat("1") | {"traceState": state})])[0][0].weight == pytest.approx(weight)


@pytest.mark.parametrize(("rate", "weight"), [("20", 20), ("0", None), ("1e19", None)])
def test_the_weight_of_a_sample_rate(read, rate, weight):
    assert read([export(with_attributes(chat("1"), SampleRate=rate))])[0][0].weight == weight


@pytest.mark.parametrize(
    "status", [{"code": "ERROR"}, {"code": "Error"}, {"status_code": "ERROR"}, "error", {"code": 7}]
)
def test_a_status_that_is_not_known_to_be_fine_is_a_failure(read, status):
    assert read([export(chat("1") | {"status": status})])[0][0].error == "failed"


@pytest.mark.parametrize(
    "status", [None, {"code": 0}, {"code": 1}, {"code": "Ok"}, {"code": "UNSET"}, "success"]
)
def test_a_status_that_is_fine_in_any_spelling_is_an_answer(read, status):
    assert read([export(chat("1") | {"status": status})])[0][0].error is None


@pytest.mark.parametrize(
    ("attributes", "error"),
    [
        ({"otel__status_code": "ERROR", "otel__status_description": "429"}, "429"),
        ({"exception__type": "APITimeoutError"}, "APITimeoutError"),
        ({"error": "Overloaded"}, "Overloaded"),
        ({"error": "true"}, "failed"),
        ({"error": "false"}, None),
    ],
)
def test_a_status_among_the_attributes_counts(read, attributes, error):
    assert read([export(with_attributes(chat("1"), **attributes))])[0][0].error == error


@pytest.mark.parametrize(
    ("system", "provider"),
    [
        ("openai.chat", "openai"),
        ("anthropic.messages", "anthropic"),
        ("Langchain", None),
        ("strands-agents", None),
        ("aws.bedrock", "aws.bedrock"),
    ],
)
def test_neither_an_api_nor_a_framework_is_a_provider(read, system, provider):
    assert read([export(chat("1", system=system))])[0][0].provider == provider


def test_a_damaged_attribute_costs_no_other(read):
    damaged = [None, "text", {"key": "a"}, {"key": "b", "value": {}}, {"key": [], "value": 3}]
    whole = chat("1", error="429")
    calls, _ = read([export(whole | {"attributes": damaged + whole["attributes"]})])
    assert places(calls) == [(None, "gpt-4o", "429")]


@pytest.mark.parametrize("outcome", [NEW, {"error": "503"}])
def test_a_call_that_two_instrumentations_tell_of_counts_once(read, outcome):
    sdk = chat("1", "0", name="openai.create", **outcome)
    assert len(read([export(sdk, chat("2", "0", name="openai.chat", **outcome))])[0]) == 1
    assert len(read([export(sdk, chat("2", "0", name="openai.create", **outcome))])[0]) == 2
