"""The editor's problems are those that `check` finds, whatever happens to the files."""

import shutil
from random import Random

import pytest

from intentlang_ls.commands.check import check
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.workspace.file_set import FileSet
from tests.support.problems import CREATED, DELETED, FILE_STEPS, Editor, take_step
from tests.support.texts import HEADER, agent, falls_back, retries, write_files

WARNED = HEADER + agent("a", 'on_error "retry"')
WARNING = "retry-without-max-retries"
MAIN = HEADER + 'import "./team"\n' + agent("b", model="o3")
TEAM = 'package "p"\n' + falls_back("a", "b")
LONE_TEAM = HEADER + falls_back("a", "b")
SCENARIO = '[[scenario]]\nname = "n"\nagent = "a"\nexpect.outcome = "success"\n'
PROFILE = "agent.a.down = 0\n"
REFRESH = "workspace/inlayHint/refresh"


@pytest.fixture(params=["pushed", "pulled"])
def start(request, rpc, tmp_path):
    def start(files, folder=".", **options):
        write_files(tmp_path, files)
        editor = Editor(rpc, tmp_path / folder, pulls=request.param == "pulled", **options)
        editor.settle()
        return editor

    return start


def checked(folder):
    file_set = FileSet()
    file_set.add([str(folder)])
    return sorted(
        (
            each.location.path.relative_to(folder).as_posix(),
            each.location.line,
            each.code,
        )
        for each in check(file_set, RuleSelection()).findings
    )


def await_codes(editor, expected):
    assert editor.awaited(editor.codes, expected) == expected


def test_a_moved_file_takes_its_findings_along(start):
    editor = start({"a.ias": WARNED})
    editor.open("a.ias")
    editor.move("a.ias", "b.ias")
    editor.close("a.ias")
    assert editor.codes() == [("b.ias", WARNING)]


def test_the_buffer_of_a_deleted_file_counts_only_once_it_is_typed_in(start):
    editor = start({"main.ias": MAIN, "team.ias": TEAM + agent("c", 'on_error "retry"')})
    editor.open("team.ias")
    editor.delete("team.ias")
    assert editor.codes() == [("main.ias", "unresolved-import")]
    editor.type("team.ias", TEAM)
    assert editor.codes() == []


@pytest.mark.parametrize("watches", [True, False])
@pytest.mark.slow
def test_the_buffer_of_a_deleted_profile_does_not_pass_for_it(start, watches):
    files = {"a.sim.toml": 'profile = "a.profile.toml"\n' + SCENARIO, "a.profile.toml": PROFILE}
    editor = start(files | {"a.ias": HEADER + agent("a")}, watches=watches)
    for name in files:
        editor.open(name)
    assert editor.codes() == []
    editor.delete("a.profile.toml")
    await_codes(editor, [("a.sim.toml", "invalid-scenario")])
    editor.type("a.profile.toml", PROFILE)
    await_codes(editor, [])


def test_the_buffer_of_a_deleted_scenario_file_has_no_findings(start):
    editor = start({"a.sim.toml": "oops", "a.ias": HEADER})
    editor.open("a.sim.toml")
    found = editor.codes()
    assert ("a.sim.toml", "invalid-toml") in found
    editor.delete("a.sim.toml")
    await_codes(editor, [])
    editor.write("a.sim.toml", "oops")
    await_codes(editor, found)


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.slow
def test_a_deleted_program_serves_no_scenario_and_no_profile(start, is_open):
    program = HEADER + 'import "./lib"\n' + agent("a")
    files = {"a.ias": program, "a.sim.toml": SCENARIO, "a.profile.toml": PROFILE}
    editor = start(files | {"lib.ias": 'package "p" version "1" lang "3.0"\n'})
    for name in list(files)[0 if is_open else 1 :]:
        editor.open(name)
    assert editor.codes() == []
    editor.delete("a.ias")
    missed = [("a.profile.toml", "unused-profile-table"), ("a.sim.toml", "invalid-scenario")]
    await_codes(editor, missed)


def test_nothing_is_kept_of_a_name_whose_pushed_findings_are_cleared(rpc, tmp_path):
    editor = Editor(rpc, write_files(tmp_path, {"a.ias": WARNED}))
    assert editor.codes() == [("a.ias", WARNING)]
    editor.move("a.ias", "b.ias")
    reports = rpc.request("workspace/diagnostic", {"previousResultIds": []})["items"]
    assert [each["uri"] for each in reports] == [editor.uri("b.ias")]


def test_closing_a_file_from_outside_clears_its_findings(start):
    editor = start({"inside/a.ias": HEADER, "b.ias": WARNED}, "inside")
    editor.open("../b.ias")
    assert editor.codes() == [("../b.ias", WARNING)]
    editor.close("../b.ias")
    assert editor.codes() == []


def test_the_old_side_of_a_diff_is_no_part_of_the_project(start, rpc):
    editor = start({"main.ias": MAIN, "team.ias": TEAM})
    old = {"textDocument": {"uri": editor.uri("main.ias").replace("file:", "git:") + "?HEAD"}}
    rpc.open(old["textDocument"]["uri"], MAIN)
    assert editor.codes() == [] == rpc.request("textDocument/diagnostic", old)["items"]
    assert len(rpc.request("workspace/symbol", {"query": "system"})) == 1
    assert rpc.request("textDocument/documentSymbol", old)


@pytest.mark.parametrize("is_added_later", [False, True])
def test_the_open_files_of_a_virtual_workspace_are_checked_alone(rpc, tmp_path, is_added_later):
    folders = [{"uri": "vscode-vfs://github/team/agents", "name": "agents"}]
    if is_added_later:
        rpc.initialize(tmp_path)
        event = {"added": folders, "removed": []}
        rpc.notify("workspace/didChangeWorkspaceFolders", {"event": event})
    else:
        rpc.initialize(workspaceFolders=folders)
    own, old = "vscode-vfs://github/team/agents/a.ias", "git:/team/agents/a.ias?HEAD"
    for uri, codes in (own, [WARNING]), (old, []):
        rpc.open(uri, WARNED)
        assert [each["code"] for each in rpc.published(uri)] == codes
    rpc.close(own)
    assert rpc.published(own) == []


def test_files_that_are_deleted_and_made_again_keep_their_findings(start):
    files = {f"{number:02}.ias": WARNED for number in range(20)}
    editor = start(files)
    for name in files:
        editor.delete(name)
        editor.rpc.request("textDocument/foldingRange", {"textDocument": {"uri": "untitled:1"}})
        editor.write(name, WARNED)
    assert editor.codes() == [(name, WARNING) for name in files]


@pytest.mark.parametrize(
    "settings", [{"intentlang.toml": 'exclude = ["main.ias"]'}, {".gitignore": "main.ias"}]
)
def test_an_importer_that_check_leaves_out_hides_nothing(start, settings):
    editor = start({"main.ias": MAIN, "team.ias": LONE_TEAM} | settings)
    editor.open("main.ias")
    editor.rpc.command("simulate", uri=editor.uri("main.ias"), agent="a")
    assert ("team.ias", "unknown-fallback") in editor.codes()


def test_an_excluded_import_shows_what_stops_a_deployment(start, tmp_path):
    team = 'package "p"\n' + falls_back("a", "nobody") + agent("c", 'on_error "retry"')
    editor = start(
        {"main.ias": MAIN, "team.ias": team, "intentlang.toml": 'exclude = ["team.ias"]'}
    )
    assert editor.problems() == checked(tmp_path) == [("team.ias", 6, "unknown-fallback")]


@pytest.mark.slow
def test_a_closed_file_is_judged_with_its_importer_outside_the_folder(start):
    main = MAIN.replace("./team", "./inside/team")
    editor = start({".git/HEAD": "", "main.ias": main, "inside/team.ias": TEAM}, "inside")
    assert editor.codes() == []
    editor.write("../main.ias", main.replace('"b"', '"c"'))
    await_codes(editor, [("team.ias", "unknown-fallback")])


@pytest.mark.parametrize("is_open", [False, True])
def test_a_file_that_is_not_utf_8(start, is_open):
    editor = start({"a.ias": HEADER})
    if is_open:
        editor.open("a.ias")
    editor.write("a.ias", f"{HEADER}# café\n".encode("latin-1"))
    assert editor.problems() == [("a.ias", 3, "unreadable-file")]
    (shown,) = editor.rpc.diagnostics[editor.uri("a.ias")]
    assert shown["message"] == "Not UTF-8 (line 3); save it as UTF-8"
    editor.write("a.ias", HEADER)
    assert editor.problems() == []


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("intentlang.toml", 'exlude = []\n[rules]\nnope = "off"', [1, 3]),
        ("intentlang.toml", "\ufeff# ours\r\nexclude = ]\r\n", [2]),
        ("sub/pyproject.toml", "[tool.intentlang]\nexclude = 3", [2]),
    ],
)
def test_each_mistake_in_the_settings_is_on_its_line(start, name, text, lines):
    editor = start({name: text, "sub/a.ias": HEADER})
    assert editor.problems() == [(name, line, "invalid-settings") for line in lines]
    editor.delete(name)
    assert editor.problems() == []


@pytest.mark.slow
def test_settings_above_the_folder_are_followed(start):
    editor = start({"inside/a.ias": WARNED}, "inside")
    editor.write("../intentlang.toml", f'rules.{WARNING} = "off"')
    await_codes(editor, [])
    editor.write("../intentlang.toml", "exlude = []")
    await_codes(editor, [("../intentlang.toml", "invalid-settings"), ("a.ias", WARNING)])


@pytest.mark.parametrize("is_unsaved", [False, True])
@pytest.mark.slow
def test_inlay_hints_follow_only_the_files_of_their_program(start, rpc, is_unsaved):
    editor = start({"main.ias": MAIN, "team.ias": TEAM, "other.ias": HEADER})
    for name in ["team.ias", "main.ias", "other.ias"] if is_unsaved else ["team.ias"]:
        editor.open(name)
    change = editor.type if is_unsaved else editor.write
    for name, text, refreshes in ("other.ias", WARNED, 0), ("main.ias", MAIN + retries("c", 2), 1):
        editor.settle()
        rpc.received.clear()
        change(name, text)
        editor.settle()
        assert len(rpc.sent(REFRESH)) == refreshes


@pytest.mark.parametrize("watches", [True, False])
@pytest.mark.slow
def test_the_failure_hint_goes_with_its_history(start, cli, tmp_path, monkeypatch, watches):
    log = '{"agent": "a", "error": "429"}\n' * 2
    files = {"a.ias": HEADER + retries("a", 1), "log": log, "intentlang.toml": ""}
    editor = start(files, watches=watches)
    monkeypatch.chdir(tmp_path)
    cli("history", "import", "log")
    editor.report(".intentlang", CREATED)
    await_codes(editor, [("a.ias", "recurring-failure")])
    shutil.rmtree(tmp_path / ".intentlang")
    editor.report(".intentlang", DELETED)
    await_codes(editor, [])


NAMES = ["a.ias", "b.ias", "c.ias", "d.ias", "lib/e.ias", "lib/index.ias", "vendor/f.ias"]


def random_text(random, name):
    up = "../" if "/" in name else "./"
    targets = random.sample([*NAMES, "lib"], random.choice([0, 0, 1, 1, 2]))
    imports = "".join(f'import "{up}{each}"\n' for each in targets)
    first, second = random.sample("pqrs", 2)
    body = random.choice(
        [falls_back(first, second), agent(first, 'on_error "retry"'), agent(first)]
    )
    return (
        f'package "p" version "1" lang "3.0"\n{imports}prompt "system" {{ content "Hi" }}\n{body}'
    )


def random_step(random, editor):
    name, other = random.sample(NAMES, 2)
    step, text = random.choice([*FILE_STEPS, "type", "type"]), random_text(random, name)
    if step != "type":
        take_step(editor, step, name, other, text)
    elif name in editor.buffers:
        editor.type(name, text)
        random.choice([editor.save, editor.save, editor.close])(name)


@pytest.mark.parametrize(("seed", "watches"), [(1, True), (2, True), (3, False)])
@pytest.mark.slow
def test_a_random_walk_never_departs_from_check(start, tmp_path, seed, watches):
    random = Random(seed)
    files = {name: random_text(random, name) for name in NAMES}
    editor = start(files | {"intentlang.toml": 'exclude = ["vendor"]'}, watches=watches)
    for round in range(80):
        for _ in range(random.randint(1, 4)):
            random_step(random, editor)
            if not watches:  # The server cannot know of a file that comes and goes unseen.
                editor.settle()
        if not watches:
            editor.rpc.notify("textDocument/didSave", {"textDocument": {"uri": "untitled:1"}})
            editor.rpc.request("workspace/symbol", {"query": ""})  # This waits for the sweep.
        assert editor.problems() == checked(tmp_path), round


def test_agentspecs_errors_follow_the_setting_and_the_agent_that_sorts_first(start):
    main = HEADER + 'import "./team"\n' + agent("z", model="claude")
    editor = start({"main.ias": main, "team.ias": 'package "p"\n' + agent("b", 'timeout "9s"')})
    editor.open("main.ias")
    assert editor.codes() == [("main.ias", "unnamed-runtime")]
    editor.write("intentlang.toml", 'runtime = "agentspec"')
    ignored = ("team.ias", "agentspec-ignored")
    await_codes(editor, [("main.ias", "agentspec-wrong-provider"), ignored])
    editor.type("main.ias", main.replace('"z"', '"a"'))
    await_codes(editor, [("team.ias", "agentspec-wrong-provider"), ignored])
    editor.write("intentlang.toml", 'runtime = "documented"')
    await_codes(editor, [])


def test_a_file_without_findings_gets_an_error_when_another_agent_comes_to_sort_first(start):
    main = HEADER + 'import "./team"\n' + agent("a")
    files = {"main.ias": main, "team.ias": 'package "p"\n' + agent("b")}
    editor = start(files | {"intentlang.toml": 'runtime = "agentspec"'})
    editor.open("main.ias")
    assert editor.codes() == []
    editor.type("main.ias", main.replace("gpt-4o", "claude"))
    await_codes(editor, [("team.ias", "agentspec-wrong-provider")])
