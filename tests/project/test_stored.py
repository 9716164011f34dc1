"""Files that users have stored open whole in every later release. Never edit those in `stored`."""

import shutil
import tomllib
from pathlib import Path

import pytest

from intentlang_ls.scenario.profile import PROFILE, read_profile
from intentlang_ls.workspace.files import read_text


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


def test_profile_1():
    path = Path("version-1.profile.toml")
    assert PROFILE.write(read_profile(path, read_text(path))) == {
        "version": 1,
        "provider": {
            "openai": {
                "errors": {"unavailable": 0.003, "rate_limit": 0.002, "no_progress": 0.01},
                "down": 0.0002,
                "limit": {"per_minute": 500, "burst": 50, "concurrent": 40},
            }
        },
        "model": {
            "gpt-4o": {
                "latency": {"p50": "1.2s", "p99": "9s"},
                "tokens": {"input": 1500, "output": 300.5},
                "price": {"input": 2.5, "output": 10, "call": 0.001},
            }
        },
        "skill": {"search-docs": {"latency": "300ms", "price": {"call": 0.002}}},
        "agent": {
            "primary": {"tokens": {"input": 600, "output": 20}},
            "triage": {"routes": {"technical": 0.7, "billing": 0.3}},
        },
    }


def test_profile_2():
    path = Path("version-2.profile.toml")
    text = read_text(path)
    assert {"version": 2} | PROFILE.write(read_profile(path, text)) == tomllib.loads(text)


@pytest.mark.parametrize(
    ("flags", "unanswered", "p95_ms", "mean_cost"),
    [
        ("--agent r --runs 300 --requests 3 --jitter 0.5 --seed 7", 11, 7949, 0.008819222222),
        ("--pipeline p --runs 1000", 20, 7212, 0.0159357),
        ("--agent r --traffic 5/s,3m", 157, 10754, 0.006141428571),
    ],
)
def test_profile_1_forecasts_what_it_did_in_0_2(cli, flags, unanswered, p95_ms, mean_cost):
    """These figures are that release's. The program has no skills and no loops."""
    command = f"simulate forecast-1.ias --profile forecast-1.profile.toml {flags}"
    result = cli(*command.split(), "--output-format", "json").json
    assert (result["counts"]["unanswered"], result["percentiles_ms"]["p95"]) == (unanswered, p95_ms)
    assert result["cost"]["mean"] == pytest.approx(mean_cost, rel=1e-9)
