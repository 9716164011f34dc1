"""The Problems view and the inlay hints follow the files."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import running_vscode
from tests.support.texts import HEADER, agent, falls_back, retries, write_files

MAIN = HEADER + 'import "./team"\n' + falls_back("a", "b", model="o3")
WARNING = "retry-without-max-retries"


@pytest.fixture(scope="module")
def vscode(tmp_path_factory):
    with running_vscode(tmp_path_factory.mktemp("vscode")) as vscode:
        yield vscode


def team(*declarations):
    return 'package "p" version "1" lang "3.0"\n' + "".join(declarations)


def problems_of(window):
    window.command("Problems: Focus on Problems View")
    return window.page.locator(".markers-panel")


def test_problems_follow_moves_encodings_and_settings(vscode, tmp_path):
    files = {"main.ias": MAIN, "team.ias": team(agent("b", 'on_error "retry"'))}
    folder = write_files(tmp_path / "project", files)
    with vscode.window(folder / "team.ias") as window:
        problems = problems_of(window)
        expect(problems).to_contain_text(WARNING)
        (folder / "team.ias").rename(tmp_path / "away.ias")
        expect(problems).to_contain_text("unresolved-import")
        expect(problems).not_to_contain_text(WARNING)

        (tmp_path / "away.ias").rename(folder / "team.ias")
        expect(problems).to_contain_text(WARNING)
        window.command("View: Close All Editors")
        (folder / "team.ias").unlink()
        (folder / "main.ias").write_text(HEADER)
        expect(problems).to_contain_text("No problems")

        write_files(tmp_path, {"project/old.ias": b"# caf\xe9", "intentlang.toml": "exlude = []"})
        expect(problems).to_contain_text("Not UTF-8")
        expect(problems).to_contain_text("invalid-settings")


def test_hints_follow_another_file_and_the_history(vscode, tmp_path):
    log = '{"agent": "a", "error": "429"}\n' * 2
    files = {"main.ias": MAIN, "team.ias": team(retries("b", 1)), "log": log, "intentlang.toml": ""}
    folder = write_files(tmp_path / "project", files)
    command = [sys.executable, "-m", "intentlang_ls", "history", "import", "log"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with vscode.window(folder / "main.ias") as window:
        expect(window.lines).to_contain_text("up to 3 attempts")
        (folder / "team.ias").write_text(team(retries("b", 3)))
        expect(window.lines).to_contain_text("up to 5 attempts")

        problems = problems_of(window)
        expect(problems).to_contain_text("recurring-failure")
        shutil.rmtree(folder / ".intentlang")
        expect(problems).not_to_contain_text("recurring-failure")
