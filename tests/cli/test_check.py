import os
import subprocess
import sys

import pytest

from intentlang_ls.workspace import discovery, files
from tests.support.texts import HEADER, agent, falls_back

PACKAGE = 'package "p" version "1" lang "3.0"\n'
CLEAN = HEADER + agent("a")
WARNED = HEADER + agent("a", 'on_error "retry"')
BROKEN = HEADER + falls_back("a", "bakup") + agent("backup", model="claude")
SLIPPED = HEADER + agent("a", "max_turns = 3 # keep me")
COMMAND = [sys.executable, "-m", "intentlang_ls"]


def codes(cli, *arguments, **options):
    found = cli("check", "--output-format", "json", *arguments, **options).json
    return [(each["path"], each["code"]) for each in found]


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [(CLEAN, [], 0), (WARNED, [], 0), (WARNED, ["--strict"], 1), (BROKEN, [], 1)],
)
def test_exit_status(cli, project, text, flags, status):
    project({"a.ias": text})
    assert cli("check", *flags).status == status


def test_full_format(cli, project):
    project({"a.ias": BROKEN})
    out = cli("check", "--select", "unknown-fallback").out
    assert " --> a.ias:7:12\n" in out
    assert '7 |   fallback "bakup"\n  |            ^^^^^^^\n  = help: Did you mean "backup"?' in out
    assert "\x1b" not in out


def test_colour_is_for_terminals_and_those_who_ask(cli, project, monkeypatch):
    project({"a.ias": BROKEN})
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;31merror" in cli("check").out


def test_json_counts_characters_from_one(cli, project):
    project({"a.ias": HEADER + 'agent "😀" { prompt system model "m" fallback "x" }'})
    found = cli("check", "--output-format", "json", "--select", "unknown-fallback").json[0]
    assert [found[key] for key in ("line", "column", "end_line", "end_column")] == [3, 46, 3, 49]


def test_a_bad_file_gets_one_line_and_the_others_are_checked(cli, project):
    project({"latin.ias": b"# caf\xe9", "b.ias": WARNED})
    status, out, err = cli("check", "latin.ias", "gone.ias", "b.ias")
    assert status == 2
    assert "retry-without-max-retries" in out
    assert "intentlang: gone.ias: No such file or directory\n" in err
    assert "intentlang: latin.ias: not UTF-8 (line 1); save it as UTF-8\n" in err


def test_limits_refuse(cli, project, monkeypatch):
    project({"a.ias": CLEAN, "b.ias": CLEAN})
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    assert "a.ias: larger than the limit" in cli("check").err
    monkeypatch.setattr(discovery, "MAX_FILES", 1)
    assert "holds more than the limit of 1 .ias files" in cli("check").err


def test_finding_no_file_is_said_aloud(cli, project):
    status, _, err = cli("check")
    assert status == 0 and "found no .ias file" in err


def test_an_importer_is_found_through_an_ignored_file(cli, project):
    library = 'package "p"\n'
    texts = {"gen/mid.ias": library + 'import "../z.ias"\n', "z.ias": library + agent("z")}
    project(texts | {".gitignore": "gen/\n", "a.ias": HEADER + 'import "./gen/mid.ias"\n'})
    assert cli("check", "z.ias", "--output-format", "json").json == []


def test_discovery_respects_ignores_and_survives_loops(cli, project):
    names = ["a.ias", "build/b.ias", "vendor/c.ias", "sub/d.ias", "sub/keep.ias"]
    settings = {".gitignore": "build/\n", "intentlang.toml": 'exclude = ["vendor/**"]'}
    folder = project(
        dict.fromkeys(names, WARNED) | settings | {"sub/.gitignore": "*.ias\n!keep.ias"}
    )
    (folder / "sub" / "loop").symlink_to(folder)
    assert [path for path, _ in codes(cli)] == ["a.ias", "sub/keep.ias"]
    assert len(codes(cli, "vendor/c.ias")) == 1
    assert codes(cli, "vendor/c.ias", "--force-exclude") == []


def test_an_imported_file_alone_gets_the_findings_of_its_program(cli, project):
    main = HEADER + 'import "./lib/team"\n' + falls_back("a", "b", model="claude")
    project({"main.ias": main, "lib/team.ias": PACKAGE + falls_back("b", "a")})
    assert codes(cli, "lib/team.ias") == [("lib/team.ias", "fallback-cycle")]


def test_many_files_give_the_same_on_several_cores(cli, project):
    project({f"{number:03}.ias": WARNED for number in range(120)})
    assert codes(cli) == [(f"{n:03}.ias", "retry-without-max-retries") for n in range(120)]


def test_standard_input_stands_in_for_a_file(cli, project):
    project({"main.ias": HEADER + 'import "./b"\n' + agent("a"), "b.ias": agent("b")})
    text = (PACKAGE + agent("b", 'on_error "retry"')).encode()
    found = codes(cli, "--stdin-filename", "b.ias", stdin=text)
    assert found == [("b.ias", "retry-without-max-retries")]


def test_a_fix_of_standard_input_keeps_findings_out_of_the_text(cli, project):
    slipped = WARNED + agent("b", "max_turns = 3")
    _, out, err = cli("check", "--fix", "-", stdin=slipped.encode())
    assert out == WARNED + agent("b", "max_turns 3")
    assert "warning[retry-without-max-retries]" in err


@pytest.mark.parametrize(
    "settings",
    [
        {"intentlang.toml": '[rules]\nretry-without-max-retries = "error"'},
        {"intentlang.toml": '\ufeff[rules]\r\n\tretry-without-max-retries = "error"\r\n'},
        {"pyproject.toml": '[tool.intentlang.rules]\nretry-without-max-retries = "error"'},
    ],
)
def test_settings_change_levels(cli, project, settings):
    project({"sub/a.ias": WARNED} | settings)
    assert cli("check").status == 1
    assert cli("check", "--ignore", "retry-without-max-retries").status == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exlude = []", '`exlude` is not a known key. Did you mean "exclude"?'),
        ('[rules]\nfalback-cycle = "off"', 'Did you mean "fallback-cycle"?'),
        ('[rules]\nfallback-cycle = "warn"', 'Did you mean "warning"?'),
        ('[rules]\nsyntax-error = "off"', "cannot be silenced"),
        ("[rules", "not valid TOML"),
    ],
)
def test_wrong_settings_are_refused(cli, project, text, words):
    project({"a.ias": CLEAN, "intentlang.toml": text})
    status, _, err = cli("check")
    assert status == 2
    assert err.startswith("intentlang: intentlang.toml:") and words in err


@pytest.mark.parametrize(
    ("name", "prefix"), [("intentlang.toml", ""), ("pyproject.toml", "tool.intentlang.")]
)
def test_every_mistake_in_the_settings_is_reported_with_its_line(cli, project, name, prefix):
    pairs = {
        "breakers.same_error": "0",
        "rules.syntax-error": '"off"',
        "exclude": '["ok", "!"]',
        "rules.falback-cycle": '"off"',
        "rules.fallback-cycle": "1",
    }
    text = "".join(f"{prefix}{key} = {value}\n" for key, value in pairs.items())
    project({"a.ias": CLEAN, name: text})
    assert [line.split()[1:3] for line in cli("check").err.splitlines()] == [
        [f"{name}:{line}:", f"`{prefix}{key}`"] for line, key in enumerate(pairs, 1)
    ]


@pytest.mark.parametrize("command", [["check", "--fix", "--ignore", "file-encoding"], ["format"]])
def test_writing_keeps_comments_line_ends_mark_permissions_and_links(cli, project, command):
    text = SLIPPED if "--fix" in command else SLIPPED.replace(" = ", "   ")
    folder = project({"real.txt": "\ufeff" + text.replace("\n", "\r\n")})
    (folder / "a.ias").symlink_to("real.txt")
    (folder / "real.txt").chmod(0o640)
    mode = (folder / "real.txt").stat().st_mode
    assert cli(*command).status == 0
    written = (folder / "real.txt").read_bytes()
    assert written.startswith(b"\xef\xbb\xbfpackage") and b"max_turns 3 # keep me\r\n" in written
    assert written.count(b"\n") == written.count(b"\r\n")
    assert (folder / "real.txt").stat().st_mode == mode
    assert (folder / "a.ias").is_symlink()


@pytest.mark.parametrize("command", [["check", "--unsafe-fixes"], ["format"]])
def test_an_interrupted_write_leaves_the_file_whole(cli, project, monkeypatch, command):
    def interrupt(_):
        raise KeyboardInterrupt

    folder = project({"a.ias": WARNED})
    monkeypatch.setattr(os, "fsync", interrupt)
    assert cli(*command).status == 130
    assert (folder / "a.ias").read_text() == WARNED
    assert sorted(each.name for each in folder.iterdir()) == [".git", "a.ias"]


def test_only_unsafe_fixes_guess_and_a_diff_writes_nothing(cli, project):
    path = project({"a.ias": BROKEN}) / "a.ias"
    assert cli("check", "--fix").status == 1
    assert '+  fallback "backup"' in cli("check", "--diff", "--unsafe-fixes").out
    assert path.read_text() == BROKEN
    assert cli("check", "--fix", "--unsafe-fixes").status == 0


def test_format_check_and_a_syntax_error(cli, project):
    folder = project({"a.ias": CLEAN})
    assert cli("format", "--check").status == 1
    assert '+  content "Hi"' in cli("format", "--diff").out
    assert cli("format").status == 0 == cli("format", "--check").status
    project({"b.ias": SLIPPED})
    status, _, err = cli("format")
    assert status == 2 and "b.ias" in err
    assert (folder / "b.ias").read_text() == SLIPPED


@pytest.mark.parametrize("name", ["a.ias", "new.ias", "package.json", "."])
def test_a_baseline_replaces_no_other_file(cli, project, name):
    texts = {"a.ias": WARNED, "package.json": '{"version": 1}'}
    folder = project(texts)
    assert cli("check", "--write-baseline", name).status == 2
    assert {path.name: path.read_text() for path in folder.glob("[!.]*")} == texts


@pytest.mark.parametrize("text", ["", '{"findings": [\n<<<<<<< ours\n'])
def test_a_baseline_replaces_a_broken_one(cli, project, text):
    project({"a.ias": WARNED, "base.json": text})
    cli("check", "--write-baseline", "base.json")
    assert cli("check", "--strict", "--baseline", "base.json").status == 0


def test_a_baseline_survives_moved_lines_and_shows_what_is_new(cli, project):
    project({"a.ias": WARNED})
    assert cli("check", "--strict", "--write-baseline", "base.json").status == 0
    assert "Checked 1 file: nothing new." in cli("check", "--baseline", "base.json").err
    project({"a.ias": WARNED.replace("agent", agent("new", 'on_error "retry"') + "agent")})
    (found,) = cli("check", "--baseline", "base.json", "--output-format", "json").json
    assert '"new"' in found["message"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"version": 2, "findings": []}', "upgrade"),
        ('{"version": 1, "finding": []}', 'Did you mean "findings"?'),
        ("{", "not valid JSON"),
    ],
)
def test_a_wrong_baseline_is_refused(cli, project, text, words):
    project({"a.ias": CLEAN, "base.json": text})
    status, _, err = cli("check", "--baseline", "base.json")
    assert status == 2 and "base.json" in err and words in err


def test_explain(cli):
    assert "In production" in cli("explain", "fallback-cycle").out
    assert 'Did you mean "fallback-cycle"?' in cli("explain", "fallback-cylce").err


@pytest.mark.parametrize("command", ["check", "simulate"])
def test_any_script_under_the_c_locale(project, command):
    text = HEADER + falls_back("支援", "é") + falls_back("é", "支援")
    project({"mon équipe/支援.ias": "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t")})
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    run = subprocess.run(
        [*COMMAND, command, "mon équipe/支援.ias"], env=os.environ | locale, capture_output=True
    )
    assert b"Traceback" not in run.stderr
    assert (b"fallback-cycle" if command == "check" else b"failure: loop") in run.stdout


def test_a_closed_pipe_gives_no_traceback(project):
    project({"a.ias": HEADER + "".join(agent(f"a{n}", 'on_error "retry"') for n in range(2000))})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "check"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_a_plain_check_loads_no_library_that_it_does_not_need(project):
    project({"a.ias": CLEAN})
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "check"], capture_output=True
    )
    assert b"intentlang_ls.rules" in run.stderr
    imported = {line.split()[-1] for line in run.stderr.decode().splitlines()}
    assert not imported & {"pygls", "simpy", "tomllib", "tomlkit", "hashlib", "xml"}


def test_a_settings_link_that_leads_nowhere_is_refused(cli, project):
    (project({"a.ias": CLEAN}) / "intentlang.toml").symlink_to("shared.toml")
    status, _, err = cli("check")
    assert status == 2 and "intentlang.toml: No such file" in err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
@pytest.mark.parametrize(("descriptor", "path", "status"), [(0, "-", 1), (1, ".", 0), (2, ".", 0)])
def test_a_closed_stream_counts_as_an_empty_one(project, descriptor, path, status):
    project({"a.ias": CLEAN})
    run = subprocess.run(
        [*COMMAND, "check", path], capture_output=True, preexec_fn=lambda: os.close(descriptor)
    )
    assert run.returncode == status and b"Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("", 0),
        ("--strict", 2),
        ("--strict --fix", 2),
        ("--strict --diff", 2),
        ("--strict --force-exclude docs", 2),
        ("--strict --force-exclude vendor/a.ias", 0),
    ],
)
def test_a_strict_check_needs_a_file_unless_the_named_ones_are_excluded(
    cli, project, flags, status
):
    project({"intentlang.toml": 'exclude = ["vendor"]', "vendor/a.ias": "?", "docs/a.md": ""})
    done = cli("check", *flags.split())
    assert done.status == status and "found no .ias file" in done.err
