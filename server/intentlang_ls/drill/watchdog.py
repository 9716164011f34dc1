"""Ends a command and its descendants on POSIX. As a program, it does so once the drill has gone.

The drill holds the other end of its standard input, which the system closes however the drill
dies. It runs without the package on its path, and so imports only the standard library.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Every descendant inherits this variable, even one that leaves the process group.
MARK = "INTENTLANG_DRILL"
TIME_TO_END_S = 1


def signal_all(group: int | None, mark: str, number: int) -> None:
    if group is not None and sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, number)
    for pid in _marked(mark):
        with suppress(OSError):
            os.kill(pid, number)


def _marked(mark: str) -> Iterator[int]:
    """Yields the descendants, where the system shows each process's environment."""
    entry = f"{MARK}={mark}".encode()
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if entry in file.read_bytes().split(b"\0"):
                yield int(file.parent.name)


def _watch(mark: str) -> None:
    """Reads the command's process group up to the end of the input, and then ends it."""
    text = sys.stdin.read()
    group = int(text) if text else None
    signal_all(group, mark, signal.SIGTERM)
    time.sleep(TIME_TO_END_S)
    signal_all(group, mark, signal.SIGKILL)


if __name__ == "__main__":
    _watch(sys.argv[1])
