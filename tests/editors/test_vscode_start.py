"""A newcomer's first minutes in real VS Code, and blocks in Markdown."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import eventually, running_vscode
from tests.support.markdown import BROKEN, fenced
from tests.support.texts import ROOT, write_files

STARTERS = ROOT / "vscode-client" / "starters"


@pytest.fixture(scope="module")
def vscode(tmp_path_factory):
    with running_vscode(tmp_path_factory.mktemp("vscode")) as vscode:
        yield vscode


def pick(window, title):
    """Clicks an entry of the list that a command has opened."""
    window.page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()


def test_markdown_starts_the_server_only_for_a_block(vscode, tmp_path):
    guide = "# Guide\n\n1. Write this:\n\n" + fenced(BROKEN.replace("nobody", "helpr"), "   ")
    guide += "\n" + fenced('prompt "part" { content "Hi." }', "> ", "~~~")
    folder = write_files(tmp_path / "docs", {"plain.md": "# Plain\n", "guide.md": guide})
    started = tmp_path / "started"
    script = write_files(tmp_path, {"serve": f'#!/bin/sh\ntouch "{started}"\n'}) / "serve"
    script.chmod(0o755)
    write_files(folder, {".vscode/settings.json": json.dumps({"intentlang.path": str(script)})})
    with vscode.window(folder / "plain.md") as window:
        window.command("Developer: Show Running Extensions")
        expect(window.page.locator(".runtime-extensions-editor")).to_contain_text("IntentLang")
        window.command("Problems: Focus on Problems View")
        expect(window.page.locator(".markers-panel")).to_contain_text("No problems")
        expect(window.page.locator(".activitybar .codicon-test-view-icon")).to_have_count(0)
        assert not started.exists()
        window.open("guide.md")
        eventually(started.exists)

    (folder / ".vscode" / "settings.json").unlink()
    with vscode.window(folder / "guide.md") as window:
        keyword = window.lines.locator("span span", has_text=re.compile(r"^\s*prompt\s*$"))
        expect(keyword).to_have_count(3)
        window.command("Problems: Focus on Problems View")
        problems = window.page.locator(".markers-panel")
        expect(problems).to_contain_text(re.compile(r"unknown-fallback\W*Ln 11, Col 37"))
        expect(problems).to_contain_text(re.compile(r"missing-attribute\W*Ln 16, Col 3"))
        window.page.screenshot(path=tmp_path / "markdown.png")
        window.go_to(16, 3)
        window.quick_fix("Mark the block as a fragment")
        expect(problems).not_to_contain_text("missing-attribute")
        window.command("View: Revert and Close Editor")
        expect(problems).to_contain_text("No problems")


def test_the_walkthrough_leads_from_a_mistake_to_a_new_scenario(vscode, tmp_path):
    folder = write_files(tmp_path / "empty", {"notes.txt": "Nothing yet.\n"})
    with vscode.window(folder / "notes.txt") as window:
        page = window.page
        window.command("Welcome: Open Walkthrough")
        page.locator(".quick-input-box input[placeholder*='walkthrough']").fill("IntentLang")
        pick(window, "Get Started with IntentLang")
        button = page.locator(".monaco-button", has_text="Open the Sample")
        expect(button).to_be_visible()
        expect(window.panel.locator("h1")).to_contain_text("A fallback that is never used")
        page.screenshot(path=tmp_path / "walkthrough.png")
        button.click()
        expect(page.locator(".squiggly-warning")).to_have_count(1)
        panel = page.frame_locator("iframe.webview.ready[src*='intentlang']")
        verdict = panel.frame_locator("#active-frame").locator("#verdict")
        expect(verdict).to_contain_text("fails with unavailable")
        page.screenshot(path=tmp_path / "sample.png")
        window.expect_cursor(16, 3)
        window.quick_fix('on_error "fallback"')
        expect(verdict).to_contain_text('"standby" answers')
        page.screenshot(path=tmp_path / "mended.png")


def test_new_file_offers_a_program_and_adds_to_its_scenarios(vscode, tmp_path, cli):
    own = "# My own notes\n"
    files = {"main.ias": (STARTERS / "program.ias").read_text(), "main.sim.toml": own}
    folder = write_files(tmp_path / "project", files)
    with vscode.window(folder / "main.ias") as window:
        # VS Code's own New File command fails until the workbench has finished starting.
        expect(window.page.locator(".codelens-decoration a").first).to_be_visible()
        window.command("Create: New File")
        pick(window, "IntentLang Scenario")
        expect(window.page.locator(".quick-input-title")).to_have_text("New IntentLang Scenario")
        window.page.screenshot(path=tmp_path / "cases.png")
        pick(window, "one transient error")
        expect(window.page.locator(".testing-run-glyph").first).to_be_visible()
        assert (folder / "main.sim.toml").read_text().startswith(own)
        assert "1 passed" in cli("test", folder).err
        window.page.screenshot(path=tmp_path / "scenario.png")

        window.command("Create: New File")
        pick(window, "IntentLang Program")
        expect(window.page.locator(".tab.active")).to_contain_text("my-agents")
        expect(window.page.locator(".codelens-decoration a").first).to_contain_text("Dry run")
