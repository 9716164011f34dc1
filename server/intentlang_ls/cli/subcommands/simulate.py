"""`intentlang simulate`: one scenario, or the standard cases."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.cli.arguments import add_output_format, add_switch
from intentlang_ls.cli.console import Status, note, output, output_json
from intentlang_ls.cli.formats.parts import render_page, render_parts
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.cli.scenario_flags import add_scenario_flags, dry_run_of
from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.objective import judged_run, under_each_runtime
from intentlang_ls.commands.save import as_stored, save_scenario
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import counted, quoted
from intentlang_ls.history.records import simulated_records
from intentlang_ls.history.store import History
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.layouts.dry_runs import (
    comparison_parts,
    dry_run_parts,
    run_parts,
)
from intentlang_ls.reports.parts import Part
from intentlang_ls.reports.types.comparisons import DryRunReport
from intentlang_ls.reports.types.objectives import JudgedRun
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.paths import scenario_path
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import example_run
from intentlang_ls.workspace.output_guard import UserFile, guard_output
from intentlang_ls.workspace.settings import SettingsFinder


def add_arguments(parser: ArgumentParser) -> None:
    add_scenario_flags(parser)
    add_output_format(parser, ["text", "markdown", "json"])
    add_switch(parser, "--compare", "run all runtimes side by side")
    add_switch(parser, "--as-judged", "replay one run as --expect has drawn it, without a verdict")
    add_switch(parser, "--record", "add the run's failures to the history")
    parser.add_argument("--save", metavar="NAME", help="append the run to the scenario file")
    parser.add_argument(
        "--expect",
        action="append",
        metavar="KEY=VALUE",
        help="an objective to judge or save, such as max_p95=20s; repeats",
    )


def run(arguments: Namespace) -> Status:
    keeps = arguments.record or arguments.save is not None
    if arguments.compare and keeps:
        raise UserError("--compare makes several runs, so it cannot go with --save or --record")
    dry_run, source = _dry_run_of(arguments), absolute(arguments.file)
    if arguments.save is not None:
        guard_output(scenario_path(source), "--save", UserFile.SCENARIOS)
    if arguments.record:
        History.near(source.parent, SettingsFinder()).guard()
    if not dry_run.plan.subjects:
        note(f"{relative(source)} has no agent or pipeline to run.")
    with progress_bar("Running") as progress:
        sample = dry_run.sample(progress) if keeps else None
        if isinstance(dry_run.scenario, StoredScenario):
            answer = _judged(dry_run, dry_run.scenario.expect, arguments.compare, progress)
        else:
            answer = _unjudged(dry_run, sample, arguments.compare, progress)
        # This comes before the report, which a reader such as `head` may cut short.
        kept = list(_keep(arguments, source, dry_run, sample, progress)) if sample else []
    if arguments.output_format == "json":
        output_json(answer.to_json())
    elif arguments.output_format == "markdown":
        output(render_page(dry_run.title, answer.parts, folder=dry_run.folder))
    else:
        output(render_parts(answer.parts, folder=dry_run.folder))
    for line in kept:
        note(line)
    # An objective is often saved before it is met, and then the saving has succeeded.
    return answer.status if arguments.save is None else Status.FINE


def _dry_run_of(arguments: Namespace) -> DryRun:
    if not arguments.as_judged:
        return dry_run_of(arguments)
    dry_run = dry_run_of(Namespace(**vars(arguments) | {"expect": None}))
    if dry_run.scenario.is_forecast:
        raise UserError("--as-judged replays one run, so it needs --runs 1 or --trace")
    return dry_run.without_placeholders()


class _Answer(NamedTuple):
    parts: Iterable[Part]
    to_json: Callable[[], object]
    status: Status = Status.FINE


def _unjudged(
    dry_run: DryRun, sample: Sample | None, compares: bool, progress: Progress
) -> _Answer:
    report: DryRunReport
    if compares:
        report = dry_run.comparison(progress)
    else:
        report = dry_run.report_on(sample) if sample else dry_run.report(progress)
    return _Answer(dry_run_parts(report), partial(to_json, report))


def _judged(dry_run: DryRun, expected: Expectations, compares: bool, progress: Progress) -> _Answer:
    if not compares:
        own = judged_run(dry_run, expected, progress)
        return _Answer(run_parts(own), own.to_json, _status(own))
    sides = under_each_runtime(dry_run, expected, progress)
    return _Answer(
        comparison_parts(sides),
        lambda: {str(name): each.to_json() for name, each in sides.items()},
        _status(sides[dry_run.scenario.runtime]),
    )


def _status(run: JudgedRun) -> Status:
    if run.objective is None or run.objective.passes:
        return Status.FINE
    return Status.TROUBLE if run.objective.undecided else Status.FOUND


def _keep(
    arguments: Namespace, source: Path, dry_run: DryRun, sample: Sample, progress: Progress
) -> Iterator[str]:
    """Saves and records the run as asked, and yields what to tell the user."""
    if (name := arguments.save) is not None:
        path = save_scenario(source, as_stored(name, dry_run, sample, progress))
        yield f"Saved {quoted(name)} to {relative(path)}."
    if arguments.record:
        history = History.near(source.parent, SettingsFinder())
        command = shlex.join(["intentlang", *sys.argv[1:]])
        events = example_run(dry_run.simulator, sample).events
        records = list(simulated_records(events, dry_run.scenario, command))
        history.add(records)
        yield f"Recorded {counted(len(records), 'failure')} in {relative(history.log)}."
