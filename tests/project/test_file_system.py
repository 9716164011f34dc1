"""A project is found, loaded and checked in the same way on every file system."""

from pathlib import Path

import pytest

from intentlang_ls.commands import check as checking
from intentlang_ls.commands.check import check
from intentlang_ls.commands.check_fix import PendingFixes
from intentlang_ls.commands.format import format_files
from intentlang_ls.common.errors import UserError
from intentlang_ls.rules.selection import RuleSelection
from intentlang_ls.workspace.file_set import FileSet, load_programs
from intentlang_ls.workspace.file_system import DISK, FolderEntry
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.git import Git
from intentlang_ls.workspace.git_revision import GitRevision
from intentlang_ls.workspace.overlay import Overlay
from tests.support.git import commit, git
from tests.support.memory import Memory
from tests.support.texts import HEADER, agent, falls_back, write_files

PACKAGE = HEADER.partition("\n")[0] + "\n"
WARNED = HEADER + agent("a", 'on_error "retry"')
PROJECT = {
    ".git/info/exclude": "scratch.ias\n",
    ".gitignore": "build/\n",
    "intentlang.toml": 'exclude = ["vendor/**"]\n[breakers]\nsame_error = 2\n',
    "app/pyproject.toml": '[tool.intentlang.rules]\nretry-without-max-retries = "error"\n',
    "app/retry.ias": WARNED,
    "main.ias": HEADER + 'import "./lib"\n' + falls_back("a", "b", model="claude"),
    "main.sim.toml": '[[scenario]]\nname = "healthy"\n',
    "lib/index.ias": PACKAGE + falls_back("b", "a"),
    "marked.ias": "\ufeff" + HEADER + agent("a"),
    "scratch.ias": WARNED,
    "build/a.ias": WARNED,
    "vendor/a.ias": WARNED,
}


@pytest.fixture(params=["disk", "memory", "overlay", "git"])
def files_of(request, tmp_path):
    """Puts the texts under `tmp_path` of a file system. Only one leaves them on the disk."""

    def make(texts):
        if request.param == "memory":
            return Memory(tmp_path, texts)
        if request.param == "overlay":
            return Overlay(DISK, {tmp_path / name: Content(text) for name, text in texts.items()})
        write_files(tmp_path, texts)
        if request.param == "git":
            revision = GitRevision(Git(tmp_path), commit(tmp_path))
            git(tmp_path, "rm", "-rq", ".")
            return revision
        return DISK

    return make


def file_set(file_system, path, suffix=".ias"):
    found = FileSet(file_system)
    found.add([str(path)], suffix)
    return found


def checked(file_system, root, name=""):
    result = check(file_set(file_system, root / name), RuleSelection())
    assert result.problems == []
    return [
        (each.location.path.relative_to(root).as_posix(), each.code, each.level)
        for each in result.findings
    ]


def test_a_project_is_checked_with_its_ignores_settings_and_imports(files_of, tmp_path):
    assert checked(files_of(PROJECT), tmp_path) == [
        ("app/retry.ias", "retry-without-max-retries", "error"),
        ("lib/index.ias", "fallback-cycle", "error"),
        ("main.ias", "unnamed-runtime", "info"),
        ("main.ias", "fallback-cycle", "error"),
        ("marked.ias", "file-encoding", "warning"),
    ]


def test_a_file_alone_finds_its_importer(files_of, tmp_path):
    found = checked(files_of(PROJECT), tmp_path, "lib/index.ias")
    assert found == [("lib/index.ias", "fallback-cycle", "error")]


def test_scenario_files_are_found_and_their_program_is_loaded(files_of, tmp_path):
    file_system = files_of(PROJECT)
    (scenarios,) = file_set(file_system, tmp_path, ".sim.toml").paths
    sources = load_programs([tmp_path / "main.ias"], file_system)
    assert sources.file_system.read_text(scenarios) == PROJECT["main.sim.toml"]
    assert sources.settings.for_file(scenarios).breakers.same_error == 2
    assert {each.path.name for each in sources.project.files} == {"main.ias", "index.ias"}


def test_fixing_and_formatting_read_the_file_system(files_of, tmp_path):
    found = file_set(files_of({"a.ias": HEADER + agent("a", "max_turns = 3")}), tmp_path)
    (fixed,) = PendingFixes(found, RuleSelection(), unsafe=False).rewrites
    assert fixed.after.text == HEADER + agent("a", "max_turns 3")
    found = file_set(files_of({"a.ias": 'package   "p"'}), tmp_path)
    assert [each.after.text for each in format_files(found).rewrites] == ['package "p"\n']


def test_worker_processes_read_the_same_file_system(files_of, tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "usable_cores", lambda: 2)
    texts = {f"{number:03}.ias": WARNED for number in range(100)}
    assert [name for name, _, _ in checked(files_of(texts), tmp_path)] == list(texts)


def test_a_missing_file_is_named(files_of, tmp_path):
    with pytest.raises(UserError, match=r"gone\.ias: "):
        files_of(PROJECT).read_text(tmp_path / "gone.ias")


def test_a_change_makes_only_that_file_stale(tmp_path):
    memory = Memory(tmp_path, PROJECT)
    sources = load_programs([tmp_path / "lib/index.ias"], memory)
    assert not any(map(sources.is_stale, sources.loaded))
    memory.files[tmp_path / "main.ias"] = HEADER.encode()
    (stale,) = filter(sources.is_stale, sources.loaded)
    assert sources.reload(stale) and stale.document.text == HEADER


def test_an_overlay_hides_a_file_under_every_name_and_shows_the_rest(tmp_path):
    write_files(tmp_path, {"a.ias": "saved", "b.ias": "other"})
    (tmp_path / "link.ias").symlink_to("a.ias")
    unsaved = Content("unsaved\r\n", has_bom=True)
    overlay = Overlay(DISK, {tmp_path / "a.ias": unsaved, tmp_path / "new/c.ias": Content("")})
    assert overlay.read_file(tmp_path / "link.ias") == unsaved
    assert overlay.read_text(tmp_path / "b.ias") == "other"
    assert overlay.read_text(tmp_path / "new/c.ias") == ""
    assert sorted(overlay.list_folder(tmp_path)) == [
        FolderEntry("a.ias", is_folder=False),
        FolderEntry("b.ias", is_folder=False),
        FolderEntry("link.ias", is_folder=False, is_link=True),
        FolderEntry("new", is_folder=True),
    ]


def test_a_revision_follows_its_own_links_and_hides_no_tracked_file(tmp_path):
    write_files(tmp_path, {"v1/a.ias": "one", "v2/a.ias": "two", "notes.txt": "text"})
    for name, target in {"now": "v1", "loop": "loop", "v2/up.ias": "../now/a.ias"}.items():
        (tmp_path / name).symlink_to(Path(target))
    commit(tmp_path)
    write_files(tmp_path, {".gitignore": "v1/\n*.ias\n"})
    revision = GitRevision(Git(tmp_path), commit(tmp_path))
    (tmp_path / "now").unlink()
    (tmp_path / "now").symlink_to("v2")
    assert revision.read_text(tmp_path / "v2/up.ias") == "one"
    assert revision.read_text(tmp_path / "notes.txt") == "text"
    assert revision.is_link(tmp_path / "loop") and not revision.exists(tmp_path / "loop")
    assert file_set(revision, tmp_path).paths == [tmp_path / "v1/a.ias", tmp_path / "v2/a.ias"]
