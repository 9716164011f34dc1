"""An import that is too large to be stored whole counts as if it were."""

import shutil

import pytest

from intentlang_ls.history import importing
from intentlang_ls.history.store import History
from intentlang_ls.logs.observations import Observation
from tests.support.texts import ROOT

LINES = [
    *({"agent": "a", "error": "429", "request_id": f"r{n // 4}", "id": n} for n in range(40)),
    *[{"model": "gpt-4o", "error": "503", "time": "2027-01-15"}] * 5,
    *({"tool": "search", "error": f"KeyError {n}"} for n in range(5)),
]


@pytest.mark.parametrize("records", [0, 2, 42, 50])
def test_tallied_failures_count_and_are_known_again(imported, patterns, monkeypatch, records):
    monkeypatch.setattr(importing, "MAX_RECORDS", records)
    monkeypatch.setattr(importing, "_FAILURES_ON_A_LINE", 7)
    counts = imported(LINES)
    assert (counts["added"], counts["tallied"], counts["guessed"]) == (50, 50 - records, 5)
    counts = imported([*LINES, LINES[39] | {"id": 40}, LINES[40]])
    assert (counts["added"], counts["known"]) == (2, 50)
    assert patterns() == {
        ("agent:a", "rate_limit"): (41, 5),
        ("model:gpt-4o", "unavailable"): (6, 1),
        ("skill:search", "unavailable"): (5, 1),
    }


def test_a_tally_keeps_no_secret(imported, project, monkeypatch):
    monkeypatch.setattr(importing, "MAX_RECORDS", 0)
    imported([{"agent": "hidden@example.com", "error": "401", "run": "hidden@example.com"}])
    assert "hidden" not in History(project({})).log.read_text()


def test_too_many_kinds_are_refused(cli, write_log, monkeypatch):
    monkeypatch.setattr(importing, "MAX_RECORDS", 0)
    monkeypatch.setattr(importing, "MAX_TALLIES", 2)
    result = cli("history", "import", write_log(LINES))
    assert result.status == 2 and "more than 2 kinds of failure" in result.err


def test_an_interrupted_import_stores_nothing(tmp_path):
    def calls():
        yield Observation(agent="a", error="429", id="1")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        History(tmp_path).import_calls([calls()])
    assert not list(tmp_path.iterdir())


def test_a_stored_history_of_format_2_opens_whole(cli, project, imported, patterns):
    stored = ROOT / "tests" / "project" / "stored" / "history-2"
    shutil.copytree(stored, project({}) / ".intentlang")
    assert cli("history").err == ""
    assert patterns() == {
        ("agent:primary", "rate_limit"): (4, 3),
        ("provider:openai", "auth"): (1, 1),
    }
    assert imported((stored / "imported.jsonl").read_text())["known"] == 5
