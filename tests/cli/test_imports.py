"""Naming a file reports whatever keeps its imports from deploying."""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from intentlang_ls.commands import check
from intentlang_ls.common.cores import usable_cores
from tests.support.texts import HEADER, agent, falls_back, skill

PACKAGE = HEADER.partition("\n")[0] + "\n"
MAIN = HEADER + 'import "./lib/middle.ias"\n'
PROGRAM = {
    "main.ias": MAIN,
    "lib/middle.ias": PACKAGE + 'import "./deep.ias"\n' + agent("m", 'on_error "retry"'),
    "lib/deep.ias": PACKAGE + agent("d", "max_turns = 3"),
}
ERROR = ("lib/deep.ias", "syntax-error")


def codes(cli, *arguments, **options):
    found = cli("check", "--output-format", "json", *arguments, **options).json
    return [(each["path"], each["code"]) for each in found]


@pytest.mark.parametrize(
    "hiding", [{}, {".gitignore": "lib/"}, {"intentlang.toml": 'exclude = ["lib"]'}]
)
def test_a_root_reports_the_errors_of_its_imports_but_not_their_advice(cli, project, hiding):
    project(PROGRAM | hiding)
    assert codes(cli, "main.ias", "--force-exclude") == [ERROR]
    assert codes(cli, "--stdin-filename", "main.ias", stdin=MAIN.encode()) == [ERROR]
    assert codes(cli).count(ERROR) == 1
    assert "Checked 1 file and its imports: 1 error.\n" in cli("check", "main.ias").err


@pytest.mark.parametrize("name", ["full", "concise", "json", "sarif", "github", "gitlab", "junit"])
def test_every_format_shows_them(cli, project, name):
    project(PROGRAM)
    status, out, _ = cli("check", "main.ias", "--output-format", name)
    assert status == 1 and "lib/deep.ias" in out


def test_an_import_that_cannot_be_read_is_an_error(cli, project):
    project(PROGRAM | {"lib/deep.ias": b"# caf\xe9"})
    assert codes(cli, "main.ias") == [("lib/middle.ias", "unresolved-import")]


def test_what_only_an_importer_imports_is_not_reported(cli, project):
    project(PROGRAM | {"main.ias": MAIN + 'import "./side.ias"\n', "side.ias": PACKAGE})
    assert codes(cli, "side.ias") == []


def test_a_lowered_error_still_fails_a_strict_run(cli, project):
    settings = '[rules]\nunknown-fallback = "warning"'
    deep = PACKAGE + agent("d", 'on_error "fallback"', 'fallback "nobody"')
    project(PROGRAM | {"lib/deep.ias": deep, "lib/intentlang.toml": settings})
    assert cli("check", "main.ias").status == 0
    assert cli("check", "main.ias", "--strict").status == 1


def test_a_fix_leaves_imports_alone_and_still_reports_them(cli, project):
    folder = project(PROGRAM)
    assert codes(cli, "main.ias", "--fix") == [ERROR]
    assert (folder / "lib/deep.ias").read_text() == PROGRAM["lib/deep.ias"]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_several_processes_report_what_one_does(cli, project, monkeypatch, method):
    root = HEADER + 'import "../lib/middle.ias"\n' + agent("a", 'on_error "retry"')
    project(PROGRAM | {f"apps/{number:03}.ias": root for number in range(100)})
    monkeypatch.setattr(check, "usable_cores", lambda: 1)
    expected = codes(cli, "apps", "lib/middle.ias")
    monkeypatch.setattr(check, "usable_cores", lambda: 2)
    context = multiprocessing.get_context(method)
    monkeypatch.setattr(multiprocessing, "get_context", lambda method=None: context)
    assert codes(cli, "apps", "lib/middle.ias") == expected
    assert expected.count(ERROR) == 1


@pytest.mark.parametrize(("platform", "cores"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch, platform, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    monkeypatch.setattr(sys, "platform", platform)
    assert usable_cores() == cores


def test_a_byte_order_mark_in_an_import_fails_a_strict_run(cli, project):
    project(PROGRAM | {"lib/deep.ias": "\ufeff" + PACKAGE})
    assert codes(cli, "main.ias") == [("lib/deep.ias", "file-encoding")]
    assert cli("check", "main.ias", "--strict").status == 1


@pytest.mark.parametrize("names", [["apps"], ["apps", "lib/shared.ias"], ["apps", "link.ias"]])
def test_the_findings_of_several_processes_are_merged_in_order(cli, project, monkeypatch, names):
    """Each process sees other programs of the shared file, and so finds other faults in it."""
    shared = PACKAGE + agent("s", *(f'uses skill "{name}"' for name in "xyzz"))
    importing = HEADER + 'import "../lib/shared.ias"\n'
    texts = {f"apps/{number:03}.ias": HEADER + agent("a") for number in range(100)}
    texts["apps/000.ias"] = importing + 'import "../lib/z.ias"\n' + skill("x") + skill("zx")
    texts["apps/099.ias"] = importing + 'import "../lib/a.ias"\n' + agent("b", 'uses skill "w"')
    texts |= {f"lib/{name}.ias": PACKAGE + agent(name, 'uses skill "w"') for name in "az"}
    folder = project(texts | {"lib/shared.ias": shared})
    (folder / "link.ias").symlink_to(Path("lib/shared.ias"))

    def found(cores):
        monkeypatch.setattr(check, "usable_cores", lambda: cores)
        return cli("check", *names, "--output-format", "json").json

    expected = found(cores=1)
    assert {each["line"] for each in expected} >= {5, 6, 7, 8}
    assert found(cores=2) == expected


@pytest.mark.parametrize("detours", ["uv", "vu"])
def test_findings_in_one_place_are_merged_by_message(cli, project, monkeypatch, detours):
    """The first process and the last each close another cycle through the shared agent."""
    project({f"{number:03}.ias": HEADER for number in range(100)})
    project({"shared.ias": PACKAGE + agent("r", 'uses skill "x"') + falls_back("s", "t")})
    for name, detour in zip(["000.ias", "099.ias"], detours, strict=True):
        cycle = falls_back("t", detour) + falls_back(detour, "s")
        project({name: HEADER + 'import "./shared.ias"\n' + cycle})

    def found(cores):
        monkeypatch.setattr(check, "usable_cores", lambda: cores)
        return cli("check", "0*.ias", "--output-format", "json").json

    expected = found(cores=1)
    shared = [each["code"] for each in expected if each["path"] == "shared.ias"]
    assert shared == ["unknown-reference", "fallback-cycle", "fallback-cycle"]
    assert found(cores=2) == expected


def test_wrong_settings_that_a_worker_meets_are_reported(cli, project, monkeypatch):
    monkeypatch.setattr(check, "usable_cores", lambda: 2)
    project({f"apps/{number:03}.ias": HEADER for number in range(100)})
    project({"apps/099.ias": HEADER + 'import "../lib/a.ias"\n', "lib/a.ias": PACKAGE})
    project({"lib/intentlang.toml": "one = 1\ntwo = 2\n"})
    status, _, err = cli("check", "apps")
    assert status == 2 and "intentlang: lib/intentlang.toml:2: `two` is not a known key" in err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
def test_a_killed_check_leaves_no_worker_that_holds_its_output_open(project):
    project({f"{number:03}.ias": HEADER for number in range(100)})
    script = """if True:
        import multiprocessing, os, signal
        from intentlang_ls.cli.main import main
        from intentlang_ls.commands import check

        multiprocessing.set_start_method("fork")
        parent = os.getpid()
        check.usable_cores = lambda: 2
        check.collect_findings = lambda *_: os.kill(parent, signal.SIGTERM) or []
        main(["check"])
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert run.returncode == -signal.SIGTERM
