from datetime import UTC, datetime
from itertools import permutations

import pytest

from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.spans import buffer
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
    time = datetime.fromtimestamp(START_S, UTC)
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


def test_traces_that_make_room_lose_no_call(read, monkeypatch):
    monkeypatch.setattr(buffer, "MAX_WAITING_SPANS", 4)
    pairs = ((chat("2", "1", trace=f"t{n}"), agent("1", "a", trace=f"t{n}")) for n in range(20))
    calls, _ = read([export(*pair) for pair in pairs])
    assert places(calls) == [("a", "gpt-4o", "")] * 20


def test_a_field_names_an_attribute(read):
    calls, _ = read([export(chat("1", team="billing"))], agent="gen_ai.team")
    assert calls[0].agent == "billing"


def test_a_span_is_known_again_in_another_batch(imported, patterns):
    first, second = chat("1", error="429"), chat("2", error="429")
    assert imported([export(first)])["added"] == 1
    assert imported([export(second, first, chat("3", trace="t2", error="429"))])["added"] == 2
    assert patterns() == {("model:gpt-4o", "rate_limit"): (3, 2)}
