"""`intentlang history`: recurring failures, and the import of real ones."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format, one_of
from intentlang_ls.cli.console import Status, note, output, output_json
from intentlang_ls.cli.formats.parts import render_parts
from intentlang_ls.cli.log_flags import LOG_HELP, add_log_flags, log_paths
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.errors import UserError
from intentlang_ls.history import report
from intentlang_ls.history.patterns import pattern_json
from intentlang_ls.history.store import History
from intentlang_ls.logs.fields import parse_field_map
from intentlang_ls.logs.inputs import find_logs
from intentlang_ls.workspace.settings import SettingsFinder

_ACTIONS = ["import", "scrub"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        type=one_of(_ACTIONS),
        choices=_ACTIONS,
        help="import the failures of logs, or scrub requests' text from those that are stored",
    )
    parser.add_argument("logs", nargs="*", metavar="LOG", help=LOG_HELP)
    add_log_flags(parser)
    add_output_format(parser, ["text", "json"])


def run(arguments: Namespace) -> Status:
    history = History.near(Path.cwd(), SettingsFinder())
    if arguments.action == "import":
        _import(history, arguments)
    elif arguments.field or arguments.logs:
        raise UserError(
            f"{'--field' if arguments.field else 'a log'} goes with `history import LOG`"
        )
    elif arguments.action == "scrub":
        _scrub(history, arguments)
    else:
        _show(history, arguments)
    return Status.FINE


def _show(history: History, arguments: Namespace) -> None:
    contents = history.read()
    if arguments.output_format == "json":
        output_json(list(map(pattern_json, contents.patterns)))
    elif contents.patterns:
        output(render_parts([report.pattern_table(contents.patterns)]))
    else:
        note(report.NO_FAILURES)
    for remark in report.reading_notes(contents, history.log):
        note(remark)


def _scrub(history: History, arguments: Namespace) -> None:
    counts = history.scrub()
    if arguments.output_format == "json":
        output_json(asdict(counts))
    else:
        output(report.scrub_summary(counts, history.log))
    if counts.changed:
        note(report.STILL_IN_GIT)


def _import(history: History, arguments: Namespace) -> None:
    if not arguments.logs:
        raise UserError("history import needs a LOG: a file, a folder, or - for stdin")
    logs, fields = find_logs(log_paths(arguments.logs)), parse_field_map(arguments.field)
    with progress_bar("Importing") as progress:
        result = history.import_logs(logs, fields, progress)
    if arguments.output_format == "json":
        output_json(report.import_json(result))
    else:
        output(report.import_summary(result, history.log))
    for remark in report.import_notes(result):
        note(remark)
