"""From the server's start to its first answers."""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from benchmarks.measure import INTENTLANG, Row, medians, timed
from benchmarks.programs import write_many
from tests.support.rpc import Rpc

_BARE = "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()"


def _until_initialized(command: list[str], folder: Path) -> float:
    start = perf_counter()
    with Rpc(command) as rpc:
        rpc.initialize(folder)
        return (perf_counter() - start) * 1000


def _until_diagnostics(folder: Path) -> float:
    path = folder / "region-0" / "desk-0.ias"
    uri, text = path.as_uri(), path.read_text()
    with Rpc() as rpc:
        rpc.initialize(folder)
        return timed(lambda: (rpc.open(uri, text), rpc.published(uri)))


def start_up(folder: Path) -> Iterator[Row]:
    write_many(many := folder / "many", 1000)
    write_many(one := folder / "one", 1)
    times = medians(
        15,
        lambda: _until_initialized([INTENTLANG, "serve"], many),
        lambda: _until_initialized([sys.executable, "-c", _BARE], many),
    )
    yield Row("Start to `initialize`: ours, bare pygls", *times, 1.2)
    times = medians(15, lambda: _until_diagnostics(many), lambda: _until_diagnostics(one))
    yield Row("Then to the open file's diagnostics: among 1,000 files, alone", *times, 1.2)
