"""A call that was logged twice counts once."""

from intentlang_ls.logs import copies
from intentlang_ls.logs.skipped import Skip
from tests.support.logs import START_S, payload


def test_a_payload_that_was_sent_again_counts_once(read):
    calls, skipped = read([payload("429"), payload(id="other"), payload("429")])
    assert ([each.error for each in calls], skipped) == (["429", None], {Skip.DUPLICATE: 1})


def test_the_tries_of_one_request_are_no_copies(read):
    calls, _ = read([payload("429", endTime=START_S + second) for second in (1, 2, 3)])
    assert len(calls) == 3


def test_only_the_latest_calls_are_remembered(monkeypatch):
    monkeypatch.setattr(copies, "REMEMBERED_CALLS", 3)
    recent = copies.RecentCalls()
    for number in range(10):
        recent.add(number)
    assert [number for number in range(10) if number in recent] == [6, 7, 8, 9]
