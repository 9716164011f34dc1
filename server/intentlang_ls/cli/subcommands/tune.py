"""`intentlang tune`: the changes under which a file's scenarios pass."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from intentlang_ls.cli.arguments import add_output_format, add_switch, one_of
from intentlang_ls.cli.console import Status, complain, note, output, output_json
from intentlang_ls.cli.formats.parts import render_parts
from intentlang_ls.cli.inputs import show_diff
from intentlang_ls.cli.progress import progress_bar
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import listed
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.paths import scenario_path
from intentlang_ls.tune.candidates import Criterion, SearchResult
from intentlang_ls.tune.report import tuning_parts
from intentlang_ls.tune.tuner import MOST_COMBINATIONS, MOST_EXPLORED, SearchOptions, Tuner
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.writer import Rewrite, write_all


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .sim.toml file")
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="AGENT.ATTRIBUTE=VALUE,...",
        help="try every combination, as of triage.max_retries=0..5 and triage.timeout=5s,10s; "
        "repeats",
    )
    parser.add_argument(
        "--freeze",
        action="append",
        default=[],
        metavar="AGENT[.ATTRIBUTE]",
        help="never change this agent or attribute, or with *.ATTRIBUTE that of any agent; repeats",
    )
    criteria = [Criterion.COST.value, Criterion.P95.value]
    parser.add_argument(
        "--minimize",
        type=one_of(criteria),
        choices=criteria,
        help="put this before the fewest changes",
    )
    parser.add_argument(
        "--max-candidates",
        type=_count,
        metavar="N",
        help=f"the most to try ({MOST_EXPLORED}, or with --vary {MOST_COMBINATIONS})",
    )
    add_switch(parser, "--apply", "write the best")
    add_output_format(parser, ["text", "json"])


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def run(arguments: Namespace) -> Status:
    path = absolute(arguments.file)
    if path.suffix == ".ias":
        path = scenario_path(path)
    tuner = Tuner(ScenarioFile(path, DISK.read_text(path)), DISK, arguments.freeze)
    criterion = Criterion(arguments.minimize or Criterion.CHANGES)
    options = SearchOptions(arguments.vary, criterion, arguments.max_candidates)
    try:
        with progress_bar("Tuning") as progress:
            result = tuner.search(options, progress)
    except KeyboardInterrupt:
        if tuner.result is None:
            raise
        _show(tuner, tuner.result, arguments.output_format)
        complain("interrupted; this is the best so far, and nothing was written")
        return Status.INTERRUPTED
    rewrites = _show(tuner, result, arguments.output_format)
    if rewrites and arguments.apply:
        write_all(rewrites)
        note(f"Wrote {listed([relative(each.path) for each in rewrites], 'and')}.")
    elif rewrites:
        note("--apply writes this.")
    if result.is_solved:
        return Status.FINE
    return Status.TROUBLE if result.current.is_undecided else Status.FOUND


def _show(tuner: Tuner, result: SearchResult, output_format: str) -> list[Rewrite]:
    """Prints the report, and returns the rewrites of the best candidate."""
    report = tuner.report(result)
    rewrites = tuner.rewrites(result.best.changes) if result.best else []
    if output_format == "json":
        output_json(to_json(report))
    else:
        output(render_parts(tuning_parts(report)) + ("\n" if rewrites else ""))
        sys.stdout.flush()  # The diff goes out as bytes.
        for each in rewrites:
            show_diff(each)
    return rewrites
