"""Objectives, as `test` judges them and `--save` writes them."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.support.forecasts import DESK

# Of 100 requests, the first 3 hang for 30s and get an apology. The others take 1s.
HANGS = 'agent = "polite"\nrequests = 100\n'
HANGS += 'fault = [{ on = "model:gpt-4o", error = "timeout", times = 3 }]'
PRICED = '[provider.openai]\nlatency = "1s"\nprice = { call = 0.05 }\n'
SHAKY = PRICED.replace('"1s"', '{ p50 = "1s", p99 = "4s" }') + "errors = { network = 0.1 }"
TRAFFIC = 'traffic = { per_second = 5, for = "20s" }\n'


@pytest.fixture
def judge(cli, project):
    def run(keys, expect, profile=PRICED, output="json", name="s"):
        scenario = f"[[scenario]]\nname = {json.dumps(name)}\n{keys}\n[scenario.expect]\n{expect}\n"
        stored = f'profile = "p.toml"\n{scenario}'
        project({"app/desk.ias": DESK, "app/p.toml": profile, "app/desk.sim.toml": stored})
        return cli("test", "--output-format", output)

    return run


@pytest.mark.parametrize(
    ("key", "holds", "fails", "got"),
    [
        ("min_full_rate", "0.97", "0.971", "0.97"),
        ("min_full_rate", "0.97", "0.9700001", "0.97"),
        ("max_p50", '"1s"', '"999ms"', "1s"),
        ("max_p95", '"1s"', '"999ms"', "1s"),
        ("max_p99", '"30s"', '"29999ms"', "30s"),
        ("max_mean_cost", "0.05", "0.049", "$0.05"),
        ("max_mean_cost", "0.05", "0.049999", "$0.05"),
        ("max_calls", '{ "model:gpt-4o" = 1 }', '{ "model:gpt-4o" = 0 }', "1"),
        ("max_calls", '{ "provider:openai" = 1 }', '{ "provider:openai" = 0 }', "1"),
    ],
)
def test_each_key_passes_at_its_limit_and_fails_past_it(judge, key, holds, fails, got):
    assert judge(HANGS, f"{key} = {holds}").status == 0
    status, out, _ = judge(HANGS, f"{key} = {fails}", output="text")
    wanted, actual = re.search(rf"{key}.*: expected at \w+ (.+), got (.+)", out).groups()
    assert status == 1 and wanted != actual == got


@pytest.mark.parametrize("load", ["runs = 200", "requests = 200", TRAFFIC])
def test_max_calls_holds_for_each_request(judge, load):
    keys, profile = f'agent = "router"\nroute = {{ router = "payer" }}\n{load}', "[skill.pay]\n"
    profile += "errors = { network = 0.3 }"
    assert judge(keys, 'max_calls = { "skill:pay" = 3 }', profile).status == 0
    assert judge(keys, 'max_calls = { "skill:pay" = 2 }', profile).status == 1


@pytest.mark.parametrize(
    "expect", ['outcome = "success"', 'served_by = "plain"', 'max_elapsed = "3s"']
)
def test_under_traffic_every_request_is_judged(judge, expect):
    keys = f'agent = "plain"\n{TRAFFIC}'
    assert judge(keys, expect).status == 0
    hang = 'fault = [{ on = "agent:plain", error = "timeout", from = "5s", times = 1 }]'
    assert judge(keys + hang, expect).status == 1


def test_percentiles_count_the_requests_without_an_answer(judge):
    assert judge(HANGS.replace("polite", "plain"), 'max_p99 = "9s"').status == 1


def test_where_nothing_is_random_there_is_no_such_warning(judge):
    assert "interval" not in judge(HANGS, "min_full_rate = 0.97", output="text").err


@pytest.mark.parametrize(
    ("keys", "expect", "message"),
    [
        ('agent = "payer"', "max_mean_cost = 9", "leaves out skill:pay"),
        ('agent = "plain"\nprofile = ""', "max_mean_cost = 9", "needs a `profile`"),
        ('agent = "payer"', 'max_calls = { "skill:pya" = 1 }', 'Did you mean "pay"?'),
        ('agent = "payer"', 'max_calls = { "model:gpt-4" = 1 }', 'Did you mean "gpt-4o"?'),
        ('agent = "payer"', 'max_calls = { "provider:opnai" = 1 }', 'Did you mean "openai"?'),
        ('agent = "payer"', "max_calls = {}", "could never fail"),
        ('agent = "payer"', "min_full_rate = 99.9", "from 0 to 1"),
        (f'agent = "payer"\n{TRAFFIC}', "outcomes = { success = 9 }", "cannot count traffic"),
        ('agent = "payer"\ntrace = 1', 'outcome = "success"', "is for `simulate`"),
    ],
)
def test_an_objective_that_cannot_be_judged_is_refused(judge, keys, expect, message):
    status, out, err = judge(keys, expect, output="text")
    assert status == 2 and message in out + err


def test_github_gets_one_command_in_which_a_name_stays_text(judge):
    name = "a,b: 5%\r\n::error::x\x1b[31m"
    status, out, _ = judge(f"{HANGS}\nruns = 2", "min_full_rate = 1", output="github", name=name)
    (line,) = out.splitlines()
    assert status == 1 and "\x1b" not in line
    assert line.startswith("::error file=app/desk.sim.toml,line=2,title=a%2Cb%3A 5%25%0D%0A%3A%3A")
    assert "lost to model:gpt-4o timeout: 3%25" in line


@pytest.fixture
def save(cli, project):
    project({"app/desk.ias": DESK, "ops/p.toml": SHAKY})

    def run(flags):
        outcome = cli(
            "simulate", "app/desk.ias", "--agent", "polite", "--save", "s", *flags.split()
        )
        assert outcome.status == 0, outcome.err
        return tomllib.loads(Path("app/desk.sim.toml").read_text())["scenario"][-1]

    return run


@pytest.mark.parametrize("load", ["--runs 300", "--traffic 5/s,1m", "--traffic 5/s,1m --trace 2"])
def test_a_saved_forecast_passes_and_catches_a_worse_world(save, cli, project, load):
    stored = save(f"--profile ops/p.toml {load}")
    assert stored["profile"] == "../ops/p.toml"
    assert stored["expect"].keys() >= {"min_full_rate", "max_p95", "max_mean_cost"}
    assert cli("test").status == 0
    project({"ops/p.toml": SHAKY.replace("0.1", "0.3")})
    assert cli("test").status == 1


def test_an_objective_is_saved_as_given(save, cli):
    stored = save(
        "--profile ops/p.toml --runs 50 --degraded= --expect max_p95=1ms "
        "--expect max_calls=skill:pay=1 --expect max_calls=model:gpt-4o=2"
    )
    assert stored["expect"] == {"max_p95": "1ms", "max_calls": {"skill:pay": 1, "model:gpt-4o": 2}}
    assert stored["degraded"] == [] and cli("test").status == 1


def test_a_run_without_a_profile_is_saved_without_the_files(save, cli, project):
    project({"app/desk.sim.toml": 'profile = "../ops/p.toml"\n'})
    assert save("")["profile"] == "" and cli("test").status == 0


def test_saved_runs_with_apologies_catch_more_of_them(save):
    assert save("--runs 100 --fault agent:polite=auth,rate=0.1")["expect"]["min_full_rate"] > 0.7


def test_a_cost_objective_that_cannot_be_judged_is_not_saved(cli, project):
    project({"desk.ias": DESK, "p.toml": PRICED})
    flags = "--agent payer --profile p.toml --save s --expect max_mean_cost=1"
    status, _, err = cli("simulate", "desk.ias", *flags.split())
    assert status == 2 and "skill:pay" in err and not Path("desk.sim.toml").exists()


@pytest.mark.parametrize("most", [0, 1])
def test_a_limit_on_calls_that_no_route_makes_gets_a_warning_unless_it_forbids_them(judge, most):
    expect = f'max_calls = {{ "skill:pay" = {most} }}'
    status, _, err = judge('agent = "plain"\nruns = 9', expect, output="text")
    assert status == 0 and ("no request called skill:pay" in err) == bool(most)


OUTAGE = 'agent = "switching"\nrequests = 100\n'
OUTAGE += 'fault = [{ on = "model:gpt-4o", error = "auth", times = 3 }]\n'
BOTH = PRICED + PRICED.replace("openai", "anthropic")


@pytest.mark.parametrize(
    ("degraded", "least", "warns"),
    [("", 0.99, True), ("", 0.97, False), ("degraded = []", 1, False)],
)
def test_full_answers_that_rest_on_an_unjudged_fallback_get_a_warning(
    judge, degraded, least, warns
):
    status, _, err = judge(OUTAGE + degraded, f"min_full_rate = {least}", BOTH, output="text")
    assert status == 0 and ('the fallback "other" are full ones' in err) is warns


@pytest.mark.parametrize(
    ("keys", "expect", "profile", "is_told"),
    [
        ("runs = 5", "min_success_rate = 0.5", PRICED, True),
        ("runs = 5", "min_success_rate = 0.5", '[provider.openai]\nlatency = "1s"', False),
        ("runs = 5", "max_mean_cost = 1", '[provider.openai]\nlatency = "1s"', True),
        ("", 'outcome = "success"', PRICED, False),
    ],
)
def test_what_a_cost_leaves_out_is_told_only_beside_a_cost(judge, keys, expect, profile, is_told):
    profile += '\n[skill.pay]\nlatency = "1s"'
    _, out, err = judge(f'agent = "payer"\n{keys}', expect, profile, output="text")
    assert ("The cost leaves out" in out + err) is is_told


def test_github_marks_each_line_that_is_not_toml(judge):
    status, out, _ = judge("agent = plain", "max_p95 = 20s", output="github")
    assert status == 2 and re.findall(r"^::error .*?line=(\d+)", out, re.MULTILINE) == ["4", "6"]
