import json
import re
import tomllib

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import eventually, running_vscode
from tests.support.texts import HEADER, agent, falls_back, retries, write_files

FRONTDESK, RETRIES, STANDBY, PIPELINE = 11, 26, 32, 49


@pytest.fixture(scope="module")
def vscode(tmp_path_factory):
    with running_vscode(tmp_path_factory.mktemp("vscode")) as vscode:
        yield vscode


def test_mistakes_quick_fix_and_rename(vscode, workspace):
    # With `python -m`, the server would import this in place of its own.
    (workspace / "lark.py").write_text("raise SystemExit(1)")
    with vscode.window(workspace / "mistakes.ias") as window:
        page = window.page
        expect(page.locator(".squiggly-error").first).to_be_attached()
        window.command("Problems: Focus on Problems View")
        problems = page.locator(".markers-panel")
        for rule in "missing-fallback", "unknown-fallback", "without-max-retries", "fallback-cycle":
            expect(problems).to_contain_text(rule)

        window.go_to(14, 14)
        window.quick_fix('Replace with "no-backup"')
        expect(problems).not_to_contain_text("unknown-fallback")

        window.open("teams.ias")
        window.go_to(10, 9)
        window.keys.press("F2")
        page.locator(".rename-box input").fill("invoices")
        window.keys.press("Enter")
        expect(window.lines).to_contain_text('agent "invoices"')
        window.command("File: Save All Files")
        for name, text in {
            "teams.ias": 'agent "invoices" {',
            "main.ias": 'delegate to agent "invoices"',
            "main.sim.toml": 'route = { triage = "invoices" }',
        }.items():
            eventually(lambda name=name, text=text: text in (workspace / name).read_text())


def test_the_panel_follows_unsaved_edits_and_saves_scenarios(vscode, workspace):
    with vscode.window(workspace / "main.ias") as window:
        panel = window.panel
        window.page.locator(".codelens-decoration a").first.click()
        # A case's route is its own, so the others go the way that the command line takes.
        panel.get_by_role("button", name="skill find-invoice down").click()
        expect(panel.get_by_label("Route of triage")).to_have_value("billing")
        panel.get_by_role("button", name="healthy").click()
        window.expect_verdict('"technical" answers')
        expect(panel.locator("#route-triage option:checked")).to_have_text("the first: technical")

        panel.get_by_role("button", name="provider anthropic down").click()
        window.expect_verdict('"standby" answers after 7s and 5 attempts.')
        expect(panel.locator(".names span")).to_have_text(["frontdesk", "triage", "standby"])
        expect(panel.locator(".edge.taken")).to_have_count(2)

        def second_wait_is_twice_as_wide():
            measure = "all => all.map(each => each.getBoundingClientRect().width)"
            widths = panel.locator(".shape.wait").evaluate_all(measure)
            return len(widths) == 2 and 0 < widths[1] == pytest.approx(2 * widths[0], abs=1)

        eventually(second_wait_is_twice_as_wide)

        panel.locator(".trace tr", has_text="Gives up").get_by_role("button").press("Enter")
        window.expect_cursor(RETRIES, 3)
        window.overtype(RETRIES, 15, "4")
        window.expect_verdict('"standby" answers after 21s and 7 attempts.')
        expect(panel.locator(".shape.wait")).to_have_count(4)
        window.overtype(RETRIES, 15, "four")
        window.expect_verdict(f"with 1 error, at mon équipe/main.ias:{RETRIES}:15")
        window.overtype(RETRIES, 15, "2")

        panel.get_by_label("Environment").select_option("prod")
        window.expect_verdict("after 12s and 6 attempts")
        panel.get_by_label("Error").select_option("auth")
        panel.get_by_label("Runtime").select_option("guarded")
        window.expect_verdict("after 2s and 3 attempts")
        panel.get_by_label("Times").fill("often")
        window.expect_verdict("Times must be a whole number")
        expect(panel.get_by_label("Times")).to_have_attribute("aria-invalid", "true")
        panel.get_by_label("Times").fill("1")
        window.expect_verdict("after 2s and 3 attempts")

        panel.get_by_role("button", name="Save as scenario").click()
        window.page.locator(".quick-input-box input").fill("from the panel")
        window.keys.press("Enter")
        window.expect_notice("Added the scenario to main.sim.toml")
        saved = tomllib.loads((workspace / "main.sim.toml").read_text())["scenario"][-1]
        assert (saved["name"], saved["runtime"], saved["expect"]["max_elapsed"]) == (
            "from the panel",
            "guarded",
            "3s",
        )
        assert saved["fault"] == [{"on": "provider:anthropic", "error": "auth", "times": 1}]

        window.dry_run(PIPELINE)
        expect(panel.locator("h1")).to_have_text("Dry run of pipeline weekly-report")
        panel.get_by_label("Chance").fill("50%")
        panel.get_by_role("button", name="Forecast").click()
        panel.get_by_label("Runs", exact=True).fill("1,500")
        window.expect_verdict("of 1,500 runs get a full answer")
        expect(panel.locator(".histogram .bad").first).to_be_visible()
        panel.get_by_role("button", name="Show a failing run").click()
        window.expect_verdict("The request fails with")
        panel.get_by_role("button", name="Back to the forecast").click()
        window.expect_verdict("of 1,500 runs get a full answer")
        panel.get_by_role("button", name="One request").click()
        panel.get_by_role("button", name="skill find-invoice down").click()
        panel.get_by_role("button", name="Forecast").click()
        expect(panel.get_by_label("Fault on")).to_have_value("skill:find-invoice")


def test_a_degraded_answer_is_never_shown_as_a_full_one(vscode, workspace):
    with vscode.window(workspace / "main.ias") as window:
        panel = window.panel
        window.dry_run(STANDBY)
        window.expect_verdict("The answer is degraded")
        expect(panel.locator(".cases .current")).to_contain_text("◐degradedautoreply")
        expect(panel.locator(".node.degraded")).to_contain_text("autoreply")

        window.dry_run(FRONTDESK)
        expect(panel.locator("h1")).to_contain_text("frontdesk")
        panel.get_by_role("button", name="provider anthropic down").click()
        expect(panel.locator(".banner.degraded")).to_contain_text("On AgentSpec this request fails")
        expect(panel.locator(".banner.good")).not_to_contain_text("On AgentSpec")
        panel.get_by_role("button", name="More options").click()
        panel.get_by_label("Stop-gap agents").fill("standby, autoreply")
        expect(panel.locator(".banner.degraded")).to_contain_text('"standby" answers')
        expect(panel.locator(".node.degraded")).to_contain_text("standby")
        expect(panel.locator(".shape.call.degraded")).to_have_count(1)
        expect(panel.locator(".legend")).to_contain_text("degraded answer")
        expect(panel.locator("#result .good")).to_have_count(0)

        panel.get_by_role("button", name="Forecast").click()
        panel.locator("#fault-0-from").fill("20s")
        panel.locator("#fault-0-until").fill("30s")
        panel.get_by_label("Traffic").fill("2/s,1m")
        expect(panel.locator(".periods")).to_have_text(
            "provider:anthropic=unavailable, from 20s until 30s"
        )
        expect(panel.locator(".axis .period")).to_have_count(2)
        for name in r"^\d+ degraded, 2\ds\.", r"^degraded: \d+\.", r"^model:.* unavailable: ":
            count = panel.get_by_role("button", name=re.compile(name)).first
            count.press("Enter")
            window.expect_verdict("The answer is degraded")
            expect(panel.locator(".tick").first).to_have_text(re.compile(r"^[12]\d"))
            expect(panel.get_by_role("button", name="Back to the forecast")).to_be_focused()
            window.keys.press("Enter")
            expect(count).to_be_focused()


def test_a_forecast_is_shown_cancelled_traced_and_saved(vscode, workspace):
    with vscode.window(workspace / "main.ias") as window:
        panel, box = window.panel, window.page.locator(".quick-input-widget")
        window.open("main.sim.toml")
        window.go_to(1)
        window.keys.insert_text("# mine\n")
        window.open("main.ias")
        window.dry_run(RETRIES)
        panel.get_by_role("button", name="Forecast").click()
        expect(panel.locator(".form")).to_contain_text("This forecast has no fault.")
        expect(panel.get_by_label("Profile")).to_have_value("prod.profile.toml")
        window.expect_verdict(
            "runs get a full answer"
        )  # Until then, "Stop" would stop that forecast.
        panel.get_by_label("Runs", exact=True).fill("1000000")
        expect(panel.get_by_label("Progress of the run")).to_have_attribute(
            "value", re.compile("^0")
        )
        panel.get_by_role("button", name="Stop").click()
        window.expect_verdict("Stopped")
        panel.get_by_label("Runs", exact=True).fill("")
        panel.get_by_label("Traffic").fill("20/s,30s")
        window.expect_verdict("requests get a full answer")
        expect(panel.locator("#progress")).to_be_hidden()
        expect(panel.locator(".outcomes")).to_contain_text("served by technical")
        expect(panel.locator(".load")).to_contain_text("refused by a limit")
        expect(panel.locator(".answers tbody tr")).to_contain_text(["full", "degraded", "failed"])
        expect(panel.locator(".causes")).to_contain_text("rate_limit")
        expect(panel.locator("section", has_text="Cost of a request")).to_contain_text("$0.0")
        panel.get_by_role("button", name="Compare runtimes").click()
        expect(panel.locator(".comparison thead")).to_contain_text("documentedguarded")

        panel.get_by_role("button", name="Save as scenario").click()
        box.locator("input[type=text]").fill("at the peak")
        window.keys.press("Enter")
        expect(box).to_contain_text("State the objective")
        box.locator("input[type=text]").fill("min_ful_rate=0.999")
        window.keys.press("Enter")
        expect(box).to_contain_text("min_full_rate")
        box.locator("input[type=text]").fill("min_full_rate=99.9 max_p95=20s")
        window.keys.press("Enter")
        window.expect_notice("It is not saved yet")
        assert "at the peak" not in (workspace / "main.sim.toml").read_text()
        window.notices.get_by_role("button", name="Save File").click()
        eventually(lambda: "at the peak" in (workspace / "main.sim.toml").read_text())
        saved = tomllib.loads((workspace / "main.sim.toml").read_text())["scenario"][-1]
        assert saved["expect"] == {"min_full_rate": 0.999, "max_p95": "20s"}
        assert (saved["profile"], saved["traffic"]["per_second"]) == ("prod.profile.toml", 20)

        panel.get_by_role("button", name="Show a failing run").click()
        window.expect_verdict("The request fails with rate_limit")
        panel.get_by_title("prod.profile.toml:").first.click()
        expect(window.lines).to_contain_text("per_minute = 600")

        window.rename_file("prod.profile.toml", "peak.profile.toml")
        expect(panel.get_by_label("Profile")).to_have_value("peak.profile.toml")
        expect(panel.get_by_title("peak.profile.toml:").first).to_be_visible()


def test_an_objective_that_rests_on_a_guess_is_neither_green_nor_red(vscode, tmp_path):
    write_files(tmp_path, {"a.ias": HEADER + retries("a", 3)})
    with vscode.window(tmp_path / "a.ias") as window:
        panel = window.panel
        window.dry_run(3)
        panel.get_by_role("button", name="Forecast").click()
        window.expect_verdict("100% of 2,000 runs")
        expect(panel.locator("#verdict .banner.undecided")).to_contain_text("Nothing can fail")

        panel.locator("#keep-fault").click()
        panel.get_by_label("Chance").fill("20%")
        panel.get_by_label("p95 ≤").fill("20s")
        window.expect_verdict("The objective is undecided: p95.")
        expect(panel.locator("#verdict .banner.undecided")).to_be_visible()
        expect(panel.locator("#verdict")).not_to_contain_text(re.compile("max_p95|model_latency"))
        panel.locator("#verdict").get_by_role("button", name="Model call").click()
        expect(panel.get_by_label("Model call")).to_be_focused()
        window.keys.insert_text("1s")
        window.expect_verdict("It meets the objective.")


def test_a_strategy_for_a_missed_objective_is_applied_and_undone(vscode, tmp_path):
    write_files(tmp_path, {"a.ias": HEADER + agent("a"), "b.ias": HEADER + agent("b")})
    with vscode.window(tmp_path / "a.ias") as window:
        panel = window.panel
        window.dry_run(3)
        panel.get_by_label("Chance").fill("20%")
        panel.get_by_role("button", name="Forecast").click()
        panel.get_by_label("Full answers ≥").fill("95")
        window.expect_verdict("It misses the objective: Full answers.")

        def apply_the_best():
            panel.get_by_role("button", name="Find a strategy").press("Enter")
            expect(panel.locator(".candidates")).to_be_visible()
            expect(panel.get_by_role("button", name="Find a strategy")).to_be_focused()
            panel.get_by_role("button", name="Apply").first.dblclick()
            window.expect_verdict("It meets the objective.")
            expect(window.lines.get_by_text("max_retries")).to_have_count(1)
            expect(window.notices.locator(".codicon-error")).to_have_count(0)

        def expect_it_undone():
            window.expect_verdict("It misses the objective")
            expect(window.lines).not_to_contain_text("max_retries")
            expect(panel.locator(".applied")).to_have_count(0)

        apply_the_best()
        panel.get_by_role("button", name="Undo").click()
        expect_it_undone()
        apply_the_best()
        window.go_to(1)
        window.keys.press("Control+z")
        expect_it_undone()
        assert (tmp_path / "a.ias").read_text() == HEADER + agent("a")

        apply_the_best()
        window.go_to(1)
        window.open("b.ias")
        window.dry_run(3)
        expect(panel.locator("h1")).to_have_text("Dry run of agent b")
        panel.get_by_role("button", name="Forecast").click()
        expect(panel.get_by_role("button", name="Find a strategy")).to_be_visible()
        expect(panel.get_by_role("button", name="Undo")).to_have_count(0)

        panel.get_by_role("button", name="Create a starter").click()
        expect(panel.get_by_label("Profile")).to_have_value("b.profile.toml")
        expect(panel.locator("#verdict .banner.undecided")).to_contain_text("only a PLACEHOLDER")


def test_a_custom_outage_outlives_renames_other_agents_and_a_reload(vscode, tmp_path):
    write_files(tmp_path, {"a.ias": HEADER + agent("a") + agent("b")})
    # The address names a file to open, and by default VS Code then restores no other editor.
    with vscode.window(tmp_path / "a.ias", {"window.restoreWindows": "preserve"}) as window:
        panel = window.panel
        window.dry_run(3)
        panel.get_by_label("Fault on").select_option("agent:a")
        panel.get_by_role("button", name="More options").click()
        panel.get_by_label("Delay").fill("7s")
        panel.get_by_role("button", name="Fewer options").click()
        window.expect_verdict("after 8s")

        def expect_the_outage():
            expect(panel.locator("h1")).to_have_text("Dry run of agent front")
            expect(panel.get_by_label("Fault on")).to_have_value("agent:front")
            expect(panel.locator(".chip")).to_have_text("Delay: 7s")
            window.expect_verdict("after 8s")

        window.go_to(3, 8)
        window.keys.press("Delete")
        window.keys.insert_text("front")
        expect_the_outage()
        panel.get_by_label("Agent or pipeline").select_option("agent b")
        expect(panel.locator("h1")).to_have_text("Dry run of agent b")
        window.dry_run(3)
        expect_the_outage()
        window.command("File: Save All Files")
        eventually(lambda: "front" in (tmp_path / "a.ias").read_text())
        window.reload()
        expect_the_outage()


def test_names_stay_text_and_a_first_scenario_makes_its_file(vscode, tmp_path):
    name = "<img src=x onerror=document.body.remove()>"
    write_files(tmp_path, {"a.ias": HEADER + falls_back("a", name) + agent(name)})
    with vscode.window(tmp_path / "a.ias") as window:
        panel = window.panel
        window.dry_run(3)
        window.expect_verdict("The request fails")
        for part in ".names", ".graph", ".trace", ".cases", ".form":
            expect(panel.locator(part)).to_contain_text(name)
        expect(panel.locator("img")).to_have_count(0)
        policy = panel.locator("meta[http-equiv]").get_attribute("content")
        assert policy.startswith("default-src 'none'") and not re.search("unsafe|http", policy)

        panel.get_by_role("button", name="Save as scenario").click()
        expect(window.page.locator(".quick-input-box input")).to_have_value(
            "a: provider openai down"
        )
        window.keys.press("Enter")
        window.expect_notice("Added the scenario to a.sim.toml")
        assert 'outcome = "failure"' in (tmp_path / "a.sim.toml").read_text()


def test_scenarios_run_from_the_gutter_and_the_testing_view(vscode, workspace):
    path = workspace / "main.sim.toml"
    path.write_text(path.read_text().replace('served_by = "technical"', 'served_by = "billing"'))
    with vscode.window(path) as window:
        page = window.page
        page.locator(".testing-run-glyph").first.click()
        expect(window.editor).to_contain_text(
            'Decided at 6s in triage: Hands over to "technical". served_by: expected billing'
        )
        window.command("Testing: Focus on Test Explorer View")
        window.run_all_tests("7/8")
        page.locator(".test-explorer .monaco-list-row", has_text="forecast.sim.toml").click()
        storm = page.locator(".test-explorer .monaco-list-row", has_text="a retry storm")
        expect(storm).to_contain_text(re.compile(r"◐ a retry storm.*[\d.]+% degraded"))


def test_without_python_it_says_what_to_do_and_recovers(vscode, workspace):
    def configure(settings):
        write_files(workspace, {".vscode/settings.json": json.dumps(settings)})

    configure({"intentlang.python": "/no/python"})
    with vscode.window(workspace / "mistakes.ias") as window:
        window.expect_notice("/no/python, which is not Python 3.11 or newer")
        expect(window.notices.get_by_role("button", name="Open Setting").first).to_be_visible()
        configure({})
        lenses = window.page.locator(".codelens-decoration a")
        expect(lenses.first).to_be_visible()
        window.command("IntentLang: Restart Server")
        window.dry_run(4)
        window.expect_verdict("Cannot run a program with")
        configure({"intentlang.codeLens.enable": False})
        window.go_to(1)
        expect(lenses).to_have_count(0)


def test_an_untrusted_workspace_chooses_no_program(vscode, workspace):
    script = workspace / "chosen.sh"
    settings = f'{{"intentlang.python": "{script}", "intentlang.path": "{script}"}}'
    write_files(
        workspace, {".vscode/settings.json": settings, script.name: '#!/bin/sh\ntouch "$0.ran"'}
    )
    script.chmod(0o755)
    trust = {"security.workspace.trust.enabled": True}
    with vscode.window(workspace / "mistakes.ias", trust) as window:
        expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
        expect(window.page.locator(".squiggly-error").first).to_be_attached()
        assert not (workspace / "chosen.sh.ran").exists()


def test_the_debug_level_makes_the_servers_log_verbose(vscode, workspace):
    with vscode.window(workspace / "mistakes.ias") as window:
        page = window.page
        expect(page.locator(".squiggly-error").first).to_be_attached()
        window.choose("Developer: Set Log Level", "IntentLang", "Debug")
        window.command("IntentLang: Restart Server")
        window.command("IntentLang: Show Log")
        expect(page.locator(".output-view .view-lines")).to_contain_text(
            re.compile(r"DEBUG\sHandled")
        )
