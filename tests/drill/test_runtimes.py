"""The drill against the example's runtime, and against that runtime with one flaw each."""

import socket
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "drill"
RUNTIME = (EXAMPLE / "runtime.py").read_text()
ABSORBED, OUTAGE, HANG, BOTH_DOWN = range(4)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def drill(cli, project):
    def run(*flags, flaw=("", ""), only=None):
        old, new = flaw
        assert old in RUNTIME
        scenarios = (EXAMPLE / "main.sim.toml").read_text()
        if only is not None:
            scenarios = "[[scenario]]" + scenarios.split("[[scenario]]")[only + 1]
        project(
            {
                "main.ias": (EXAMPLE / "main.ias").read_text(),
                "main.sim.toml": scenarios,
                "runtime.py": RUNTIME.replace(old, new),
            }
        )
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        command = sys.executable, "runtime.py", "--serve", port
        return cli("drill", "--url", url, *flags, "--", *command)

    return run


@pytest.mark.slow
def test_the_example_agrees_as_a_server(drill):
    outcome = drill("--output-format", "json")
    assert (outcome.status, outcome.err) == (0, "4 agreed.\n")
    calls = [
        (each["provider"], each["error"]) for each in outcome.json[OUTAGE]["observed"]["calls"]
    ]
    assert calls == [("anthropic", "unavailable")] * 3 + [("openai", None)]
    assert outcome.json[BOTH_DOWN]["observed"]["outcome"] == "failure"


@pytest.mark.slow
def test_the_example_agrees_as_a_command(cli):
    outcome = cli("drill", EXAMPLE, "--", sys.executable, EXAMPLE / "runtime.py", "{input}")
    assert (outcome.status, outcome.err) == (0, "4 agreed.\n")


@pytest.mark.slow
def test_a_runtime_that_never_retries(drill):
    outcome = drill(flaw=("MAX_RETRIES = 2", "MAX_RETRIES = 0"), only=ABSORBED)
    assert outcome.status == 1
    assert "`max_retries 2` (main.ias:26): call 2 should go to" in outcome.out
    assert "3 calls expected, 2 made" in outcome.out


@pytest.mark.slow
def test_a_runtime_whose_sdk_retries_underneath(drill):
    outcome = drill(flaw=("Anthropic(max_retries=0", "Anthropic(max_retries=1"), only=OUTAGE)
    assert outcome.status == 1
    assert "4 calls expected, 7 made" in outcome.out
    assert "an SDK's own retries count too" in outcome.out


@pytest.mark.slow
def test_a_runtime_that_ignores_the_timeout(drill):
    flaw = "Anthropic(max_retries=0, timeout=2)", "Anthropic(max_retries=0)"
    outcome = drill("--output-format", "junit", flaw=flaw, only=HANG)
    assert outcome.status == 1
    failure = ElementTree.fromstring(outcome.out).find(".//failure")
    assert '`timeout "2s"` (main.ias:24): the call of "claude-haiku-4-5" still hung' in failure.text


@pytest.mark.slow
def test_a_runtime_that_falls_back_to_the_wrong_provider(drill):
    wrong = "OpenAI(base_url=str(claude.base_url).rstrip('/') + '/v1', "
    outcome = drill(flaw=("OpenAI(", wrong), only=OUTAGE)
    assert outcome.status == 1
    assert "call 4 should go to openai, and went to anthropic" in outcome.out
