"""The terminal: results on standard output, all else on standard error."""

import json
import os
import sys
from enum import IntEnum
from functools import cache
from typing import TextIO

from intentlang_ls.common.text import printable

_STYLES = {
    "bold": "1",
    "dim": "2",
    "error": "1;31",
    "success": "1;32",
    "warning": "1;33",
    "margin": "1;34",
    "info": "1;36",
}
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4


class Status(IntEnum):
    """The exit status of a command."""

    FINE = 0
    FOUND = 1
    TROUBLE = 2
    # These are how a shell reports death by SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def status_of(*, found: bool, problems: list[str]) -> Status:
    """Prints the problems, and returns the exit status. A problem outranks a finding."""
    for problem in problems:
        complain(problem)
    return Status.TROUBLE if problems else Status.FOUND if found else Status.FINE


def output(text: str) -> None:
    """Prints a result to standard output."""
    if text:
        sys.stdout.write(text + "\n")


def output_json(value: object) -> None:
    output(json.dumps(value, indent=2))


def note(text: str) -> None:
    """Prints a remark to standard error, after the results so far."""
    sys.stdout.flush()
    sys.stderr.write(printable(text) + "\n")


def complain(text: str) -> None:
    """Prints why the command could not do its job."""
    sys.stderr.write(f"intentlang: {printable(text)}\n")


@cache
def uses_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb" and _enable_escapes(stream)
    )


def _enable_escapes(terminal: TextIO) -> bool:
    """Returns whether a terminal obeys escape codes. A console of Windows must be asked to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes import wintypes

        kernel, mode = ctypes.windll.kernel32, wintypes.DWORD()
        handle = wintypes.HANDLE(msvcrt.get_osfhandle(terminal.fileno()))
        return bool(
            kernel.GetConsoleMode(handle, ctypes.byref(mode))
            and kernel.SetConsoleMode(handle, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)
        )
    return True


def paint(text: str, style: str) -> str:
    if style and text and uses_colour(sys.stdout):
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    return text
