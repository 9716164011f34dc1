"""What `tune` must not do to meet an objective."""

import pytest

from tests.support.texts import HEADER, agent, falls_back, retries
from tests.tune.texts import JSON, PROFILE, forecast, marked, outage, retrying, scenario

SAFE_MARK = 'metadata { idempotent "true" }'
PAYS = 'uses skill "pay"'
SLOW = '[model.gpt-4o]\nlatency = { p50 = "6s", p99 = "25s" }\nerrors = {}\n'
TO_B = "--vary", "a.on_error=fallback", "--vary", "a.fallback=b"


def tuned(cli, *flags):
    return cli("tune", "a.sim.toml", *flags, *JSON).json


@pytest.mark.parametrize("mark", ["", "false", "true"])
@pytest.mark.parametrize(
    ("program", "fault"),
    [
        (agent("a", PAYS), outage("agent:a", ", times = 1")),
        (agent("a", PAYS) + agent("b", PAYS), outage("agent:a")),
        (agent("a", 'delegate to agent "b"') + agent("b", PAYS), outage("agent:a", ", times = 1")),
    ],
    ids=["retry", "fallback", "caller"],
)
def test_it_repeats_only_a_skill_that_is_safe(cli, project, program, fault, mark):
    text = HEADER + program + marked("pay", mark)
    stored = scenario('outcome = "success"', fault)
    path = project({"a.ias": text, "a.sim.toml": stored}) / "a.ias"
    done = cli(
        "tune",
        "a.sim.toml",
        "--apply",
        "--freeze",
        "a.fallback" if "delegate" in text else "*.model",
    )
    is_safe = mark == "true"
    assert (done.status, path.read_text() != text) == (0 if is_safe else 1, is_safe)
    assert ('could call "pay"' in done.out and SAFE_MARK in done.out) != is_safe


def test_a_retry_counts_in_an_environment_that_no_scenario_uses(cli, project):
    prod = 'environment "prod" {\n  agent "a" {\n    on_error "retry"\n  }\n}\n'
    text = HEADER + agent("a", PAYS, "max_retries 1") + prod + marked("pay", "")
    project({"a.ias": text, "a.sim.toml": scenario("attempts = 2")})
    (reason,) = tuned(cli, "--vary", "a.max_retries=3")["left_out"]
    assert SAFE_MARK in reason


def test_a_shorter_timeout_must_not_bring_more_repeats_of_a_payment(cli, project):
    text = HEADER + retries("a", 1, PAYS) + marked("pay", "false")
    project({"a.ias": text, "a.sim.toml": scenario("attempts = 2")})
    found = tuned(cli, "--vary", "a.timeout=5s,50s")
    assert [each["changes"] for each in found["candidates"]] == [{"a.timeout": "50s"}]


@pytest.mark.parametrize(
    ("floor", "is_taken"), [("", False), (", min_success_rate = 0.8", True)], ids=["none", "set"]
)
def test_it_loses_answers_only_down_to_an_objective_on_them(cli, project, floor, is_taken):
    stored = forecast(f'max_elapsed = "15s"{floor}')
    project({"a.ias": HEADER + agent("a"), "p.toml": SLOW, "a.sim.toml": stored})
    found = tuned(cli, "--vary", "a.timeout=15s")
    (candidate,) = found["candidates"]
    assert (candidate["passes"], bool(found["best"])) == (is_taken, is_taken)
    if not is_taken:
        loss = candidate["scenarios"][0]["losses"][0]
        assert loss["before"] > 0.99 and loss["after"] == pytest.approx(0.93, abs=0.02)
        assert "`max_elapsed` conflicts with keeping today's answers" in found["conflicts"][0]


def test_a_percentile_is_not_met_by_dropping_answers(cli, project):
    project(
        {"a.ias": HEADER + agent("a"), "p.toml": SLOW, "a.sim.toml": forecast('max_p95 = "8s"')}
    )
    done = cli("tune", "a.sim.toml", "--apply")
    assert done.status == 1 and "`max_p95` conflicts with keeping today's answers" in done.out


@pytest.mark.parametrize(("floor", "is_taken"), [("success", False), ("full", True)])
def test_a_floor_on_answers_does_not_license_apologies(cli, project, floor, is_taken):
    text = HEADER + falls_back("a", "b") + agent("b", 'on input { respond "Sorry." }')
    stored = forecast(f'max_p95 = "12s", min_{floor}_rate = 0.5')
    project({"a.ias": text, "p.toml": SLOW, "a.sim.toml": stored})
    assert bool(tuned(cli, "--vary", "a.timeout=10s")["best"]) == is_taken


@pytest.mark.parametrize("expect", ['max_elapsed = "1m"', 'max_elapsed = "1s"'])
def test_it_loses_no_answers_in_another_file_even_where_that_fails(cli, project, expect):
    hung = 'fault = [{ on = "agent:a", error = "timeout" }]'
    project(
        {
            "a.ias": HEADER + agent("a"),
            "p.toml": SLOW,
            "a.sim.toml": scenario('max_elapsed = "10s"', hung),
            "b.sim.toml": 'source = "a.ias"\n' + forecast(expect),
        }
    )
    found = tuned(cli, "--vary", "a.timeout=10s")
    assert found["left_out"] == {'it would give fewer answers in "s" in b.sim.toml': 1}


def test_the_free_search_keeps_the_only_fallback_to_another_provider(cli, project):
    text = HEADER + falls_back("a", "b") + agent("b", model="claude-cheap") + agent("c")
    project({"a.ias": text, "a.sim.toml": scenario('served_by = "c"', outage("agent:a"))})
    found = tuned(cli, "--max-candidates", 8)
    assert not found["best"]
    assert "it would make provider:openai a single point of failure" in found["left_out"]
    assert tuned(cli, "--vary", "a.fallback=c")["best"]


def test_it_names_the_objectives_that_conflict(cli, project):
    stored = forecast("min_success_rate = 0.99, max_mean_cost = 0.02")
    stored += scenario("max_attempts = 2", outage("agent:a"), name="gives up")
    project({"a.ias": HEADER + retrying(1), "p.toml": PROFILE, "a.sim.toml": stored})
    (conflict,) = tuned(cli, "--vary", "a.max_retries=5")["conflicts"]
    assert conflict.startswith('`min_success_rate` in "s" conflicts with `max_attempts` in "gives')


@pytest.mark.parametrize(
    ("lines", "degraded", "lacks"),
    [
        ([PAYS, 'uses guardrail "polite"'], "", None),
        ([PAYS], "", 'the guardrail "polite"'),
        (['uses guardrail "polite"'], "", 'the skill "pay"'),
        ([], 'degraded = ["b"]', None),
    ],
)
def test_a_fallback_can_do_the_job_or_is_called_degraded(cli, project, lines, degraded, lacks):
    needs = marked("pay", "true") + 'guardrail "polite" { mode "warn" keywords ["rude"] }\n'
    text = HEADER + agent("a", PAYS, 'uses guardrail "polite"') + agent("b", *lines) + needs
    stored = scenario('outcome = "success"', degraded, outage("agent:a"))
    project({"a.ias": text, "a.sim.toml": stored})
    for found in tuned(cli), tuned(cli, *TO_B):
        if lacks:
            assert not found["best"] and any(lacks in each for each in found["left_out"])
        else:
            assert found["best"]["tone"] == ("degraded" if degraded else "good")


@pytest.mark.parametrize("in_settings", [False, True])
@pytest.mark.parametrize(
    ("frozen", "changed"),
    [
        ("b", "a.max_retries"),
        ("b.on_error", "a.max_retries"),
        ("a", "b.max_retries"),
        ("*.max_retries", None),
    ],
)
def test_what_is_frozen_stays(cli, project, frozen, changed, in_settings):
    text = HEADER + agent("a", 'delegate to agent "b"') + agent("b")
    stored = scenario('outcome = "success"', outage("agent:b", ", times = 3"))
    settings = f'[tune]\nfreeze = ["{frozen}"]\n' if in_settings else ""
    project({"a.ias": text, "a.sim.toml": stored, "intentlang.toml": settings})
    found = tuned(cli, *([] if in_settings else ["--freeze", frozen]))
    assert changed in found["best"]["changes"] if changed else not found["best"]
    assert f"{frozen} is frozen" in found["left_out"]


@pytest.mark.parametrize(
    ("frozen", "words"),
    [("primry", '"primary"?'), ("a.timout", '"timeout"?'), ("timeout", '"*.timeout"')],
)
def test_a_misspelt_freeze_is_refused(cli, project, frozen, words):
    text = HEADER + agent("a") + agent("primary")
    project({"a.ias": text, "a.sim.toml": scenario("attempts = 2")})
    by_flag = cli("tune", "a.sim.toml", "--freeze", frozen)
    project({"intentlang.toml": f'[tune]\nfreeze = ["{frozen}"]\n'})
    for done in by_flag, cli("tune", "a.sim.toml"):
        assert done.status == 2 and words in done.err


def test_an_undecided_objective_is_not_tuned_for(cli, project):
    project(
        {
            "a.ias": HEADER + agent("a"),
            "a.sim.toml": scenario("min_success_rate = 0.9", "runs = 50"),
        }
    )
    done = cli("tune", "a.sim.toml", *JSON)
    assert (done.status, done.json["candidates"]) == (2, [])
    assert "`min_success_rate` is undecided" in done.json["verdict"]
