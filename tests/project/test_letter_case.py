"""`Main.ias` and `main.ias` are one file where the disk says so, and two elsewhere.

On Linux, `--basetemp` in an exFAT folder runs the tests for the first kind of disk.
"""

import os

import pytest

from intentlang_ls.common.paths import identity
from intentlang_ls.workspace.git import Git
from intentlang_ls.workspace.git_revision import GitRevision
from tests.support.git import commit
from tests.support.rpc import Rpc
from tests.support.texts import HEADER, agent

CREATED, DELETED = 1, 3
PACKAGE = HEADER.partition("\n")[0] + "\n"
LIBRARY = PACKAGE + agent("b", 'on_error "retry"')
MISSPELT = {
    "App.ias": HEADER + 'import "./shared/spare"\nimport "./SHARED/SPARE"\n' + agent("a"),
    "Shared/Spare.ias": LIBRARY,
}


@pytest.fixture
def is_case_ignored(tmp_path):
    return tmp_path.with_name(tmp_path.name.upper()).exists()


@pytest.fixture
def folder(project, is_case_ignored):
    if not is_case_ignored:
        pytest.skip("this disk tells letter cases apart")
    return project(MISSPELT)


def found(cli, *arguments):
    findings = cli("check", "--output-format", "json", *arguments).json
    return [(each["path"], each["code"]) for each in findings]


def test_a_file_has_one_identity_before_and_after_it_is_made(project, is_case_ignored):
    folder = project({})
    upper, lower = folder / "New/Main.ias", folder / "new/main.ias"
    before = identity(lower)
    project({"New/Main.ias": ""})
    assert identity(lower) == before
    assert (identity(upper) == before) is is_case_ignored


def test_names_that_differ_in_case_stay_apart_where_the_disk_has_both(
    cli, project, is_case_ignored
):
    if is_case_ignored:
        pytest.skip("this disk ignores letter case")
    project(dict.fromkeys(["main.ias", "MAIN.IAS", "Main.ias"], HEADER + LIBRARY[len(PACKAGE) :]))
    assert {path for path, _ in found(cli)} == {"main.ias", "Main.ias"}


@pytest.mark.parametrize("names", [[], ["App.ias"]])
def test_an_import_in_another_case_is_the_same_file(cli, project, folder, names):
    project({"Shared/Spare.ias": PACKAGE + agent("b", "max_turns")})
    assert [path for path, _ in found(cli, *names)] == ["Shared/Spare.ias"]


def test_a_file_that_is_named_twice_is_checked_once(cli, folder):
    assert len(found(cli, "Shared/Spare.ias", "shared/spare.ias")) == 1


def test_a_rewritten_file_keeps_its_name(cli, folder):
    cli("check", "--unsafe-fixes", "shared/spare.ias")
    assert (folder / "Shared/Spare.ias").read_text() != LIBRARY
    assert os.listdir(folder / "Shared") == ["Spare.ias"]  # noqa: PTH208 - Paths may ignore case.


def test_an_import_in_another_case_does_not_get_past_exclude(cli, project, folder):
    project({"intentlang.toml": 'exclude = ["Shared"]'})
    cli("check", "--unsafe-fixes")
    assert (folder / "Shared/Spare.ias").read_text() == LIBRARY


def test_a_revision_ignores_case_as_its_checkout_would(project, is_case_ignored):
    folder = project(MISSPELT)
    revision = GitRevision(Git(folder), commit(folder))
    assert revision.is_file(folder / "shared/spare.ias") is is_case_ignored


def test_the_editor_shows_findings_in_the_file_as_it_is_stored(folder):
    app, spare = ((folder / name).as_uri() for name in MISSPELT)
    with Rpc() as rpc:
        rpc.initialize(folder)
        rpc.open(app, MISSPELT["App.ias"])
        rpc.until(lambda: any(rpc.diagnostics.values()))
        assert [uri for uri in rpc.diagnostics if rpc.codes(uri)] == [spare]
        rpc.open(spare, PACKAGE + agent("a"))
        rpc.until(lambda: "shadowed-name" in rpc.codes(app) + rpc.codes(spare))


def test_moving_a_file_mends_the_imports_in_another_case(folder):
    move = {"oldUri": (folder / "Shared").as_uri(), "newUri": (folder / "lib").as_uri()}
    with Rpc() as rpc:
        rpc.initialize(folder)
        (edits,) = rpc.request("workspace/willRenameFiles", {"files": [move]})["changes"].values()
    assert [each["newText"] for each in edits] == ['"./lib/spare"', '"./lib/SPARE"']


def test_the_editor_follows_a_rename_that_only_changes_case(folder):
    old, new = (folder / "Shared" / name for name in ("Spare.ias", "spare.ias"))
    changes = [{"uri": old.as_uri(), "type": DELETED}, {"uri": new.as_uri(), "type": CREATED}]
    with Rpc() as rpc:
        rpc.initialize(folder)
        rpc.until(lambda: rpc.codes(old.as_uri()))
        old.rename(folder / "between").rename(new)  # Wine skips a rename that is only of case.
        rpc.notify("workspace/didChangeWatchedFiles", {"changes": changes})
        rpc.until(lambda: rpc.codes(new.as_uri()) and not rpc.codes(old.as_uri()))
