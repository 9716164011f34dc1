"""`tune` spends its runs where they can change the result."""

from collections import Counter

import pytest

from intentlang_ls.simulation import close_calls, sampling
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.tune import near_misses, search, trials
from tests.support.rpc import Rpc
from tests.support.texts import HEADER, agent
from tests.tune.texts import JSON, forecast, retrying, scenario

FLAKY = '[model.gpt-4o]\nlatency = "1s"\nerrors = { unavailable = 0.25 }\n'
FEW_MOVES = "--freeze", "*.timeout"
ONLY_TIMEOUTS = [f"--freeze=*.{each}" for each in ("max_retries", "on_error", "model")]
# Today's program misses this, and more retries meet it by too little for 2,000 requests to show.
STRICT = {
    "a.ias": HEADER + retrying(2),
    "p.toml": FLAKY,
    "a.sim.toml": forecast("min_success_rate = 0.992", runs=300),
}


def timing_out(least_rate):
    """Returns a project whose agent gives up before its model can answer."""
    objective = forecast(f"min_success_rate = {least_rate}", runs=300) + "seed = 400"
    program = HEADER + agent("a", 'timeout "900ms"')
    return {"a.ias": program, "p.toml": FLAKY, "a.sim.toml": objective}


@pytest.fixture
def runs(monkeypatch):
    """Counts how often each plan is run with each seed, all in this process."""
    counts, run = Counter(), Simulator.run

    def counted(simulator, seed, *rest):
        subject = simulator.plan.agents["a"]
        counts[simulator.scenario.name, subject.retries, subject.timeout.value, seed] += 1
        return run(simulator, seed, *rest)

    monkeypatch.setattr(Simulator, "run", counted)
    for module in sampling, search:
        monkeypatch.setattr(module, "usable_cores", lambda: 1)
    return counts


@pytest.mark.slow
def test_only_a_possible_winner_has_its_close_call_settled(cli, project, runs):
    project(STRICT)
    found = cli("tune", "a.sim.toml", *FEW_MOVES, *JSON).json
    # No run of the scenario's own is repeated when its close call is taken up again.
    assert {count for (*_, seed), count in runs.items() if seed < 300} == {1}
    best, *others = found["candidates"]
    assert best["confirmed"] and best["scenarios"][0]["requests"] > 2000
    unsettled = [each for each in others if each["scenarios"][0].get("unsettled")]
    assert unsettled and any("unsettled" in each for each in found["notes"])
    for each in unsettled:
        (score,) = each["scenarios"]
        assert (each["passes"], score["passes"], each["tone"]) == (False, None, "undecided")
        assert score["requests"] <= 2000


@pytest.mark.slow
def test_the_editor_offers_the_others_too_once_they_are_settled(project):
    folder = project(STRICT | {"intentlang.toml": '[tune]\nfreeze = ["*.timeout"]\n'})
    with Rpc() as rpc:
        rpc.initialize(folder)
        result = rpc.command("tune", uri=(folder / "a.sim.toml").as_uri())["result"]
    assert all(each["passes"] and each["edit"] for each in result["candidates"][:2])


@pytest.mark.slow
@pytest.mark.parametrize("file", ["a.sim.toml", "b.sim.toml"])
def test_a_loss_of_a_few_in_a_thousand_is_found(cli, project, file):
    """A timeout of 30 s cuts off 0.45% of these calls: too few to show in 1,000 requests."""
    slow = '[model.gpt-4o]\nlatency = { p50 = "6s", p99 = "25s" }\nerrors = {}\n'
    hung = 'fault = [{ on = "agent:a", error = "timeout" }]'
    stored = {"a.sim.toml": scenario('max_elapsed = "30s"', hung, name="hung")}
    stored[file] = 'source = "a.ias"\n' + stored.get(file, "") + forecast("max_attempts = 9", 100)
    project({"a.ias": HEADER + agent("a", 'timeout "60s"'), "p.toml": slow} | stored)
    done = cli("tune", "a.sim.toml", "--freeze", "*.max_retries", "--max-candidates", 3)
    assert done.status == 1 and ("loses answers" in done.out or "fewer answers" in done.out)


@pytest.mark.slow
def test_a_close_call_that_is_interrupted_is_not_said_to_fail(cli, project, runs, monkeypatch):
    run = Simulator.run

    def interrupted(simulator, seed, *rest):
        if seed > 2000:
            raise KeyboardInterrupt
        return run(simulator, seed, *rest)

    monkeypatch.setattr(Simulator, "run", interrupted)
    project(STRICT)
    verdict = cli("tune", "a.sim.toml", *FEW_MOVES, "--max-candidates=2", *JSON).json["verdict"]
    assert "is unsettled in" in verdict and "fails" not in verdict


@pytest.mark.slow
def test_only_the_best_runs_a_long_scenario_to_its_end(cli, project):
    project(STRICT | {"a.sim.toml": forecast("min_success_rate = 0.99", runs=8000)})
    best, *others = cli("tune", "a.sim.toml", *FEW_MOVES, *JSON).json["candidates"]
    assert best["confirmed"] and best["scenarios"][0]["requests"] == 8000
    waiting = [each["scenarios"][0] for each in others if each["tone"] == "undecided"]
    assert {(x["passes"], x["unsettled"], x["requests"]) for x in waiting} == {(None, True, 2000)}


@pytest.mark.slow
def test_minimize_ranks_by_all_runs(cli, project):
    project(STRICT | {"a.sim.toml": forecast("min_success_rate = 0.99", runs=8000)})
    found = cli("tune", "a.sim.toml", *FEW_MOVES, "--minimize=p95", "--max-candidates=2", *JSON)
    assert [x["scenarios"][0]["requests"] for x in found.json["candidates"]] == [8000, 8000]


@pytest.mark.slow
def test_a_near_miss_is_not_run_again_for_each_of_its_twins(cli, project, runs, monkeypatch):
    """Any long timeout answers 75% of the requests, which is just too few."""
    monkeypatch.setattr(trials, "FULL_BUDGET", close_calls.Budget(5000))
    project(timing_out(0.753))
    done = cli("tune", "a.sim.toml", *ONLY_TIMEOUTS, *JSON)
    assert (done.status, done.json["best"]) == (1, None)
    assert len({timeout for _, _, timeout, seed in runs if seed > 3000}) == 1
    assert any(each.startswith("Passed over") for each in done.json["notes"])
    assert "fails" in done.json["verdict"]


@pytest.mark.slow
def test_the_requests_that_one_missed_rule_out_its_twins_and_no_other(cli, project, runs):
    """Any long timeout answers 99.7% of the requests. Only a retry gives more."""
    rare = '[model.gpt-4o]\nlatency = "1s"\nerrors = { unavailable = 0.003 }\n'
    project({"a.ias": HEADER + agent("a", 'timeout "900ms"'), "p.toml": rare})
    project({"a.sim.toml": forecast("min_success_rate = 0.9985", runs=12_000)})
    found = cli("tune", "a.sim.toml", *JSON).json
    assert found["best"]["changes"]["a.on_error"] == "retry"
    drawn = Counter(timeout for _, retries, timeout, _ in runs if not retries and timeout > 900)
    assert len(drawn) > 1 and sum(count >= 12_000 for count in drawn.values()) == 1


@pytest.mark.slow
@pytest.mark.parametrize("counted_from", [10, 200])
def test_a_few_unlucky_misses_do_not_hide_the_only_winner(cli, project, monkeypatch, counted_from):
    """On these seeds the better second model misses 13 requests, and the worse one 12."""
    monkeypatch.setattr(near_misses, "_ENOUGH_TO_COUNT", counted_from)
    tables = (
        f'[model.{name}]\nlatency = "1s"\nerrors = {{ unavailable = {errors} }}\n'
        f"price = {{ call = {price} }}\n"
        for name, errors, price in [
            ("gpt-4o", 0.2, 9),
            ("claude-cheap", 0.2, 1),
            ("claude-good", 0.15, 5),
        ]
    )
    objective = forecast('min_success_rate = 0.961, max_elapsed = "2s"') + "seed = 2001"
    project({"a.ias": HEADER + agent("a"), "p.toml": "".join(tables), "a.sim.toml": objective})
    frozen = [f"--freeze=a.{each}" for each in ("on_error", "max_retries", "timeout")]
    best = cli("tune", "a.sim.toml", *frozen, *JSON).json["best"]
    assert best["changes"] == {"a.models": ["gpt-4o", "claude-good"]}


@pytest.mark.slow
def test_one_that_seems_to_fail_is_not_settled_where_another_passes(cli, project, runs):
    """A long timeout answers 75% of the requests, which takes 60,000 to tell from 75.7%."""
    project(timing_out(0.757))
    found = cli("tune", "a.sim.toml", "--freeze=*.model", *JSON).json
    assert found["best"]["changes"]["a.on_error"] == "retry"
    assert max(seed for _, retries, _, seed in runs if not retries) < 25_000
    assert any(each.startswith("Passed over") for each in found["notes"])


@pytest.mark.slow
def test_one_that_seems_to_fail_is_settled_where_nothing_else_passes(cli, project, monkeypatch):
    """A long timeout answers 75% of the requests, and 73% of the first 600."""
    monkeypatch.setattr(close_calls, "_FEWEST_TO_GIVE_UP", 600)
    project(timing_out(0.735))
    best = cli("tune", "a.sim.toml", *ONLY_TIMEOUTS, *JSON).json["best"]
    assert list(best["changes"]) == ["a.timeout"]


def with_a_second_scenario(expectation):
    """Returns a long scenario that fails today, and a shorter one that passes."""
    second = forecast(expectation, runs=1500).replace('name = "', 'name = "second ', 1)
    return STRICT | {"a.sim.toml": forecast("min_success_rate = 0.99", runs=8000) + second}


@pytest.mark.slow
def test_a_scenario_that_passes_today_waits_until_a_candidate_leads(cli, project):
    project(with_a_second_scenario("min_success_rate = 0.9"))
    best, *others = cli("tune", "a.sim.toml", *FEW_MOVES, *JSON).json["candidates"]
    assert [each["passes"] for each in best["scenarios"]] == [True, True]
    waiting = [each["scenarios"][1] for each in others if each["tone"] == "undecided"]
    assert waiting and all(each["passes"] is None and "requests" not in each for each in waiting)


@pytest.mark.slow
def test_a_scenario_that_waited_can_still_fail_the_leader(cli, project):
    project(with_a_second_scenario("max_attempts = 3"))
    done = cli("tune", "a.sim.toml", "--freeze=*.timeout", "--freeze=*.model", *JSON)
    assert (done.status, done.json["best"]) == (1, None)
    verdicts = [each["scenarios"][1]["passes"] for each in done.json["candidates"]]
    assert False in verdicts
    assert not any(each["tone"] == "undecided" for each in done.json["candidates"])


@pytest.mark.slow
def test_minimize_settles_one_that_seems_to_fail_before_it_keeps_todays_program(cli, project):
    """One retry answers 93.75% of the requests, and fewer than 93.6% of the first 10,000."""
    objective = forecast("min_success_rate = 0.936", runs=10_000) + "seed = 31500"
    project(STRICT | {"a.sim.toml": objective})
    found = cli("tune", "a.sim.toml", "--minimize=p95", "--max-candidates=4", *FEW_MOVES, *JSON)
    assert found.json["best"]["changes"] == {"a.max_retries": 1}


@pytest.mark.slow
def test_the_twins_of_one_that_seems_to_fail_are_passed_over(cli, project, runs, monkeypatch):
    """Any long timeout answers 75% of the requests. The own runs have too few misses to count."""
    monkeypatch.setattr(close_calls, "_FEWEST_TO_GIVE_UP", 2400)
    project(timing_out(0.757))
    assert cli("tune", "a.sim.toml", "--freeze=*.model").status == 0
    drawn_on = {timeout for _, retries, timeout, seed in runs if not retries and seed > 2400}
    assert len(drawn_on) == 1


@pytest.mark.slow
def test_a_short_scenario_tells_twins_apart_on_more_runs(cli, project):
    """In these 70 runs, a timeout of 2 s misses the same requests as any longer one."""
    profile = FLAKY.replace('"1s"', '{ p50 = "1s", p99 = "3s" }')
    objective = forecast("min_success_rate = 0.738", runs=70) + "seed = 510"
    project({"a.ias": HEADER + agent("a", 'timeout "1s"'), "p.toml": profile})
    project({"a.sim.toml": objective})
    best = cli("tune", "a.sim.toml", *ONLY_TIMEOUTS, *JSON).json["best"]
    assert list(best["changes"]) == ["a.timeout"]
