"""`intentlang history`: recurring failures, and the import of real ones."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format, one_of
from intentlang_ls.cli.console import Status, note, output, output_json
from intentlang_ls.cli.formats.timeline import render_parts
from intentlang_ls.cli.log_flags import add_log_flags, fields_of
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import counted, shorten
from intentlang_ls.history.importing import Imported
from intentlang_ls.history.patterns import AntiPattern
from intentlang_ls.history.store import History, pattern_json
from intentlang_ls.logs.reader import read_log
from intentlang_ls.logs.skipped import Skipped
from intentlang_ls.reports.layout import Grid, Row
from intentlang_ls.workspace.settings import SettingsFinder


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", type=one_of(["import"]), choices=["import"])
    parser.add_argument("log", nargs="?", metavar="LOG", help="a log of calls, in JSON")
    add_log_flags(parser)
    add_output_format(parser, ["text", "json"])


def run(arguments: Namespace) -> Status:
    history = History.near(Path.cwd(), SettingsFinder())
    if arguments.action:
        _import(history, arguments)
        return Status.FINE
    if arguments.field:
        raise UserError("--field goes with `history import LOG`")
    contents = history.read()
    if arguments.output_format == "json":
        output_json(list(map(pattern_json, contents.patterns)))
    elif contents.patterns:
        header = "Place", "Error", "Seen in", "Confidence", "Advice"
        output(render_parts([Grid(header, list(map(_row, contents.patterns)))]))
    else:
        note("No failures yet. Add some with `simulate --record` or `history import LOG`.")
    if contents.skipped_lines:
        lines = counted(contents.skipped_lines, "torn or foreign line")
        note(f"warning: skipped {lines} in {relative(history.log)}")
    return Status.FINE


def _row(pattern: AntiPattern) -> Row:
    place, confidence = shorten(str(pattern.place)), f"{pattern.confidence:.2f}"
    return Row((place, pattern.error, pattern.evidence, confidence, pattern.advice))


def _import(history: History, arguments: Namespace) -> None:
    if arguments.log is None:
        raise UserError("history import needs a LOG: JSON Lines, a JSON list or an OTLP export")
    path, fields, skipped = absolute(arguments.log), fields_of(arguments), Skipped()
    with progress_bar("Importing") as progress:
        imported = history.import_calls(read_log(path, fields, skipped, progress, with_ids=True))
    if arguments.output_format == "json":
        output_json(asdict(imported) | {"skipped": skipped.total() + imported.answered})
    else:
        output(_summary(imported, history))
    if skipped:
        entries = counted(skipped.total(), "line or span", "lines or spans")
        note(f"warning: skipped {entries}: {skipped.summary}")
    if imported.guessed:
        messages = counted(imported.guessed, "message")
        note(f"warning: found no class of error for {messages}, and assumed `unavailable`")
    if imported.tallied:
        note(f"Of the new failures, {imported.tallied:,} are stored without time and message.")


def _summary(imported: Imported, history: History) -> str:
    parts = [f"Added {counted(imported.added, 'failure')} to {relative(history.log)}"]
    if imported.known:
        parts.append(f"{imported.known:,} known already")
    if imported.answered:
        parts.append(f"{counted(imported.answered, 'call')} answered")
    return f"{'; '.join(parts)}."
