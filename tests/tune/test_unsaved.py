"""Find a strategy: `tune` for the dry run that an editor shows."""

import pytest

from tests.support.rpc import Rpc
from tests.support.texts import HEADER, agent, falls_back, retries
from tests.tune.texts import outage, scenario

FLAKY = [{"on": "agent:a", "error": "unavailable", "rate": 0.3}]


@pytest.fixture
def find(project):
    folder = project({})
    with Rpc() as rpc:
        rpc.initialize(folder)
        uri = (folder / "a.ias").as_uri()
        yield lambda **keys: rpc.command("findStrategy", uri=uri, agent="a", **keys)["result"]


def test_it_speaks_of_the_one_scenario_and_gives_its_figures(find, project):
    project({"a.ias": HEADER + agent("a")})
    verdict = find(fault=FLAKY, runs=200, expect={"min_success_rate": 0.5})["verdict"]
    assert "every scenario" not in verdict
    assert "meets its objective (`min_success_rate`). Of 200 requests, 69% are" in verdict


def test_it_draws_as_many_runs_as_the_objective_needs(find, project):
    project({"a.ias": HEADER + retries("a", 1)})
    found = find(fault=FLAKY, runs=2000, vary=["a.max_retries=9"])
    assert found["best"]["scenarios"][0]["requests"] >= 4000


def test_it_shows_the_stop_gaps_that_the_saved_scenarios_name(find, project):
    saved = scenario('outcome = "success"', 'degraded = ["b"]')
    project({"a.ias": HEADER + falls_back("a", "b") + agent("b"), "a.sim.toml": saved})
    found = find(fault=FLAKY, runs=200, max_candidates=1)
    assert not found["current"]["passes"] and found["current"]["scenarios"][0]["stop_gaps"] == ["b"]
    assert 'The answers of "b" count as degraded, as in the saved scenarios.' in found["notes"]


def test_a_candidate_with_fewer_stop_gaps_than_today_still_says_that_it_needs_them(find, project):
    text = falls_back("a", "b", 'timeout "1s"') + agent("b", 'on input { respond "Sorry." }')
    project({"a.ias": HEADER + text})
    expected = {"min_success_rate": 0.95, "min_full_rate": 0.5}
    found = find(fault=FLAKY, runs=200, model_latency="2s", expect=expected, vary=["a.timeout=5s"])
    assert found["best"]["tone"] == "degraded" and '% from "b" in this scenario' in found["verdict"]


@pytest.mark.parametrize("keys", [[], ["--runs", "300"]], ids=["run", "forecast"])
def test_a_saved_failure_does_not_block_its_cure(find, project, cli, keys):
    project({"a.ias": HEADER + retries("a", 1)})
    fault = "agent:a=unavailable,times=2"
    cli("simulate", "a.ias", "--agent", "a", "--fault", fault, *keys, "--save", "it fails")
    assert cli("test").status == 0
    found = find(fault=[fault], expect={"min_full_rate": 0.9})
    assert found["best"]["changes"] == {"a.max_retries": 2}
    (outdated,) = found["best"]["outdates"]
    assert outdated.startswith('"it fails" in ') and f"would fail {outdated}" in found["verdict"]


def test_a_failure_that_is_expected_in_another_situation_still_blocks(find, project):
    saved = scenario("attempts = 2", outage("agent:a"))
    project({"a.ias": HEADER + retries("a", 1), "a.sim.toml": saved})
    assert not find(fault=["agent:a=unavailable,times=2"], vary=["a.max_retries=2"])["best"]
