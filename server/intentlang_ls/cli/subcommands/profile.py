"""`intentlang profile`: measures a profile from logs, or writes a starter for a program."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from intentlang_ls.cli.arguments import add_switch
from intentlang_ls.cli.console import Status, note, output, output_json
from intentlang_ls.cli.log_flags import add_log_flags, fields_of
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, identity, relative
from intentlang_ls.common.text import counted, quoted
from intentlang_ls.profiling.measurements import ProgramNames
from intentlang_ls.profiling.measuring import Window
from intentlang_ls.profiling.profiler import measure, names_in, priced_draft
from intentlang_ls.profiling.toml_text import profile_toml
from intentlang_ls.scenario.profile import AMOUNT, profile_schema
from intentlang_ls.workspace.file_set import load_programs
from intentlang_ls.workspace.files import Content, read_file
from intentlang_ls.workspace.writer import Rewrite, write_all


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="FILE", help="logs, and an .ias file for its program's names"
    )
    parser.add_argument(
        "--since",
        type=_time,
        metavar="TIME",
        help="leave out earlier calls; such as 2026-03-01T09:30, in UTC unless it has an offset",
    )
    parser.add_argument(
        "--until", type=_time, metavar="TIME", help="leave out the calls from this time on"
    )
    add_log_flags(parser)
    parser.add_argument(
        "--skill-price",
        type=_dollars,
        metavar="DOLLARS",
        help="what each call of a skill costs, which no log shows; 0 if they are free",
    )
    parser.add_argument("--output", metavar="FILE", help="write this file in place of printing")
    add_switch(parser, "--force", "replace the output file if it exists")
    add_switch(parser, "--schema", "print the JSON Schema of profiles")


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        wanted = "a time such as 2026-03-01, 2026-03-01T09:30 or 2026-03-01T09:30+01:00"
        raise ArgumentTypeError(f"must be {wanted}, not {quoted(text)}") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _dollars(text: str) -> float:
    with suppress(ValueError):
        if AMOUNT.low <= (price := float(text)) <= AMOUNT.high:
            return price
    raise ArgumentTypeError(f"must be US dollars, such as 0 or 0.002, not {quoted(text)}")


def run(arguments: Namespace) -> Status:
    paths = [absolute(each) for each in arguments.paths]
    sources = [path for path in paths if path.suffix == ".ias"]
    logs = [path for path in paths if path.suffix != ".ias"]
    window, fields = Window(arguments.since, arguments.until), fields_of(arguments)
    _refuse_idle_flags(arguments, window, has_logs=bool(logs))
    if arguments.schema:
        output_json(profile_schema())
        return Status.FINE
    destination = None if arguments.output is None else absolute(arguments.output)
    # A refusal comes before the long work.
    replaced = _replaced(destination, paths, force=arguments.force) if destination else None
    names = _names(sources) if sources else None
    with progress_bar("Measuring") as progress:
        measurements = measure(logs, fields, window, names, progress) if logs else None
    draft = priced_draft(measurements, names, arguments.skill_price)
    text = profile_toml(draft)
    if destination:
        write_all([Rewrite(destination, replaced, Content(text))])
        note(f"Wrote {counted(len(draft.tables), 'table')} to {relative(destination)}.")
    else:
        output(text.removesuffix("\n"))
    for warning in draft.warnings:
        note(f"warning: {warning}")
    return Status.FINE


def _refuse_idle_flags(arguments: Namespace, window: Window, *, has_logs: bool) -> None:
    if arguments.schema and (arguments.paths or arguments.output is not None):
        raise UserError("--schema only prints the schema, so it takes no file and no --output")
    if not (arguments.schema or arguments.paths):
        raise UserError("profile needs a log to measure, or an .ias file to write a starter for")
    if not has_logs and (window.is_bounded or arguments.field):
        raise UserError("--since, --until and --field need a log")
    if window.since and window.until and window.since >= window.until:
        raise UserError("--until must be later than --since")
    if arguments.force and arguments.output is None:
        raise UserError("--force needs --output")


def _replaced(destination: Path, inputs: list[Path], *, force: bool) -> Content | None:
    """Returns what the output file holds now, if it may be replaced."""
    name = relative(destination)
    if identity(destination) in map(identity, inputs):
        raise UserError(f"{name}: is read by this command, so it cannot be the --output")
    if not destination.exists():
        return None
    if destination.is_file() and not force:
        raise UserError(f"{name}: exists already; add --force to replace it")
    return read_file(destination)


def _names(paths: list[Path]) -> ProgramNames:
    sources = load_programs(paths)
    files = [sources.add(path) for path in paths]
    programs = [program for file in files for program in sources.project.programs_of(file)]
    return names_in([relative(path) for path in paths], programs)
