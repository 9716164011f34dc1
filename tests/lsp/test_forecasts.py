"""The server's commands under a profile."""

from pathlib import Path

import pytest

from tests.support.forecasts import DESK
from tests.support.texts import HEADER, agent, retries, write_files

PROFILE = "[provider.openai]\nerrors = { network = 0.2 }\nprice = { call = 0.01 }"


@pytest.fixture
def desk(rpc, tmp_path):
    write_files(tmp_path, {"app/desk.ias": DESK, "p.toml": PROFILE})
    rpc.initialize(tmp_path)
    uri = (tmp_path / "app/desk.ias").as_uri()
    rpc.open(uri, DESK)
    return {"uri": uri, "agent": "polite", "profile": "../p.toml", "traffic": "5/s,20s"}


def figures(result):
    """Leaves out what a test reports elsewhere, and the mark that it puts on its examples."""
    others = "parts", "on_agentspec", "as_judged"
    if isinstance(result, dict):
        return {key: figures(x) for key, x in result.items() if key not in others}
    return list(map(figures, result)) if isinstance(result, list) else result


@pytest.mark.slow
def test_an_objective_is_saved_and_judged_on_the_forecast_that_was_shown(rpc, desk, tmp_path):
    shown = rpc.command("simulate", **desk)["result"]
    assert 0 < shown["degraded_rate"] < 1 and shown["series"]
    saved = rpc.command("scenarioText", **desk, name="s", expect={"min_full_rate": 0.99})["result"]
    write_files(tmp_path, {"app/desk.sim.toml": saved["append"]})
    (report,) = rpc.command("runScenarios", uri=saved["uri"])["result"]
    assert (report["status"], figures(report["forecast"])) == ("failed", figures(shown))


def test_bad_arguments_are_named(rpc, desk):
    for key, value in ("profile", "gone.toml"), ("traffic", "fast"), ("traffic", 5), ("trace", 0):
        assert f"`{key}`" in rpc.command("simulate", **desk | {key: value})["error"]["message"]


STORED = """source = "app/desk.ias"
profile = "p.toml"
[[scenario]]
name = "peak"
agent = "polite"
traffic = { per_second = 5, for = "20s" }
fault = [{ on = "agent:polite", error = "auth", times = 2 }]
expect = { min_full_rate = 0.99, max_p95 = "1m", max_calls = { "provider:openai" = 9 } }
"""


@pytest.mark.slow
def test_a_stored_scenario_opens_as_the_run_that_its_test_makes(rpc, desk, tmp_path):
    file = {"uri": (tmp_path / "all.sim.toml").as_uri(), "text": STORED}
    argument = rpc.command("readScenario", **file, name="peak")["result"]
    assert (argument["uri"], argument["profile"]) == (desk["uri"], "../p.toml")
    (report,) = rpc.command("runScenarios", **file)["result"]
    del argument["expect"]
    assert figures(rpc.command("simulate", **argument)["result"]) == figures(report["forecast"])
    refusal = rpc.command("readScenario", **file, name="other")["error"]
    assert refusal["message"].endswith('has no scenario "other"')


def test_an_objective_is_judged_as_its_test_would_be(rpc, desk, tmp_path):
    file = {"uri": (tmp_path / "all.sim.toml").as_uri(), "text": STORED}
    argument = rpc.command("readScenario", **file, name="peak")["result"]
    shown = rpc.command("simulate", **argument)["result"]
    objective = shown.pop("objective")
    (report,) = rpc.command("runScenarios", **file)["result"]
    assert shown.pop("on_agentspec") == report["on_agentspec"]
    assert figures(shown) == figures(report["forecast"]) and not objective["passes"]
    assert [(each["key"], each["expected"], each["holds"]) for each in objective["checks"]] == [
        ("min_full_rate", "at least 99%", False),
        ("max_p95", "at most 1m", False),
        ("max_calls provider:openai", "at most 9", True),
    ]
    assert [each["key"] for each in objective["checks"] if each.get("undecided")] == ["max_p95"]
    assert [each["key"] for each in report["mismatches"]] == ["min_full_rate"]
    both = rpc.command("simulate", **argument, compare=True)["result"]
    assert both["documented"]["objective"] == objective and both["guarded"]["objective"]["checks"]


def test_a_fault_that_never_fires_misses_the_objective(rpc, desk):
    late = {"faults": ["agent:polite=auth,from=1h"], "expect": {"max_p95": "1h"}}
    objective = rpc.command("simulate", **desk | late)["result"]["objective"]
    assert objective["verdict"] == "It misses the objective: fault agent:polite=auth."


def test_a_mistake_says_which_field_it_is_in(rpc, desk):
    faults = ["agent:polite=auth", {"on": "agent:polite", "error": "auth", "rate": 30}]
    for change, path in [
        ({"faults": faults}, ["fault", 1, "rate"]),
        ({"expect": {"max_p95": "soon"}}, ["expect", "max_p95"]),
        ({"traffic": "fast"}, ["traffic"]),
    ]:
        (mistake,) = rpc.command("simulate", **desk | change)["error"]["data"]["mistakes"]
        assert mistake["path"] == path and path[-1] not in mistake["problem"]


def test_the_outline_follows_a_rename_through_errors_and_lists_profiles(rpc, desk, tmp_path):
    write_files(
        tmp_path, {"up.profile.toml": "", "app/a.profile.toml": "", "app/b/c.profile.toml": ""}
    )
    subject = {"uri": desk["uri"], "agent": "polite"}
    first = rpc.command("outline", **subject)["result"]
    assert first["profiles"] == ["a.profile.toml", "b/c.profile.toml", "../up.profile.toml"]

    def renames_in(text):
        rpc.close(desk["uri"])
        rpc.open(desk["uri"], text)
        return rpc.command("outline", **subject, before=first["names"])["result"]["renames"]

    renamed = DESK.replace('agent "polite"', 'agent "kind"')
    assert renames_in(renamed + "oops") == [{"kind": "agent", "old": "polite", "new": "kind"}]
    assert renames_in(renamed + agent("another")) == []


@pytest.mark.slow
def test_a_starter_takes_a_free_name_and_can_be_used(rpc, desk, tmp_path):
    write_files(tmp_path, {"app/desk.profile.toml": "# mine"})
    starter = rpc.command("starterProfile", uri=desk["uri"])["result"]
    assert starter["name"] == "desk-2.profile.toml"
    write_files(tmp_path / "app", {starter["name"]: starter["text"]})
    assert rpc.command("simulate", **desk | {"profile": starter["name"]})["result"]["requests"] > 0


def test_a_strategy_for_an_unsaved_scenario_meets_its_objective(rpc, desk, tmp_path):
    text = HEADER + agent("a")
    write_files(tmp_path, {"app/a.ias": text})
    uri = (tmp_path / "app/a.ias").as_uri()
    rpc.open(uri, text)
    wanted = desk | {"uri": uri, "agent": "a", "expect": {"min_full_rate": 0.95}}
    assert not rpc.command("simulate", **wanted)["result"]["objective"]["passes"]
    for edit in reversed(rpc.command("findStrategy", **wanted)["result"]["edit"]["changes"][uri]):
        start, end = (edit["range"][each] for each in ("start", "end"))
        places = ((each["line"], each["character"]) for each in (start, end))
        rpc.edit(uri, *places, edit["newText"])
    assert rpc.command("simulate", **wanted)["result"]["objective"]["passes"]


@pytest.mark.parametrize(("runs", "offered"), [(2, [2, 3]), (300, [2, 3, 4])])
def test_a_strategy_breaks_no_saved_scenario_unannounced(rpc, desk, tmp_path, runs, offered):
    saved = (
        f'[[scenario]]\nname = "gives up soon"\nagent = "a"\nruns = {runs}\n'
        '[[scenario.fault]]\non = "agent:a"\nerror = "network"\n'
        '[scenario.expect]\nmax_elapsed = "15s"\n'
    )
    write_files(tmp_path, {"app/a.ias": HEADER + retries("a", 1), "app/a.sim.toml": saved})
    found = rpc.command(
        "findStrategy",
        uri=(tmp_path / "app/a.ias").as_uri(),
        agent="a",
        fault=[{"on": "agent:a", "error": "network", "times": 2}],
        vary=["a.max_retries=2..4"],
    )["result"]
    with_edits = [each for each in found["candidates"] if "edit" in each]
    assert [each["changes"]["a.max_retries"] for each in with_edits] == offered
    assert any("for the best candidate alone" in each for each in found["notes"]) == (4 in offered)


def test_the_markdown_report_has_the_objective_the_runtimes_and_the_strategies(rpc, desk):
    more = {"expect": {"min_full_rate": 0.95}, "compare": True, "strategies": True}
    assert "error" not in rpc.command("dryRun", **desk | more)
    (message,) = rpc.sent("window/showMessage")
    report = Path(message["message"].partition(" is in ")[2]).read_text("utf-8")
    for words in "| Full answers | at least 95% | ✗", "guards of a", "## Strategies", "| Refused |":
        assert words in report


@pytest.mark.slow
def test_a_forecast_that_needs_several_cores_answers_while_the_editor_is_silent(rpc, desk):
    """On Windows a worker would wait for the server's read of standard input to end."""
    del desk["traffic"]
    assert rpc.command("simulate", **desk, runs=20_000)["result"]["runs"] == 20_000
