"""Every feature takes the plan that the runtime gives, and asks it what can be calculated."""

from dataclasses import replace

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.drill.prediction import predict
from intentlang_ls.ide.hints import hints
from intentlang_ls.ide.hover import hover
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.syntax.document import Position, Range
from tests.support.git import commit
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent, cursor_in, falls_back, load, retries, skill

JSON = "--output-format", "json"
SPARE = skill("pay") + agent("spare", 'uses skill "pay"', model="claude-haiku-4-5")
SOUND = HEADER + falls_back("a", "b") + falls_back("b", "spare") + SPARE
OUTAGE = [{"on": "provider:openai", "error": "unavailable"}]
ONE_ERROR = """[[scenario]]
name = "one error"
agent = "a"
fault = [{ on = "agent:a", error = "network", times = 1 }]
expect = { outcome = "success" }
"""


def without_strategies(plan):
    agents = {
        name: replace(each, on_error=replace(each.on_error, value="fail"))
        for name, each in plan.agents.items()
    }
    return replace(plan, agents=agents)


@pytest.fixture
def change_runtime(monkeypatch):
    """Changes the default runtime, so that nothing but its object tells the features."""
    return lambda **changes: monkeypatch.setitem(
        RUNTIMES, DEFAULT_RUNTIME, replace(RUNTIMES[DEFAULT_RUNTIME], **changes)
    )


@pytest.fixture
def ignore_strategies(change_runtime):
    return lambda: change_runtime(rewrite=without_strategies)


def hovered(text):
    return hover(cursor_in(text + 'user "u" { agents "$0a" }')[0], DEFAULT_RUNTIME)[1].replace(
        "\\", ""
    )


def hinted(text):
    sources, files = load(text)
    file = files["main.ias"]
    (program,) = sources.project.programs_of(file)
    lines = Range(Position(0, 0), file.document.end)
    return [each.text for each in hints(program, file, lines, worst_cases=True, chains=True)]


def test_every_name_has_its_runtime():
    assert list(RUNTIMES) == list(RuntimeName)


def test_a_rewritten_plan_holds_only_what_is_still_reached(ignore_strategies):
    ignore_strategies()
    run = dry_run(SOUND, agent="a")
    assert (list(run.plan.agents), run.plan.tool_timeouts) == (["a"], {})
    assert list(run.written_plan.tool_timeouts) == ["pay"]


def test_each_side_of_a_comparison_starts_from_the_written_plan(ignore_strategies):
    ignore_strategies()
    sides = dry_run(SOUND, agent="a", fault=OUTAGE).comparison(no_progress)
    assert list(sides) == list(RuntimeName)
    assert (sides["documented"].served_by, sides["guarded"].served_by) == (None, "spare")


def test_the_standard_cases_follow_the_rewrite(ignore_strategies):
    def outcomes():
        return {each.outcome for each in dry_run(SOUND, agent="a").cases(no_progress).cases[1:]}

    assert outcomes() == {"success"}
    ignore_strategies()
    assert outcomes() == {"failure"}


def test_the_drill_predicts_from_the_rewrite(ignore_strategies):
    def calls():
        run = dry_run(HEADER + retries("a", 2), agent="a", fault=OUTAGE)
        return len(predict(run.plan, run.scenario).calls)

    assert calls() == 3
    ignore_strategies()
    assert calls() == 1


def test_analyze_follows_the_rewrite(cli, project, ignore_strategies):
    project({"a.ias": SOUND})
    ignore_strategies()
    (found,) = cli("analyze", "a.ias", "--agent", "a", *JSON).json
    assert found["max_attempts"] == 1
    assert found["single_points_of_failure"] == ["model:gpt-4o", "provider:openai"]


def test_analyze_asks_the_runtime_whether_it_can_be_calculated(cli, project, monkeypatch):
    project({"a.ias": SOUND})
    status, _, err = cli("analyze", "a.ias", "--runtime", "guarded")
    assert status == 2 and "covers only the documented or agentspec runtime" in err
    monkeypatch.setitem(RUNTIMES, "guarded", replace(RUNTIMES["guarded"], is_calculable=True))
    assert cli("analyze", "a.ias", "--runtime", "guarded").status == 0


def test_tune_offers_no_strategy_that_the_runtime_ignores(cli, project, ignore_strategies):
    project({"a.ias": HEADER + agent("a"), "a.sim.toml": ONE_ERROR})
    status, out, _ = cli("tune", "a.sim.toml")
    assert status == 0 and "max_retries" in out
    ignore_strategies()
    assert cli("tune", "a.sim.toml").status == 1


def test_diff_sees_no_loss_of_a_strategy_that_the_runtime_ignores(cli, project, ignore_strategies):
    commit(project({"a.ias": HEADER + retries("a", 2), "a.sim.toml": ONE_ERROR}))
    project({"a.ias": HEADER + agent("a")})
    assert cli("diff").status == 1
    ignore_strategies()
    assert cli("diff", *JSON).json == []


def test_diff_compares_only_cases_where_nothing_can_be_calculated(cli, project, change_runtime):
    commit(project({"a.ias": SOUND}))
    project({"a.ias": HEADER + agent("a") + falls_back("b", "spare") + SPARE})
    calculated = cli("diff", *JSON).json
    change_runtime(is_calculable=False)
    status, *_ = result = cli("diff", *JSON)
    measures = {each["measure"] for each in result.json}
    assert (status, measures) == (1, {"case"})
    assert measures < {each["measure"] for each in calculated}


def test_hover_and_hints_follow_the_rewrite(ignore_strategies):
    ignore_strategies()
    overlay = 'environment "prod" { agent "a" { timeout "5s" } }\n'
    assert hovered(SOUND + overlay).splitlines()[2:] == [
        "When it fails, the caller gets the error at once (its fallback has no effect).",
        "",
        "- Worst case: up to 1 attempt, 30s, 100,000 tokens",
        "- Single points of failure: model:gpt-4o, provider:openai",
        '- In "prod": timeout "5s"; worst case up to 1 attempt, 5s',
    ]
    assert hinted(SOUND) == ["up to 1 attempt, 30s"] * 2


def test_hover_and_hints_claim_nothing_where_no_plan_can_be_made(ignore_strategies):
    ignore_strategies()
    broken = HEADER + falls_back("a", "missing")
    assert (hovered(broken), hinted(broken)) == ('**agent "a"**', [])


def test_hover_and_hints_leave_out_what_cannot_be_calculated(change_runtime):
    change_runtime(is_calculable=False)
    assert hovered(SOUND).splitlines()[4:] == ["- Chain: a → b → spare"]
    assert hinted(SOUND) == ["→ spare"]
