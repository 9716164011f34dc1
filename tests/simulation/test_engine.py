"""The corners that the worked scenarios leave out."""

import pytest

from intentlang_ls.scenario.classifier import classify
from intentlang_ls.scenario.faults import FaultType
from intentlang_ls.simulation.engine.simulator import simulate
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent, falls_back, retries, skill

TWO_MODELS = 'agent "a" { prompt system models ["claude", "gpt-4"] on_error "retry" max_retries 9 }'
STEPS = """pipeline "p" {
  step "y" { agent "b" }
  step "x" { agent "a" }
  step "z" { agent "b" depends_on "x" }
}"""


def run(text, *faults, **values):
    subject = {} if "pipeline" in values else {"agent": "a"}
    prepared = dry_run(
        HEADER + text, fault=list(map(FaultType().from_text, faults)), **subject, **values
    )
    return prepared.reporter.trace(simulate(prepared.plan, prepared.scenario))


def summary(trace):
    return trace.error or trace.outcome, trace.attempts, trace.model_calls, trace.elapsed_ms


def test_what_ends_at_the_interrupt_ends_first():
    assert summary(run(agent("a"), abort_at="1s")) == ("success", 1, 1, 1000)
    assert summary(run(agent("a"), "agent:a=auth", abort_at="1s")) == ("auth", 1, 1, 1000)
    assert summary(run(retries("a", 1), "agent:a=auth", abort_at="1s")) == ("aborted", 1, 1, 1000)
    assert summary(run(agent("a"), abort_at="0s")) == ("aborted", 0, 0, 0)


def test_nothing_begins_at_the_deadline():
    assert summary(run(agent("a", 'timeout "1s"'))) == ("success", 1, 1, 1000)
    trace = run(skill("s") + agent("a", 'timeout "1s"', 'uses skill "s"'))
    assert summary(trace) == ("timeout", 1, 1, 1000)
    assert sum(each.kind == "call_start" for each in trace.events) == 1


def test_the_delegators_deadline_stands_still():
    script = "on input { use s\n delegate to b\n use s }"
    text = skill("s") + agent("a", 'timeout "1s"', 'uses skill "s"', script) + agent("b")
    trace = run(text, "agent:b,delay=9s")
    assert (*summary(trace), trace.served_by) == ("success", 2, 1, 10_400, "a")


def test_a_loop_is_no_attempt_and_never_falls_back():
    text = agent("a", 'on_error "fallback"', 'fallback "c"', 'delegate to agent "b"')
    assert summary(run(text + falls_back("b", "a") + agent("c"), "agent:b=auth")) == (
        "loop",
        2,
        2,
        2000,
    )


def test_steps_go_in_order_of_name_and_nothing_begins_at_a_failure():
    text = agent("a") + retries("b", 1) + STEPS
    trace = run(
        text, "provider:openai=auth,times=1", "provider:openai=network", pipeline="p", backoff="0s"
    )
    assert summary(trace) == ("auth", 2, 2, 1000)
    assert trace.events[-1].kind == "step_skipped"


def test_an_incomplete_step_lets_the_pipeline_go_on():
    trace = run(agent("a", "max_turns 2") + agent("b") + STEPS, "agent:a=no_progress", pipeline="p")
    assert summary(trace) == ("incomplete", 3, 4, 3000)


def test_requests_share_the_faults_counters():
    assert run(agent("a"), "agent:a=auth,times=2", requests=3).outcomes == {
        "failure": 2,
        "success": 1,
    }


def test_a_tripped_model_is_skipped():
    faults = (
        "model:claude=network",
        "model:gpt-4=unavailable,times=4",
        "model:gpt-4=network,times=1",
    )
    assert summary(run(TWO_MODELS, *faults, runtime="guarded"))[:3] == ("success", 6, 11)
    assert summary(run(TWO_MODELS, "agent:a=network", runtime="guarded"))[:3] == (
        "circuit_open",
        5,
        10,
    )


def test_an_error_that_surfaces_goes_on_to_the_next_model():
    assert summary(run(TWO_MODELS, "model:claude=media_size", runtime="guarded")) == (
        "success",
        1,
        3,
        4000,
    )


def test_a_breaker_wins_over_max_turns_and_feedback_needs_a_turn():
    assert (
        run(agent("a", "max_turns 3"), "agent:a=test_only", runtime="guarded").error
        == "circuit_open"
    )
    text = skill("s") + agent("a", "max_turns 2", 'uses skill "s"')
    assert summary(run(text, "skill:s=tool_error", runtime="guarded")) == ("tool_error", 1, 2, 2400)


def test_breaker_limits_are_settings(cli, project):
    project({"a.ias": HEADER + retries("a", 9), "intentlang.toml": "breakers.same_error = 2"})
    flags = "--agent", "a", "--fault", "agent:a=network", "--runtime", "guarded"
    assert "circuit_open after 3s and 2 attempts" in cli("simulate", "a.ias", *flags).out


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ('input == "a refund"', "holds"),
        ('input startsWith "a" and not (input endsWith "x")', "holds"),
        ('input in ["x", "a refund"]', "holds"),
        ('input not in ["a refund"]', "does not hold"),
        ("len(input) >= 8 and len(input) < 8.5", "holds"),
        ('input contains "z" or input contains "y"', "does not hold"),
        ('steps.a.output == "x" or input contains "refund"', "holds"),
        ('not (config.mode == "x")', "counts as false"),
        ('lower(input) == "a refund"', "counts as false"),
        ("input > 3", "counts as false"),
        ("input", "counts as false"),
        ("(" * 500 + "true" + ")" * 500, "counts as false"),
    ],
    ids=lambda text: text[:30],
)
def test_conditions(condition, verdict):
    text = agent("a", f"on input {{ if {condition} {{ delegate to b }} }}") + agent("b")
    trace = run(text, input="a refund")
    assert verdict in trace.events[1].reason
    assert trace.served_by == ("b" if verdict == "holds" else "a")


MESSAGES = {
    "network": ["read ECONNRESET"],
    "timeout": ["Request Timed Out", "gateway timeout (503)"],
    "rate_limit": ["429", "HTTP 429 Too Many Requests"],
    "unavailable": ["503", "error 529.", "Service Unavailable", "overloaded_error"],
    "bad_format": ["Unexpected token < in JSON at position 401"],
    "tool_error": ["exit code 1"],
    "invalid_arguments": ["400: missing parameter"],
    "auth": ["401", "Unauthorized", "API key missing", "access denied"],
    "quota": ["402", "Payment Required", "429 Too Many Requests: quota exceeded"],
    "permission_denied": ["blocked by policy"],
    "invalid_request": ["400", "404 Not Found"],
    "payload_too_large": ["413", "payload too large"],
    "cancelled": ["cancelled"],
    "prompt_too_long": ["context too long", "400 Bad Request: context_length_exceeded"],
    "media_size": ["413 image too large"],
    "max_output_tokens": ["output truncated"],
}


@pytest.mark.parametrize(("error", "messages"), MESSAGES.items())
def test_classification(error, messages):
    is_tool = error in ("tool_error", "invalid_arguments")
    assert {classify(message, is_tool=is_tool) for message in messages} == {(error, False)}


@pytest.mark.parametrize("message", ["id 14290", "took 1.429", "req_a401b"])
def test_a_status_code_is_a_whole_number(message):
    assert classify(message) == ("unavailable", True)
