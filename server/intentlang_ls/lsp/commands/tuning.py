"""The commands that tune a program for some scenarios, and return workspace edits."""

from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.save import with_expectations
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.config.value_types import Integer, ListOf, OneOf, Text
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import identity
from intentlang_ls.common.progress import Progress
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.lsp.session import Session
from intentlang_ls.lsp.text_edits import replacing_edits
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.paths import scenario_path
from intentlang_ls.scenario.saving import scenario_text
from intentlang_ls.simulation.judgement import require_prices
from intentlang_ls.tune.candidates import Priority
from intentlang_ls.tune.report_types import TuningReport
from intentlang_ls.tune.tuner import Tuner
from intentlang_ls.workspace.file_system import DISK
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.overlay import Overlay
from intentlang_ls.workspace.writer import Rewrite

_MOST_EDITS = 8
_USUAL_OBJECTIVE = Expectations(min_full_rate=0.999)
_NO_OBJECTIVE = "No objective was given, so it looked for full answers to 99.9% of the requests."
_ONLY_THE_BEST = (
    "The large saved scenarios were run for the best candidate alone. "
    "Run them again if you apply another."
)


async def tune(call: CommandCall) -> object:
    return _with_edits(call.session, *await _search(call, call.scenario_file()))


async def find_strategy(call: CommandCall) -> object:
    """Tunes for the one scenario that the argument's keys describe, which need not be saved."""
    dry_run = call.prepare(call.scenario("expect", "vary", "minimize", "max_candidates"))
    return _with_edits(call.session, *await _search_for(call, dry_run))


async def strategy_report(call: CommandCall, dry_run: DryRun) -> TuningReport:
    report, _ = await _search_for(call, dry_run)
    return report


async def _search_for(
    call: CommandCall, dry_run: DryRun
) -> tuple[TuningReport, list[list[Rewrite]]]:
    source, expected = call.saved_path("the search reads it by its path"), call.expectations
    require_prices(expected, dry_run.plan, ())
    notes = [] if given_keys(expected) else [_NO_OBJECTIVE]
    stored = with_expectations(
        replace(dry_run.scenario, trace=None),
        "this scenario",
        expected if given_keys(expected) else _USUAL_OBJECTIVE,
    )
    report, rewrites = await _search(
        call, ScenarioFile(scenario_path(source), scenario_text(stored))
    )
    # The dry run beside it has said what the profile leaves open.
    own = [each for each in report.notes if each not in dry_run.reporter.notes]
    return replace(report, notes=[*own, *notes]), rewrites


async def _search(
    call: CommandCall, file: ScenarioFile
) -> tuple[TuningReport, list[list[Rewrite]]]:
    """Returns the report, and the rewrites of each of the leading candidates that pass."""
    vary = call.option("vary", ListOf(Text()), ())
    priority = call.option("minimize", OneOf(list(Priority)), Priority.CHANGES)
    limit = call.option("max_candidates", Integer(1), 0) or None
    buffers = _buffers(call.session)

    def search(progress: Progress) -> tuple[TuningReport, list[list[Rewrite]]]:
        tuner = Tuner(file, Overlay(DISK, buffers))
        result = tuner.search(vary, priority, limit, progress)
        leading = [
            each
            for each in result.ranked[:_MOST_EDITS]
            if each.passes and each.is_confirmed is not False
        ]
        report = tuner.report(result)
        if len(leading) > 1 and tuner.has_large_neighbours:
            report = replace(report, notes=[*report.notes, _ONLY_THE_BEST])
        return report, [tuner.rewrites(each.changes) for each in leading]

    return await call.run(search)


def _with_edits(session: Session, report: TuningReport, rewrites: list[list[Rewrite]]) -> object:
    """Adds to the report the best's `edit`, and one to each of the leading candidates that pass."""
    edits = [_workspace_edit(session, each) for each in rewrites]
    values = to_json(report)
    for candidate, edit in zip(values["candidates"], edits, strict=False):
        candidate["edit"] = edit
    return {**values, "edit": edits[0] if report.best else None}


def _buffers(session: Session) -> dict[Path, Content]:
    return {
        file.path: Content(file.document.text, file.has_bom)
        for file in session.documents.buffers
        if file.path
    }


def _workspace_edit(session: Session, rewrites: list[Rewrite]) -> types.WorkspaceEdit:
    """The user may have typed meanwhile, and then the edits no longer fit."""
    open_files = {identity(file.path): file for file in session.documents.buffers if file.path}
    changes = {}
    for path, before, after in rewrites:
        file = open_files.get(identity(path))
        present = file.document.text if file else DISK.read_text(path)
        if before is None or present != before.text:
            raise UserError(f"{path.name} has changed during the search; search again")
        uri = session.documents.uri(file) if file else path.as_uri()
        changes[uri] = replacing_edits(session.positions, present, after.text)
    return session.workspace_edit((), changes)
