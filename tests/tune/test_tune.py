"""`tune`: what it finds, what it writes, and what it refuses."""

import shutil
import signal
import subprocess
import sys
import time
from itertools import product

import psutil
import pytest

from tests.support.platforms import not_on_windows
from tests.support.rpc import Rpc
from tests.support.signals import heed_ctrl_c
from tests.support.texts import EXAMPLE, HEADER, agent, falls_back, retries
from tests.tune.texts import JSON, PROFILE, forecast, outage, retrying, scenario


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "rate", "p50"), [(0, 0.55, 2), (1, 0.72, 9), (2, 0.9, 9)])
def test_it_agrees_with_an_exhaustive_search_over_rewritten_files(cli, project, seed, rate, p50):
    """The last objective is a close call for some, and none is so close as to take long."""
    objective = forecast(f'min_success_rate = {rate}, max_p50 = "{p50}s"')
    objective += f'seed = {seed}\nruntime = "documented"\n'
    project({"p.toml": PROFILE, "a.sim.toml": objective})
    passing = {}
    for count, timeout in product([1, 2, 3], ["1s", "3s", "9s"]):
        project({"a.ias": HEADER + retrying(count, timeout)})
        (report,) = cli("test", *JSON).json
        changes = {"a.max_retries": count, "a.timeout": timeout}
        changes = {key: value for key, value in changes.items() if value not in (1, "1s")}
        if report["status"] == "passed":
            figures = report["forecast"]
            passing[str(changes)] = (
                len(changes),
                figures["cost"]["mean"],
                figures["percentiles_ms"]["p95"],
            )
    project({"a.ias": HEADER + retrying(1, "1s")})
    done = cli(
        "tune", "a.sim.toml", "--vary", "a.max_retries=1..3", "--vary", "a.timeout=1s,3s,9s", *JSON
    )
    everything = [done.json["current"], *done.json["candidates"]]
    assert len(everything) == 9
    assert {str(each["changes"]) for each in everything if each["passes"]} == set(passing)
    lucky = {str(each["changes"]) for each in everything if each["confirmed"] is False}
    sound = [figures for changes, figures in passing.items() if changes not in lucky]
    assert done.status == (0 if sound else 1)
    if best := done.json["best"]:
        assert best["confirmed"] and passing[str(best["changes"])] == min(sound)


def test_minimize_puts_its_figure_before_the_fewest_changes(cli, project):
    project(
        {
            "a.ias": HEADER + retrying(1),
            "p.toml": PROFILE,
            "a.sim.toml": forecast("min_success_rate = 0.9"),
        }
    )
    vary = "--vary", "a.model=gpt-4o,claude-cheap", *JSON
    assert cli("tune", "a.sim.toml", *vary).json["best"] is None
    for figure in "cost", "p95":
        assert cli("tune", "a.sim.toml", *vary, "--minimize", figure).json["best"]["changes"] == {
            "a.model": "claude-cheap"
        }


@pytest.mark.parametrize(
    ("expect", "count"),
    [("min_success_rate = 0.9", "runs = 20"), ("min_full_rate = 0.9", "requests = 20")],
)
def test_a_candidate_that_passes_only_by_luck_is_not_the_best(cli, project, expect, count):
    fault = outage("agent:a", ", rate = 0.5")
    text = HEADER + retrying(1)
    for seed in range(0, 200, 20):
        stored = scenario(expect, fault, count, f"seed = {seed}")
        project({"a.ias": text, "a.sim.toml": stored})
        done = cli("tune", "a.sim.toml", "--vary", "a.max_retries=2", *JSON)
        assert (done.status, done.json["best"]) == (1, None)


def test_a_hopeless_candidate_is_dropped_early(cli, project):
    project(
        {
            "a.ias": HEADER + retrying(1),
            "p.toml": PROFILE,
            "a.sim.toml": forecast("min_success_rate = 0.999", 3000),
        }
    )
    done = cli("tune", "a.sim.toml", "--vary", "a.timeout=100ms", *JSON)
    (figures,) = done.json["candidates"][0]["scenarios"]
    assert done.status == 1 and figures["dropped"] and figures["requests"] < 300
    assert "min_success_rate: expected at least 0.999" in done.json["verdict"]


def test_an_override_is_changed_where_it_is_in_effect(cli, project):
    text = (
        HEADER
        + retrying(1)
        + 'environment "prod" {\n  agent "a" {\n    max_retries "2"  # Ours.\n  }\n}\n'
    )
    text = text.replace("\n", "\r\n")
    failing = scenario(
        'outcome = "success"', 'environment = "prod"', outage("agent:a", ", times = 3")
    )
    path = project({"a.ias": text.encode(), "a.sim.toml": failing}) / "a.ias"
    done = cli("tune", "a.sim.toml")
    assert '+    max_retries "3"' in done.out and path.read_bytes() == text.encode()
    assert cli("tune", "a.sim.toml", "--apply").status == 0
    assert path.read_bytes() == text.replace('"2"', '"3"').encode()


def test_what_adds_a_finding_or_rewrites_an_excluded_file_is_left_out(cli, project):
    failing = scenario('outcome = "success"', outage("agent:a"))
    project({"a.ias": HEADER + retrying(1) + falls_back("b", "a"), "a.sim.toml": failing})
    vary = "--vary", "a.on_error=fallback", "--vary", "a.fallback=b", "--vary", "a.max_retries=0"
    done = cli("tune", "a.sim.toml", *vary, *JSON)
    assert (done.status, done.json["left_out"]) == (
        1,
        {"it would add the finding fallback-cycle": 1},
    )
    project({"intentlang.toml": 'exclude = ["a.ias"]'})
    assert "a.ias, which is excluded" in cli("tune", "a.sim.toml", "--vary", "a.max_retries=2").out


def test_a_change_must_not_break_another_program_that_shares_the_file(cli, project):
    shared, importer = 'package "p"\n' + agent("a"), HEADER + 'import "./shared.ias"\n'
    failing = scenario('served_by = "b"', outage("agent:a"))
    project(
        {
            "shared.ias": shared,
            "a.ias": importer + agent("b"),
            "other.ias": importer,
            "a.sim.toml": failing,
        }
    )
    assert (
        "it would add the finding unknown-fallback"
        in cli("tune", "a.sim.toml", *JSON).json["left_out"]
    )


@pytest.mark.parametrize(
    ("text", "fault", "found"),
    [
        (agent("a"), outage("agent:a", ", times = 1"), {"a.on_error": "retry", "a.max_retries": 1}),
        (agent("a", 'timeout "500ms"'), "", {"a.timeout": "1s"}),
        (
            agent("a") + agent("b", model="claude-x"),
            outage("provider:openai"),
            {"a.models": ["gpt-4o", "claude-x"]},
        ),
        (agent("a") + agent("b"), outage("agent:a"), {"a.on_error": "fallback", "a.fallback": "b"}),
    ],
)
def test_the_free_search_finds_the_fewest_changes(cli, project, text, fault, found):
    project({"a.ias": HEADER + text, "a.sim.toml": scenario('outcome = "success"', fault)})
    assert cli("tune", "a.sim.toml", "--apply", *JSON).json["best"]["changes"] == found
    assert (cli("check", "--strict").status, cli("test").status) == (0, 0)
    assert "every scenario passes.\n" in cli("tune", "a.sim.toml").out


def test_the_free_search_adds_a_gateway_to_retry_and_then_fall_back(cli, project):
    routed = agent("a", 'delegate to agent "c"') + retries("c", 1) + agent("b")
    one_triage = scenario('served_by = "c", model_calls = 3', outage("agent:c", ", times = 1"))
    fallen = scenario('served_by = "b", model_calls = 4', outage("agent:c"), name="t")
    own = scenario('outcome = "failure"', outage("agent:a"), name="u")
    project({"a.ias": HEADER + routed, "a.sim.toml": one_triage + fallen + own})
    assert cli("tune", "a.sim.toml", "--apply", *JSON).json["best"]["changes"] == {"c.gateway": "b"}
    assert (cli("check", "--strict").status, cli("test").status) == (0, 0)


@pytest.mark.parametrize(
    ("file", "strong", "weak"),
    [
        ("main.ias", '  on_error "fallback"\n  fallback "standby"\n', ""),
        ("main.ias", '  on_error "fallback"\n  fallback "autoreply"\n', ""),
        ("main.ias", "max_retries 2", "max_retries 1"),
        ("main.ias", '"openai/gpt-4o-mini"', '"claude-haiku-4-5"'),
        ("teams.ias", 'timeout "20s"', 'timeout "1s"'),
    ],
)
@pytest.mark.slow
def test_apply_mends_the_weakened_example_or_says_why_not(cli, project, file, strong, weak):
    folder = project({})
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    # Its forecasts would take 100,000 requests for each winner, and only their stop-gaps matter.
    stop_gaps = scenario('outcome = "success"', 'degraded = ["standby", "autoreply"]')
    project(
        {"forecast.sim.toml": 'source = "main.ias"\n' + stop_gaps.replace('"a"', '"frontdesk"')}
    )
    (folder / file).write_text((folder / file).read_text().replace(strong, weak))
    assert cli("test", "main.sim.toml").status == 1
    done = cli("tune", "main.sim.toml", "--apply")
    if "haiku" in weak:
        assert done.status == 1 and "The nearest, " in done.out
    else:
        assert (
            done.status,
            cli("check", "--strict").status,
            cli("test", "main.sim.toml").status,
        ) == (0, 0, 0)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary primry.timeout=1s", 'Did you mean "primary"?'),
        ("--vary a.max_retry=1", 'Did you mean "max_retries"?'),
        ("--vary a.on_error=retyr", 'Did you mean "retry"?'),
        ("--vary a.fallback=primry", 'Did you mean "primary"?'),
        ("--vary a.model=gtp-4o", 'Did you mean "gpt-4o"?'),
        ("--vary a.timeout=5", 'such as "5s"'),
        ("--vary a.timeout=", 'such as "10s"'),
        ("--vary a.max_retries=5..0", "a rising range"),
        ("--vary max_retries", "must be AGENT.ATTRIBUTE=VALUE"),
        ("--vary a.max_retries=1..1000000000 --vary a.timeout=1s,2s", "2,000,000,000 combinations"),
        ("--minimize cost", "needs a profile"),
        ("--max-candidates 0", "from 1 up"),
    ],
)
def test_a_wrong_flag_is_refused(cli, project, flags, words):
    project(
        {"a.ias": HEADER + agent("a") + agent("primary"), "a.sim.toml": scenario("attempts = 2")}
    )
    status, out, err = cli("tune", "a.sim.toml", *flags.split())
    assert (status, out) == (2, "") and words in err


def test_a_scenario_that_cannot_run_is_refused(cli, project):
    project({"a.ias": HEADER + agent("b"), "a.sim.toml": scenario("attempts = 2")})
    assert cli("tune", "a.sim.toml").status == 2


@pytest.mark.slow
@not_on_windows("a test cannot send Ctrl-C to one process there")
def test_ctrl_c_prints_the_best_so_far_and_writes_nothing(project):
    text = HEADER + retrying(1)
    folder = project(
        {"a.ias": text, "p.toml": PROFILE, "a.sim.toml": forecast("min_success_rate = 0.98", 2000)}
    )
    command = [
        sys.executable,
        "-m",
        "intentlang_ls",
        "tune",
        "a.sim.toml",
        "--apply",
        "--vary",
        "a.max_retries=2..900",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=heed_ctrl_c, **pipes) as process:
        search = psutil.Process(process.pid)
        while sum(each.cpu_times().user for each in (search, *search.children())) < 4:
            time.sleep(0.1)
        workers = search.children()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130 and "a.max_retries=2" in out and "nothing was written" in err
    assert (folder / "a.ias").read_text() == text and not any(each.is_running() for each in workers)


def test_the_server_returns_an_edit_of_the_unsaved_buffer(project):
    failing = scenario('outcome = "success"', outage("agent:a", ", times = 3"))
    folder = project({"a.ias": HEADER + retrying(9), "a.sim.toml": failing})
    uri, unsaved = (folder / "a.ias").as_uri(), HEADER + "# é\n" + retrying(1)
    with Rpc() as rpc:
        rpc.initialize(folder)
        rpc.open(uri, unsaved)
        result = rpc.command("tune", uri=(folder / "a.sim.toml").as_uri())["result"]
    (edit,) = result["edit"]["changes"][uri]
    assert (
        result["best"]["changes"] == {"a.max_retries": 3}
        and edit["newText"].strip() == "max_retries 3"
    )
    assert unsaved.split("\n")[edit["range"]["start"]["line"]].strip() == "max_retries 1"
    assert result["candidates"][0]["edit"] == result["edit"]


def test_an_apology_does_not_pass_for_a_full_answer(cli, project):
    backups = agent("sorry", 'on input { respond "Sorry." }') + agent("b", model="claude-cheap")
    text = scenario('outcome = "success"', outage("provider:openai"), name="outage")
    text += scenario('outcome = "success"', "runs = 5", name="healthy")
    project({"a.ias": HEADER + agent("a") + backups, "a.sim.toml": text})
    vary = "tune", "a.sim.toml", "--vary", "a.on_error=fallback", "--vary"
    out = cli(*vary, "a.fallback=sorry").out
    assert "◐ all pass, degraded" in out and '100% from "sorry" in "outage"' in out
    assert "degraded" not in cli(*vary, "a.fallback=b").out
    report = cli(*vary, "a.fallback=sorry,b", "--output-format", "json").json
    tones = {each["changes"]["a.fallback"]: each["tone"] for each in report["candidates"]}
    assert (report["current"]["tone"], tones) == ("bad", {"sorry": "degraded", "b": "good"})


@pytest.mark.parametrize(
    ("known", "is_named"), [("", True), ("errors = {}", False), ("down = 0", True)]
)
def test_a_fallback_that_the_profile_gives_no_failures_is_undecided(cli, project, known, is_named):
    profile = f"[provider.openai]\ndown = 0.5\nerrors = {{}}\n[provider.anthropic]\n{known}\n"
    text = 'profile = "a.profile.toml"\n' + scenario("min_success_rate = 0.9", "runs = 50")
    program = HEADER + agent("a") + agent("b", model="claude-cheap")
    project({"a.ias": program, "a.sim.toml": text, "a.profile.toml": profile})
    out = cli("tune", "a.sim.toml", "--vary", "a.on_error=fallback", "--vary", "a.fallback=b").out
    assert ("The best of" in out) != is_named
    assert ("? 1 undecided" in out and "no `errors` for model:claude-cheap" in out) == is_named


@pytest.mark.parametrize("keys", ["", "runs = 300"], ids=["small", "large"])
@pytest.mark.parametrize(("kept", "status"), [("b", 1), ("c", 0), ("a", 0)])
def test_it_breaks_no_scenario_of_another_file(cli, project, keys, kept, status):
    """Only the scenario that expects b passes today."""
    program = (
        HEADER + falls_back("a", "b") + agent("b", model="claude-b") + agent("c", model="ollama/c")
    )
    other = scenario(f'served_by = "{kept}"', outage("agent:a"), keys, name="kept")
    folder = project(
        {
            "a.ias": program,
            "a.sim.toml": scenario('served_by = "c"', outage("agent:a")),
            "more/other.sim.toml": 'source = "../a.ias"\n' + other,
            "more/broken.sim.toml": "[[",
        }
    )
    outcome = cli("tune", "a.sim.toml", "--vary", "a.fallback=c", "--apply")
    assert outcome.status == status
    assert ('it would fail "kept" in more/other.sim.toml' in outcome.out) == bool(status)
    assert ((folder / "a.ias").read_text() == program) == bool(status)
