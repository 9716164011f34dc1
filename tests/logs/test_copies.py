"""A call that was logged twice counts once."""

import json

import pytest

from intentlang_ls.logs import copies
from intentlang_ls.logs.skipped import Skip
from tests.support.logs import START_S, export, payload, span


def test_a_payload_that_was_sent_again_counts_once(read):
    calls, skipped = read([payload("429"), payload(id="other"), payload("429")])
    assert ([each.error for each in calls], skipped) == (["429", None], {Skip.DUPLICATE: 1})


def test_the_tries_of_one_request_are_no_copies(read):
    calls, _ = read([payload("429", endTime=START_S + second) for second in (1, 2, 3)])
    assert len(calls) == 3


def as_span(name, error):
    return export(span(name, name="chat", request__model="gpt-4o", error=error))


def as_payload(name, error):
    return payload(error, id=name)


@pytest.mark.parametrize("entry", [as_span, as_payload])
def test_logs_that_overlap_count_each_call_once(cli, project, entry):
    lines = [json.dumps(entry(*each)) + "\n" for each in [("a", "429"), ("b", None), ("c", None)]]
    files = {"morning": lines[:2], "noon": lines[1:], "again": lines[1:2]}
    folder = project({name: "".join(each) for name, each in files.items()})
    outcome = cli("profile", *(folder / name for name in files))
    assert "# 3 calls, of which 1 failed." in outcome.out
    assert outcome.err.count("1 that came twice") == 2


def test_only_the_latest_calls_are_remembered(monkeypatch):
    monkeypatch.setattr(copies, "REMEMBERED_CALLS", 3)
    recent = copies.RecentCalls()
    for number in range(10):
        recent.add(number)
    assert [number for number in range(10) if number in recent] == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("statuses", "counted"), [(["failure", "success"], 1), (["failure", "failure", "success"], 3)]
)
def test_a_later_try_counts_only_where_litellm_logs_its_failures_too(read, statuses, counted):
    tries = [
        {"litellm_call_id": "c1", "model": "gpt-4o", "status": each, "startTime": 1.8e9 + number}
        for number, each in enumerate(statuses)
    ]
    assert len(read(tries)[0]) == counted
