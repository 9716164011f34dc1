"""Files that users have stored open whole in every later release. Never edit those in `stored`."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def stored(project):
    folder = shutil.copytree(Path(__file__).with_name("stored"), project({}), dirs_exist_ok=True)
    (folder / "history-1").rename(folder / ".intentlang")


def test_baseline_1(cli):
    assert cli("check", "--strict").status == 1
    assert cli("check", "--strict", "--baseline", "baseline-1.json").status == 0


def test_scenarios_1(cli):
    reports = cli("test", "--output-format", "json").json
    assert [each["status"] for each in reports] == ["passed"] * 3


def test_history_1(cli):
    history = cli("history", "--output-format", "json")
    found = [
        (each["place"], each["error"], each["real"], each["simulated"]) for each in history.json
    ]
    assert found == [("agent:primary", "rate_limit", 2, 1)]
    assert history.err == ""
