"""Finds the editors, fetching them from conda-forge where a package manager is at hand."""

import os
import shutil
import subprocess

import pytest

from tests.support.texts import ROOT

PREFIX = ROOT / ".tools" / "editors"
VSIX = ROOT / "dist" / "intentlang.vsix"
_PACKAGES = ["nvim>=0.11", "code-server"]


def missing(advice):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)


def _first_of(*names):
    return next(filter(None, map(shutil.which, names)), None)


def _fetched(name):
    if not (PREFIX / "bin" / name).exists():
        manager = _first_of("micromamba", "mamba", "conda")
        if not manager:
            missing(f"Install micromamba, so that the tests can fetch {name}.")
        channel = ["--override-channels", "-c", "conda-forge"]
        command = [manager, "create", "-qy", "-p", PREFIX, *channel, *_PACKAGES]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            missing(f"Install {name} in {PREFIX}, which failed with: {done.stderr}")
    return PREFIX / "bin" / name


def neovim():
    """`TEST_NVIM` names another version to try."""
    return os.environ.get("TEST_NVIM") or _fetched("nvim")


def code_server():
    if not VSIX.exists():
        missing("Install Node.js 20+ and run `make vsix`.")
    _fetched("code-server")
    return [PREFIX / "bin/node", PREFIX / "share/code-server/out/node/entry.js"]


def browser():
    found = _first_of("chromium", "chromium-browser", "google-chrome")
    return found or missing("Install Chromium, which shows VS Code to the tests.")
