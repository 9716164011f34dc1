"""An attempt's turns and skills under a profile, in the engine and in the analysis."""

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.simulation.analysis.skill_calls import max_calls
from intentlang_ls.simulation.analysis.subjects import analyze
from intentlang_ls.simulation.events import CallEnded
from tests.support.forecasts import about, forecast, under
from tests.support.texts import HEADER, agent, retries, skill

USES = 'uses skill "find"', 'uses skill "pay"'
SKILLS = HEADER + skill("find") + skill("pay")
PROGRAM = SKILLS + agent("a", *USES)
MODEL = '[model."gpt-4o"]\nlatency = "1s"\nprice = { input = 1e6, output = 0 }\n'
TOKENS = "tokens = { input = 10, output = 0, growth = 1 }\n"
TOOLS = '[skill.find]\nlatency = "300ms"\n[skill.pay]\nlatency = "100ms"\n'


def profile(keys="", model="", pay=""):
    return f"{MODEL}{TOKENS}{model}\n{TOOLS}{pay}\n[agent.a]\n{keys}"


def one(keys="", text=PROGRAM, pay="", **values):
    return forecast(profile(keys, pay=pay), text, agent="a", runs=1, **values)


def kinds(result):
    return {each.kind for each in result.assumptions}


@pytest.mark.parametrize(
    ("keys", "calls", "elapsed_ms", "cost"),
    [
        ("", 2, 2400, 21),
        ("turns = 1", 1, 1400, 10),
        ("turns = 4", 4, 4400, 46),
        ("turns = 3\nskill_turn_time = 0.5", 3, 2400, 33),
        ("turns = 2\nskills = { find = 3, pay = 0 }", 2, 2900, 21),
        ("turns = 2\nparallel_skills = true", 2, 2300, 21),
        ("turns = 1\nparallel_skills = true", 1, 1300, 10),
        ("turns = 3\nparallel_skills = true", 3, 3400, 33),
    ],
)
def test_each_turn_takes_time_and_costs_more_than_the_last(keys, calls, elapsed_ms, cost):
    result = one(keys)
    assert (result.model_calls, result.elapsed_ms, result.cost) == (calls, elapsed_ms, cost)
    assert ("turns" in kinds(result)) == (not keys)


def test_turns_and_skills_keep_their_means_and_their_bounds():
    keys = "turns = { 1 = 5, 2 = 3, 6 = 2 }\nskills = { find = 1.2, pay = 0.4 }\n"
    run = under(profile(keys + "most_calls = { pay = 1 }"), PROGRAM, agent="a")
    requests = [run.simulator.run(seed).last for seed in range(3000)]
    finds, pays = ([x.calls.get(f"skill:{name}", 0) for x in requests] for name in ("find", "pay"))
    assert sum(each.model_calls == 6 for each in requests) / 3000 == about(0.2, 3000)
    assert sum(finds) / 3000 == pytest.approx(1.2, abs=0.13)
    assert sum(pays) / 3000 == about(0.4, 3000)
    [bounds] = max_calls(run.simulator.plan, run.scenario).values()
    assert (bounds["find"].in_all, bounds["pay"].in_all) == (max(finds), max(pays)) == (5, 1)


def test_a_very_rare_second_turn_does_not_make_all_of_a_skills_calls():
    run = under(profile("turns = { 1 = 1e9, 2 = 1e-9 }\nskills = { pay = 1 }"), PROGRAM, agent="a")
    assert run.simulator.endpoints.turns("a").most_calls["pay"] == MAX_ITEMS


def test_an_attempt_that_needs_more_than_max_turns_is_incomplete():
    result = one("turns = 5", SKILLS + agent("a", *USES, "max_turns 3"))
    assert (result.outcome, result.model_calls) == ("incomplete", 3)


def test_all_turns_share_one_deadline():
    result = one("turns = 5", SKILLS + agent("a", *USES, 'timeout "3s"'))
    assert (result.error, result.elapsed_ms) == ("timeout", 3000)


def test_a_model_carries_on_after_a_skills_error_where_the_profile_says_so():
    fails, reads = "errors = { network = 1 }", "turns = 2\nreads_skill_errors = true"
    assert one("turns = 2", pay=fails).error == "network"
    assert (one(reads, pay=fails).outcome, one(reads, pay=fails).degraded) == ("success", False)
    assert one(reads, fault=[{"on": "skill:pay", "error": "network"}]).degraded


@pytest.mark.parametrize("runtime", ["documented", "guarded"])
def test_skills_side_by_side_all_run_though_one_fails(runtime):
    keys, fails = "turns = 2\nparallel_skills = true", "errors = { auth = 1 }"
    result = one(keys, pay=fails, runtime=runtime)
    assert (result.error, result.elapsed_ms) == ("auth", 1300)


def test_an_interruption_ends_each_skill_that_still_runs():
    keys = "turns = 2\nparallel_skills = true\nskills = { find = 2, pay = 1 }"
    run = under(profile(keys), PROGRAM, agent="a", abort_at="1200ms").simulator.trace(0)
    ends = [x for x in run.events if isinstance(x.detail, CallEnded)]
    assert [(x.parent.detail.target.name, x.at_ms) for x in ends[1:]] == [
        ("pay", 1100),
        ("find", 1200),
        ("find", 1200),
    ]


def test_the_calls_of_another_strategy_come_from_its_turns():
    text = SKILLS + agent("a", *USES, 'strategy "reflexion"')
    assert "strategy" in kinds(one("", text)) - kinds(one("turns = 3", text))


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "turns = { 1 = 1, 2 = 2, 5 = 1 }\nskills = { find = 1.5, pay = 0.3 }",
        "turns = { 2 = 1, 3 = 1 }\nskills = { pay = 2 }\nparallel_skills = true",
    ],
)
def test_the_analysis_agrees_with_the_engine(keys):
    figures = profile(keys, "errors = { network = 0.2 }", "errors = { auth = 0.3 }")
    run = under(figures, SKILLS + retries("a", 1, *USES), agent="a", runs=2500)
    [exact], sample = analyze(run.simulator.plan, run.scenario), run.sample(no_progress)
    assert sample.success_rate == about(exact.chances.success, 2500)
    assert sample.costs.largest <= exact.bounds.cost
