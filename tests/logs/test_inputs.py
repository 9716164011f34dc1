"""A log gives the same calls from a file, a folder, a pipe, a table or a container."""

import gzip
import json
import os
import sys
import threading
import tomllib
from pathlib import Path

import pytest

from intentlang_ls.common.errors import UserError
from intentlang_ls.logs.inputs import find_logs
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.timestamps import datetime_of

ENTRIES = [
    {"time": f"2026-05-01T10:00:0{n}", "model": "gpt-4o", "latency_ms": 900 + n, "error": error}
    for n, error in enumerate([None, '429, "slow"; down', None, "Überlastet: 529"])
]
LINES = [json.dumps(each, ensure_ascii=False) + "\n" for each in ENTRIES]
TEXT = "".join(LINES)
TIME = "2026-05-01T10:00:00.123456789Z"


def packed(text):
    return gzip.compress(text.encode())


@pytest.fixture
def measured(cli):
    def run(*arguments, stdin=b""):
        result = cli("profile", *arguments, stdin=stdin)
        assert result.status == 0, result.err
        return tomllib.loads(result.out)

    return run


ROTATED = {"d/a.log.2.gz": packed(LINES[0]), "d/a.log.1": LINES[1], "d/a.log": LINES[2] + LINES[3]}


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"a.gz": packed(TEXT)}, "a.gz"),
        ({"a.gz": packed(LINES[0]) + packed("".join(LINES[1:]))}, "a.gz"),
        (ROTATED | {"d/README.md": "a,b\n1,2,3", "d/.hidden": TEXT}, "d"),
        (ROTATED, "d/a.log d/a.log.1 d/a.log.2.gz"),
        (ROTATED, "d d/a.log"),
        ({"a": LINES[0], "b": "".join(LINES[1:])}, "a b"),
    ],
)
def test_files_and_folders(project, cli, measured, files, arguments):
    project(files | {"whole": TEXT})
    assert measured(*arguments.split()) == measured("whole")
    assert "Added 2 failures" in cli("history", "import", *arguments.split()).out
    assert "Added 0 failures" in cli("history", "import", "whole").out


@pytest.mark.parametrize("data", [TEXT.encode(), packed(TEXT), json.dumps(ENTRIES).encode()])
def test_standard_input(project, measured, data):
    project({"whole": TEXT})
    assert measured("-", stdin=data) == measured("whole")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no named pipes among its files")
def test_a_pipe_from_the_shell(project, measured):
    project({"whole": TEXT})
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[TEXT.encode()], daemon=True).start()
    assert measured("pipe") == measured("whole")


@pytest.mark.parametrize(
    "names",
    [
        ["a.log.10.gz", "a.log.2", "a.log"],
        ["a-2026-04-30T23-00-00.000.json", "a-2026-05-01T01-00-00.000.json", "a.json"],
        ["0.log.20260430-230000.gz", "0.log.20260501-010000", "0.log"],
    ],
)
def test_rotated_files_are_one_log_from_the_oldest(project, names):
    folder = project(dict.fromkeys(names, ""))
    [log] = find_logs(folder / name for name in sorted(names))
    assert [file.name for file in log.files] == names


def test_logs_that_overlap_store_a_failure_once(project, cli):
    project({"a": TEXT, "b": LINES[1] * 2})
    counts = cli("history", "import", "a", "b", "--output-format", "json").json
    assert (counts["added"], counts["known"]) == (3, 1)


def test_a_file_of_lines_without_a_time_is_known_alone_after_its_folder(project, cli):
    project({f"d/a.{n}": json.dumps({"model": "m", "error": f"50{n}"}) for n in (1, 2)})
    assert "Added 2" in cli("history", "import", "d").out
    assert "Added 0" in cli("history", "import", "d/a.1").out


@pytest.mark.parametrize(
    ("files", "argument", "message"),
    [
        ({"a.gz": packed(TEXT)[:-12]}, "a.gz", "a.gz: the gzip data is damaged or cut off"),
        ({"a.gz": b"\x1f\x8bxxxxxxxxxxxx"}, "a.gz", "a.gz: the gzip data is damaged"),
        ({"d/a.log": TEXT, "d/a.log.1.zst": "x"}, "d", "d/a.log.1.zst: a log is text"),
        ({"d/main.ias": ""}, "d", "d: a folder with no log"),
        ({"a": TEXT.encode("utf-16")}, "a", "in UTF-8"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(project, cli, files, argument, message):
    folder = project(files)
    result = cli("history", "import", argument)
    assert result.status == 2 and message in result.err
    assert not (folder / ".intentlang").exists()


def test_the_output_is_never_a_log_of_the_folder(project, cli):
    project(ROTATED)
    assert "is read by this command" in cli("profile", "d", "--output", "d/a.log", "--force").err


def table(separator):
    rows = [list(ENTRIES[0]), *(each.values() for each in ENTRIES)]
    cells = ([str(cell or "").replace('"', '""') for cell in row] for row in rows)
    return "".join(separator.join(f'"{c}"' if " " in c else c for c in row) + "\n" for row in cells)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize(
    "above", ["", "\ufeff", "Calls in May\n\n", "Exported,2026-05-02,,\n,,,\n"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
def test_a_table_as_a_spreadsheet_saves_it(read, separator, above, line_end):
    assert read(above + table(separator).replace("\n", line_end)) == read(TEXT)


def test_a_cell_may_hold_lines_or_json_and_a_header_may_repeat(read):
    text = 'model,error\nm,"429\nslow"\n,\nmodel,error\nm,"{""message"": ""503""}"\nm\n'
    calls, skipped = read(text)
    assert ([each.error for each in calls], skipped) == (["429\nslow", "503", None], {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model,error\nm,\nm,429, 2 left\n", "log:3: more cells than the header"),
        ('model,error\nm,"429\nm,503\n', "log:3: not CSV"),
        ("model,error,error\nm,429,\n", 'log:1: two columns are named "error"'),
    ],
)
def test_an_ambiguous_table_is_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def docker(text):
    return json.dumps({"log": text, "stream": "stdout", "time": TIME}) + "\n"


WRAPPERS = {
    "json-file": docker,
    "json-file, split": lambda line: docker(line[:20]) + docker(line[20:]),
    "json-file, trimmed": lambda line: docker(line.rstrip()),
    "cri": lambda line: f"{TIME} stdout F {line}",
    "cri, split": lambda line: (
        f"{TIME} stdout P {line[:9]}\n{TIME} stderr F \n{TIME} stdout F {line[9:]}"
    ),
    "compose": lambda line: f"app-1  | {line}",
    "compose, in colour": lambda line: f"\x1b[36mapp_1  |\x1b[0m {TIME} {line}",
    "docker logs -t": lambda line: f"{TIME} {line}",
    "kubectl": lambda line: f"[pod/app-7d9f/app] {line}",
    "kubectl, timed": lambda line: f"[pod/app-7d9f/app] 2026-05-01T12:00:00.1+02:00 {line}",
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_lines_behind_a_container(read, wrapper):
    calls, skipped = read("".join(map(WRAPPERS[wrapper], ["Started, on port 80\n", *LINES])))
    assert (calls, skipped) == (read(TEXT)[0], {Skip.NOT_JSON: 1})


def test_indented_objects_of_two_containers_may_alternate(read):
    first, second = (json.dumps(each, indent=2).splitlines() for each in ENTRIES[:2])
    text = "".join(f"a | {a}\nb | {b}\n" for a, b in zip(first, second, strict=True))
    assert read(text) == read(ENTRIES[:2])


def test_a_line_without_a_time_has_that_of_its_container(read):
    calls, _ = read(f'{TIME} stdout F {{"model": "m"}}\n{TIME} stdout P {{"mod\n')
    assert [datetime_of(x.time).isoformat() for x in calls] == ["2026-05-01T10:00:00.123456+00:00"]
