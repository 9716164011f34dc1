"""What the extension gives a newcomer does what its walkthrough says."""

import shutil

import pytest

from tests.support.rpc import Rpc
from tests.support.texts import ROOT

CLIENT = ROOT / "vscode-client"


def test_a_new_program_is_clean_and_formatted(cli):
    program = CLIENT / "starters" / "program.ias"
    assert cli("check", program)[:2] == (0, "")
    assert cli("format", "--check", CLIENT / "starters").status == 0


def test_the_sample_has_one_mistake_whose_first_fix_passes_its_scenario(cli, tmp_path):
    sample = shutil.copytree(CLIENT / "starters" / "sample", tmp_path / "sample")
    [finding] = cli("check", sample, "--output-format", "concise").out.splitlines()
    assert "ignored-fallback" in finding
    assert cli("test", sample).status == 1
    assert cli("check", sample, "--unsafe-fixes")[:2] == (0, "")
    assert cli("test", sample).status == 0


@pytest.mark.slow
def test_each_case_that_a_new_scenario_offers_passes(cli, tmp_path):
    program = shutil.copyfile(CLIENT / "starters" / "program.ias", tmp_path / "main.ias")
    text = ""
    with Rpc() as rpc:
        rpc.initialize(tmp_path)
        [subject] = rpc.command("subjects", uri=program.as_uri())["result"]
        assert subject == {"uri": program.as_uri(), "agent": "assistant"}
        for case in rpc.command("simulate", **subject)["result"]["cases"]:
            keys = {key: case[key] for key in ("faults", "route", "assume")}
            answer = rpc.command("scenarioText", **subject, **keys, name=case["case"], text=text)
            text += answer["result"]["append"]
    (tmp_path / "main.sim.toml").write_text(text)
    assert text and cli("test", tmp_path).status == 0
