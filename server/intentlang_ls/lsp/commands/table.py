"""Finds the handler of a command, and holds the smallest ones."""

from collections.abc import Awaitable, Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from intentlang_ls.commands.save import as_stored
from intentlang_ls.common.config.origin import Input, InvalidInput
from intentlang_ls.common.config.value_types import Integer, Text
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import quoted
from intentlang_ls.ide.actions import is_runnable, runnable_at
from intentlang_ls.lsp.capabilities import Command
from intentlang_ls.lsp.client import lookup
from intentlang_ls.lsp.commands.call import CommandCall, field_mistakes
from intentlang_ls.lsp.commands.choices import describe, outline, starter_profile
from intentlang_ls.lsp.commands.dry_runs import open_one_case, open_report, simulate
from intentlang_ls.lsp.commands.scenario_tests import list_scenarios, run_scenarios
from intentlang_ls.lsp.commands.stored_scenario import read_scenario
from intentlang_ls.lsp.commands.tuning import find_strategy, tune
from intentlang_ls.lsp.session import Session
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.scenario.paths import scenario_path
from intentlang_ls.scenario.saving import text_to_append
from intentlang_ls.workspace.files import read_file
from intentlang_ls.workspace.output_guard import UserFile, guard_output
from intentlang_ls.workspace.writer import Rewrite, write_all

_POSITION = Integer(0, 2**31 - 1)


async def _subjects(call: CommandCall) -> list[dict[str, str]]:
    found = filter(is_runnable, call.file.declarations)
    return [{"uri": call.uri, each.kind: each.name} for each in found]


async def _subject_at(call: CommandCall) -> dict[str, str] | None:
    line, column = (call.option(name, _POSITION, 0) for name in ("line", "character"))
    cursor = call.session.cursor(call.uri, types.Position(line, column))
    found = runnable_at(cursor) if cursor else None
    return {"uri": call.uri, found.kind: found.name} if found else None


async def _scenario_text(call: CommandCall) -> dict[str, str]:
    """Returns a scenario as text. The client appends it, since it may hold the file unsaved."""
    source, name = call.saved_path("its scenarios go beside it"), call.option("name", Text(), "")
    dry_run = call.prepare(
        call.scenario("text") if call.argument.has("expect") else call.scenario("name", "text")
    )
    stored = await call.run(
        lambda progress: as_stored(name, dry_run, dry_run.sample(progress), progress)
    )
    guard_output(scenario_path(source), "saving a scenario", UserFile.SCENARIOS)
    added = text_to_append(source, call.option("text", Text(), ""), stored)
    return {"uri": scenario_path(source).as_uri(), "append": added}


async def _remove_bom(call: CommandCall) -> None:
    """Rewrites the saved file without its byte-order mark, which no text edit can reach."""
    file = call.file
    if file.path is None or not (saved := read_file(file.path)).has_bom:
        return
    if saved.text.splitlines() != file.document.text.splitlines():
        raise UserError("save the file first: the mark is removed on disk")
    write_all([Rewrite(file.path, saved, saved._replace(has_bom=False))])
    file.has_bom = False
    call.session.diagnostics.recheck_all()


async def _apply_edit(call: CommandCall) -> None:
    connection, given = call.session.connection, call.argument.child("edit")
    try:
        params = connection.converter.structure(
            {"edit": given.value}, types.ApplyWorkspaceEditParams
        )
    except ExceptionGroup:
        raise given.error("must be a workspace edit") from None
    result = await connection.send_request_async(types.WORKSPACE_APPLY_EDIT, params)
    if lookup(result, "applied") is False:
        raise UserError("the editor did not apply the edit")


COMMANDS: dict[str, Callable[[CommandCall], Awaitable[object]]] = {
    Command.SIMULATE: simulate,
    Command.DRY_RUN: open_report,
    Command.DRY_RUN_WITH: open_one_case,
    Command.SUBJECTS: _subjects,
    Command.SUBJECT_AT: _subject_at,
    Command.DESCRIBE: describe,
    Command.OUTLINE: outline,
    Command.STARTER_PROFILE: starter_profile,
    Command.SCENARIO_TEXT: _scenario_text,
    Command.LIST_SCENARIOS: list_scenarios,
    Command.RUN_SCENARIOS: run_scenarios,
    Command.READ_SCENARIO: read_scenario,
    Command.TUNE: tune,
    Command.FIND_STRATEGY: find_strategy,
    Command.REMOVE_BOM: _remove_bom,
    Command.APPLY_EDIT: _apply_edit,
}


async def execute(session: Session, params: types.ExecuteCommandParams) -> object:
    if params.command not in COMMANDS:
        raise JsonRpcInvalidParams(f"There is no command {quoted(params.command)}.")
    match params.arguments:
        case [dict(argument)] if isinstance(argument.get("uri"), str):
            call = CommandCall(session, Input(argument).top, params.work_done_token)
            try:
                return await COMMANDS[params.command](call)
            except InvalidInput as error:
                data = {"mistakes": to_json(field_mistakes(error))}
                raise JsonRpcException(
                    str(error), types.LSPErrorCodes.RequestFailed, data
                ) from None
    raise JsonRpcInvalidParams(f"{params.command} takes one object with a `uri`.")
