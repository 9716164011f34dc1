"""`intentlang profile`: measures a profile from logs, or writes a starter for a program."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from intentlang_ls.cli.arguments import add_switch
from intentlang_ls.cli.console import Status, note, output, output_json
from intentlang_ls.cli.log_flags import LOG_HELP, add_log_flags, log_paths
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import quoted
from intentlang_ls.logs.fields import parse_field_map
from intentlang_ls.logs.inputs import find_logs
from intentlang_ls.logs.timestamps import Timestamp, timestamp_of
from intentlang_ls.profiling.aggregation import Window
from intentlang_ls.profiling.backtest_layout import backtest_parts
from intentlang_ls.profiling.output_file import OutputFile
from intentlang_ls.profiling.profiler import ProfileOptions, build_profile, is_log
from intentlang_ls.profiling.toml_text import profile_toml
from intentlang_ls.reports.terminal import Terminal
from intentlang_ls.scenario.profile import AMOUNT, profile_schema

_SMALLEST_SAMPLE_RATE = 1e-9


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="FILE",
        help=f"{LOG_HELP}; and the .ias file of the program that wrote them",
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
        "--environment", default="", metavar="NAME", help="the environment that wrote the logs"
    )
    parser.add_argument(
        "--sample-rate",
        type=_share,
        metavar="SHARE",
        help="for logs that keep every trace with an error: the share of the others that they "
        "keep, such as 0.1 or 10%%",
    )
    parser.add_argument(
        "--skill-price",
        type=_dollars,
        metavar="DOLLARS",
        help="what each call of a skill costs, which no log shows; 0 if they are free",
    )
    parser.add_argument("--output", metavar="FILE", help="write this file in place of printing")
    add_switch(parser, "--force", "replace the output file if it exists")
    add_switch(parser, "--schema", "print the JSON Schema of profiles")


def _time(text: str) -> Timestamp:
    try:
        return timestamp_of(datetime.fromisoformat(text))
    except ValueError:
        wanted = "a time such as 2026-03-01, 2026-03-01T09:30 or 2026-03-01T09:30+01:00"
        raise ArgumentTypeError(f"must be {wanted}, not {quoted(text)}") from None


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if _SMALLEST_SAMPLE_RATE <= share <= 1:
            return share
    raise ArgumentTypeError(f"must be a share up to 1, such as 0.1 or 10%, not {quoted(text)}")


def _dollars(text: str) -> float:
    with suppress(ValueError):
        if AMOUNT.low <= (price := float(text)) <= AMOUNT.high:
            return price
    raise ArgumentTypeError(f"must be US dollars, such as 0 or 0.002, not {quoted(text)}")


def run(arguments: Namespace) -> Status:
    paths = log_paths(arguments.paths)
    window, fields = Window(arguments.since, arguments.until), parse_field_map(arguments.field)
    _check_flags(arguments, window, paths)
    if arguments.schema:
        output_json(profile_schema())
        return Status.FINE
    destination = None
    if arguments.output is not None:
        inputs = [file.path for log in find_logs(paths) for file in log.files]
        destination = OutputFile(absolute(arguments.output), inputs, force=arguments.force)
    options = ProfileOptions(
        fields=fields,
        window=window,
        environment=arguments.environment,
        sample_rate=arguments.sample_rate,
        skill_price=arguments.skill_price,
    )
    with progress_bar("Measuring") as progress:
        draft = build_profile(paths, options, progress)
    if destination:
        note(destination.write(draft))
    else:
        output(profile_toml(draft).removesuffix("\n"))
    for warning in draft.warnings:
        note(f"warning: {warning}")
    for agent, backtest in draft.backtests.items():
        # Without --output, standard output is the profile itself.
        text = "\n" + Terminal().render(backtest_parts(agent, backtest))
        if destination:
            output(text)
        else:
            for line in text.split("\n"):
                note(line)
    return Status.FINE


def _check_flags(arguments: Namespace, window: Window, paths: Sequence[Path]) -> None:
    has_logs, has_program = any(map(is_log, paths)), not all(map(is_log, paths))
    if arguments.schema and (arguments.paths or arguments.output is not None):
        raise UserError("--schema only prints the schema, so it takes no file and no --output")
    if not (arguments.schema or arguments.paths):
        raise UserError("profile needs a log to measure, or an .ias file to write a starter for")
    if not has_logs and (window.is_bounded or arguments.field):
        raise UserError("--since, --until and --field need a log")
    if not has_logs and arguments.sample_rate:
        raise UserError("--sample-rate needs a log")
    if arguments.environment and not (has_logs and has_program):
        raise UserError("--environment needs a log and an .ias file")
    if window.since is not None and window.until is not None and window.since >= window.until:
        raise UserError("--until must be later than --since")
    if arguments.force and arguments.output is None:
        raise UserError("--force needs --output")
