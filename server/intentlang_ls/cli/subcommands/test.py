"""`intentlang test`: the stored scenarios."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from intentlang_ls.cli.arguments import add_output_format, add_switch
from intentlang_ls.cli.console import Status, note, output, output_json, status_of
from intentlang_ls.cli.formats.findings import current_checkout
from intentlang_ls.cli.formats.junit import junit_document
from intentlang_ls.cli.formats.parts import render_page
from intentlang_ls.cli.formats.scenarios import (
    annotations,
    junit_case,
    mistake_annotations,
    render_footer,
    render_scenarios,
)
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.cli.scenario_files import find_scenario_files, read_scenario_file
from intentlang_ls.commands.test import prepare_test, refusal
from intentlang_ls.common.config.origin import InvalidInput, Mistake
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import quoted
from intentlang_ls.reports.assumptions import other_notes
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.layouts.scenarios import review_parts, tally
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.scenario.files import ScenarioFile, scenario_file_schema
from intentlang_ls.workspace.file_set import load_programs
from intentlang_ls.workspace.sources import SourceStore


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (.)")
    add_output_format(parser, ["text", "json", "junit", "github", "markdown"])
    add_switch(parser, "--schema", "print the JSON Schema of a scenario file instead")


def run(arguments: Namespace) -> Status:
    if arguments.schema:
        output_json(scenario_file_schema())
        return Status.FINE
    paths, problems = find_scenario_files(arguments.paths)
    files: list[ScenarioFile] = []
    reports: dict[Path, list[ScenarioReport]] = {path: [] for path in paths}
    mistakes: dict[Path, list[Mistake]] = {}
    for path in reports:
        try:
            files.append(read_scenario_file(path))
        except UserError as error:
            if isinstance(error, InvalidInput):
                mistakes[path] = error.mistakes
            reports[path] = [
                ScenarioReport(
                    name=path.name, line=1, status=ScenarioStatus.ERROR, message=str(error)
                )
            ]
    sources = load_programs([file.source for file in files])
    for file in files:
        reports[file.path] += _run_file(sources, file)
        if arguments.output_format == "text":
            output(render_scenarios(file, reports[file.path]))
    if arguments.output_format == "text":
        output(render_footer([x for each in reports.values() for x in each]) if files else "")
    elif arguments.output_format == "markdown":
        by_name = {relative(path): each for path, each in reports.items()}
        output(render_page("Scenarios", review_parts(by_name), folder=None))
    elif arguments.output_format == "json":
        output_json(
            [
                {"path": relative(path), **to_json(each)}
                for path in reports
                for each in reports[path]
            ]
        )
    elif arguments.output_format == "junit":
        output(
            junit_document({path: list(map(junit_case, each)) for path, each in reports.items()})
        )
    elif arguments.output_format == "github":
        for path, of_file in reports.items():
            name = current_checkout().name_of(path)
            lines = (line for each in of_file for line in annotations(name, each))
            output(
                "\n".join(mistake_annotations(name, mistakes[path]) if path in mistakes else lines)
            )
    return _sum_up(reports, problems)


def _run_file(sources: SourceStore, file: ScenarioFile) -> Iterator[ScenarioReport]:
    for entry in file.entries:
        try:
            test = prepare_test(sources, file, entry)
        except UserError as error:
            yield refusal(entry, error)
        else:
            with progress_bar("Running") as progress:
                report = test.run(progress)
            yield report


def _sum_up(reports: dict[Path, list[ScenarioReport]], problems: list[str]) -> Status:
    every = [each for of_file in reports.values() for each in of_file]
    notes = (x for each in every for x in other_notes(each.notes or (), each.assumptions or ()))
    for line in dict.fromkeys(notes):
        note(f"note: {line}")
    for path, of_file in reports.items():
        for report in of_file:
            if report.message:
                problems += report.message.split("\n")
            for warning in report.warnings or ():
                note(f"warning: {relative(path)}:{report.line}: {quoted(report.name)}: {warning}")
    note(tally(every) or ".")
    has_failure = any(each.status is ScenarioStatus.FAILED for each in every)
    return status_of(found=has_failure, problems=problems)
