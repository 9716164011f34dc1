"""No objective passes because a retry drew its way past an error that would really come again."""

import json

import pytest

from intentlang_ls.simulation.judgement import Decision
from tests.support.forecasts import DESK, USES_PAY, about, judged
from tests.support.texts import HEADER, agent, falls_back, retries

RETRY = 'on_error "retry"', "max_retries 7"
PROGRAM = "".join(
    [
        DESK,
        retries("dogged", 7),
        falls_back("twin", "plain"),
        agent("paying", USES_PAY, *RETRY),
        agent("front", "on input { delegate to plain }", *RETRY),
        agent("twice", "on input { delegate to switching\ndelegate to switching }"),
    ]
)
RATE = {"min_success_rate": 0.97}


def profile(openai="auth = 0.1", pay=""):
    tables = {"provider.openai": openai, "provider.anthropic": "", "skill.pay": pay}
    return "".join(f'[{x}]\nlatency = "1s"\nerrors = {{ {y} }}\n' for x, y in tables.items())


def lasting(assumptions):
    return [each for each in assumptions if each.kind == "lasting-error"]


@pytest.mark.parametrize(
    ("name", "figures", "target", "error", "share"),
    [
        ("dogged", profile(), "model:gpt-4o", "auth", 0.1),
        ("dogged", profile("prompt_too_long = 0.1"), "model:gpt-4o", "prompt_too_long", 0.1),
        ("front", profile(), "model:gpt-4o", "auth", 0.1),
        ("twin", profile(), "model:gpt-4o", "auth", 0.09),
        ("paying", profile("", "quota = 0.1"), "skill:pay", "quota", 0.1),
    ],
)
def test_a_rate_that_needs_a_cure_is_undecided(name, figures, target, error, share):
    judgement = judged(figures, PROGRAM, RATE, agent=name, runs=500)
    assert judgement.decision is Decision.UNDECIDED
    [found] = judgement.undecided["min_success_rate"]
    assert (found.kind, found.targets) == ("lasting-error", (target,))
    assert f"`{error}`" in found.statement and "`unavailable`" in found.remedy
    assert list(found.reach.values()) == [about(share, 500)]


@pytest.mark.parametrize(
    "expect", [{"min_full_rate": 0.97}, {"max_p99": "5m"}, {"max_calls": {"model:gpt-4o": 6}}]
)
def test_so_is_any_objective_that_the_error_would_break_if_it_lasted(expect):
    judgement = judged(profile(), PROGRAM, expect, agent="dogged", runs=500)
    assert list(judgement.undecided) == list(expect)


def test_a_rate_that_holds_without_those_answers_passes():
    judgement = judged(profile(), PROGRAM, {"min_success_rate": 0.8}, agent="dogged", runs=500)
    assert judgement.decision is Decision.HOLDS and lasting(judgement.assumptions)


@pytest.mark.parametrize("seed", range(0, 1000, 100))
def test_a_lucky_few_runs_do_not_pass(seed):
    expect = {"min_success_rate": 0.92}
    judgement = judged(profile(), PROGRAM, expect, agent="dogged", runs=60, seed=seed)
    assert judgement.decision is Decision.UNDECIDED


@pytest.mark.parametrize(
    ("name", "figures", "keys"),
    [
        ("dogged", profile("unavailable = 0.1"), {}),
        ("switching", profile(), {}),
        ("twice", profile(), {}),
        ("twin", profile("") + "[agent.twin]\nerrors = { invalid_request = 0.1 }", {}),
        ("dogged", profile("max_output_tokens = 0.1"), {"runtime": "guarded"}),
        ("dogged", profile(""), {"fault": [{"on": "model:gpt-4o", "error": "auth", "rate": 0.1}]}),
    ],
)
def test_a_real_cure_or_a_fault_assumes_nothing(name, figures, keys):
    judgement = judged(figures, PROGRAM, RATE, agent=name, runs=500, **keys)
    assert judgement.decision is Decision.HOLDS and not lasting(judgement.assumptions)


@pytest.mark.parametrize(("error", "status"), [("auth", 1), ("unavailable", 0)])
def test_tune_offers_retries_only_against_what_they_cure(cli, project, error, status):
    stored = 'profile = "p.toml"\n[[scenario]]\nname = "s"\nagent = "desk"\nruns = 300\n'
    files = {"a.ias": HEADER + retries("desk", 0), "p.toml": profile(f"{error} = 0.1")}
    project(files | {"a.sim.toml": f"{stored}[scenario.expect]\nmin_success_rate = 0.97\n"})
    found, out, _ = cli("tune", "a.ias", "--vary", "desk.max_retries=0,7")
    assert (found, "undecided" in out) == (status, bool(status))


@pytest.mark.parametrize(("name", "is_listed"), [("dogged", 1), ("front", 1), ("switching", 0)])
def test_analyze_lists_it_where_a_retry_meets_the_error(cli, project, name, is_listed):
    project({"a.ias": PROGRAM, "p.toml": profile()})
    flags = "--agent", name, "--profile", "p.toml", "--output-format", "json"
    assert (
        json.dumps(json.loads(cli("analyze", "a.ias", *flags)[1])).count("lasting-error")
        == is_listed
    )
