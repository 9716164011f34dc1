"""However its entries are laid out and saved, a log gives the same calls."""

import json
import tracemalloc

import pytest

from intentlang_ls.common.errors import UserError
from intentlang_ls.logs import entries, scanner
from intentlang_ls.logs.inputs import LogFile
from intentlang_ls.logs.skipped import Skip
from tests.support.logs import export, payload, span

MESSAGES = [f'{n} Überlastet 过载 "spans": [' for n in range(30)]
PAYLOADS = [payload(each) for each in MESSAGES]
SPANS = [span(each, request__model="gpt-4o", error=each) for each in MESSAGES]


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options) + "\n"


LAYOUTS = {
    "lines": "".join(map(dumps, PAYLOADS)),
    "list": dumps(PAYLOADS),
    "lists on lines": dumps(PAYLOADS[:7]) + dumps(PAYLOADS[7:]),
    "pretty list": dumps(PAYLOADS, indent="\t"),
    "an item a line": "[" + ",\n".join(map(json.dumps, PAYLOADS)) + "]",
    "pretty objects": "".join(dumps(each, indent=2) for each in PAYLOADS),
    "pretty pages": "".join(
        dumps({"data": each, "meta": {"page": 1}, "errors": None}, indent=2)
        for each in (PAYLOADS[:7], PAYLOADS[7:])
    ),
    "export": dumps(export(*SPANS)),
    "exports on lines": dumps(export(*SPANS[:7])) + dumps(export()) + dumps(export(*SPANS[7:])),
    "pretty exports": dumps(export(*SPANS[:7]), indent=2) + dumps(export(*SPANS[7:]), indent=2),
}


@pytest.fixture(params=[2**20, 1500, 1501])
def chunk_bytes(request, monkeypatch):
    monkeypatch.setattr(entries, "_CHUNK_LENGTH", request.param)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("on_windows", [False, True])
def test_every_layout_gives_every_call(read, chunk_bytes, layout, on_windows):
    text = LAYOUTS[layout]
    calls, skipped = read("\ufeff" + text.replace("\n", "\r\n") if on_windows else text)
    assert ([each.error for each in calls], skipped) == (MESSAGES, {})


@pytest.mark.parametrize(
    "bad", [b'{"a": 1,', b"[INFO] up", b"\xff", b"{", b"[1]", b'{"a": "' + b"x" * 4000]
)
def test_a_bad_line_costs_no_other(read, chunk_bytes, bad):
    calls, skipped = read(bad + b"\n" + LAYOUTS["lines"].encode() + bad)
    assert (len(calls), skipped) == (30, {Skip.NOT_JSON: 2})


@pytest.mark.parametrize("layout", ["pretty list", "pretty exports"])
@pytest.mark.parametrize("rest", [b"", b"\xff"])
def test_a_damaged_document_is_refused_with_its_line(read, chunk_bytes, layout, rest):
    start = b"".join(LAYOUTS[layout].encode().splitlines(keepends=True)[:100])
    with pytest.raises(UserError, match=r"^log:101: not JSON"):
        read(start + rest)


@pytest.mark.parametrize("first", ["", "Starting up\n"])
def test_a_program_may_print_between_indented_objects(read, chunk_bytes, first):
    text = first + "".join(dumps(each, indent=4) + "[INFO] {'a': 1}\n" for each in PAYLOADS)
    calls, skipped = read(text)
    assert [each.error for each in calls] == MESSAGES
    assert skipped == {Skip.NOT_JSON: 30 + bool(first)}


def test_a_stray_byte_does_not_cost_a_failure(read):
    calls, _ = read(b'{"model": "m", "error": "429 \xdcberlastet"}\n')
    assert calls[0].error == "429 \ufffdberlastet"


def test_an_entry_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(scanner, "MAX_ENTRY_LENGTH", 2**20)
    with pytest.raises(UserError, match="more than 1 MiB"):
        read(dumps([payload("x" * 2**22)], indent=2))


@pytest.mark.parametrize("whole", [PAYLOADS * 200, export(*SPANS * 200)], ids=["list", "export"])
def test_one_long_line_is_never_held_whole(write_log, monkeypatch, whole):
    monkeypatch.setattr(entries, "_CHUNK_LENGTH", 2**14)
    path, reports = write_log(dumps(whole)), []
    file = LogFile(path, path.stat().st_size)
    tracemalloc.start()
    count = sum(1 for _ in entries.read_entries(file, lambda done, _: reports.append(done)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    size = path.stat().st_size
    assert count == 6000 and peak < size / 4
    assert reports == sorted(reports) and reports[0] < size / 4 and reports[-1] == size
