"""Parses the command line, runs one command, and decides the exit status."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from intentlang_ls.cli.arguments import parse_command_line
from intentlang_ls.cli.console import Status, complain
from intentlang_ls.common.errors import UserError, is_closed_pipe
from intentlang_ls.common.garbage import collect_for_a_command


def main(argv: Sequence[str] | None = None) -> int:
    _replace_closed_streams()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A terminal knows its encoding. A file or a pipe would get the platform's old one.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        command, arguments = parse_command_line(sys.argv[1:] if argv is None else argv)
        if arguments.command != "serve":
            collect_for_a_command(drops_cycles=arguments.command != "check")
        status = Status(command.run(arguments))
        sys.stdout.flush()
    except UserError as error:
        for message in error.messages:
            complain(message)
        return Status.TROUBLE
    except KeyboardInterrupt:
        complain("interrupted")
        return Status.INTERRUPTED
    except MemoryError:
        complain("out of memory")
        return Status.TROUBLE
    except OSError as error:
        if is_closed_pipe(error):
            # Python would try to flush again on its way out, and say that it failed.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return Status.PIPE_CLOSED
        complain(str(error))
        return Status.TROUBLE
    return status


def _replace_closed_streams() -> None:
    """Python has None for a stream that the caller closed, as in `intentlang check >&-`."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115 - It stays open.
