"""`intentlang serve`: the language server."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from intentlang_ls.cli.console import Status
from intentlang_ls.common.garbage import collect_for_a_server


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)
    parser.add_argument("--clientProcessId", type=int, help="exit when this process does")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="log each message, without any document's text"
    )
    parser.add_argument(
        "--log-file", metavar="FILE", help="append the log to this file, not to standard error"
    )


def run(arguments: Namespace) -> Status:
    with collect_for_a_server():
        from intentlang_ls.cli.log_file import open_log_file
        from intentlang_ls.lsp.log import start_log

        file = None if arguments.log_file is None else open_log_file(arguments.log_file)
        start_log(file, is_verbose=arguments.verbose)
        from intentlang_ls.lsp.server import serve
    serve(arguments.clientProcessId)
    return Status.FINE
