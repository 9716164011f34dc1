"""The parts that the server's commands return, against reviewed snapshots."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.rpc import Rpc
from tests.support.snapshots import assert_snapshot
from tests.support.texts import EXAMPLE

SNAPSHOTS = Path(__file__).parent / "snapshots"
OUTAGE = {"agent": "frontdesk", "faults": ["provider:anthropic=unavailable"]}
FLAKY = {"agent": "triage", "faults": ["agent:triage=network,rate=0.6"], "runs": 100}
DRY_RUNS = {
    "cases": {"agent": "frontdesk"},
    "trace": OUTAGE,
    "degraded": OUTAGE | {"degraded": ["standby"], "profile": "prod.profile.toml"},
    "pipeline": {"pipeline": "weekly-report", "faults": [], "abort_at": "500ms"},
    "forecast": FLAKY | {"profile": "prod.profile.toml", "expect": {"min_full_rate": 0.99}},
    "traffic": {
        "agent": "frontdesk",
        "profile": "prod.profile.toml",
        "traffic": "20/s,15s",
        "degraded": ["standby"],
    },
    "compared_trace": OUTAGE | {"compare": True},
    "compared_forecast": FLAKY | {"compare": True, "expect": {"max_p95": "20s"}},
}
SCENARIOS = """source = "main.ias"
[[scenario]]
name = "fails"
agent = "frontdesk"
fault = [{ on = "provider:anthropic", error = "auth" }]
expect.served_by = "billing"
[[scenario]]
name = "passes"
agent = "standby"
runs = 50
fault = [{ on = "agent:standby", error = "network", rate = 0.2 }]
expect.min_success_rate = 0.5
[[scenario]]
name = "cannot run"
agent = "nobody"
expect.outcome = "success"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    # A search for a strategy would be held to the example's own scenarios.
    without = shutil.ignore_patterns("*.sim.toml")
    return shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("parts") / "support", ignore=without)


@pytest.fixture(scope="module")
def ask(folder):
    with Rpc() as rpc:
        rpc.initialize(folder)
        rpc.open((folder / "main.ias").as_uri(), (folder / "main.ias").read_text())

        def ask(command, file="main.ias", **keys):
            return rpc.command(command, uri=(folder / file).as_uri(), **keys)["result"]

        yield ask


def outline(parts, indent=""):
    """Yields lines that hold every key of the parts, with a line for each row of a table."""
    for part in parts:
        own = {key: value for key, value in part.items() if key not in (*LISTS, "type", "table")}
        yield f"{indent}{part['type']} {keyed(own)}".rstrip()
        inner = indent + "  "
        yield from outline([part["table"]] if "table" in part else part.get("parts", []), inner)
        for key in LISTS[1:]:
            yield from (f"{inner}{key}: {item(each)}" for each in part.get(key, []))


LISTS = "parts", "columns", "rows", "figures", "plots", "events", "visits", "edges_taken"


def item(values):
    cells = " | ".join(map(keyed, values.get("cells", [])))
    rest = keyed({key: value for key, value in values.items() if key != "cells"})
    return " ; ".join(filter(None, [cells, rest]))


def keyed(values):
    def spelt(value):
        if isinstance(value, dict):
            return f"{{{keyed(value)}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(spelt, value))}]"
        return f"{value:.3g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)

    return " ".join(
        spelt(value) if key == "text" else f"{key}={spelt(value)}" for key, value in values.items()
    )


def assert_parts(name, parts):
    assert_snapshot(SNAPSHOTS / f"{name}.parts.txt", "\n".join(outline(parts)) + "\n")


@pytest.mark.parametrize("name", DRY_RUNS)
def test_a_dry_run(ask, name):
    assert_parts(name, ask("simulate", **DRY_RUNS[name])["parts"])


def test_a_search_for_a_strategy(ask):
    keys = {"expect": {"min_full_rate": 0.8}, "vary": ["triage.max_retries=3..4"]}
    found = ask("findStrategy", **FLAKY, **keys)
    assert_parts("strategies", found["parts"])
    cells = [cell for row in found["parts"][0]["rows"] for cell in row["cells"]]
    offered = [cell["action"]["candidate"] for cell in cells if "action" in cell]
    assert offered and offered == [
        n for n, each in enumerate(found["candidates"]) if "edit" in each
    ]


def test_stored_scenarios(ask, folder):
    reports = ask("runScenarios", "own.sim.toml", text=SCENARIOS)
    assert_parts("scenarios", [part for each in reports for part in each["parts"]])
    assert_snapshot(
        SNAPSHOTS / "scenarios.txt", "".join(f"{each['output']}\n\n" for each in reports)
    )
    failure = reports[0]["failure"].replace(folder.as_uri(), "file:///support")
    assert_snapshot(SNAPSHOTS / "failure.md", failure + "\n")


def test_the_editors_open_with_a_degraded_answer_before_a_full_one(ask):
    found = ask("simulate", agent="standby")
    assert found["cases"][found["opening_case"]]["degraded"]


def test_a_long_trace_is_cut_for_an_editor_and_says_so(ask):
    found = ask("simulate", **OUTAGE, requests=150)
    events = found["parts"][0]["events"]
    assert events == found["events"][:2000]
    later = f"without {len(found['events']) - 2000:,} later events"
    assert any(later in each.get("text", "") for each in found["parts"])


@pytest.mark.parametrize(("output_format", "suffix"), [("text", "txt"), ("markdown", "md")])
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("cases", ""),
        ("compared", "--fault provider:anthropic=auth --compare"),
        ("traffic", "--profile prod.profile.toml --traffic 20/s,15s --degraded standby"),
    ],
)
def test_the_command_line_draws_them(cli, folder, monkeypatch, name, flags, output_format, suffix):
    monkeypatch.chdir(folder)
    flags = ["--agent", "frontdesk", *flags.split(), "--output-format", output_format]
    assert_snapshot(SNAPSHOTS / f"{name}.{suffix}", cli("simulate", "main.ias", *flags).out)
