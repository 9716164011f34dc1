import json
import os
import re
import signal
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import jsonschema
import pytest

from intentlang_ls.scenario.files import scenario_file_schema
from tests.support.signals import heed_ctrl_c
from tests.support.texts import CONFORMANCE, EXAMPLE, HEADER, HELPDESK, agent, falls_back, retries

FLAKY = ["--agent", "persistent", "--fault", "agent:persistent=network,rate=0.5"]
SCENARIO = '[[scenario]]\nname = "s"\nagent = "persistent"\n'
EXPECT = '[scenario.expect]\noutcome = "success"\n'


@pytest.fixture
def simulate(cli, project):
    project({"desk.ias": HELPDESK.read_text()})
    return lambda *flags: cli("simulate", "desk.ias", *flags)


@pytest.mark.slow
def test_the_worked_scenarios_pass(cli):
    status, _, err = cli("test", CONFORMANCE / "scenarios", EXAMPLE)
    assert (status, err) == (0, "52 passed.\n")


def test_the_causes_of_a_trace_line_up(simulate):
    out = simulate("--agent", "persistent", "--fault", "agent:persistent=payload_too_large").out
    assert "which is futile" in out
    causes = [re.search(r"Because of|fault agent|desk\.ias", line) for line in out.splitlines()]
    assert len({each.start() for each in causes if each}) == 1


def test_the_trace_tells_which_attribute_decided(simulate):
    status, out, _ = simulate(
        "--agent", "primary", "--fault", "agent:primary,message=HTTP 503, sorry"
    )
    fallback = next(line for line in out.splitlines() if "Falls back" in line)
    assert (
        HELPDESK.read_text().split("\n")[int(fallback.split("desk.ias:")[1]) - 1].strip()
        == 'fallback "backup"'
    )
    assert 'fails with unavailable: "HTTP 503, sorry"' in out
    assert status == 0 and '"backup" answers after 2s and 2 attempts.\n' in out
    assert "\nOn AgentSpec this request fails" in out


def test_json_of_one_run(simulate):
    result = simulate(
        "--agent", "strict", "--fault", "agent:strict=auth", "--output-format", "json"
    ).json
    assert list(result.values())[:6] == ["failure", "auth", None, 1, 1, 1000]
    assert all(each.keys() >= {"at_ms", "kind", "agent", "reason"} for each in result["events"])


def test_standard_cases(simulate):
    cases = simulate("--agent", "researcher", "--output-format", "json").json["cases"]
    assert [(each["case"], each["outcome"]) for each in cases] == [
        ("healthy", "success"),
        ("one transient error", "success"),
        ("a lasting outage", "failure"),
        ("a hang", "failure"),
        ("a bad key", "failure"),
        ("a prompt that is too long", "failure"),
        ("provider anthropic down", "failure"),
        ("skill search down", "failure"),
    ]
    assert 'pipeline "review"' in simulate().out


def test_compare(simulate):
    flags = "--agent", "persistent", "--fault", "agent:persistent=auth", "--compare"
    both = simulate(*flags, "--output-format", "json").json
    assert (both["documented"]["attempts"], both["guarded"]["attempts"]) == (4, 1)
    assert "futile" in simulate(*flags).out and "does not promise" in simulate(*flags).out


def test_many_runs_and_the_seed_of_a_failing_one(simulate):
    many = simulate(*FLAKY, "--runs", "2000", "--output-format", "json").json
    low, high = many["success_interval"]
    assert low < 1 - 0.5**4 < high < low + 0.03
    assert sum(each["runs"] for each in many["histogram"]) == 2000
    assert many["percentiles_ms"]["max"] == 11_000
    assert "fails with network after 11s" in simulate(*FLAKY, "--seed", many["failing_seed"]).out


def test_a_fault_that_never_fires_and_a_guess_are_reported(simulate):
    out = simulate(
        "--agent", "strict", "--fault", "skill:search=auth", "--fault", "agent:strict,message=?!"
    ).out
    assert '"skill:search=auth" never fired' in out and "a guess" in out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--agent strct", 'Did you mean "strict"?'),
        ("--agent strict --fault agnet:strict=auth", 'Did you mean "agent"?'),
        ("--agent strict --fault agent:strict=rate_limt", 'Did you mean "rate_limit"?'),
        ("--agent strict --fault agent:strict=auth,time=2", 'Did you mean "times"?'),
        ("--agent strict --fault model:openai/gpt4o=auth", 'Did you mean "openai/gpt-4o"?'),
        ("--agent strict --fault agent:strict=loop", "only the runtime"),
        ("--agent strict --fault skill:search=no_progress", "does not stall"),
        ("--agent strict --fault agent:strict", "needs an error"),
        ("--agent strict --fault agent:strict=auth,rate=nan", "from 0 to 1"),
        ("--agent strict --environment pord", 'Did you mean "prod"?'),
        ("--agent router --route router=strict", "names no delegate"),
        ("--agent strict --abort-at 2", "--abort-at must be a duration"),
        ("--agent review", "--agent names a pipeline; use --pipeline"),
        ("--agent strict --fault strict=auth", '--fault "strict": the target must be KIND:NAME'),
        ("--agent strict --fault agent:strict=message=429", "a key needs a comma"),
        ("--agent strict --runs 2000000", "to 1,000,000"),
        ("--fault agent:strict=auth", "name an agent or a pipeline"),
        ("--agent strict --abort 2s", "Did you mean --abort-at?"),
    ],
)
def test_a_wrong_flag_is_refused(simulate, flags, words):
    status, out, err = simulate(*flags.split())
    assert (status, out) == (2, "") and words in err


def test_analyze_warns_of_a_fault_that_cannot_fire(cli, simulate):
    def warning(target):
        return cli("analyze", "desk.ias", "--agent", "primary", "--fault", f"{target}=auth").err

    assert "nothing that is analysed here calls" in warning("agent:strict")
    assert warning("agent:backup") == warning("provider:anthropic") == ""


def test_errors_are_refused_but_cycles_run(cli, project):
    project({"a.ias": HEADER + falls_back("a", "b"), "b.ias": HEADER + falls_back("a", "a")})
    assert "1 error, at a.ias:7:12" in cli("simulate", "a.ias").err
    assert (
        "fails with loop" in cli("simulate", "b.ias", "--agent", "a", "--fault", "agent:a=auth").out
    )


def test_endless_retries_stop_at_the_limit(cli, project):
    project({"a.ias": HEADER + retries("a", 1_000_000_000)})
    status, _, err = cli("simulate", "a.ias", "--agent", "a", "--fault", "agent:a=network")
    assert status == 2 and "100,000 events" in err
    assert cli("analyze", "a.ias", "--output-format", "json").json[0]["max_attempts"] == 10**9 + 1


@pytest.mark.slow
def test_a_chain_of_ten_thousand(cli, project):
    chain = "".join(falls_back(f"a{n}", f"a{n + 1}") for n in range(9999))
    project({"a.ias": HEADER + chain + agent("a9999", model="claude")})
    flags = "--agent", "a0", "--fault", "provider:openai=unavailable", "--output-format", "json"
    assert cli("simulate", "a.ias", *flags).json["served_by"] == "a9999"


def test_names_stay_text_in_markdown_and_mermaid(cli, project):
    name = "<img src=x>|`*;end\\n```"
    project({"a.ias": HEADER + falls_back("a", name) + agent(name)})
    flags = "--agent", "a", "--fault", "agent:a=auth", "--output-format"
    _, diagram, table = cli("simulate", "a.ias", *flags, "markdown").out.split("\n```")
    assert "#60;img src#61;x#62;#124;" in diagram and "<img" not in diagram
    assert r"\<img src=x\>\|\`\*" in table and " <img" not in table
    graph = cli("analyze", "a.ias", "--output-format", "mermaid").out
    assert "n0 -. fallback .-> n1" in graph and "<img" not in graph


def test_analyze(cli):
    flags = "--fault", "provider:anthropic=network,rate=0.5", "--output-format", "json"
    found = {each["name"]: each for each in cli("analyze", HELPDESK, *flags).json}
    assert list(found["persistent"].values())[2:5] == [4, 127_000, 400_000]
    assert found["persistent"]["success_probability"] == 0.9375
    assert found["two-models"]["single_points_of_failure"] == []
    assert "provider:anthropic" in found["two-models"]["fatal_hangs"]
    assert (found["review"]["max_attempts"], found["review"]["max_elapsed_ms"]) == (7, 188_000)


def test_saved_scenarios_pass_and_fit_the_schema(simulate, cli, project):
    path = (
        project({"desk.sim.toml": f"# mine\n{SCENARIO}{EXPECT}".replace("\n", "\r\n")})
        / "desk.sim.toml"
    )
    assert simulate(*FLAKY, "--runs", "50", "--save", 'a "é" \\ \n').status == 0
    assert (
        simulate("--agent", "router", "--route", "router=persistent", "--save", "routed").status
        == 0
    )
    assert (
        'has a scenario "routed" already' in simulate(*FLAKY, "--seed", "1", "--save", "routed").err
    )
    assert (
        "never fired"
        in simulate("--agent", "strict", "--fault", "skill:search=auth", "--save", "x").err
    )
    assert cli("test").err == "3 passed.\n"
    assert path.read_bytes().startswith(b"# mine\r\n")
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    for each in path, *CONFORMANCE.rglob("*.sim.toml"):
        jsonschema.validate(tomllib.loads(each.read_text()), scenario_file_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(SCENARIO + "rnus = 2\n" + EXPECT), scenario_file_schema())


def test_a_failing_scenario_shows_expected_against_actual(simulate, cli, project):
    fault = '[[scenario.fault]]\non = "skill:search"\nerror = "auth"\n'
    project(
        {"desk.sim.toml": "\ufeff" + SCENARIO + fault + '[scenario.expect]\nmax_elapsed = "0.5s"'}
    )
    status, out, _ = cli("test")
    assert status == 1
    assert "max_elapsed: expected at most 500ms, got 1s" in out and "got never fired" in out
    assert (
        ElementTree.fromstring(cli("test", "--output-format", "junit").out).get("failures") == "1"
    )
    assert (
        json.loads(cli("test", "desk.ias", "--output-format", "json").out)[0]["status"] == "failed"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            SCENARIO + "rnus = 2\n" + EXPECT,
            'scenario "s": `rnus` is not a known key. Did you mean "runs"?',
        ),
        (SCENARIO + EXPECT.replace("success", "sucess"), 'Did you mean "success"?'),
        (SCENARIO + EXPECT + 'served_by = "bakup"', 'Did you mean "backup"?'),
        (SCENARIO + EXPECT + "min_success_rate = 1", "needs `runs` above 1"),
        (SCENARIO, "could never fail"),
        ('source = "gone.ias"\n' + SCENARIO + EXPECT, "gone.ias: No such file"),
        ("", "holds no [[scenario]]"),
    ],
)
def test_a_wrong_scenario_is_never_green(simulate, cli, project, text, words):
    project({"desk.sim.toml": text})
    status, _, err = cli("test")
    assert status == 2 and re.search(r"desk.sim.toml(:\d+)?: ", err) and words in err


def test_progress_on_a_terminal_and_ctrl_c():
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "intentlang_ls",
        "simulate",
        HELPDESK,
        *FLAKY,
        "--runs",
        "1000000",
    ]
    with (
        subprocess.Popen(
            command, stderr=theirs, env={"TERM": "xterm"}, preexec_fn=heed_ctrl_c
        ) as process,
        os.fdopen(ours, "rb", 0) as screen,
    ):
        shown = b""
        while b"Running" not in shown:
            shown += screen.read(4096)
        process.send_signal(signal.SIGINT)
        while b"intentlang: interrupted" not in shown:
            shown += screen.read(4096)
    assert process.returncode == 130 and b"Traceback" not in shown
