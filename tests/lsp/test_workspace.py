"""Files that are not open, that change on disk, and settings."""

import shutil
from pathlib import Path
from random import Random

import pytest
from pygls.uris import to_fs_path

from tests.support.platforms import IS_WINDOWS
from tests.support.problems import Editor
from tests.support.rpc import at
from tests.support.soak import Soak
from tests.support.texts import HEADER, agent, falls_back, retries, write_files

WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
PULLING = {
    "textDocument": {"diagnostic": {}},
    "workspace": {"diagnostics": {"refreshSupport": True}},
}
WARNED = HEADER + agent("a", 'on_error "retry"')
WARNING = ["retry-without-max-retries"]
MAIN = HEADER + 'import "./team"\n' + agent("b", model="o3")
TEAM = 'package "p"\n' + falls_back("a", "b")


def changed(rpc, path, kind):
    rpc.notify(
        "workspace/didChangeWatchedFiles", {"changes": [{"uri": path.as_uri(), "type": kind}]}
    )


def test_files_that_come_change_and_go(rpc, tmp_path):
    one, two = write_files(tmp_path, {"one/a.ias": WARNED, "two/a.ias": WARNED}).glob("*/a.ias")
    rpc.initialize(one.parent, two.parent, capabilities=WATCHING)
    rpc.until(lambda: rpc.codes(one.as_uri()) == rpc.codes(two.as_uri()) == WARNING)
    assert rpc.sent("client/registerCapability")
    one.write_text(HEADER)
    changed(rpc, one, 2)
    rpc.until(lambda: rpc.codes(one.as_uri()) == [])
    new = write_files(one.parent, {"sub/new.ias": WARNED}) / "sub" / "new.ias"
    changed(rpc, new.parent, 1)
    rpc.until(lambda: rpc.codes(new.as_uri()) == WARNING)
    shutil.rmtree(new.parent)
    changed(rpc, new.parent, 3)
    rpc.until(lambda: rpc.codes(new.as_uri()) == [])
    event = {"added": [], "removed": [{"uri": two.parent.as_uri(), "name": ""}]}
    rpc.notify("workspace/didChangeWorkspaceFolders", {"event": event})
    rpc.until(lambda: rpc.codes(two.as_uri()) == [])


@pytest.mark.parametrize("has_folder", [True, False])
def test_an_imported_file_is_never_blamed_for_its_importers_names(rpc, tmp_path, has_folder):
    write_files(tmp_path, {".git/x": "", "z/main.ias": MAIN.replace("./", "../"), "team.ias": TEAM})
    rpc.initialize(*[tmp_path] * has_folder)
    rpc.open(uri := (tmp_path / "team.ias").as_uri(), TEAM)
    assert rpc.published(uri) == []


def test_closing_goes_back_to_the_disk(rpc, tmp_path):
    write_files(tmp_path, {"main.ias": MAIN, "team.ias": TEAM})
    main, team = ((tmp_path / name).as_uri() for name in ("main.ias", "team.ias"))
    rpc.initialize(tmp_path)
    rpc.open(main, MAIN.replace('"b"', '"c"'))
    rpc.open("untitled:1", WARNED)
    rpc.until(lambda: rpc.codes(team) == ["unknown-fallback"] and rpc.codes("untitled:1"))
    rpc.close(main)
    rpc.close("untitled:1")
    rpc.until(lambda: rpc.codes(team) == [] == rpc.codes("untitled:1"))


def test_without_a_watcher_saving_rechecks_imports(rpc, tmp_path):
    rpc.initialize(tmp_path)
    rpc.open(uri := (tmp_path / "main.ias").as_uri(), MAIN)
    assert rpc.published(uri)[0]["code"] == "unresolved-import"
    write_files(tmp_path, {"team.ias": TEAM})
    rpc.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
    rpc.until(lambda: rpc.codes(uri) == [])


def test_answers_use_the_clients_spelling_of_a_file(rpc, tmp_path):
    write_files(tmp_path, {"real/a.ias": WARNED})
    (tmp_path / "link").symlink_to("real")
    real, link = ((tmp_path / name / "a.ias").as_uri() for name in ("real", "link"))
    rpc.initialize(tmp_path / "real")
    rpc.until(lambda: rpc.codes(real))
    rpc.open(odd := link.replace("a.ias", "%61.ias"), WARNED)
    rpc.until(lambda: rpc.codes(odd) == WARNING and rpc.codes(real) == [])
    rpc.open(real, HEADER)
    rpc.edit(odd, (0, 0), (0, 0), "\n")
    assert rpc.published(odd)[0]["range"]["start"]["line"] == 6


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows has drives")
def test_a_drive_is_the_same_in_the_spelling_of_vs_code(rpc, tmp_path):
    saved = (write_files(tmp_path, {"a.ias": WARNED}) / "a.ias").as_uri()
    opened = saved.replace(tmp_path.drive, f"{tmp_path.drive[0].lower()}%3A", 1)
    rpc.initialize(tmp_path)
    rpc.until(lambda: rpc.codes(saved))
    rpc.open(opened, HEADER + "agent")
    assert rpc.published(opened)
    assert len(rpc.request("workspace/symbol", {"query": "system"})) == 1


def test_the_home_folder_is_not_searched(tmp_path, monkeypatch, request):
    write_files(tmp_path, {"a.ias": WARNED})
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    rpc = request.getfixturevalue("rpc")
    rpc.initialize(tmp_path)
    assert rpc.request("workspace/symbol", {"query": ""}) == []


def test_settings_are_reloaded_and_a_wrong_file_gives_one_message(rpc, tmp_path):
    settings, uri = tmp_path / "intentlang.toml", (tmp_path / "a.ias").as_uri()
    write_files(tmp_path, {"a.ias": WARNED, "intentlang.toml": "exlude = []"})
    rpc.initialize(tmp_path, capabilities=WATCHING)
    rpc.until(lambda: rpc.sent("window/showMessage"))
    rpc.open(uri, WARNED)
    assert rpc.published(uri)[0]["severity"] == 2
    settings.write_text('rules.retry-without-max-retries = "error"')
    changed(rpc, settings, 2)
    assert rpc.published(uri)[0]["severity"] == 1
    settings.write_text('exclude = ["a.ias"]')
    changed(rpc, settings, 2)
    assert rpc.published(uri) == []
    (message,) = rpc.sent("window/showMessage")
    assert 'Did you mean "exclude"? The defaults apply.' in message["message"]


def test_each_hint_has_a_setting(rpc):
    rpc.answers["workspace/configuration"] = [{"inlayHints": {"worstCase": False}}]
    rpc.initialize(capabilities={"workspace": {"configuration": True}})
    rpc.open("untitled:1", HEADER + falls_back("a", "b") + falls_back("b", "c") + agent("c"))
    rpc.until(lambda: rpc.sent("workspace/configuration"))
    params = {"textDocument": {"uri": "untitled:1"}, "range": {"start": at(0, 0), "end": at(99, 0)}}
    assert [each["label"] for each in rpc.request("textDocument/inlayHint", params)] == ["→ c"]
    settings = {
        "intentlang": {"inlayHints": {"fallbackChain": False}, "codeLens": {"enable": False}}
    }
    rpc.notify("workspace/didChangeConfiguration", {"settings": settings})
    assert (
        rpc.request("textDocument/inlayHint", params)
        == []
        == rpc.request("textDocument/codeLens", params)
    )


def test_a_client_that_pulls_is_never_pushed_to(rpc, tmp_path):
    write_files(tmp_path, {"main.ias": MAIN, "team.ias": TEAM})
    main, team = ((tmp_path / name).as_uri() for name in ("main.ias", "team.ias"))
    assert rpc.initialize(tmp_path, capabilities=PULLING)["diagnosticProvider"]
    rpc.open(main, MAIN.replace('"b"', '"c"'))
    rpc.until(lambda: rpc.sent("workspace/diagnostic/refresh"))
    (report,) = rpc.request("workspace/diagnostic", {"previousResultIds": []})["items"]
    assert (report["uri"], report["items"][0]["code"]) == (team, "unknown-fallback")
    asked = {"textDocument": {"uri": team}, "previousResultId": report["resultId"]}
    assert rpc.request("textDocument/diagnostic", asked)["kind"] == "unchanged"
    rpc.edit(main, (3, 7), (3, 8), "b")
    assert rpc.request("textDocument/diagnostic", asked)["items"] == []
    known = [{"uri": team, "value": report["resultId"]}]
    assert (
        rpc.request("workspace/diagnostic", {"previousResultIds": known})["items"][0]["items"] == []
    )
    assert rpc.diagnostics == {}


def test_the_history_gives_a_hint(rpc, project, cli):
    text = HEADER + retries("a", 1)
    folder = project({"a.ias": text, "log": '{"agent": "a", "error": "429"}\n' * 2})
    rpc.initialize(folder, capabilities=WATCHING)
    rpc.open(uri := (folder / "a.ias").as_uri(), text)
    assert rpc.published(uri) == []
    cli("history", "import", "log")
    changed(rpc, folder / ".intentlang" / "failures.jsonl", 1)
    (hint,) = rpc.published(uri)
    assert hint["severity"] == 3 and "rate_limit in 2 real failures" in hint["message"]


def test_the_command_returns_what_the_command_line_prints(rpc, example, cli):
    rpc.initialize()
    faults = [{"on": "provider:anthropic", "error": "auth"}]
    result = rpc.command(
        "simulate", uri=(example / "main.ias").as_uri(), agent="frontdesk", faults=faults
    )
    flags = "--agent", "frontdesk", "--fault", "provider:anthropic=auth", "--output-format", "json"
    del result["result"]["parts"]
    assert result["result"] == cli("simulate", example / "main.ias", *flags).json


def test_a_plain_editor_chooses_a_case_and_gets_a_report(rpc, example):
    rpc.answers["window/showMessageRequest"] = {"title": "a hang"}
    rpc.initialize(example, capabilities={"window": {"showDocument": {"support": True}}})
    rpc.command("dryRunWith", uri=(example / "main.ias").as_uri(), agent="standby")
    report = Path(to_fs_path(rpc.sent("window/showDocument")[0]["uri"]))
    assert '**"autoreply" answers after 10s' in report.read_text("utf-8")
    rpc.notify("exit")
    rpc.process.wait(30)
    assert not report.exists()


@pytest.mark.slow
def test_scenarios_are_listed_run_and_added_to(rpc, example):
    rpc.initialize(example)
    path = example / "main.sim.toml"
    argument = {
        "agent": "triage",
        "faults": ["agent:triage=auth"],
        "name": "new",
        "text": path.read_text(),
    }
    added = rpc.command("scenarioText", uri=(example / "main.ias").as_uri(), **argument)["result"]
    path.write_text(path.read_text() + added["append"].replace("attempts = 3", "attempts = 1"))
    assert rpc.command("listScenarios", uri=added["uri"])["result"][-1]["name"] == "new"
    (report,) = rpc.command("runScenarios", uri=added["uri"], names=["new"])["result"]
    assert report["mismatches"] == [{"key": "attempts", "expected": "1", "actual": "3"}]


@pytest.mark.parametrize("pulls", [False, True])
@pytest.mark.slow
def test_a_soak_ends_with_the_findings_of_a_fresh_check(rpc, example, pulls):
    soak = Soak(Editor(rpc, example, pulls=pulls), Random(3))
    soak.run(600)
    live, fresh = soak.live_and_fresh()
    assert live == fresh != []


def test_a_mark_that_the_editor_hides_is_reported_and_removed(rpc, tmp_path):
    path = write_files(tmp_path, {"main.ias": "\ufeff" + HEADER}) / "main.ias"
    rpc.initialize(tmp_path)
    rpc.open(uri := path.as_uri(), HEADER)
    rpc.until(lambda: rpc.codes(uri) == ["file-encoding"])
    place = {"textDocument": {"uri": uri}, "range": {"start": at(0, 0), "end": at(0, 0)}}
    actions = rpc.request("textDocument/codeAction", place | {"context": {"diagnostics": []}})
    rpc.request("workspace/executeCommand", actions[0]["command"])
    assert path.read_bytes() == HEADER.encode()
    rpc.until(lambda: rpc.codes(uri) == [])
