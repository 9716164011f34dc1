"""What the server tells the editor that it offers."""

from enum import StrEnum
from typing import Any

from lsprotocol import types
from pygls.capabilities import ServerCapabilitiesBuilder

from intentlang_ls.lsp.client import Client

# pygls announces these features only to a client that declares them. We announce them to all,
# since an editor's plug-in may use one that the editor itself does not declare.
_ASSUMED = types.ClientCapabilities(
    workspace=types.WorkspaceClientCapabilities(
        file_operations=types.FileOperationClientCapabilities(
            will_rename=True, did_rename=True, did_create=True, did_delete=True
        )
    ),
)


class Command(StrEnum):
    """The commands that `workspace/executeCommand` accepts."""

    SIMULATE = "intentlang.simulate"
    DRY_RUN = "intentlang.dryRun"
    DRY_RUN_WITH = "intentlang.dryRunWith"
    SUBJECTS = "intentlang.subjects"
    SUBJECT_AT = "intentlang.subjectAt"
    DESCRIBE = "intentlang.describe"
    OUTLINE = "intentlang.outline"
    STARTER_PROFILE = "intentlang.starterProfile"
    SCENARIO_TEXT = "intentlang.scenarioText"
    LIST_SCENARIOS = "intentlang.listScenarios"
    RUN_SCENARIOS = "intentlang.runScenarios"
    READ_SCENARIO = "intentlang.readScenario"
    TUNE = "intentlang.tune"
    FIND_STRATEGY = "intentlang.findStrategy"
    APPLY_EDIT = "intentlang.applyEdit"
    REMOVE_BOM = "intentlang.removeByteOrderMark"


def server_capabilities(
    client: Client, methods: set[str], options: dict[str, Any]
) -> types.ServerCapabilities:
    """Derives the capabilities from the methods that have a handler, and their options."""
    if not client.pulls_diagnostics:
        methods = methods - {types.TEXT_DOCUMENT_DIAGNOSTIC}
    capabilities: types.ServerCapabilities = ServerCapabilitiesBuilder(
        _ASSUMED,
        methods,
        options,
        commands=[],
        text_document_sync_kind=types.TextDocumentSyncKind.Incremental,
        position_encoding=client.encoding,
    ).build()  # type: ignore[no-untyped-call]
    # The protocol allows these two options only for a client that declares what they offer.
    if client.prepares_renames:
        capabilities.rename_provider = types.RenameOptions(prepare_provider=True)
    if not client.supports_action_literals:
        capabilities.code_action_provider = True
    capabilities.execute_command_provider = types.ExecuteCommandOptions(
        list(Command), work_done_progress=True
    )
    return capabilities
