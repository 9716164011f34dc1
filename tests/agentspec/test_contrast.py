"""The project's runtime, and the line that says what AgentSpec would do where none is named."""

import json

import pytest

from tests.agentspec.texts import CLAUDE, LINE, OUTAGE, SOUND
from tests.support.git import commit
from tests.support.rpc import at
from tests.support.texts import HEADER, agent, retries

JSON = "--output-format", "json"
FAULT = "--agent", "a", "--fault", "agent:a=unavailable"
ON_AGENTSPEC = {"intentlang.toml": 'runtime = "agentspec"'}
FILES = {"a.ias": SOUND, "a.sim.toml": OUTAGE}


def plain(text):
    return text.replace("\\", "")


@pytest.mark.parametrize(
    "words",
    [
        *(("test", "--output-format", x) for x in ("text", "json", "junit", "github", "markdown")),
        *(
            ("simulate", "a.ias", *FAULT, "--output-format", x)
            for x in ("text", "json", "markdown")
        ),
        ("simulate", "a.ias", *FAULT, "--expect", "outcome=success"),
        ("simulate", "a.ias"),
        ("simulate", "a.ias", *JSON),
        ("tune", "a.sim.toml"),
    ],
)
def test_each_format_has_the_line_until_a_runtime_is_named(cli, project, words):
    project(FILES)
    status, out, _ = cli(*words)
    assert status == 0 and LINE in plain(out)
    project({"intentlang.toml": 'runtime = "documented"'})
    status, out, _ = cli(*words)
    assert status == 0 and "AgentSpec" not in out


@pytest.mark.parametrize("flags", [[], ["--runs", "50"], ["--fault", "provider:openai=auth"]])
def test_there_is_no_line_where_both_end_alike(cli, project, flags):
    project({"a.ias": SOUND})
    assert "AgentSpec" not in cli("simulate", "a.ias", "--agent", "a", "--runs", 1, *flags).out


@pytest.mark.parametrize(
    ("text", "flags", "line"),
    [
        (
            agent("a", model=CLAUDE) + agent("Z"),
            "--runs 1",
            f'this request fails after one call: it sends "{CLAUDE}" to openai, as "Z" sorts first',
        ),
        (
            agent("a", model=CLAUDE),
            "--fault agent:a=network,times=1",
            'this request is answered by "a" after 2 calls: '
            "it lets Anthropic's client retry twice",
        ),
        (
            agent("a"),
            "--fault agent:a=timeout",
            "this request hangs for ever: it ignores `timeout`",
        ),
        (
            retries("a", 1),
            "--requests 3 --fault agent:a=network,from=1500ms,times=1",
            "request 3 fails after one call: it ignores `max_retries`",
        ),
        (
            retries("a", 1, 'timeout "2s"'),
            "--fault agent:a,delay=1m,times=1 --model-latency 1s --expect max_elapsed=10s",
            "this misses `max_elapsed`, with 1m 1s: it ignores `timeout`",
        ),
        (
            agent("a", 'delegate to agent "b"') + agent("b"),
            "--runs 20",
            'these requests are answered by "a": it ignores `delegate` rules',
        ),
    ],
)
def test_the_line_is_specific(cli, project, text, flags, line):
    project({"a.ias": HEADER + text})
    found = cli("simulate", "a.ias", "--agent", "a", *flags.split(), *JSON).json
    assert found["on_agentspec"]["message"] == f"On AgentSpec {line}."


def test_a_forecast_is_drawn_again_only_in_part(cli, project):
    project({"a.ias": HEADER + retries("a", 4)})
    flags = "--agent", "a", "--fault", "agent:a=network,rate=0.1", "--runs", 3000
    other = cli("simulate", "a.ias", *flags, *JSON).json["on_agentspec"]
    assert "of 1,000 requests get a full answer" in other["message"]
    assert [(x["reason"], x["source"]["line"]) for x in other["departures"]] == [
        ("ignores `max_retries`", 7)
    ]


def test_a_difference_is_found_behind_failures_that_both_have(cli, project):
    steps = 'step "x" { agent "a" }\nstep "y" { agent "b" depends_on ["x"] }'
    project({"a.ias": HEADER + agent("a") + retries("b", 5) + f'pipeline "p" {{ {steps} }}'})
    faults = "--fault", "agent:a=auth,times=1", "--fault", "agent:b=network,rate=0.3"
    found = cli(
        "simulate", "a.ias", "--pipeline", "p", *faults, "--requests", 5, "--runs", 60, *JSON
    )
    assert found.json["on_agentspec"]["message"].endswith("it ignores `max_retries`.")


def test_analyze_has_the_other_chance(cli, project):
    project({"a.ias": SOUND})
    out = cli("analyze", "a.ias", "--agent", "a", "--fault", "agent:a=auth,rate=0.25").out
    assert "On AgentSpec the chance of a full answer is 75" in out and "`fallback`" in out


def test_the_setting_is_the_default_and_a_scenario_or_flag_overrides_it(cli, project):
    project(FILES | ON_AGENTSPEC)
    assert cli("test").status == 1
    assert cli("simulate", "a.ias", *FAULT, *JSON).json["outcome"] == "failure"
    found = cli("simulate", "a.ias", *FAULT, "--runtime", "documented", *JSON).json
    assert found["outcome"] == "success" and "on_agentspec" not in found
    project({"a.sim.toml": OUTAGE + 'runtime = "documented"'})
    assert cli("test").status == 0


def test_a_saved_scenario_leaves_the_runtime_to_the_settings(cli, project, tmp_path):
    project({"a.ias": SOUND} | ON_AGENTSPEC)
    cli("simulate", "a.ias", *FAULT, "--save", "outage")
    assert "runtime" not in (tmp_path / "a.sim.toml").read_text() and cli("test").status == 0


def test_tune_offers_nothing_that_agentspec_ignores(cli, project):
    once = OUTAGE.replace('" }]', '", times = 1 }]')
    project({"a.ias": HEADER + agent("a"), "a.sim.toml": once})
    status, out, _ = cli("tune", "a.sim.toml")
    assert status == 0 and "On AgentSpec this change does not help: it ignores `max_retries`" in out
    healthy = '[[scenario]]\nname = "h"\nagent = "a"\nruntime = "guarded"\nexpect.attempts = 1\n'
    project(ON_AGENTSPEC | {"a.sim.toml": healthy + once})
    for vary in [], ["--vary", "a.max_retries=1..2"]:
        result = cli("tune", "a.sim.toml", *vary, *JSON)
        assert (result.status, result.json["candidates"]) == (1, [])
        assert "AgentSpec ignores `on_error`" in " ".join(result.json["notes"])
    found = cli("tune", "a.sim.toml", "--vary", f"a.model={CLAUDE}", *JSON).json
    assert found["best"]["changes"] == {"a.model": CLAUDE}


@pytest.mark.parametrize("output_format", ["text", "markdown", "github", "json"])
def test_diff_says_what_changes_nothing_there(cli, project, output_format):
    commit(project({"a.ias": HEADER + agent("a")}))
    project({"a.ias": HEADER + retries("a", 2)})
    out = cli("diff", "--verbose", "--output-format", output_format).out
    assert "On AgentSpec this changes nothing: it ignores `max_retries` and `on_error`." in plain(
        out
    )


def test_diff_sees_an_agent_that_takes_the_client_from_the_others(cli, project):
    commit(project(FILES | {"a.sim.toml": OUTAGE.replace("unavailable", "auth")}))
    project({"a.ias": SOUND + agent("Z", model=CLAUDE)})
    result = cli("diff", *JSON)
    warned = [each["message"] for each in result.json if each["measure"] == "on_agentspec"]
    assert result.status == 0 and warned[0] == (
        'On AgentSpec a healthy request to agent "a" now fails: it sends "gpt-4o" to anthropic, '
        'as "Z" sorts first.'
    )
    commit(project({"a.ias": SOUND} | ON_AGENTSPEC))
    project({"a.ias": SOUND + agent("Z", model=CLAUDE)})
    result = cli("diff", *JSON)
    assert result.status == 1 and "On AgentSpec" not in json.dumps(result.json)


@pytest.mark.slow
@pytest.mark.parametrize("is_named", [False, True])
def test_the_editor_follows_the_setting(rpc, project, tmp_path, is_named):
    project(FILES | (ON_AGENTSPEC if is_named else {}))
    rpc.initialize(tmp_path)
    uri = (tmp_path / "a.ias").as_uri()
    rpc.open(uri, SOUND)
    document = {"textDocument": {"uri": uri}}
    hover = plain(
        rpc.request("textDocument/hover", document | {"position": at(2, 7)})["contents"]["value"]
    )
    lines = {"range": {"start": at(0, 0), "end": at(12, 0)}}
    (hint,) = rpc.request("textDocument/inlayHint", document | lines)
    run = rpc.command("simulate", uri=uri, agent="a", faults=["agent:a=unavailable"])["result"]
    (test,) = rpc.command("runScenarios", uri=(tmp_path / "a.sim.toml").as_uri())["result"]
    runtimes = rpc.command("describe", uri=uri, agent="a")["result"]["runtimes"]
    assert ("On AgentSpec an error of" in hover) is not is_named
    assert ("no bound on the time" in hover) is ("no bound" in hint["label"]) is is_named
    assert (LINE in [each.get("text") for each in run["parts"]]) is not is_named
    assert (LINE in test["output"]) is ("AgentSpec" in test["remark"]) is not is_named
    assert runtimes[0] == ("agentspec" if is_named else "documented")
