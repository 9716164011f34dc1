"""No objective passes on a guess: each gap, what settles it, and how each format shows it."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.forecasts import DESK
from tests.support.texts import agent

LOOP = 'split(input, ",")'
PROGRAM = "".join(
    [
        DESK,
        agent("each", f"on input {{ for each id in {LOOP} {{ use skill pay }} }}"),
        agent("planner", 'strategy "plan-and-execute"'),
        agent(
            "branching",
            "on input { if len(input) > 3 { delegate to other } else { delegate to plain } }",
        ),
        agent(
            "wide", *(f'delegate to agent "{x}" when "{x}"' for x in ("plain", "payer", "other"))
        ),
        agent("forking", *(f'delegate to agent "{x}" when "{x}"' for x in ("plain", "other"))),
        'pipeline "first" { step "y" { agent "each" } }\n',
        'pipeline "later" { step "x" { agent "plain" }\n',
        'step "y" { agent "each"\ndepends_on ["x"] } }\n',
    ]
)
KNOWN = 'latency = "1s"\nerrors = {}\nprice = { call = 0.01 }\n'
OPENAI = f"[provider.openai]\n{KNOWN}"
ALL = f"{OPENAI}[provider.anthropic]\n{KNOWN}[skill.pay]\n{KNOWN}"
ANTHROPIC_DOWN = 'fault = [{ on = "provider:anthropic", error = "unavailable" }]'
RATE, TIME, COST = "min_success_rate = 0.9", 'max_p95 = "20s"', "max_mean_cost = 1"
PAY_ONCE = 'max_calls = { "skill:pay" = 1 }'


@pytest.fixture
def run_test(cli, project):
    def run(keys, expect, profile=None, output="json"):
        if "_rate" in expect and "runs" not in keys:
            keys += "\nruns = 20"
        head = "" if profile is None else 'profile = "p.toml"\n'
        stored = f'{head}[[scenario]]\nname = "s"\n{keys}\n[scenario.expect]\n{expect}\n'
        project({"a.ias": PROGRAM, "p.toml": profile or "", "a.sim.toml": stored})
        return cli("test", "--output-format", output)

    return run


@pytest.fixture
def report(run_test):
    def run(*arguments):
        status, out, _ = run_test(*arguments)
        [result] = json.loads(out)
        assert status == {"passed": 0, "failed": 1, "error": 2}[result["status"]]
        return result

    return run


@pytest.mark.parametrize(
    ("keys", "expect", "profile", "remedy"),
    [
        ('agent = "switching"\nfault = [{ on = "model:gpt-4o", error = "auth" }]', x, OPENAI, y)
        for x, y in [(RATE, "`errors`"), (TIME, "`latency`"), (COST, "`price`")]
    ]
    + [
        ('agent = "plain"', TIME, '[provider.openai]\nlatency = "1s" # PLACEHOLDER', "real figure"),
        ('agent = "plain"', RATE, "[provider.openai]\nerrors = {} # PLACEHOLDER", "real figure"),
        ('agent = "plain"\nruns = 50', RATE, None, "`fault`"),
        ('agent = "plain"', TIME, None, "`model_latency`"),
        ('agent = "stubborn"\nruns = 50', 'max_calls = { "model:gpt-4o" = 1 }', None, "`fault`"),
        ('agent = "each"', PAY_ONCE, None, "`items`"),
        ('agent = "each"', TIME, ALL, "`items`"),
        ('agent = "each"', COST, ALL, "`items`"),
        ('pipeline = "later"\ninput = "7"', PAY_ONCE, None, "`items`"),
        ('agent = "planner"', TIME, ALL, "strategy"),
        ('agent = "planner"', COST, ALL, "strategy"),
        ('agent = "wide"', RATE, ALL + "[agent.wide]\nroutes = { plain = 1, payer = 1 }", "weight"),
    ],
)
def test_an_objective_that_rests_on_a_gap_is_undecided(report, keys, expect, profile, remedy):
    result = report(keys, expect, profile)
    assert result["status"] == "error" and result["undecided"] == [expect.split()[0]]
    assert remedy in result["message"]


@pytest.mark.parametrize(
    ("keys", "expect", "profile"),
    [
        ('agent = "plain"', f"{RATE}\n{TIME}\n{COST}", OPENAI),
        ('agent = "plain"', RATE, '[provider.openai]\nlatency = "1s"'),
        ('agent = "plain"', RATE, "[provider.openai]\nerrors = {}"),
        ('agent = "plain"\nmodel_latency = "1s"', TIME, "[provider.openai]\nerrors = {}"),
        ('agent = "switching"', RATE, OPENAI),
        ('agent = "each"\ninput = "7"', PAY_ONCE, None),
        (f"agent = \"each\"\nitems = {{ '{LOOP}' = 1 }}", PAY_ONCE, None),
        ('agent = "each"', PAY_ONCE, ALL + f"[agent.each]\nitems = {{ '{LOOP}' = 1 }}"),
        ('agent = "each"', RATE, ALL),
        ('pipeline = "first"\ninput = "7"', PAY_ONCE, None),
        (f'pipeline = "later"\ninput = "7"\nitems = {{ \'{LOOP}\' = 1 }}', PAY_ONCE, None),
        ('agent = "planner"', RATE, ALL),
        ('agent = "wide"', RATE, ALL),
        ('agent = "wide"', RATE, ALL + "[agent.wide]\nroutes = { plain = 1 }"),
        ('agent = "wide"', RATE, ALL + "[agent.wide]\nroutes = {plain = 1, payer = 1, other = 0}"),
        ('agent = "forking"', 'served_by = "plain"\nelapsed = "2s"', None),
        ('agent = "branching"', 'served_by = "plain"', None),
    ],
)
def test_what_is_known_to_hold_passes(report, keys, expect, profile):
    assert report(keys, expect, profile)["status"] == "passed"


def test_what_fails_even_on_the_kind_guess_fails(report):
    result = report('agent = "plain"', f'{RATE}\nmax_p95 = "1ms"')
    assert result["status"] == "failed"
    rate, time = result["checks"]
    assert rate["undecided"] and not rate["holds"] and not time["holds"]


@pytest.mark.parametrize(
    ("subject", "via"), [("forking", "forking → other"), ("branching", "`len(input) > 3` true")]
)
def test_an_objective_must_hold_on_each_open_path(report, subject, via):
    [mismatch] = report(f'agent = "{subject}"\n{ANTHROPIC_DOWN}', RATE)["mismatches"]
    assert (mismatch["actual"], mismatch["via"]) == ("0", via)


def test_many_runs_without_an_objective_mix_the_routes(report):
    result = report(f'agent = "forking"\nruns = 200\n{ANTHROPIC_DOWN}', 'outcome = "success"')
    assert [each["key"] for each in result["mismatches"]] == ["outcome"]
    assert result["forecast"]["success_rate"] == pytest.approx(0.5, abs=0.15)
    assert any("equally often" in each["statement"] for each in result["assumptions"])


def test_analyze_gives_the_chance_on_the_worst_route(cli, project):
    project({"a.ias": PROGRAM})
    flags = "--agent", "forking", "--fault", "provider:anthropic=network,rate=0.25"
    [result] = json.loads(cli("analyze", "a.ias", *flags, "--output-format", "json").out)
    assert result["success_probability"] == 0.75


def test_analyze_calls_a_chance_undecided_that_lacks_a_figure(cli, project):
    project({"a.ias": PROGRAM, "p.toml": OPENAI})
    assert "undecided" not in cli("analyze", "a.ias", "--agent=plain", "--profile=p.toml").out
    out = cli("analyze", "a.ias", "--agent=other", "--profile=p.toml").out
    assert "100% full ? undecided" in out and '`[model."claude-haiku-4-5"]`' in out


def test_a_profile_of_only_other_models_says_what_to_add(report):
    result = report('agent = "plain"', TIME, '[model.o3]\nlatency = "1s"')
    assert result["undecided"] == ["max_p95"] and '`[model."gpt-4o"]`' in result["message"]


def test_one_breach_does_not_show_the_other_keys_as_met(report):
    result = report('agent = "each"\ninput = "7,7,7"', f'{PAY_ONCE}\nmax_elapsed = "300ms"')
    assert [each["actual"] for each in result["mismatches"]] == ["3", "600ms"]
    assert not any(each["holds"] for each in result["checks"])


def test_a_quick_failure_meets_no_time(report):
    keys = f'agent = "other"\nmodel_latency = "1ms"\n{ANTHROPIC_DOWN}'
    [mismatch] = report(keys, TIME)["mismatches"]
    assert "only 0% are answered" in mismatch["actual"]


@pytest.mark.parametrize("seed", range(0, 600_000, 100_000))
@pytest.mark.parametrize(("chance", "status"), [(0.03, "failed"), (0.002, "passed")])
def test_a_close_call_does_not_depend_on_the_seed(report, seed, chance, status):
    profile = f"[provider.openai]\nerrors = {{ network = {chance} }}"
    keys = f'agent = "plain"\nruns = 5\nseed = {seed}'
    result = report(keys, "min_success_rate = 0.99", profile)
    assert result["status"] == status
    assert result["forecast"]["runs"] == 5 + result.get("extra_runs", 0)


@pytest.mark.parametrize(("wanted", "status"), [(0.66, "passed"), (0.77, "failed")])
def test_an_outage_at_a_set_time_does_not_count_as_chance(report, wanted, status):
    outage = '{ on = "provider:openai", error = "network", from = "50s", until = "80s" }'
    keys = 'agent = "plain"\nruns = 1\ntraffic = { per_second = 3, for = "100s" }'
    result = report(f"{keys}\nfault = [{outage}]", f"min_success_rate = {wanted}", OPENAI)
    assert (result["status"], result["extra_runs"]) == (status, 9)


@pytest.mark.slow
def test_a_starter_profile_decides_nothing(cli, project, report):
    project({"a.ias": PROGRAM})
    result = report('agent = "payer"', f"{RATE}\n{TIME}\n{COST}", cli("profile", "a.ias").out)
    assert result["undecided"] == ["min_success_rate", "max_p95", "max_mean_cost"]


@pytest.mark.parametrize(
    ("output", "words"),
    [("text", "? s"), ("github", "::error "), ("markdown", "? undecided"), ("junit", "<error ")],
)
def test_each_format_shows_the_verdict_and_the_assumption(run_test, output, words):
    status, out, err = run_test('agent = "plain"', RATE, None, output)
    assert status == 2 and "1 undecided." in err
    assert words in out and "Nothing can fail" in out


def test_junit_counts_it_as_an_error_and_no_failure(run_test):
    suite = ElementTree.fromstring(run_test('agent = "plain"', RATE, None, "junit").out)[0]
    assert (suite.get("errors"), suite.get("failures")) == ("1", "0")


@pytest.mark.parametrize(
    ("expect", "status", "verdict"),
    [
        ("max_p95=2s", 0, "It meets the objective."),
        ("max_p95=1ms", 1, "It misses the objective: p95."),
        ("min_full_rate=0.9", 2, "The objective is undecided: Full answers."),
    ],
)
def test_simulate_prints_its_verdict(cli, project, expect, status, verdict):
    project({"a.ias": PROGRAM})
    flags = "--agent", "plain", "--runs", "20", "--model-latency", "1s", "--expect", expect
    result = cli("simulate", "a.ias", *flags)
    assert result.status == status and verdict in result.out
