"""The Testing view in real VS Code."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from intentlang_ls.reports.types.tones import MARKS, Tone
from tests.editors.vscode import running_vscode
from tests.support.texts import HEADER, agent, falls_back, write_files

PROGRAM = HEADER + falls_back("a", "b") + agent("b", model="claude-haiku-4-5")
FALLBACK = PROGRAM.splitlines().index('  fallback "b"') + 1
NO_SAVING = {"testing.saveBeforeTest": False}


def scenario(name, served_by="b"):
    return (
        f'[[scenario]]\nname = "{name}"\nagent = "a"\nseed = 7\n'
        'fault = [{ on = "agent:a", error = "auth" }]\n'
        f'expect.served_by = "{served_by}"\n'
    )


@pytest.fixture(scope="module")
def vscode(tmp_path_factory):
    with running_vscode(tmp_path_factory.mktemp("vscode")) as vscode:
        yield vscode


class Explorer:
    def __init__(self, window):
        self.page, self.run_all = window.page, window.run_all_tests
        expect(self.page.locator(".testing-run-glyph").first).to_be_visible()
        window.command("Testing: Focus on Test Explorer View")
        self.rows = self.page.locator(".test-explorer .monaco-list-row")
        self.files = self.rows.filter(has_text=".sim.toml").locator(".label")

    def expect_outdated(self, name, count=1):
        expect(self.rows.filter(has_text=name).locator(".retired")).to_have_count(count)


@pytest.mark.parametrize("settings", [{}, NO_SAVING], ids=["saving", "not saving"])
def test_the_text_in_the_editor_is_what_runs(vscode, tmp_path, settings):
    write_files(tmp_path, {"a.ias": PROGRAM, "a.sim.toml": scenario("first")})
    with vscode.window(tmp_path / "a.sim.toml", settings) as window:
        explorer = Explorer(window)
        explorer.run_all("1/1")
        window.overtype(6, 1, 'expect.served_by = "a"')
        explorer.run_all("0/1")
        expect(window.editor).to_contain_text("served_by: expected a, got b")
        window.keys.press("Escape")
        window.overtype(6, 1, 'expect.served_by = "b"')
        window.keys.press("Control+End")
        window.keys.insert_text(scenario("just typed"))
        explorer.run_all("2/2")
        assert ("just typed" in (tmp_path / "a.sim.toml").read_text()) == (settings != NO_SAVING)


def test_an_undecided_scenario_is_marked_until_its_gap_is_filled(vscode, tmp_path):
    stored = scenario("quick") + 'expect.max_p95 = "5s"\n'
    write_files(tmp_path, {"a.ias": PROGRAM, "a.sim.toml": scenario("first") + stored})
    with vscode.window(tmp_path / "a.sim.toml") as window:
        explorer = Explorer(window)
        explorer.run_all("1/1")
        file = explorer.rows.filter(has_text="a.sim.toml").first
        expect(file).to_contain_text("1 undecided")
        file.locator(".monaco-tl-twistie").click()
        row = explorer.rows.filter(has_text="? quick")
        expect(row).to_contain_text("undecided")
        expect(row.locator(".codicon-testing-skipped-icon")).to_be_visible()
        window.editor.click()
        window.overtype(10, 1, 'model_latency = "1s"')
        explorer.run_all("2/2")
        expect(row).to_have_count(0)


def test_an_unsaved_profile_is_what_runs(vscode, tmp_path):
    stored = 'profile = "a.profile.toml"\n' + scenario("first") + 'expect.max_elapsed = "5s"\n'
    profile = '[provider.anthropic]\nlatency = "1s"\n'
    write_files(tmp_path, {"a.ias": PROGRAM, "a.sim.toml": stored, "a.profile.toml": profile})
    with vscode.window(tmp_path / "a.sim.toml", NO_SAVING) as window:
        explorer = Explorer(window)
        explorer.run_all("1/1")
        window.open("a.profile.toml")
        window.overtype(2, 1, 'latency = "9s"')
        explorer.expect_outdated("a.sim.toml")
        explorer.run_all("0/1")


def test_the_files_follow_the_folders_and_the_settings(vscode, tmp_path):
    for folder in ".", "gone", "moved", "old":
        write_files(tmp_path / folder, {"a.ias": PROGRAM, "a.sim.toml": scenario("first")})
    write_files(tmp_path, {"intentlang.toml": 'exclude = ["old"]'})
    with vscode.window(tmp_path / "a.sim.toml") as window:
        files = Explorer(window).files
        expect(files).to_have_text(["a.sim.toml", "gone/a.sim.toml", "moved/a.sim.toml"])
        shutil.rmtree(tmp_path / "gone")
        (tmp_path / "moved").rename(tmp_path / "new")
        expect(files).to_have_text(["a.sim.toml", "new/a.sim.toml"])
        write_files(tmp_path, {"intentlang.toml": 'exclude = ["new"]'})
        expect(files).to_have_text(["a.sim.toml", "old/a.sim.toml"])


def test_a_file_is_tested_with_no_folder_open(vscode, tmp_path):
    write_files(tmp_path, {"a.ias": PROGRAM, "a.sim.toml": scenario("first")})
    with vscode.window(tmp_path / "a.sim.toml", has_folder=False) as window:
        expect(window.page.locator('[id="status.editor.mode"]')).to_have_text("IntentLang Scenario")
        Explorer(window).run_all("1/1")


def test_a_failure_leads_to_its_cause_and_an_edit_outdates_it(vscode, tmp_path):
    stored = 'source = "my app (1)/a.ias"\n' + scenario("wrong", served_by="a")
    files = {"my app (1)/a.ias": PROGRAM, "a.sim.toml": stored}
    write_files(tmp_path, files | {"other.ias": PROGRAM, "other.sim.toml": scenario("right")})
    with vscode.window(tmp_path / "a.sim.toml") as window:
        page, explorer = window.page, Explorer(window)
        explorer.run_all("1/2")
        window.go_to(2)
        window.command("Test: Peek Output")
        peek = page.locator(".test-output-peek")
        expect(peek).to_contain_text("served_by: expected a, got b")
        expect(peek).to_contain_text("The run with seed 7")
        expect(peek.locator("table")).to_contain_text("Because of")
        peek.locator("table a", has_text=f"a.ias:{FALLBACK}").click()
        window.expect_cursor(FALLBACK, 3)

        explorer.expect_outdated(".sim.toml", 0)
        window.keys.insert_text(" ")
        explorer.expect_outdated("a.sim.toml")
        explorer.expect_outdated("other.sim.toml", 0)
        write_files(tmp_path, {"other.ias": PROGRAM + "# changed\n"})
        explorer.expect_outdated("other.sim.toml")


def test_a_scenario_that_cannot_run_loses_its_mark_and_leads_to_the_cause(vscode, tmp_path):
    stored = scenario("stop-gap") + 'degraded = ["b"]\n'
    write_files(tmp_path, {"a.ias": PROGRAM, "a.sim.toml": stored})
    with vscode.window(tmp_path / "a.sim.toml") as window:
        page, explorer = window.page, Explorer(window)
        explorer.run_all("1/1")
        row = explorer.rows.filter(has_text="stop-gap")
        if not row.count():
            explorer.rows.first.locator(".monaco-tl-twistie").click()
        expect(row).to_contain_text(f"{MARKS[Tone.DEGRADED]} stop-gap")
        write_files(tmp_path, {"a.ias": PROGRAM.replace('fallback "b"', 'fallback "gone"')})
        expect(row).to_contain_text("last run: degraded")
        expect(row).not_to_contain_text(MARKS[Tone.DEGRADED])

        explorer.run_all("0/1")
        expect(row).not_to_contain_text("degraded")
        expect(window.editor).to_contain_text('"gone"')
        window.go_to(1)
        window.command("Test: Peek Output")
        link = page.locator(".test-output-peek a", has_text=re.compile(rf"^a\.ias:{FALLBACK}$"))
        expect(link).to_be_visible()
        page.screenshot(path=tmp_path / "cause.png")
        link.click()
        window.expect_cursor(FALLBACK, 12)
