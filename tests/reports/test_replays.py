"""Each count of degraded or failed requests opens a request that it has counted."""

import re
import shlex

import pytest

from tests.support.rpc import Rpc
from tests.support.texts import HEADER, agent, falls_back, retries, write_files

PROGRAM = (
    HEADER
    + agent("router", 'delegate to agent "careful"', 'delegate to agent "polite"')
    + retries("careful", 1)
    + falls_back("polite", "spare")
    + agent("spare", model="claude-haiku-4-5")
)
PROFILE = """[provider.openai]
latency = { p50 = "1s", p99 = "6s" }
errors = { network = 0.2, auth = 0.1 }
[provider.anthropic]
latency = "1s"
errors = { unavailable = 0.3 }
"""
FILES = {
    "a.ias": PROGRAM,
    "real.profile.toml": PROFILE,
    "starter.profile.toml": PROFILE.replace('"6s" }', '"6s" } # PLACEHOLDER').replace(
        "0.3 }", "0.9 } # PLACEHOLDER"
    ),
}
ASKED = {"agent": "router", "profile": "real.profile.toml", "degraded": ["spare"], "runs": 60}
OUTAGE = "provider:anthropic=quota,from=5s,until=10s"
FORECASTS = {
    "an even mix of routes": {},
    "several requests in a run": {"requests": 3, "runs": 20},
    "traffic": {"traffic": "3/s,12s", "runs": 2, "faults": [OUTAGE]},
    "the worst path of an objective": {"expect": {"min_full_rate": 0.99}},
    "an objective that ignores placeholders": {
        "profile": "starter.profile.toml",
        "expect": {"min_full_rate": 0.99},
    },
}


@pytest.fixture(scope="module")
def simulate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replays")
    write_files(folder, FILES)
    with Rpc() as rpc:
        rpc.initialize(folder)
        rpc.open((folder / "a.ias").as_uri(), PROGRAM)
        uri = (folder / "a.ias").as_uri()
        yield lambda keys: rpc.command("simulate", uri=uri, **keys)["result"]


def replayed(simulate, asked, keys):
    return simulate({key: value for key, value in asked.items() if key != "expect"} | keys)


def kind_of(trace):
    if trace["outcome"] == "success":
        return "degraded" if trace["degraded"] else "full"
    return "failed"


@pytest.mark.slow
@pytest.mark.parametrize("name", FORECASTS)
def test_each_example_is_one_of_the_requests_that_were_counted(simulate, name):
    asked = ASKED | FORECASTS[name]
    forecast = simulate(asked)

    def traces(examples, counts):
        assert examples.keys() == {kind for kind, count in counts.items() if count}
        for kind, keys in examples.items():
            trace = replayed(simulate, asked, keys)
            assert kind_of(trace) == kind
            yield trace

    counts = forecast["counts"]
    lost = {"degraded": counts["degraded"], "failed": counts["unanswered"]}
    assert list(traces(forecast["examples"], lost))
    for each in forecast["histogram"]:
        lost = {"degraded": each["degraded"], "failed": each["failures"]}
        for trace in traces(each["examples"], lost):
            assert each["from_ms"] <= trace["elapsed_ms"] < each["until_ms"]
    for each in forecast.get("series", []):
        failed = each["outcomes"].get("failure", 0)
        for trace in traces(each["examples"], {"degraded": each["degraded"], "failed": failed}):
            assert each["from_ms"] <= trace["events"][0]["at_ms"] < each["until_ms"]
    for cause in forecast["causes"]:
        events = replayed(simulate, asked, cause["example"])["events"]
        first = next(each for each in events if "error" in each)
        assert (first["target"], first["error"]) == (cause["target"], cause["error"])
    assert forecast["error_examples"].keys() == forecast["errors"].keys()
    for error, keys in forecast["error_examples"].items():
        assert replayed(simulate, asked, keys)["error"] == error


def test_a_count_under_another_runtime_opens_a_request_under_that_one(simulate):
    (table,) = (x for x in simulate(ASKED | {"compare": True})["parts"][0]["parts"] if "rows" in x)
    (failed,) = (row["cells"] for row in table["rows"] if row["cells"][0]["text"] == "Failed")
    for column, cell in zip(table["columns"][1:], failed[1:], strict=True):
        trace = replayed(simulate, ASKED, cell["action"]["keys"])
        assert (trace["runtime"], kind_of(trace)) == (column["title"], "failed")


@pytest.mark.parametrize(
    "more", ["", "--traffic 3/s,5s", "--expect min_full_rate=0.99 --profile starter.profile.toml"]
)
def test_the_command_line_says_how_to_replay(cli, project, more):
    project(FILES)
    command = "simulate a.ias --agent router --profile real.profile.toml --degraded spare --runs 40"
    command = shlex.split(f"{command} {more}")
    offers = re.findall(r"Show a (\w+) run: (.*)", cli(*command).out)
    assert offers
    for word, flags in offers:
        wanted = "The answer is degraded" if word == "degraded" else "The request fails"
        assert wanted in cli(*command, *shlex.split(flags)).out


def test_the_chart_marks_when_an_outage_begins_and_ends(simulate):
    faults = ["provider:anthropic=quota,from=5s,until=10500ms", "provider:openai=auth,rate=0.1"]
    found = simulate(ASKED | {"traffic": "2/s,30s", "runs": 1, "faults": faults})
    (chart,) = (x for x in found["parts"] if x["type"] == "chart" and x["table"]["name"] == "load")
    end = found["series"][-1]["until_ms"]
    text = "provider:anthropic=quota, from 5s until 10.5s"
    assert chart["periods"] == [{"text": text, "start": 5000 / end, "end": 10500 / end}]
    rows = [(x["cells"][0]["text"], x["cells"][-1]["text"]) for x in chart["table"]["rows"]]
    assert [each for each in rows if each[1]] == [
        ("5s", "provider:anthropic=quota begins"),
        ("10s", "provider:anthropic=quota ends at 10.5s"),
    ]
