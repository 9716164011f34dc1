import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors import installation
from tests.support.texts import ROOT


@pytest.mark.parametrize(
    "tour", ["editing", "dry_run", "forecast", "undecided", "strategy", "stored_scenario", "set_up"]
)
def test_neovim(tour, workspace, tmp_path):
    folders = {f"XDG_{each}_HOME": str(tmp_path) for each in ("DATA", "CONFIG", "CACHE", "STATE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = Path(__file__).with_name("neovim.lua")
    bare = ["--headless", "-u", "NONE", "-i", "NONE", "-n"]
    done = subprocess.run(
        [installation.neovim(), *bare, "-l", script, ROOT / "nvim", tour],
        cwd=workspace,
        env=os.environ | folders | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode, done.stdout) == (0, "toured"), done.stderr
    assert "rror" not in done.stderr and "deprecated" not in done.stderr
