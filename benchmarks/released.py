"""An earlier release, taken from git, as a baseline that runs on the same machine."""

import compileall
import subprocess
import sys
from pathlib import Path

COMMIT = "901ee5c"


def released_command(folder: Path, commit: str = COMMIT) -> list[str]:
    """Unpacks a release with its examples into `folder`, and returns its `intentlang`."""
    root = Path(__file__).parents[1]
    parts = "server", "grammar", "examples"
    archive = subprocess.check_output(["git", "archive", commit, *parts], cwd=root)
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    return [
        "/usr/bin/env",
        f"PYTHONPATH={folder / 'server'}",
        sys.executable,
        "-m",
        "intentlang_ls",
    ]
