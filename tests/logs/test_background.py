"""A long log is parsed in a second process, which changes no result."""

import gzip
import multiprocessing
from pathlib import Path

import pytest

from intentlang_ls.common import parallel
from intentlang_ls.logs import reader
from intentlang_ls.logs.inputs import STDIN, LogFile
from tests.support.logs import export, json_lines, payload, span


def request(number):
    trace, error = f"t{number}", None if number % 7 else "429"
    chat = span("2", "1", trace=trace, name="chat", request__model="gpt-4o", error=error)
    return export(chat, span("1", trace=trace, name="invoke_agent desk"))


CALLS = [
    {"model": "gpt-4o", "latency_ms": n, "error": None if n % 9 else "503"} for n in range(900)
]
PAYLOADS = [payload(None if n % 5 else "429", id=str(n)) for n in range(600)]
LOGS = {
    "spans and noise": {"a": json_lines(map(request, range(700))) + "noise\n"},
    "lines in gzip": {"a.gz": gzip.compress(json_lines(CALLS).encode())},
    "payloads that overlap": {"a": json_lines(PAYLOADS[:400]), "b": json_lines(PAYLOADS[300:])},
    "spans that overlap": {
        x: json_lines(map(request, range(n, n + 300))) for x, n in [("a", 0), ("b", 200)]
    },
    "damaged gzip": {
        "a": json_lines(CALLS),
        "b.gz": gzip.compress(json_lines(CALLS).encode())[:-20],
    },
    "no call": {"a": json_lines([{"colour": "red"}]), "b": json_lines(CALLS)},
}


@pytest.fixture(params=sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def parse_in_background(request, monkeypatch):
    """Gives a function that has logs of any size parsed so, and returns a list of the starts."""

    def switch_on():
        starts = []

        def context():
            starts.append(request.param)
            return multiprocessing.get_context(request.param)

        monkeypatch.setattr(reader, "BYTES_WORTH_A_PROCESS", 0)
        monkeypatch.setattr(reader, "usable_cores", lambda: 2)
        monkeypatch.setattr(parallel, "_context", context)
        return starts

    return switch_on


@pytest.mark.slow
@pytest.mark.parametrize("files", LOGS.values(), ids=LOGS)
def test_the_output_and_the_errors_are_the_same(cli, project, parse_in_background, files):
    project(files)
    alone = cli("profile", *files)
    starts = parse_in_background()
    assert cli("profile", *files) == alone
    assert len(starts) == 1 and not multiprocessing.active_children()


def test_a_descriptor_counts_as_inherited_like_a_pipe(tmp_path):
    paths = STDIN, Path("/dev/fd/9"), tmp_path / "a.log"
    assert [LogFile(each, 1).is_inherited for each in paths] == [True, True, False]
