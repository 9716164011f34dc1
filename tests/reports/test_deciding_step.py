"""A failed test leads with the step that decided it."""

import pytest

from tests.support.texts import HEADER, agent, falls_back, retries, skill

PROGRAM = (
    HEADER
    + skill("pay")
    + retries("careful", 2, 'uses skill "pay"', 'timeout "9s"')
    + falls_back("polite", "spare")
    + agent("spare", model="claude-haiku-4-5")
    + agent("router", 'delegate to agent "spare"', 'delegate to agent "polite"')
    + 'pipeline "both" {\n  step "x" {\n    agent "spare"\n  }\n'
    + '  step "y" {\n    agent "polite"\n  }\n}\n'
)
DOWN = 'fault = [{ on = "provider:openai", error = "unavailable" }]'
ONCE = 'fault = [{ on = "provider:openai", error = "timeout", times = 1 }]'
UNPAID = 'fault = [{ on = "skill:pay", error = "network", times = 1 }]'
MOSTLY_DEGRADED = """runs = 50
degraded = ["spare"]
fault = [
  { on = "provider:openai", error = "auth", times = 1, rate = 0.1 },
  { on = "provider:openai", error = "network" },
]"""
# The subject, its conditions, what is expected, the step, and the line that the step links to.
CASES = [
    ("careful", DOWN, 'outcome = "success"', "Gives up: `max_retries 2` is used", "max_retries 2"),
    ("careful", DOWN, "max_attempts = 2", "before retry 2 of 2", "max_retries 2"),
    ("careful", ONCE, 'outcome = "failure"', "before retry 1 of 2", "max_retries 2"),
    ("careful", ONCE, 'max_elapsed = "5s"', "hangs until the `timeout` of 9s", 'timeout "9s"'),
    ("careful", UNPAID, 'max_calls = { "skill:pay" = 1 }', "before retry 1", "max_retries 2"),
    ("polite", DOWN, 'served_by = "polite"', 'Falls back to "spare"', 'fallback "spare"'),
    ("polite", MOSTLY_DEGRADED, "min_full_rate = 0.9", "Falls back to", 'fallback "spare"'),
    ("router", "", 'served_by = "polite"', 'Hands over to "spare"', 'delegate to agent "spare"'),
]


def report_of(cli, project, keys):
    project({"a.ias": PROGRAM, "a.sim.toml": f'[[scenario]]\nname = "s"\n{keys}\n'})
    return cli("test", "a.sim.toml").out


@pytest.mark.parametrize(("name", "conditions", "expected", "step", "source"), CASES)
def test_the_first_line_is_the_step(cli, project, name, conditions, expected, step, source):
    report = report_of(cli, project, f'agent = "{name}"\n{conditions}\nexpect.{expected}')
    lead = report.splitlines()[2]
    line = [each.strip() for each in PROGRAM.splitlines()].index(source) + 1
    assert lead.strip().startswith(f"a.ias:{line}: ") and step in lead


def test_in_a_pipeline_it_is_in_the_step_that_failed(cli, project):
    faults = 'fault = [{ on = "provider:anthropic", error = "auth", delay = "2s" }]'
    report = report_of(cli, project, f'pipeline = "both"\n{faults}\nexpect.outcome = "success"')
    assert "Decided at 3s in x / spare: Gives up" in report.splitlines()[2]


def test_it_is_in_the_request_that_failed_and_not_in_the_last(cli, project):
    fault = 'fault = [{ on = "agent:spare", error = "auth", times = 1 }]'
    keys = f'agent = "spare"\nrequests = 3\n{fault}\nexpect.min_success_rate = 1'
    assert "Decided at 1s in spare: Gives up" in report_of(cli, project, keys)


@pytest.mark.parametrize(
    "load", ["runs = 200", "requests = 200", 'traffic = { per_second = 4, for = "1m" }']
)
def test_a_missed_percentile_shows_a_late_request(cli, project, load):
    hangs = 'fault = [{ on = "provider:openai", error = "timeout", rate = 0.15 }]'
    report = report_of(cli, project, f'agent = "careful"\n{load}\n{hangs}\nexpect.max_p95 = "5s"')
    assert "hangs until the `timeout` of 9s" in report.splitlines()[2]
    assert "hangs until" in report.partition("the run with seed")[2]


def test_a_slow_answer_is_given_with_its_time(cli, project):
    keys = 'agent = "spare"\nruns = 5\nmodel_latency = "3s"\nexpect.max_p95 = "1s"'
    assert "answers after 3s" in report_of(cli, project, keys).splitlines()[2]
