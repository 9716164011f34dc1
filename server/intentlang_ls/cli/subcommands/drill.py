"""`intentlang drill`: stored scenarios against a real runtime."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format, add_switch
from intentlang_ls.cli.console import Status, note, output, output_json, paint
from intentlang_ls.cli.formats.junit import JunitCase, junit_document
from intentlang_ls.cli.formats.parts import render_parts
from intentlang_ls.cli.scenario_files import find_scenario_files, read_scenario_file
from intentlang_ls.common.durations import parse_duration
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.signals import ending_signals_raised
from intentlang_ls.common.text import printable
from intentlang_ls.drill.report_types import DrillReport, DrillStatus
from intentlang_ls.drill.runner import DrillOptions, run_drill
from intentlang_ls.drill.wording import difference_lines, missing_evidence, summary
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.terminal import Painter, plain

# The words after `--` are the runtime's, and are never parsed as ours.
TAKES_A_COMMAND = True
_MARKS = {
    DrillStatus.AGREES: ("✓", "success"),
    DrillStatus.DIFFERS: ("✗", "error"),
    DrillStatus.SKIPPED: ("-", "dim"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "After `--` comes the command that starts your runtime. In its arguments, {agent}, "
        "{pipeline}, {input} and {environment} stand for those of each scenario."
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="scenario files or folders (.)")
    parser.add_argument("--url", help="the command is a server at this address on 127.0.0.1")
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="TIME",
        help="the longest for each scenario (twice its dry run, and 30s)",
    )
    add_switch(
        parser, "--allow-skills", "also play scenarios in which `use skill` runs a real tool"
    )
    add_output_format(parser, ["text", "json", "junit"])


def _seconds(text: str) -> float:
    ms = parse_duration(text) or parse_duration(f"{text}s") or 0
    if ms <= 0:
        raise ArgumentTypeError(f"must be a duration such as 30s, not {text!r}")
    return ms / 1000


def run(arguments: Namespace) -> Status:
    if not arguments.words:
        raise UserError(
            "drill needs your runtime's command after `--`, as in: "
            "intentlang drill main.sim.toml -- python runtime.py {agent}"
        )
    paths, problems = find_scenario_files(arguments.paths)
    if problems:
        raise UserError(*problems)
    options = DrillOptions(
        arguments.words, arguments.url, arguments.timeout, arguments.allow_skills
    )
    reports: list[DrillReport] = []
    with (
        ending_signals_raised(),
        closing(run_drill(list(map(read_scenario_file, paths)), options)) as drill,
    ):
        for report in drill:
            if arguments.output_format == "text":
                if not reports or reports[-1].path != report.path:
                    output(paint(printable(report.path), "bold"))
                output("\n".join(_text(report)))
                sys.stdout.flush()
            reports.append(report)
    lack = missing_evidence(reports)
    if arguments.output_format == "json":
        output_json(to_json(reports))
    elif arguments.output_format == "junit":
        suites = defaultdict(list)
        for report in reports:
            suites[Path(report.path)].append(_junit_case(report))
        if lack and reports:  # A CI page shows skipped cases as a pass.
            verdict = JunitCase("the drill has a verdict", "error", (lack,), "no-evidence")
            suites[Path(reports[0].path)].append(verdict)
        output(junit_document(suites))
    note(summary(reports))
    if lack:
        raise UserError(lack)
    differs = any(each.status is DrillStatus.DIFFERS for each in reports)
    return Status.FOUND if differs else Status.FINE


def _text(report: DrillReport) -> Iterator[str]:
    yield f"  {paint(*_MARKS[report.status])} {printable(report.name)}"
    if report.status is DrillStatus.SKIPPED:
        yield paint(f"      Skipped: {printable(report.reason or '')}.", "dim")
    elif report.status is DrillStatus.DIFFERS:
        yield from (f"      {line}".rstrip() for line in (*_difference(report, paint), ""))


def _difference(report: DrillReport, painter: Painter) -> Iterator[str]:
    return difference_lines(report, lambda table: render_parts([table], painter))


def _junit_case(report: DrillReport) -> JunitCase:
    if report.status is DrillStatus.SKIPPED:
        return JunitCase(report.name, "skipped", (report.reason or "",), "unplayable")
    if report.status is DrillStatus.DIFFERS:
        return JunitCase(report.name, "failure", tuple(_difference(report, plain)), "difference")
    return JunitCase(report.name)
