"""How far the server looks, what it leaves alone, and where it runs."""

from pathlib import Path

import psutil
import pytest

from tests.support.rpc import at
from tests.support.texts import HEADER, agent, falls_back, write_files

MAIN = HEADER + 'import "../shared/team"\n' + agent("b", model="claude")
TEAM = HEADER + falls_back("a", "b")


@pytest.mark.parametrize("marker", [".git/HEAD", "intentlang.toml"])
@pytest.mark.parametrize("folders", [[], ["."], ["shared"]])
@pytest.mark.slow
def test_nested_settings_hide_no_importer(rpc, tmp_path, marker, folders):
    files = {marker: "", "shared/intentlang.toml": "", "shared/team.ias": TEAM}
    write_files(tmp_path, files | {"app/main.ias": MAIN})
    rpc.initialize(*(tmp_path / each for each in folders))
    rpc.open(uri := (tmp_path / "shared/team.ias").as_uri(), TEAM)
    assert rpc.published(uri) == []
    before = TEAM[: TEAM.index('"b"') + 1].split("\n")
    place = {"textDocument": {"uri": uri}, "position": at(len(before) - 1, len(before[-1]))}
    edit = rpc.request("textDocument/rename", place | {"newName": "c"})
    assert set(edit["changes"]) == {uri, (tmp_path / "app/main.ias").as_uri()}


@pytest.mark.parametrize(
    ("folder", "is_written"), [("own", True), ("vendor", False), ("link", False)]
)
def test_saving_never_rewrites_an_excluded_file(rpc, tmp_path, folder, is_written):
    (tmp_path / "vendor").mkdir()
    (tmp_path / "link").symlink_to("vendor")
    settings = {"intentlang.toml": 'exclude = ["vendor"]', f"{folder}/intentlang.toml": ""}
    rpc.initialize(write_files(tmp_path, settings))
    untidy, slipped = ({"uri": (tmp_path / folder / n).as_uri()} for n in ("a.ias", "b.ias"))
    rpc.open(untidy["uri"], HEADER + 'agent "a" {model "m"}\n')
    rpc.open(slipped["uri"], HEADER + agent("a", "max_turns = 3"))
    options = {"tabSize": 2, "insertSpaces": True}
    edits = rpc.request("textDocument/formatting", {"textDocument": untidy, "options": options})
    asked = {
        "textDocument": slipped,
        "range": {"start": at(0, 0), "end": at(0, 0)},
        "context": {"diagnostics": [], "only": ["source.fixAll"]},
    }
    assert bool(edits) == bool(rpc.request("textDocument/codeAction", asked)) == is_written


def test_no_workspace_folder_is_the_working_folder(rpc, tmp_path):
    team = write_files(tmp_path / "team", {"inner/intentlang.toml": "exlude = []"})
    rpc.initialize(team / "inner", team)
    rpc.open((team / "inner/a.ias").as_uri(), HEADER)
    rpc.until(lambda: rpc.sent("window/showMessage"))
    message = rpc.sent("window/showMessage")[0]["message"]
    assert "team/inner/intentlang.toml" in message and tmp_path.name not in message
    assert not Path(psutil.Process(rpc.process.pid).cwd()).is_relative_to(team)


@pytest.mark.parametrize(
    "folders",
    [("one/app", "two/lib"), ("one/app", "two/app")],
    ids=["different names", "the same name"],
)
def test_a_message_names_a_file_from_its_own_workspace_folder(rpc, tmp_path, folders):
    first, second = (write_files(tmp_path / each, {"a.ias": HEADER}) for each in folders)
    name = folders[1] if first.name == second.name else second.name
    (second / "intentlang.toml").write_text("exlude = []")
    rpc.initialize(first, second)
    rpc.until(lambda: rpc.sent("window/showMessage"))
    assert rpc.sent("window/showMessage")[0]["message"].startswith(f"{name}/intentlang.toml:")
    refusal = rpc.command("listScenarios", uri=(second / "gone.sim.toml").as_uri())
    assert refusal["error"]["message"].startswith(f"{name}/gone.sim.toml: ")
