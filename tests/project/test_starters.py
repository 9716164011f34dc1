"""What the extension gives a newcomer does what its walkthrough says."""

import shutil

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
