"""Finds the editors."""

import os

from tests.support.external import fetched, first_of, missing
from tests.support.texts import ROOT

VSIX = ROOT / "dist" / "intentlang.vsix"


def neovim():
    """`TEST_NVIM` names another version to try."""
    return os.environ.get("TEST_NVIM") or fetched("nvim", ">=0.11")


def code_server():
    if not VSIX.exists():
        missing("Install Node.js 20+ and run `make vsix`.")
    prefix = fetched("code-server").parents[1]
    return [prefix / "bin/node", prefix / "share/code-server/out/node/entry.js"]


def browser():
    found = first_of("chromium", "chromium-browser", "google-chrome")
    return found or missing("Install Chromium, which shows VS Code to the tests.")
