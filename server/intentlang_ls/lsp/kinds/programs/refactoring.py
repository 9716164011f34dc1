"""Code actions, and the renaming of names."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from lsprotocol import types

from intentlang_ls.commands.fix import safe_fixes
from intentlang_ls.common.text import counted
from intentlang_ls.ide.actions import gateway_refactorings, ignore_fixes, runnable_at
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.ide.names import programs_sharing
from intentlang_ls.ide.rename import renamable_at, rename
from intentlang_ls.ide.shown_findings import ShownFindings
from intentlang_ls.lsp.capabilities import Command
from intentlang_ls.lsp.code_actions import QUICK_FIX, as_commands, is_wanted
from intentlang_ls.lsp.document_kind import RenamedName
from intentlang_ls.lsp.kinds.programs.lenses import dry_run_commands
from intentlang_ls.lsp.kinds.programs.requests import serves
from intentlang_ls.lsp.session import Session
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Fix

REWRITE = "refactor.rewrite"
FIX_ALL, DRY_RUN = "source.fixAll.intentlang", "source.dryRun"
_MOST_FINDINGS_WITH_ACTIONS = 20


@serves(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(
    session: Session, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    session.workspace.indexer.finish()
    cursor = session.cursor(params.text_document.uri, params.position)
    target = renamable_at(cursor) if cursor else None
    if target is None:
        return None
    return types.PrepareRenamePlaceholder(session.positions.range(target.bare_span), target.name)


@serves(types.TEXT_DOCUMENT_RENAME)
def on_rename(session: Session, params: types.RenameParams) -> types.WorkspaceEdit | None:
    return rename_at(
        session, params, lambda: session.cursor(params.text_document.uri, params.position)
    )


def rename_at(
    session: Session, params: types.RenameParams, find: Callable[[], Cursor | None]
) -> types.WorkspaceEdit | None:
    """Renames the name at the cursor that `find` returns once every program is up to date."""
    session.workspace.refresh_loaded()
    session.workspace.indexer.finish()
    session.diagnostics.schedule()
    cursor = find()
    target = renamable_at(cursor) if cursor else None
    if target is None:
        return None
    edits = rename(session.project, target, params.new_name)
    files = {file for each in programs_sharing(session.project, target) for file in each.files}
    if not edits:
        return session.workspace_edit([])
    renamed = RenamedName(
        files, target.kind, target.name, params.new_name, params.text_document.uri
    )
    followers = (kind.edits_for_rename(renamed) for kind in session.kinds.all())
    return session.workspace_edit(edits, *followers)


@serves(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX, REWRITE, FIX_ALL, DRY_RUN])
)
def code_actions(
    session: Session, params: types.CodeActionParams
) -> list[types.CodeAction] | list[types.Command] | None:
    cursor = session.cursor(params.text_document.uri, params.range.start)
    if cursor is None:
        return None
    file = cursor.file
    lines = session.positions.read_range(file.document, params.range)
    # Editors ask for every kind as the cursor moves, and for certain kinds as they save.
    if not params.context.only:
        session.diagnostics.look_at(file, lines.start.line)
    shown = session.diagnostics.shown(file)
    actions: list[types.CodeAction] = []
    if is_wanted(QUICK_FIX, params):
        actions += _quick_fixes(session, shown.fixable_at(lines))
    if is_wanted(REWRITE, params):
        offered = {action.title for action in actions}
        fixes = (fix for fix in gateway_refactorings(cursor) if fix.title not in offered)
        actions += (
            types.CodeAction(f.title, REWRITE, edit=session.workspace_edit(f.edits)) for f in fixes
        )
    if _wants_fix_all(shown, params) and (safe := _fixes_for_all(session, shown)):
        edit = session.workspace_edit(each for fix in safe for each in fix.edits)
        title = f"Fix all: apply {counted(len(safe), 'safe fix', 'safe fixes')}"
        actions.append(types.CodeAction(title, FIX_ALL, edit=edit))
    if is_wanted(DRY_RUN, params) and (runnable := runnable_at(cursor)):
        commands = dry_run_commands(session, runnable)
        actions += (types.CodeAction(each.title, DRY_RUN, command=each) for each in commands)
    if session.client.supports_action_literals:
        return actions
    return as_commands(session.client, params.text_document.uri, actions)


def _wants_fix_all(shown: ShownFindings, params: types.CodeActionParams) -> bool:
    """Tells whether to offer it. Fixing hundreds of findings is too slow for each keystroke."""
    context = params.context
    is_asked_for = context.only or context.trigger_kind == types.CodeActionTriggerKind.Invoked
    return is_wanted(FIX_ALL, params) and bool(is_asked_for or not shown.is_crowded)


def _fixes_for_all(session: Session, shown: ShownFindings) -> list[Fix]:
    """Returns the fixes to apply on saving. None reaches into an excluded file or the disk."""
    is_read_only = session.workspace.is_read_only
    return [
        fix
        for fix in safe_fixes(shown.all())
        if not _needs_disk(fix) and not any(is_read_only(e.span.file) for e in fix.edits)
    ]


def _needs_disk(fix: Fix) -> bool:
    """Tells whether the fix removes a byte-order mark that only the saved file has."""
    return fix.removes_bom and not fix.edits[0].span.text


def _quick_fixes(session: Session, fixable: Iterable[Diagnostic]) -> Iterator[types.CodeAction]:
    """Offers the fixes of the first findings, and then a comment that ignores each."""
    nearby = list(islice(fixable, _MOST_FINDINGS_WITH_ACTIONS))
    fixes = [(each, fix) for each in nearby for fix in each.finding.fixes()]
    for diagnostic, fix in [
        *fixes,
        *((each, fix) for each in nearby for fix in ignore_fixes(each)),
    ]:
        action = types.CodeAction(
            title=fix.title,
            kind=QUICK_FIX,
            diagnostics=[session.diagnostics.convert(diagnostic)],
            is_preferred=fix.safe or None,
        )
        if _needs_disk(fix):
            argument = {"uri": session.documents.uri(fix.edits[0].span.file)}
            action.command = types.Command(fix.title, Command.REMOVE_BOM, arguments=[argument])
        else:
            action.edit = session.workspace_edit(fix.edits)
        yield action
