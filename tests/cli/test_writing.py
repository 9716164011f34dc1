"""Every command writes all of its files or none, and only over what it read."""

import errno
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from intentlang_ls.cli import inputs
from intentlang_ls.common.errors import UserError
from intentlang_ls.workspace import folder_lock
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.writer import Rewrite, update_text, write_all
from tests.support.texts import HEADER, agent

# Both `--unsafe-fixes` and `format` change this.
UNTIDY = HEADER + agent("a", 'on_error "retry"')
PAIR = {"a.ias": UNTIDY, "b.ias": UNTIDY}
WRITERS = [["check", "--unsafe-fixes"], ["format"]]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def fail_call(monkeypatch, owner, name, number):
    real, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
def test_when_one_file_cannot_be_written_none_is(cli, project, monkeypatch, command, owner, step):
    folder = project(PAIR)
    fail_call(monkeypatch, owner, step, 2)
    status, _, err = cli(*command)
    assert status == 2 and "b.ias: No space left on device" in err
    assert "Applied 0 fixes" in err or "No file was reformatted" in err
    assert texts(folder) == PAIR


def test_a_read_only_file_stops_the_fix_and_the_findings_remain(cli, project, monkeypatch):
    folder = project(PAIR)
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).name != "b.ias")
    status, out, err = cli("check", "--unsafe-fixes", "--output-format", "concise")
    assert status == 2 and "b.ias: the file is read-only" in err
    assert out.count("retry-without-max-retries") == 2
    assert texts(folder) == PAIR


@pytest.mark.parametrize("command", WRITERS)
def test_an_edit_saved_meanwhile_is_kept(cli, project, monkeypatch, command):
    folder, edited = project(PAIR), {"b.ias": UNTIDY + "# mine\n"}
    monkeypatch.setattr(inputs, "write_all", lambda each: (project(edited), write_all(each)))
    status, _, err = cli(*command)
    assert status == 2 and "b.ias: changed since it was read" in err
    assert texts(folder) == PAIR | edited


def test_a_file_deleted_meanwhile_stays_deleted(tmp_path):
    with pytest.raises(UserError, match="changed since it was read"):
        write_all([Rewrite(tmp_path / "a", Content("old"), Content("new"))])
    assert texts(tmp_path) == {}


def test_a_new_file_is_taken_back_with_the_rest(tmp_path, monkeypatch):
    fail_call(monkeypatch, Path, "replace", 2)
    with pytest.raises(UserError, match="No space"):
        write_all([Rewrite(tmp_path / name, None, Content("new")) for name in "ab"])
    assert texts(tmp_path) == {}


def test_an_update_is_made_again_over_another_writers_text(tmp_path):
    path = tmp_path / "a"

    def append(text):
        if not text:
            path.write_bytes(b"\xef\xbb\xbftheirs ")
        return text + "ours"

    update_text(path, append)
    assert path.read_bytes() == b"\xef\xbb\xbftheirs ours"


def test_a_writer_waits_for_the_lock_and_then_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_lock, "_PATIENCE_SECONDS", 0)
    with folder_lock.folder_lock(tmp_path), pytest.raises(UserError, match="locked"):
        update_text(tmp_path / "a", lambda _: "new")
    assert texts(tmp_path) == {}


@pytest.mark.slow
def test_saves_at_once_all_survive(project):
    folder, names = project({"a.ias": UNTIDY}), [f"run {number}" for number in range(8)]
    command = [sys.executable, "-m", "intentlang_ls", "simulate", "a.ias", "--agent", "a"]
    runs = [
        subprocess.Popen([*command, "--save", name], stdout=subprocess.DEVNULL) for name in names
    ]
    assert [each.wait() for each in runs] == [0] * len(names)
    saved = tomllib.loads(texts(folder)["a.sim.toml"])["scenario"]
    assert sorted(each["name"] for each in saved) == names
    assert sorted(texts(folder)) == ["a.ias", "a.sim.toml"]


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.replace"])
def test_a_signal_leaves_all_or_none_and_nothing_else(project, name, step):
    folder = project(PAIR)
    script = (
        "import os, pathlib, resource, signal, sys\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "from intentlang_ls.cli.main import main\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"real = {step}\n"
        f"{step} = lambda *each: (real(*each), signal.raise_signal(signal.{name}))\n"
        "sys.exit(main(['format']))"
    )
    status = subprocess.run([sys.executable, "-c", script], capture_output=True).returncode
    assert status == (130 if name == "SIGINT" else -getattr(signal, name))
    after = texts(folder)
    assert after.keys() == PAIR.keys() and after["a.ias"] == after["b.ias"]
    assert (after == PAIR) == (step == "os.fsync")


def test_a_hard_link_stays_one(cli, project):
    folder = project({"a.ias": UNTIDY + "\n" * 200})
    (folder / "twin.txt").hardlink_to(folder / "a.ias")
    assert cli("format").status == 0 == cli("format", "--check").status
    assert (folder / "twin.txt").samefile(folder / "a.ias")
    assert sorted(texts(folder)) == ["a.ias", "twin.txt"]


@posix_only
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_stays(cli, project, monkeypatch, may_give_away):
    if os.geteuid() != 0:
        pytest.skip("only root can make a file of another user's")
    path = project({"a.ias": UNTIDY}) / "a.ias"
    os.chown(path, 1234, 5678)
    if not may_give_away:
        fail_call(monkeypatch, os, "chown", 1)
    assert cli("format").status == 0
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)
    assert path.read_text() != UNTIDY


@pytest.mark.parametrize("command", WRITERS)
def test_excluded_standard_input_passes_through(cli, project, command):
    project({"intentlang.toml": 'exclude = ["vendor"]', "vendor/intentlang.toml": ""})
    text = "\ufeff" + UNTIDY.replace("\n", "\r\n")
    named = [*command, "--stdin-filename", "vendor/a.ias"]
    assert cli(*named, "--force-exclude", stdin=text.encode())[:2] == (0, text)
    assert cli(*named, "--force-exclude", "--diff", stdin=text.encode())[:2] == (0, "")
    assert cli(*named, stdin=text.encode()).out not in ("", text)


def test_a_fix_removes_the_byte_order_mark_and_formatting_keeps_it(cli, project):
    clean = HEADER + agent("a")
    path = project({"a.ias": "\ufeff" + clean}) / "a.ias"
    first = clean.partition("\n")[0]
    assert f"-\ufeff{first}\n+{first}\n" in cli("check", "--diff").out
    assert cli("check", "--fix").status == 0
    assert path.read_bytes() == clean.encode()
    marked = clean.encode("utf-8-sig")
    assert cli("check", "--fix", "-", stdin=marked).out == clean
    assert cli("check", "--fix", "--ignore", "file-encoding", "-", stdin=marked).out[0] == "\ufeff"
    assert cli("format", "-", stdin=marked).out[0] == "\ufeff"


@pytest.mark.parametrize(("saved", "piped", "status"), [("", "\ufeff", 1), ("\ufeff", "", 0)])
def test_the_mark_of_standard_input_counts_and_not_that_on_disk(cli, project, saved, piped, status):
    clean = HEADER + agent("a")
    project({"a.ias": saved + clean})
    stdin = (piped + clean).encode()
    assert cli("check", "--strict", "--stdin-filename", "a.ias", stdin=stdin).status == status


@pytest.mark.parametrize("command", WRITERS)
def test_two_hard_links_to_one_file_can_be_written_together(cli, project, command):
    folder = project({"a.ias": UNTIDY})
    (folder / "b.ias").hardlink_to(folder / "a.ias")
    assert cli(*command).status == 0
    assert (folder / "b.ias").samefile(folder / "a.ias")
    assert (folder / "a.ias").read_text() != UNTIDY
