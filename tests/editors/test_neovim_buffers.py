import os
import subprocess
import sys
from pathlib import Path

from tests.editors import installation
from tests.support.markdown import BROKEN, fenced
from tests.support.texts import ROOT


def assert_shown(script, tmp_path):
    folders = {f"XDG_{each}_HOME": str(tmp_path) for each in ("DATA", "CONFIG", "CACHE", "STATE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    bare = ["--headless", "-u", "NONE", "-i", "NONE", "-n"]
    done = subprocess.run(
        [
            installation.neovim(),
            *bare,
            "-l",
            Path(__file__).with_name(script),
            ROOT / "nvim",
        ],
        cwd=tmp_path,
        env=os.environ | folders | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode, done.stdout, "rror" in done.stderr) == (0, "shown", False), done.stderr


def test_each_unnamed_buffer_shows_its_own_diagnostics(tmp_path):
    assert_shown("unnamed.lua", tmp_path)


def test_markdown_is_served_from_its_first_block(tmp_path):
    (tmp_path / "guide.md").write_text(fenced(BROKEN), encoding="utf-8")
    assert_shown("markdown.lua", tmp_path)
