"""A long day of editing."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

import psutil

from benchmarks.measure import Row
from tests.support.rpc import Rpc
from tests.support.soak import soak
from tests.support.texts import EXAMPLE

_STEPS = 20_000


def long_soak(folder: Path) -> Iterator[Row]:
    memory: list[float] = []
    with Rpc() as rpc:
        server = psutil.Process(rpc.process.pid)
        live, fresh = soak(
            rpc,
            shutil.copytree(EXAMPLE, folder / "support"),
            Random(0),
            _STEPS,
            lambda _: memory.append(server.memory_info().rss / 1e6),
        )
    if live != fresh:
        raise RuntimeError(f"After the soak the server has {live}, and `check` finds {fresh}")
    title = "Memory after 20,000 edits, opens and closes, after 2,000"
    yield Row(title, memory[-1], memory[_STEPS // 10], 1.1, "MB")
