"""What the drill makes of commands that misbehave, and of scenarios that it cannot play."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from intentlang_ls.cli.console import uses_colour
from tests.drill.test_runtimes import free_port
from tests.support.platforms import IS_WINDOWS, not_on_windows
from tests.support.signals import heed_ctrl_c

PROGRAM = """
package "p" version "1.0.0" lang "3.0"
prompt "p" { content "Help." }
secret "login" { env(Llm_Login) }
skill "search" {
  description "Searches."
  input { query string }
  output { result string }
  tool command { binary "search" }
}
agent "a" {
  uses prompt "p"
  model "gpt-a"
}
agent "b" {
  uses prompt "p"
  model "gpt-b"
}
agent "c" {
  uses prompt "p"
  model "gpt-c"
}
agent "tooled" {
  uses prompt "p"
  model "gpt-a"
  uses skill "search"
  on input {
    use skill search
  }
}
prompt "spare" { content "Stand in for {{name}}." }
agent "guarded" {
  uses prompt "p"
  model "gpt-a"
  timeout "100ms"
  on_error "fallback"
  fallback "spare"
}
agent "spare" {
  uses prompt "spare"
  model "gpt-a"
}
environment "patient" {
  agent "guarded" { timeout "1m" }
}
environment "alike" {
  agent "spare" { prompt "p" }
}
agent "searching" {
  uses prompt "p"
  model "gpt-c"
  uses skill "search"
  on_error "retry"
  max_retries 1
}
agent "listing" {
  uses prompt "p"
  models ["gpt-a", "gpt-b"]
  timeout "2500ms"
}
agent "desk" {
  uses prompt "p"
  model "gpt-a"
  on input {
    if input == "look" {
      delegate to tooled
    } else {
      delegate to a
    }
  }
}
agent "unsure" {
  uses prompt "p"
  model "gpt-a"
  on input {
    if session.tier == "gold" {
      delegate to tooled
    } else {
      delegate to a
    }
  }
}
agent "backed" {
  uses prompt "p"
  model "gpt-a"
  on_error "fallback"
  fallback "tooled"
}
agent "gemini" {
  uses prompt "p"
  model "gemini-2.5-flash"
}
agent "bedrock" {
  uses prompt "p"
  model "us.anthropic.claude-haiku-4-5-20251001-v1:0"
}
pipeline "racing" {
  step "left" { agent "b" }
  step "right" { agent "searching" }
  step "join" {
    agent "searching"
    depends_on ["left", "right"]
  }
}
pipeline "p" {
  step "left" { agent "a" }
  step "right" { agent "b" }
  step "join" {
    agent "c"
    depends_on ["left", "right"]
  }
}
"""
PRELUDE = """
import json, os, subprocess, sys, time, urllib.request
def call(model="gpt-a", path="/chat/completions", system="", timeout=None):
    body = json.dumps({"model": model, "messages": [{"role": "system", "content": system}]})
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + path, body.encode(), timeout)
def call_in_vain(**options):
    try:
        call(**options)
    except OSError:
        pass
"""
# The child ignores SIGTERM, as a stubborn runtime's would.
WITH_A_CHILD = """
STUBBORN = "import signal as s, time; s.signal(s.SIGTERM, s.SIG_IGN); print(); time.sleep(600)"
child = subprocess.Popen([sys.executable, "-uc", STUBBORN], stdout=subprocess.PIPE)
child.stdout.readline()
open("pids.part", "w").write(f"{os.getpid()} {child.pid}")
os.rename("pids.part", "pids")
call()
"""


@pytest.fixture
def write(project):
    def run(code, scenario='agent = "a"'):
        scenarios = f'[[scenario]]\nname = "s"\n{scenario}\n[scenario.expect]\noutcome = "success"'
        project({"main.ias": PROGRAM, "main.sim.toml": scenarios, "runtime.py": PRELUDE + code})

    return run


@pytest.fixture
def drill(cli, write):
    def run(code, *flags, scenario='agent = "a"', words=()):
        write(code, scenario)
        return cli("drill", *flags, "--", sys.executable, "runtime.py", *words)

    return run


def survivors():
    return [pid for pid in map(int, Path("pids").read_text().split()) if is_running(pid)]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_missing_command(cli, write):
    write("")
    outcome = cli("drill", "--", "no-such-runtime")
    assert outcome.status == 2 and "no-such-runtime" in outcome.err
    assert cli("drill").status == 2


def test_junit_is_plain_where_the_terminal_has_colour(drill, monkeypatch, request):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    request.addfinalizer(uses_colour.cache_clear)
    assert "\x1b[2mCall\x1b[0m" in drill("call('gpt-b')").out
    outcome = drill("call('gpt-b')", "--output-format", "junit")
    lines = ElementTree.fromstring(outcome.out).find(".//failure").text.split("\n")
    assert lines[1].split() == ["Call", "The", "dry", "run", "Your", "runtime"]


def test_a_command_that_never_calls(drill):
    outcome = drill("print('no key'); sys.exit(3)")
    assert outcome.status == 2
    assert "no call reached the stand-in (exit status 3)" in outcome.err
    assert "no key" in outcome.out


def test_a_command_that_calls_another_api(drill):
    outcome = drill("call(path='/assistants')")
    assert outcome.status == 2 and "/openai/v1/assistants" in outcome.out


@not_on_windows("no process dies of a signal there")
def test_a_command_that_dies(drill):
    outcome = drill("call(); os.kill(os.getpid(), 9)")
    assert outcome.status == 1 and "the runtime died: signal 9" in outcome.out


def test_a_server_that_dies_at_the_start(drill):
    outcome = drill("sys.exit('bad flag')", "--url", f"http://127.0.0.1:{free_port()}")
    assert outcome.status == 2
    assert "before it served" in outcome.err and "bad flag" in outcome.err


@pytest.mark.slow
def test_a_command_that_hangs_is_ended_with_its_children(drill):
    outcome = drill(WITH_A_CHILD + "time.sleep(600)", "--timeout", "3s")
    assert outcome.status == 1 and "so it was stopped" in outcome.out
    assert not survivors()


def test_children_do_not_outlive_a_command_that_agrees(drill):
    assert drill(WITH_A_CHILD).status == 0
    assert not survivors()


@not_on_windows("a test cannot send Ctrl-C to one process there")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process(write, ending):
    write(WITH_A_CHILD + "time.sleep(600)")
    command = [sys.executable, "-m", "intentlang_ls", "drill", "--", sys.executable, "runtime.py"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=heed_ctrl_c,
    ) as process:
        while not Path("pids").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(ending)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0 and not survivors()


@pytest.mark.slow
def test_a_drill_that_is_killed_leaves_no_process(write):
    write(WITH_A_CHILD + "time.sleep(600)")
    command = [sys.executable, "-m", "intentlang_ls", "drill", "--", sys.executable, "runtime.py"]
    with subprocess.Popen(command, start_new_session=True) as process:
        while not Path("pids").exists() and process.poll() is None:
            time.sleep(0.02)
        assert survivors()
        if IS_WINDOWS:
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    until = time.monotonic() + 30
    while survivors() and time.monotonic() < until:
        time.sleep(0.05)
    assert not survivors()


def test_a_flood_of_output_is_cut_and_stays_text(drill):
    outcome = drill("call(); print('\\x1b[2J noise\\n' * 3_000_000 + 'the end'); sys.exit(1)")
    assert outcome.status == 1 and "the end" in outcome.out
    assert len(outcome.out) < 5000 and "\x1b" not in outcome.out


def test_real_keys_never_reach_the_command(drill, monkeypatch):
    usual = "OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GROQ_API_KEY", "OPENAI_CUSTOM_HEADERS"
    for name in (*usual, "OPENAIKEY", "openaiApiKey", "API_KEY2", "Llm_Login"):
        monkeypatch.setenv(name, "the-real-one")
    monkeypatch.setenv("MAX_TOKENS", "no-secret")
    assert drill("call(); print(*os.environ.values(), file=open('seen', 'w'))").status == 0
    seen = Path("seen").read_text()
    assert "the-real-one" not in seen and os.environ["PATH"] in seen and "no-secret" in seen


@pytest.mark.parametrize("url", ["http://runtime.invalid", "https://127.0.0.1", "http://[", "8080"])
def test_only_a_loopback_url_is_taken(drill, url):
    outcome = drill("open('started', 'w')", "--url", url)
    assert outcome.status == 2 and "--url" in outcome.err
    assert not Path("started").exists()


def test_a_scenarios_text_is_one_argument_and_no_shell_reads_it(drill):
    scenario = 'agent = "a"\ninput = "$(touch made) {agent}; x"'
    code = "call(); json.dump(sys.argv[1:], open('words', 'w'))"
    assert drill(code, scenario=scenario, words=["{agent}", "{input}"]).status == 0
    assert Path("words").read_text() == '["a", "$(touch made) {agent}; x"]'
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("order", "status"), [("abc", 0), ("bac", 0), ("acb", 1), ("ab", 1), ("abcc", 1)]
)
def test_only_the_steps_of_one_layer_may_come_in_any_order(drill, order, status):
    code = f"for each in {order!r}: call('gpt-' + each)"
    assert drill(code, scenario='pipeline = "p"').status == status


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        ('agent = "a"\n[[scenario.fault]]\non = "agent:a"\nerror = "auth"\nrate = 0.5', "chance"),
        ('agent = "a"\n[[scenario.fault]]\non = "agent:a"\nerror = "auth"\nfrom = "1s"', "`from`"),
        ('agent = "a"\nabort_at = "1s"', "interrupts"),
        ('agent = "tooled"', "--allow-skills"),
        ('agent = "desk"\ninput = "look"', "--allow-skills"),
        ('agent = "unsure"', "only the runtime can decide"),
        ('agent = "backed"\nfault = [{ on = "agent:backed", error = "auth" }]', "--allow-skills"),
        ('agent = "gemini"', "the place of Gemini"),
        ('agent = "bedrock"', "the place of Bedrock"),
        ('agent = "a"\n[[scenario.fault]]\non = "agent:b"\nerror = "auth"', "never fires"),
    ],
)
def test_a_drill_that_can_play_nothing_does_not_pass(drill, scenario, reason):
    outcome = drill("open('started', 'w')", "--output-format", "json", scenario=scenario)
    assert outcome.status == 2 and not Path("started").exists()
    assert outcome.json[0]["status"] == "skipped" and reason in outcome.json[0]["reason"]


@pytest.mark.parametrize("scenario", ['agent = "desk"\ninput = "hello"', 'agent = "backed"'])
def test_a_skill_off_the_scenarios_route_skips_nothing(drill, scenario):
    assert drill("call()", scenario=scenario).err == "1 agreed.\n"


@pytest.mark.parametrize(
    ("fault", "code", "status"),
    [("rate = 0.5", "call()", 2), ("rate = 0.5", "call(); call()", 1), ("times = 1", "call()", 0)],
)
def test_a_healthy_scenario_alone_is_no_pass(drill, fault, code, status):
    scenarios = (
        'agent = "a"\nexpect = { outcome = "success" }\n[[scenario]]\nname = "down"\nagent = "a"\n'
        f'fault = [{{ on = "agent:a", error = "auth", {fault} }}]'
    )
    outcome = drill(code, "--output-format", "junit", scenario=scenarios)
    assert outcome.status == status
    error = ElementTree.fromstring(outcome.out).findtext(".//error", "")
    assert ("no fault could be played" in error) == (status == 2)


def test_a_call_to_another_host_is_turned_down_and_differs(drill):
    code = """call()
try:
    urllib.request.urlopen(os.environ["GOOGLE_GEMINI_BASE_URL"] + "/v1beta/models/x", b"{}")
except OSError:
    pass"""
    outcome = drill(code)
    assert outcome.status == 1 and "the runtime called Gemini" in outcome.out


def test_a_schema_that_the_stand_in_cannot_meet_is_not_the_runtimes_fault(drill):
    code = """form = {"type": "json_schema", "json_schema": {"schema": {"not": {}}}}
body = json.dumps({"model": "gpt-a", "messages": [], "response_format": form}).encode()
urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
sys.exit(1)"""
    outcome = drill(code)
    assert outcome.status == 2 and "Skipped: the stand-in found no answer" in outcome.out


@pytest.mark.parametrize("output_format", ["text", "json", "junit"])
def test_the_runtimes_secrets_are_masked(drill, output_format):
    # The first address stands where the kept end of the output begins.
    code = """call()
print("postgres://app:" + "hunter2" * 20 + "@db/app", "." * 8100, flush=True)
sys.exit("cannot reach postgres://app:hunter2@db/app")"""
    outcome = drill(code, "--output-format", output_format)
    assert "postgres://[masked]@db/app" in outcome.out and "hunter2" not in outcome.out


def test_the_secrets_of_a_server_that_does_not_start_are_masked(drill):
    outcome = drill(
        "sys.exit('redis://:hunter2@cache')", "--url", f"http://127.0.0.1:{free_port()}"
    )
    assert "redis://[masked]@cache" in outcome.err


def guarded(fault):
    return f'agent = "guarded"\nmodel_latency = "1ms"\nfault = [{{ {fault} }}]\n'


@pytest.mark.parametrize(
    ("system", "environment", "status"),
    [
        ("Help.", "", 1),
        ("Stand in for Kim.", "", 0),
        ("Help. Stand in for Kim.", "", 0),
        ("A prompt of the runtime's own.", "", 0),
        ("Help.", 'environment = "alike"', 0),
    ],
)
def test_a_retry_does_not_pass_for_a_fallback_on_the_same_model(drill, system, environment, status):
    scenario = guarded('on = "provider:openai", error = "unavailable", times = 1') + environment
    outcome = drill(f"call_in_vain(system='Help.'); call(system={system!r})", scenario=scenario)
    assert outcome.status == status
    reason = 'call 2 should come from "spare", and has the prompt of "guarded"'
    assert (reason in outcome.out) == bool(status)


@pytest.mark.slow
def test_a_slow_call_that_is_given_up_long_after_its_timeout_differs(drill):
    code = "call_in_vain(system='Help.', timeout=2); call(system='Stand in for Kim.')"
    outcome = drill(code, scenario=guarded('on = "agent:guarded", delay = "1m"'))
    assert outcome.status == 1
    assert '`timeout "100ms"`' in outcome.out and "and had 100ms" in outcome.out


@pytest.mark.parametrize("effect", ['error = "timeout"', 'delay = "2m"'])
@pytest.mark.parametrize(("environment", "status"), [("", 0), ('environment = "patient"', 1)])
def test_a_call_that_is_given_up_long_before_its_timeout_differs(
    drill, effect, environment, status
):
    code = "call_in_vain(system='Help.', timeout=0.1); call(system='Stand in for Kim.')"
    outcome = drill(code, scenario=guarded(f'on = "agent:guarded", {effect}') + environment)
    assert outcome.status == status
    for words in '`timeout "1m"`', "call 1 was given up after", "and had 1m":
        assert (words in outcome.out) == bool(status)


@pytest.mark.parametrize("effect", ['error = "timeout"', 'delay = "30s"'])
@pytest.mark.slow
def test_a_runtime_that_the_drill_stops_is_not_said_to_have_given_up(drill, effect):
    scenario = guarded(f'on = "agent:guarded", {effect}') + 'environment = "patient"'
    outcome = drill("call(system='Help.')", "--timeout", "3s", scenario=scenario)
    assert outcome.status == 1
    assert "so it was stopped" in outcome.out and "given up" not in outcome.out


@pytest.mark.parametrize(
    ("fault", "order", "status"),
    [
        ("", "bc", 0),
        ("", "bcc", 1),
        ('{ on = "model:gpt-c", error = "network" }', "bc", 0),
        ('{ on = "model:gpt-c", error = "network" }', "cbc", 0),
        ('{ on = "model:gpt-c", error = "network" }', "bccc", 1),
        ('{ on = "model:gpt-c", error = "network", times = 1 }', "ccb", 0),
    ],
)
def test_a_cancelled_step_may_finish_but_excuses_no_further_call(drill, fault, order, status):
    scenario = f'pipeline = "racing"\nfault = [{{ on = "agent:b", error = "auth" }}, {fault}]'
    code = f"for each in {order!r}: call_in_vain(model='gpt-' + each)\nsys.exit(1)"
    assert drill(code, scenario=scenario).status == status


@pytest.mark.parametrize(("timeout", "status"), [(0.1, 0), (2.5, 1)])
@pytest.mark.slow
def test_the_models_of_a_list_share_one_deadline(drill, timeout, status):
    slow = '{ on = "model:gpt-a", error = "unavailable", delay = "2400ms" }'
    faults = f'fault = [{slow}, {{ on = "model:gpt-b", error = "timeout" }}]'
    code = f"call_in_vain(); call('gpt-b', timeout={timeout})"
    outcome = drill(code, scenario=f'agent = "listing"\nmodel_latency = "1ms"\n{faults}')
    assert outcome.status == status
    assert ("call 2 was given up after" in outcome.out) == bool(status)


@pytest.mark.parametrize(("wait", "status"), [("left.join()", 0), ("time.sleep(1)", 1)])
@pytest.mark.slow
def test_a_step_waits_for_those_that_it_depends_on(drill, wait, status):
    code = (
        "import threading; left = threading.Thread(target=call); call('gpt-b'); left.start()\n"
        f"{wait}; call('gpt-c')"
    )
    outcome = drill(code, scenario='pipeline = "p"\nfault = [{ on = "agent:a", delay = "4s" }]')
    assert outcome.status == status
    assert ('step "join" began before "left" had its answer' in outcome.out) == bool(status)
