"""Compares a text with a reviewed file. `UPDATE_SNAPSHOTS=1 pytest ...` rewrites the files."""

import os


def assert_snapshot(path, text):
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8", newline="\n")
    hint = f"{path.name} is out of date: run with UPDATE_SNAPSHOTS=1, and review `git diff`"
    assert path.exists(), hint
    assert text == path.read_text(encoding="utf-8"), hint
