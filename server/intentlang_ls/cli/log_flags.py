"""The flags of the commands that read logs."""

from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path

from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import listed
from intentlang_ls.logs.fields import Field
from intentlang_ls.logs.inputs import STDIN

LOG_HELP = "logs in JSON or CSV: files, gzipped or not, folders, or - for stdin"


def log_paths(names: Iterable[str]) -> list[Path]:
    return [STDIN if name == "-" else absolute(name) for name in names]


def add_log_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--field",
        action="append",
        default=[],
        metavar="NAME=KEY",
        help=f"where a line of the log holds its {listed(Field)}, "
        "such as error=response.error; agent==NAME gives one name to all lines; "
        "success=state:done,cached names the values of a call that answered; repeats",
    )
