"""Opens the file that `serve --log-file` names, unless writing there could do harm."""

import os
import re
import sys
from pathlib import Path
from typing import TextIO

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.workspace.files import file_error, open_regular_file
from intentlang_ls.workspace.output_guard import guard_output

# A log's first line has the time, and then names the server.
_LOG_START = re.compile(rb"[\d :,-]+ INFO intentlang-ls ")


def open_log_file(name: str) -> TextIO:
    """Opens a new file or an earlier log for appending, or raises `UserError`."""
    if name in ("", "-"):
        raise UserError("--log-file needs the name of a file; by default the log is standard error")
    path = absolute(name)
    guard_output(path, "--log-file")
    try:
        if reason := _reason_to_refuse(path):
            raise UserError(f"--log-file: {relative(path)}: {reason}; name another file")
        return path.open("a", encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise UserError(f"--log-file: {file_error(path, error)}") from None


def _reason_to_refuse(path: Path) -> str | None:
    if not path.exists():
        return None
    with open_regular_file(path) as file:
        if os.path.sameopenfile(file.fileno(), sys.stdout.fileno()):
            return "standard output, which carries the protocol"
        start = file.read(100)
    return "holds something other than a log" if start and not _LOG_START.match(start) else None
