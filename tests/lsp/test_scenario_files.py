import pytest

from tests.support.rpc import at
from tests.support.texts import HEADER, agent, write_files

SCENARIO = '[[scenario]]\nname = "😀"\nagent = "desk"\nexpect = { outcome = "success" }\n'
PROGRAM = f"{HEADER}\n{agent('desk')}"
PULLING = {
    "textDocument": {"diagnostic": {}},
    "workspace": {"diagnostics": {"refreshSupport": True}},
}


@pytest.fixture
def project(tmp_path):
    files = {
        "main.ias": PROGRAM,
        "main.sim.toml": SCENARIO,
        "a.profile.toml": "agent.desk.down = 0",
    }
    return write_files(tmp_path, files)


def opened(rpc, path, text=None):
    rpc.open(path.as_uri(), path.read_text() if text is None else text, "toml")
    return path.as_uri()


def ask(rpc, method, uri, line=0, column=0, **more):
    params = {"textDocument": {"uri": uri}, "position": at(line, column), **more}
    return rpc.request(f"textDocument/{method}", params)


def place_of(text, word):
    before = text[: text.index(word)]
    return before.count("\n"), len(before.rpartition("\n")[2])


def edits_in(result, uri):
    return [(each["range"]["start"], each["newText"]) for each in result["changes"].get(uri, [])]


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("has_folder", [True, False])
def test_findings_follow_the_typing_and_go_with_the_buffer(rpc, project, saved_as, has_folder):
    rpc.initialize(*[project][:has_folder])
    uri = opened(rpc, project / "main.sim.toml", saved_as(SCENARIO))
    assert rpc.published(uri) == []
    rpc.edit(uri, (1, 11), (1, 99), " x")
    rpc.edit(uri, (2, 12), (2, 13), "c")
    assert [(each["code"], each["range"]["start"]) for each in rpc.published(uri)] == [
        ("invalid-toml", at(1, 12)),
        ("invalid-scenario", at(2, 8)),
    ]
    rpc.close(uri)
    rpc.until(lambda: rpc.diagnostics[uri] == [])


def test_findings_follow_an_unsaved_program(rpc, project):
    rpc.initialize(project)
    scenarios, profile = (opened(rpc, project / n) for n in ("main.sim.toml", "a.profile.toml"))
    program = opened(rpc, project / "main.ias")
    line, column = place_of(PROGRAM, "desk")
    rpc.edit(program, (line, column), (line, column), "front")
    rpc.until(lambda: rpc.codes(scenarios) == ["invalid-scenario"])
    rpc.until(lambda: rpc.codes(profile) == ["unused-profile-table"])
    rpc.close(program)
    rpc.until(lambda: not rpc.codes(scenarios) and not rpc.codes(profile))


@pytest.mark.slow
def test_findings_and_runs_follow_the_profile_saved_or_not(rpc, project):
    rpc.initialize(project)
    uri = opened(rpc, project / "main.sim.toml", f'profile = "a.profile.toml"\n{SCENARIO}')
    assert rpc.published(uri) == []
    (project / "a.profile.toml").write_text("agent.desk.down = 22")
    rpc.until(lambda: rpc.codes(uri))
    opened(rpc, project / "a.profile.toml", "agent.desk.down = 1")
    rpc.until(lambda: not rpc.codes(uri))
    [report] = rpc.command("runScenarios", uri=uri)["result"]
    assert report["status"] == "failed"


def test_a_client_that_pulls_is_told_when_to(rpc, project):
    rpc.initialize(project, capabilities=PULLING)
    uri = opened(rpc, project / "main.sim.toml")
    assert ask(rpc, "diagnostic", uri)["items"] == []
    (project / "main.ias").unlink()
    changes = [{"uri": (project / "main.ias").as_uri(), "type": 3}]
    rpc.notify("workspace/didChangeWatchedFiles", {"changes": changes})
    rpc.until(lambda: rpc.sent("workspace/diagnostic/refresh"))
    [found] = ask(rpc, "diagnostic", uri)["items"]
    assert "cannot be read" in found["message"]


def test_a_pull_that_overtakes_the_first_check_is_followed_up(rpc, project):
    rpc.initialize(project, capabilities=PULLING)
    uri = opened(rpc, project / "main.sim.toml")
    assert ask(rpc, "diagnostic", uri)["items"] == []
    (project / "main.ias").unlink()
    rpc.until(lambda: rpc.sent("workspace/diagnostic/refresh"))
    assert ask(rpc, "diagnostic", uri)["items"]


def test_completion_hover_definition_and_fix(rpc, project):
    literals = {"codeAction": {"codeActionLiteralSupport": {}}}
    rpc.initialize(project, capabilities={"textDocument": literals})
    uri = opened(rpc, project / "main.sim.toml", SCENARIO + "rnus = 2")
    [item] = ask(rpc, "completion", uri, 2, 10)["items"]
    assert item["textEdit"] == {"range": {"start": at(2, 9), "end": at(2, 13)}, "newText": "desk"}
    assert 'agent "desk"' in ask(rpc, "hover", uri, 2, 10)["contents"]["value"]
    [place] = ask(rpc, "definition", uri, 2, 10)
    assert place["range"]["start"] == at(*place_of(PROGRAM, '"desk"'))
    line = {"start": at(4, 7), "end": at(4, 7)}
    [fix] = ask(rpc, "codeAction", uri, range=line, context={"diagnostics": []})
    assert edits_in(fix["edit"], uri) == [(at(4, 0), "runs")]


@pytest.mark.parametrize("command", ["our.panel", None])
def test_the_lens_is_for_clients_with_a_panel(rpc, project, command):
    rpc.initialize(project, initializationOptions={"dryRunCommand": command})
    uri = opened(rpc, project / "main.sim.toml", SCENARIO + "half")
    found = [
        (e["command"]["command"], e["command"]["arguments"]) for e in ask(rpc, "codeLens", uri)
    ]
    assert found == ([("intentlang.openScenario", [{"uri": uri, "name": "😀"}])] if command else [])


def test_it_is_never_taken_for_a_program(rpc, project):
    rpc.initialize(project)
    uri = opened(rpc, project / "main.sim.toml")
    copy = uri.replace("file:", "git:") + "?old"
    rpc.open(copy, "not TOML", "toml")
    for each in uri, copy:
        assert ask(rpc, "formatting", each, options={"tabSize": 2, "insertSpaces": True}) is None
        assert ask(rpc, "semanticTokens/full", each) is None
    assert ask(rpc, "hover", copy) is None and not rpc.codes(copy)


def test_a_move_edits_the_unsaved_text(rpc, tmp_path):
    saved = f'source = "app/main.ias"\n{SCENARIO}'
    write_files(tmp_path, {"app/main.ias": PROGRAM, "a.sim.toml": saved})
    rpc.initialize(
        tmp_path, capabilities={"workspace": {"workspaceEdit": {"documentChanges": True}}}
    )
    uri = opened(rpc, tmp_path / "a.sim.toml")
    rpc.edit(uri, (0, 0), (0, 0), "# A new first line\n")
    move = {"oldUri": (tmp_path / "app").as_uri(), "newUri": (tmp_path / "src").as_uri()}
    [change] = rpc.request("workspace/willRenameFiles", {"files": [move]})["documentChanges"]
    assert change["textDocument"] == {"uri": uri, "version": 2}
    place = {"start": at(1, 9), "end": at(1, 23)}
    assert change["edits"] == [{"range": place, "newText": '"src/main.ias"'}]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_rename_reaches_half_typed_files_and_their_own_profiles(rpc, project, is_shared):
    text = f'profile = "a.profile.toml"\n{SCENARIO}runs = \n'
    write_files(project, {"main.sim.toml": text})
    write_files(project, {"other.sim.toml": text, "other.ias": PROGRAM} if is_shared else {})
    rpc.initialize(project)
    program = opened(rpc, project / "main.ias")
    result = ask(rpc, "rename", program, *place_of(PROGRAM, "desk"), newName="help")
    assert edits_in(result, (project / "main.sim.toml").as_uri()) == [(at(3, 8), '"help"')]
    in_profile = edits_in(result, (project / "a.profile.toml").as_uri())
    assert in_profile == ([] if is_shared else [(at(0, 6), "help")])


@pytest.mark.parametrize(
    ("name", "line", "column"), [("main.sim.toml", 2, 9), ("a.profile.toml", 0, 6)]
)
def test_a_rename_may_start_in_a_scenario_file_or_a_profile(rpc, project, name, line, column):
    rpc.initialize(project)
    uri = opened(rpc, project / name)
    place = {"start": at(line, column), "end": at(line, column + 4)}
    assert ask(rpc, "prepareRename", uri, line, column) == {"range": place, "placeholder": "desk"}
    result = ask(rpc, "rename", uri, line, column, newName="help")
    renamed = {"main.ias", "main.sim.toml", name}
    assert set(result["changes"]) == {(project / each).as_uri() for each in renamed}
    assert all(len(edits) == 1 for edits in result["changes"].values())
    assert ask(rpc, "prepareRename", uri, 0, 2) is None


def test_a_profile_serves_the_programs_whose_scenarios_name_it(rpc, project):
    write_files(project, {"other.ias": HEADER + agent("stranger")})
    rpc.initialize(project)
    profile = opened(rpc, project / "a.profile.toml", "[agent.stranger]\n[]")

    def offered():
        items = ask(rpc, "completion", profile, 1, 1)["items"]
        return [each["label"] for each in items if each["label"].startswith("[backtest")]

    assert offered() == ["[backtest.desk]", "[backtest.stranger]"]
    opened(rpc, project / "main.sim.toml", f'profile = "a.profile.toml"\n{SCENARIO}')
    rpc.until(lambda: "unused-profile-table" in rpc.codes(profile))
    assert offered() == ["[backtest.desk]"]


def test_a_deleted_price_is_marked_in_the_profile_and_at_its_objective(rpc, project):
    stored = SCENARIO.replace('outcome = "success"', "max_mean_cost = 1")
    write_files(project, {"main.sim.toml": f'profile = "a.profile.toml"\n{stored}'})
    write_files(project, {"a.profile.toml": "[agent.desk]\ndown = 0\nprice = { call = 1 }"})
    rpc.initialize(project)
    scenarios = opened(rpc, project / "main.sim.toml")
    assert rpc.published(scenarios) == []
    profile = opened(rpc, project / "a.profile.toml")
    assert rpc.published(profile) == []
    rpc.edit(profile, (2, 0), (2, 99), "")
    rpc.until(lambda: rpc.codes(profile) == rpc.codes(scenarios) == ["missing-price"])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_and_its_finding_land_on_their_line_in_a_long_file(rpc, project, newline):
    text = "".join(SCENARIO.replace("😀", f"😀{number}") for number in range(150))
    rpc.initialize(project)
    uri = opened(rpc, project / "main.sim.toml", text.replace("\n", newline))
    assert rpc.published(uri) == []
    rpc.edit(uri, (561, 99), (561, 99), " x")
    [found] = rpc.published(uri)
    assert found["range"] == {"start": at(561, 15), "end": at(561, 16)}
