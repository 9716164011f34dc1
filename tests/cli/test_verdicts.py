"""Scenarios that must not pass, and figures that must be right."""

import re
import tomllib

import pytest

from tests.support.texts import HEADER, agent, falls_back, retries, skill

NINE_OF_TEN = "--agent", "a", "--requests", "10", "--fault", "agent:a=unavailable,times=9"
JSON = "--output-format", "json"


@pytest.fixture
def judge(cli, project):
    """Tests one scenario of an agent that fails nine times."""

    def run(keys, expect):
        fault = 'fault = [{ on = "agent:a", error = "unavailable", times = 9 }]'
        scenario = f'[[scenario]]\nname = "s"\nagent = "a"\n{keys}\n{fault}\n'
        project(
            {"a.ias": HEADER + agent("a"), "a.sim.toml": f"{scenario}[scenario.expect]\n{expect}"}
        )
        return cli("test")

    return run


@pytest.mark.parametrize("keys", ["requests = 10", "requests = 10\nruns = 5"])
@pytest.mark.parametrize(
    ("expect", "status"),
    [
        ("min_success_rate = 0.999", 1),
        ("min_success_rate = 0.101", 1),
        ("min_success_rate = 0.1", 0),
        ("outcomes = { success = 1, failure = 9, aborted = 0 }", 0),
        ("outcomes = { success = 1 }", 1),
        ("outcomes = { success = 9, failure = 1 }", 1),
        ("outcomes = {}", 1),
        ("outcomes = { sucess = 1 }", 2),
    ],
)
def test_every_request_counts(judge, keys, expect, status):
    done = judge(keys, expect)
    assert done.status == status and "warning" not in done.err


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ('outcome = "failure"', 'outcome = "success"'),
        ('error = "unavailable"', 'error = "auth"'),
        ("attempts = 2", "attempts = 3"),
        ("model_calls = 2", "model_calls = 3"),
        ('elapsed = "2s"', 'elapsed = "2001ms"'),
        ("max_attempts = 2", "max_attempts = 1"),
        ('max_elapsed = "2s"', 'max_elapsed = "1999ms"'),
        ('max_elapsed = "3s"', 'served_by = "a"'),
    ],
)
def test_each_expectation_can_pass_and_can_fail(judge, holds, fails):
    assert [judge("requests = 2", each).status for each in (holds, fails)] == [0, 1]


def test_an_expectation_must_hold_in_every_run(cli, project):
    fault = 'fault = [{ on = "agent:a", error = "auth", rate = 0.02 }]'
    text = f'[[scenario]]\nname = "s"\nagent = "a"\nruns = 300\n{fault}\nexpect.outcome = "success"'
    project({"a.ias": HEADER + agent("a"), "a.sim.toml": text})
    (report,) = cli("test", *JSON).json
    assert (report["status"], report["result"]["outcome"]) == ("failed", "failure")
    assert 0 < report["seed"] < 299


def test_the_last_request_alone_still_passes_but_with_a_warning(judge):
    status, _, err = judge("requests = 10", 'outcome = "success"\nserved_by = "a"')
    assert status == 0 and "9 earlier requests ended otherwise" in err
    assert "warning" not in judge("requests = 9", 'outcome = "failure"').err


@pytest.mark.parametrize(
    ("faults", "expect", "warns"),
    [
        ("", 'served_by = "a"', True),
        ("", 'outcome = "success"', False),
        (
            '{ on = "agent:a", error = "auth" }, { on = "agent:b", error = "quota", times = 9 }, '
            '{ on = "agent:b", error = "auth" }',
            'error = "auth"',
            True,
        ),
    ],
)
def test_an_earlier_request_may_differ_in_its_agent_or_error(cli, project, faults, expect, warns):
    faults = f'fault = [{{ on = "agent:a", error = "network", times = 9 }}, {faults}]'
    text = f'[[scenario]]\nname = "s"\nagent = "a"\nrequests = 10\n{faults}\nexpect.{expect}'
    project({"a.ias": HEADER + falls_back("a", "b") + agent("b"), "a.sim.toml": text})
    done = cli("test")
    assert done.status == 0 and ("9 earlier requests ended otherwise" in done.err) is warns


@pytest.mark.parametrize(("environment", "misses"), [("", False), ('environment = "prod"', True)])
def test_a_profile_without_the_model_decides_nothing(cli, project, environment, misses):
    program = HEADER + agent("a") + 'environment "prod" { agent "a" { model "gpt-5" } }'
    text = f'[[scenario]]\nname = "s"\nagent = "a"\nprofile = "p.toml"\nruns = 9\n{environment}\n'
    text += 'expect.max_p95 = "5s"'
    project({"a.ias": program, "a.sim.toml": text, "p.toml": 'model.gpt-4o.latency = "2s"'})
    out = cli("test", "--output-format", "github").out
    assert ("::error" in out and "no latency for model:gpt-5" in out) is misses


def test_a_verdict_keeps_the_last_request_apart_from_the_totals(cli, project):
    project({"a.ias": HEADER + agent("a")})
    one = cli("simulate", "a.ias", *NINE_OF_TEN, *JSON).json
    assert (one["outcome"], one["attempts"], one["tone"]) == ("success", 10, "turn")
    assert one["verdict"].endswith('The last: "a" answers after 1s and 1 attempt.')
    many = cli("simulate", "a.ias", *NINE_OF_TEN, "--runs", "5", *JSON).json
    assert many["verdict"].startswith("10% of 50 requests in 5 runs get a full answer")
    assert (many["errors"], many["served_by"]) == ({"unavailable": 0.9}, {"a": 0.1})
    assert (many["failing_seed"], many["percentiles_ms"]["max"]) == (0, 1000)


def test_a_saved_scenario_counts_every_request(cli, project):
    path = project({"a.ias": HEADER + agent("a")}) / "a.sim.toml"
    cli("simulate", "a.ias", *NINE_OF_TEN, "--save", "one")
    cli("simulate", "a.ias", *NINE_OF_TEN, "--runs", "2", "--save", "two")
    one, two = (each["expect"] for each in tomllib.loads(path.read_text())["scenario"])
    assert (one["outcomes"], two["max_elapsed"]) == ({"failure": 9, "success": 1}, "13s")
    assert cli("test").err == "2 passed.\n"


def test_percentiles_are_those_of_the_requests(cli, project):
    project({"a.ias": HEADER + agent("a")})
    slow = [(9, 1), (5, 4), (3, 5), (1, 40)]
    faults = [f"--fault=agent:a,delay={seconds}s,times={times}" for seconds, times in slow]
    result = cli(
        "simulate", "a.ias", "--agent=a", "--requests=100", "--runs=2", *faults, *JSON
    ).json
    assert result["percentiles_ms"] == {
        "p50": 1000,
        "p90": 2000,
        "p95": 4000,
        "p99": 6000,
        "max": 10_000,
    }


def test_the_exact_probability_counts_regenerations(cli, project):
    project(
        {"a.ias": HEADER + agent("a", 'validate { rule r error max_retries 2 when output != "" }')}
    )
    faults = "--fault=output:a,rate=0.5", "--fault=agent:a=network,rate=0.2"
    (found,) = cli("analyze", "a.ias", *faults, *JSON).json
    assert found["success_probability"] == pytest.approx(0.4 * (1 + 0.4 + 0.4**2))


@pytest.mark.parametrize("spelling", ["gpt-4o", "openai/gpt-4o", "OpenAI/gpt-4o"])
def test_a_model_is_one_model_however_it_is_spelt(cli, project, spelling):
    primary = agent("a", 'on_error "fallback"', 'fallback "b"', model="gpt-4o")
    project({"a.ias": HEADER + primary + agent("b", model="openai/gpt-4o")})
    flags = "--agent", "a", "--fault", f"model:{spelling}=unavailable", *JSON
    assert cli("simulate", "a.ias", *flags).json["outcome"] == "failure"
    (found,) = cli("analyze", "a.ias", *flags).json
    assert found["success_probability"] == 0
    assert found["single_points_of_failure"] == ["model:gpt-4o", "provider:openai"]


def test_another_providers_model_of_the_same_name_is_another_model(cli, project):
    primary = agent("a", 'on_error "fallback"', 'fallback "b"', model="gpt-oss")
    project({"a.ias": HEADER + primary + agent("b", model="ollama/gpt-oss")})
    flags = "--agent", "a", "--fault", "model:openai/gpt-oss=unavailable", *JSON
    assert cli("simulate", "a.ias", *flags).json["served_by"] == "b"


def test_the_standard_cases_take_every_route_and_branch(cli, project):
    script = 'on input { if lower(input) == "x" { use skill deep } else { respond "no" } }'
    text = skill("deep") + agent("a", 'delegate to agent "b"', 'delegate to agent "c"') + agent("b")
    project({"a.ias": HEADER + text + agent("c", 'uses skill "deep"', script)})
    last = cli("simulate", "a.ias", "--agent", "a", *JSON).json["cases"][-1]
    assert (last["case"], last["outcome"]) == ("skill deep down", "failure")
    assert last["via"] == 'a → c, if lower(input) == "x"'
    flags = "--agent=a", "--route=a=c", "--fault=skill:deep=auth", "--assume"
    assert "is assumed to hold" in cli("simulate", "a.ias", *flags, 'lower(input) == "x"').out
    assert "never fired" in cli("simulate", "a.ias", *flags, 'lower(input) == "x"=false').out
    assert "Did you mean" in cli("simulate", "a.ias", *flags, 'lower(input) == "y"').err


@pytest.mark.parametrize(("count", "prefix"), [(501, "a"), (502, "a"), (900, "a"), (400, "<" * 40)])
def test_a_mermaid_graph_stays_drawable(cli, project, count, prefix):
    chain = "".join(falls_back(f"{prefix}{n}", f"{prefix}{n + 1}") for n in range(count - 1))
    project({"a.ias": HEADER + chain + retries(f"{prefix}{count - 1}", 1)})
    graph = cli("analyze", "a.ias", "--output-format", "mermaid").out
    edges, left_out = graph.count(".->"), re.search(r"Left out.* and (\d+) edge", graph)
    assert edges <= 500 and len(graph) <= 50_000
    assert edges + (int(left_out[1]) if left_out else 0) == count - 1
    assert bool(left_out) == (count != 501)


def test_a_mermaid_graph_keeps_the_edges_to_a_hub_that_comes_last(cli, project):
    project({"a.ias": HEADER + "".join(falls_back(f"a{n}", "z") for n in range(520)) + agent("z")})
    graph = cli("analyze", "a.ias", "--output-format", "mermaid").out
    assert graph.count(".->") == 500 and "19 boxes and 20 edges" in graph


def test_every_mismatch_is_reported_with_both_values(judge, cli):
    expect = 'min_success_rate = 0.5\noutcomes = { success = 2 }\nserved_by = "a"\nattempts = 1'
    judge("requests = 2", expect)
    (report,) = cli("test", *JSON).json
    assert (report["path"], report["name"], report["line"]) == ("a.sim.toml", "s", 1)
    assert [(each["key"], each["expected"], each["actual"]) for each in report["mismatches"]] == [
        ("outcomes", "2 success", "2 failure"),
        ("served_by", "a", "none"),
        ("attempts", "1", "2"),
        ("min_success_rate", "at least 0.5", "0"),
    ]


@pytest.mark.parametrize(
    "holds", ["min_success_rate = 0.1", "outcomes = { success = 1, failure = 9 }"]
)
def test_an_expectation_that_holds_does_not_hide_the_next(judge, holds):
    assert judge("requests = 10", f"{holds}\nattempts = 9").status == 1


@pytest.mark.parametrize("rate", ["-0.1", "1.5"])
def test_a_success_rate_is_a_share(judge, rate):
    assert judge("runs = 2", f"min_success_rate = {rate}").status == 2


def test_the_warning_counts_the_requests_of_every_run(judge):
    assert ": 27 earlier" in judge("requests = 10\nruns = 3", 'outcome = "success"').err


def test_too_low_a_rate_names_the_first_seed_that_fails(cli, project):
    fault = 'fault = [{ on = "agent:a", error = "auth", rate = 0.05 }]'
    text = f'[[scenario]]\nname = "s"\nagent = "a"\nruns = 200\nseed = 7\n{fault}\n'
    project({"a.ias": HEADER + agent("a"), "a.sim.toml": text + "expect.min_success_rate = 1"})
    (report,) = cli("test", *JSON).json
    flags = "--agent=a", "--fault=agent:a=auth,rate=0.05", *JSON
    *earlier, named = (
        cli("simulate", "a.ias", *flags, "--seed", seed).json["outcome"]
        for seed in range(7, report["seed"] + 1)
    )
    assert (set(earlier), named, report["result"]["outcome"]) == ({"success"}, "failure", "failure")


@pytest.mark.parametrize(("may_miss", "status"), [("false", 1), ("true", 0)])
def test_a_fault_that_never_fires_fails_unless_it_may_miss(cli, project, may_miss, status):
    fault = f'fault = [{{ on = "agent:b", error = "auth", may_miss = {may_miss} }}]'
    text = f'[[scenario]]\nname = "s"\nagent = "a"\nseed = 7\n{fault}\nexpect.outcome = "success"'
    project({"a.ias": HEADER + agent("a") + agent("b"), "a.sim.toml": text})
    done = cli("test", *JSON)
    assert (done.status, done.json[0].get("seed")) == (status, 7 if status else None)


def test_the_interval_is_wilsons(cli, project):
    project({"a.ias": HEADER + agent("a")})
    result = cli("simulate", "a.ias", *NINE_OF_TEN, "--runs=2", *JSON).json
    assert result["success_interval"] == pytest.approx([0.0279, 0.3010], abs=1e-4)  # 2 of 20


def test_the_histogram_files_each_request_under_its_time(cli, project):
    project({"a.ias": HEADER + agent("a")})
    faults = "--fault=agent:a=auth,delay=10s,times=1", "--fault=agent:a=auth,times=2"
    flags = "--agent=a", "--requests=4", "--runs=2", *faults, *JSON
    bins = cli("simulate", "a.ias", *flags).json["histogram"]
    keys = "from_ms", "until_ms", "runs", "failures", "degraded"
    assert [tuple(map(each.get, keys)) for each in bins] == [
        (1000, 2000, 6, 4, 0),
        *((ms, ms + 1000, 0, 0, 0) for ms in range(2000, 11_000, 1000)),
        (11_000, 12_000, 2, 2, 0),
    ]


def test_the_histogram_sets_degraded_answers_apart(cli, project):
    project({"a.ias": HEADER + falls_back("a", "b") + agent("b", model="claude-haiku-4-5")})
    flags = "--agent=a", "--requests=4", "--runs=2", "--fault=agent:a=auth,times=1", "--degraded=b"
    bins = cli("simulate", "a.ias", *flags, *JSON).json["histogram"]
    assert [(b["from_ms"], b["runs"], b["degraded"]) for b in bins if b["runs"]] == [
        (1000, 6, 0),
        (2000, 2, 2),
    ]
    assert "█ full  ▒ degraded" in cli("simulate", "a.ias", *flags).out


@pytest.mark.parametrize(
    ("flags", "expect"),
    [
        (
            ["--fault=agent:a=network,times=1"],
            {
                "outcome": "success",
                "served_by": "a",
                "attempts": 2,
                "model_calls": 2,
                "max_elapsed": "4s",
            },
        ),
        (
            ["--fault=agent:a=auth", "--requests=2"],
            {
                "outcome": "failure",
                "outcomes": {"failure": 2},
                "error": "auth",
                "attempts": 4,
                "model_calls": 4,
                "max_elapsed": "8s",
            },
        ),
        # Wilson's interval for 100 of 100 starts at 0.9630.
        (
            ["--runs=100", "--fault=agent:a=network,times=1", "--backoff=1m", "--backoff-max=1m"],
            {"min_success_rate": 0.963, "max_attempts": 2, "max_elapsed": "1m18s"},
        ),
    ],
)
def test_a_saved_scenario_expects_all_that_was_seen(cli, project, flags, expect):
    path = project({"a.ias": HEADER + retries("a", 1)}) / "a.sim.toml"
    cli("simulate", "a.ias", "--agent=a", *flags, "--save=s")
    assert tomllib.loads(path.read_text())["scenario"][0]["expect"] == expect


def test_a_fallback_that_does_nothing_gives_no_full_answer(cli, project):
    idle = agent("b", 'on input { if input == "x" { respond "y" } }')
    project({"a.ias": HEADER + falls_back("a", "b") + idle})
    flags = "--agent=a", "--fault=agent:a=auth", *JSON
    assert cli("simulate", "a.ias", *flags).json["degraded"]
    assert cli("analyze", "a.ias", *flags).json[0]["full_probability"] == 0


def test_one_draw_from_a_profile_passes_with_a_warning(cli, project):
    text = '[[scenario]]\nname = "s"\nagent = "a"\nprofile = "p.toml"\nexpect.outcome = "success"'
    project({"a.ias": HEADER + agent("a"), "a.sim.toml": text, "p.toml": "agent.a.down = 0.01"})
    status, _, err = cli("test")
    assert status == 0 and "one draw from the profile" in err


@pytest.mark.parametrize("assume", ["", 'assume = { "len(steps) > 1" = false }'])
def test_a_pass_that_rests_on_an_undecided_condition_says_so(cli, project, assume):
    text = agent("a", 'on input { if len(steps) > 1 { delegate to b } respond "Hi" }') + agent("b")
    stored = f'[[scenario]]\nname = "s"\nagent = "a"\n{assume}\nexpect = {{ model_calls = 0 }}'
    project({"a.ias": HEADER + text, "a.sim.toml": stored})
    outcome = cli("test")
    assert outcome.status == 0
    assert ("`len(steps) > 1` cannot be decided" in outcome.out + outcome.err) == (not assume)
