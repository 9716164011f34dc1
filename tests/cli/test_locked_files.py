"""A file that another program holds open, which only Windows minds."""

import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.texts import HEADER, agent

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="only Windows enforces locks")

UNTIDY = HEADER + agent("a", 'on_error "retry"')
PAIR = {"a.ias": UNTIDY, "é.ias": UNTIDY}
CAUSE = "another program has it open; close it there, and try again"


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


@contextmanager
def held_alone(path):
    """Holds a file as Excel does, so that nobody else can even read it."""
    import _winapi

    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def test_a_file_that_cannot_be_replaced_is_named_and_none_changes(cli, project):
    folder = project(PAIR)
    with (folder / "é.ias").open():
        status, _, err = cli("format")
    assert status == 2 and f"é.ias: {CAUSE}\n" in err
    assert texts(folder) == PAIR


@pytest.mark.parametrize(("command", "name"), [("check", "a.ias"), ("profile", "calls.csv")])
def test_a_file_that_cannot_be_read_is_named(cli, project, command, name):
    with held_alone(project({name: UNTIDY}) / name):
        status, _, err = cli(command, name)
    assert status == 2 and f"{name}: {CAUSE}\n" in err


def test_a_brief_lock_is_waited_for(cli, project, monkeypatch):
    folder = project(PAIR)
    with (folder / "é.ias").open() as holder:
        monkeypatch.setattr(time, "sleep", lambda _: holder.close())
        assert cli("format").status == 0
    assert UNTIDY not in texts(folder).values()


def test_what_the_other_program_saves_meanwhile_is_kept(cli, project, monkeypatch):
    folder = project(PAIR)
    with (folder / "é.ias").open("a") as holder:
        holder.write("# mine\n")
        monkeypatch.setattr(time, "sleep", lambda _: holder.close())
        status, _, err = cli("format")
    assert status == 2 and "é.ias: changed since it was read" in err and "restore" not in err
    assert texts(folder) == PAIR | {"é.ias": UNTIDY + "# mine\n"}
