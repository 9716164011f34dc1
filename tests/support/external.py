"""Other people's programs that tests need, fetched from conda-forge into `.tools`."""

import os
import shutil
import subprocess

import pytest

from tests.support.texts import ROOT


def missing(advice):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)


def first_of(*names):
    return next(filter(None, map(shutil.which, names)), None)


def fetched(name, versions=""):
    """The path of the program, in an environment of its own."""
    prefix = ROOT / ".tools" / name
    if not (prefix / "bin" / name).exists():
        manager = first_of("micromamba", "mamba", "conda")
        if not manager:
            missing(f"Install micromamba, so that the tests can fetch {name}.")
        channel = ["--override-channels", "-c", "conda-forge"]
        command = [manager, "create", "-qy", "-p", prefix, *channel, name + versions]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            missing(f"Install {name} in {prefix}, which failed with: {done.stderr}")
    return prefix / "bin" / name
