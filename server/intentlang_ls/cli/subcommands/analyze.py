"""`intentlang analyze`: worst cases and weak points, without sampling."""

from argparse import ArgumentParser, Namespace

from intentlang_ls.cli.arguments import add_output_format
from intentlang_ls.cli.console import Status, note, output, output_json
from intentlang_ls.cli.formats.parts import render_parts
from intentlang_ls.cli.scenario_flags import add_scenario_flags, dry_run_of
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import listed, quoted
from intentlang_ls.reports.agentspec import basis_parts
from intentlang_ls.reports.analysis import analysis_parts, analysis_reports
from intentlang_ls.reports.assumptions import assumed, distinct
from intentlang_ls.reports.graph import graph_of
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.mermaid import flowchart
from intentlang_ls.reports.parts import Footnote
from intentlang_ls.simulation.analysis.subjects import out_of_reach
from intentlang_ls.simulation.engine.runtimes import RUNTIMES

_SAMPLING_KEYS = ("runs", "seed", "traffic", "trace")


def add_arguments(parser: ArgumentParser) -> None:
    add_scenario_flags(parser, hidden=(*_SAMPLING_KEYS, "requests"))
    add_output_format(parser, ["text", "json", "mermaid"])


def run(arguments: Namespace) -> Status:
    dry_run = dry_run_of(arguments)
    plan, scenario = dry_run.plan, dry_run.scenario
    if not dry_run.runtime.is_calculable:
        names = [name for name, each in RUNTIMES.items() if each.is_calculable]
        raise UserError(f"analyze covers only the {listed(names)} runtime; use simulate --runs N")
    for key in filter(scenario.origin.has, _SAMPLING_KEYS):
        note(f"warning: analyze samples nothing, so --{key} has no effect; use simulate")
    if not plan.subjects:
        note(f"{arguments.file} has no agent or pipeline to analyse.")
    for fault in out_of_reach(plan, scenario):
        note(f"warning: nothing that is analysed here calls {quoted(str(fault.on))}")
    for line in dry_run.reporter.notes if plan.profile else ():
        note(line)
    if arguments.output_format == "mermaid":
        output(flowchart(graph_of(plan, Linker(dry_run.folder))))
        return Status.FINE
    results = analysis_reports(plan, scenario)
    if dry_run.contrast:
        results = dry_run.contrast.with_analyses(scenario, results)
    if arguments.output_format == "json":
        output_json(to_json(results))
        return Status.FINE
    with_chance = bool(scenario.faults or plan.profile)
    output(render_parts(x for y in results for x in analysis_parts(y, with_chance=with_chance)))
    used = distinct(x for each in results if with_chance for x in each.assumptions)
    output(render_parts([*(Footnote(assumed(x)) for x in used), *basis_parts(scenario.runtime)]))
    return Status.FINE
