import shutil

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import eventually, running_vscode

AGENT, TARGET, EXPECT = 3, 6, 10


@pytest.fixture(scope="module")
def vscode(tmp_path_factory):
    with running_vscode(tmp_path_factory.mktemp("vscode")) as vscode:
        yield vscode


def test_a_scenario_file_is_served_as_it_is_typed(vscode, workspace):
    (workspace / "mistakes.ias").unlink()
    (workspace / "intentlang.toml").write_text('runtime = "documented"')
    with vscode.window(workspace / "main.sim.toml") as window:
        page = window.page
        window.command("Problems: Focus on Problems View")
        problems = page.locator(".markers-panel")
        window.overtype(EXPECT, 2, "expect]")
        window.overtype(AGENT, 9, "frontdesk")
        expect(problems).to_contain_text("Write `[scenario.expect]`")
        expect(problems).to_contain_text('Write `"frontdesk"`')

        window.go_to(EXPECT, 3)
        window.quick_fix("[scenario.expect]")
        expect(problems).not_to_contain_text("[scenario.expect]")

        window.overtype(AGENT, 8, " ")
        window.keys.type('"fro')
        expect(page.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text(
            "frontdesk"
        )
        window.keys.press("Enter")
        expect(window.lines.locator(".view-line", has_text='"frontdesk""')).to_have_count(0)
        expect(problems).to_contain_text("No problems")

        window.overtype(AGENT + 1, 1, 'traffic = { per_second = 1,000 for = "1s" }')
        expect(problems).to_contain_text("`1,000` is not a TOML value")
        window.quick_fix("Write `1_000,`")
        expect(problems).to_contain_text("No problems")
        window.overtype(AGENT + 1, 1, " ")
        window.keys.type("degr")
        window.keys.press("Control+Space")
        for offered in "degraded", "autoreply":
            expect(page.locator(".suggest-widget.visible .focused")).to_contain_text(offered)
            window.keys.press("Enter")
        expect(window.lines).to_contain_text('degraded = ["autoreply"]')

        window.go_to(TARGET, 15)
        window.command("Show or Focus Hover")
        expect(window.editor.locator(".monaco-hover", has_text="Hands over to")).to_be_visible()
        window.keys.press("Escape")
        page.locator(".codelens-decoration a", has_text="Dry run").first.click()
        window.expect_verdict('"technical" answers')

        window.go_to(AGENT, 12)
        window.keys.press("F2")
        expect(page.locator(".rename-box input")).to_have_value("frontdesk")
        page.locator(".rename-box input").fill("reception")
        window.keys.press("Enter")
        expect(window.lines).to_contain_text('agent = "reception"')
        window.command("File: Save All Files")
        eventually(lambda: 'agent "reception"' in (workspace / "main.ias").read_text())


def test_an_unsaved_scenario_file_follows_a_moved_folder(vscode, workspace):
    project = workspace.with_name("project")
    shutil.copytree(workspace, project / "app", ignore=shutil.ignore_patterns("*.toml"))
    path = project / "outages.sim.toml"
    path.write_text('source = "app/main.ias"\n')
    with vscode.window(path) as window:
        window.go_to(1, 1)
        window.keys.insert_text("half typed\n")
        expect(window.page.locator(".squiggly-error")).to_have_count(1)
        window.page.get_by_role("treeitem", name="app", exact=True).click()
        expect(window.page.locator(".explorer-folders-view .focused")).to_have_text("app")
        window.keys.press("F2")
        window.page.locator(".explorer-item input").fill("agents")
        window.keys.press("Enter")
        window.page.get_by_role("button", name="OK", exact=True).click()
        expect(window.lines).to_contain_text("agents/main.ias")
        window.command("File: Save All Files")
        eventually(lambda: path.read_text() == 'half typed\nsource = "agents/main.ias"\n')
