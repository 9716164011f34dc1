"""The flags of the commands that read logs."""

from argparse import ArgumentParser

from intentlang_ls.common.text import listed
from intentlang_ls.logs.fields import Field


def add_log_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--field",
        action="append",
        default=[],
        metavar="NAME=KEY",
        help=f"where a line of the log holds its {listed(Field)}, "
        "such as error=response.error; agent==NAME gives one name to all lines; repeats",
    )
