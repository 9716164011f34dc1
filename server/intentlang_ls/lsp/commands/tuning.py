"""The commands that tune a program for some scenarios, and return workspace edits."""

from lsprotocol import types

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.config.value_types import Integer, ListOf, OneOf, Text
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import identity
from intentlang_ls.lsp.commands.call import CommandCall
from intentlang_ls.lsp.documents import path_of
from intentlang_ls.lsp.session import Session
from intentlang_ls.lsp.text_edits import replacing_edits
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.tune.candidates import Criterion
from intentlang_ls.tune.report import tuning_parts
from intentlang_ls.tune.report_types import TuningReport
from intentlang_ls.tune.tuner import SearchOptions, Suggestions, Tuner
from intentlang_ls.tune.unsaved_scenario import UnsavedScenario
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.overlay import Overlay
from intentlang_ls.workspace.writer import Rewrite

_SEARCH_KEYS = "vary", "freeze", "minimize", "max_candidates"


async def tune(call: CommandCall) -> object:
    return _with_edits(call.session, *await _search(call, call.scenario_file(), is_saved=True))


async def find_strategy(call: CommandCall) -> object:
    """Tunes for the one scenario that the argument's keys describe, which need not be saved."""
    dry_run = call.prepare(call.scenario("expect", *_SEARCH_KEYS))
    return _with_edits(call.session, *await _search_for(call, dry_run))


async def strategy_report(call: CommandCall, dry_run: DryRun) -> TuningReport:
    report, _ = await _search_for(call, dry_run)
    return report


async def _search_for(call: CommandCall, dry_run: DryRun) -> Suggestions:
    source = call.saved_path("the search reads it by its path")
    scenario = UnsavedScenario(dry_run, source, call.expectations)
    report, rewrites = await _search(call, scenario.file, is_saved=False)
    return Suggestions(scenario.annotate(report), rewrites)


async def _search(call: CommandCall, file: ScenarioFile, *, is_saved: bool) -> Suggestions:
    options = SearchOptions(
        call.option("vary", ListOf(Text()), ()),
        call.option("minimize", OneOf(list(Criterion)), Criterion.CHANGES),
        call.option("max_candidates", Integer(1), 0) or None,
    )
    freeze, files = call.option("freeze", ListOf(Text()), ()), _as_in_the_editor(call.session)
    return await call.run(
        lambda progress: Tuner(file, files, freeze, is_saved=is_saved).suggest(options, progress)
    )


def _with_edits(session: Session, report: TuningReport, rewrites: list[list[Rewrite]]) -> object:
    """Adds the `parts`, the best's `edit`, and one to each leading candidate that passes."""
    edits = [_workspace_edit(session, each) for each in rewrites]
    values = to_json(report)
    for candidate, edit in zip(values["candidates"], edits, strict=False):
        candidate["edit"] = edit
    parts = to_json(list(tuning_parts(report, applicable=len(edits))))
    return {**values, "edit": edits[0] if report.best else None, "parts": parts}


def _as_in_the_editor(session: Session) -> FileSystem:
    """Returns the files with the unsaved text of programs, scenario files and profiles."""
    programs = {
        file.path: Content(file.document.text, file.has_bom)
        for file in session.documents.buffers
        if file.path
    }
    return Overlay(session.workspace.sources.file_system, programs)


def _workspace_edit(session: Session, rewrites: list[Rewrite]) -> types.WorkspaceEdit:
    """Turns the rewrites into an edit, and refuses where the user has typed since the search."""
    open_uris = (uri for kind in session.kinds.in_use() for uri in kind.versions())
    uris = {identity(path): uri for uri in open_uris if (path := path_of(uri))}
    files, changes = _as_in_the_editor(session), {}
    for path, before, after in rewrites:
        present = files.read_text(path)
        if before is None or present != before.text:
            raise UserError(f"{path.name} has changed during the search; search again")
        uri = uris.get(identity(path), path.as_uri())
        changes[uri] = replacing_edits(session.positions, present, after.text)
    return session.workspace_edit((), changes)
