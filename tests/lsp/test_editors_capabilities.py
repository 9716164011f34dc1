"""The features through pytest-lsp, as VS Code and Neovim ask for them."""

import asyncio

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.support.rpc import SERVE
from tests.support.texts import position_of

# The example would break on AgentSpec, and names no runtime.
NOTE = "unnamed-runtime"
NAMES = {"visual_studio_code": "Visual Studio Code", "neovim": "Neovim"}


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.uri = (folder / "main.ias").as_uri()
        self.text = (folder / "main.ias").read_text()
        self.document = types.TextDocumentIdentifier(self.uri)
        self.version = 1

    def at(self, words, shift=0):
        return types.Position(*position_of(self.text, self.text.index(words) + shift))

    def replace(self, old, new):
        change = types.TextDocumentContentChangePartial(
            types.Range(self.at(old), self.at(old, len(old))), new
        )
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        identifier = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(identifier, [change])
        )

    async def diagnostics(self, name, codes):
        uri = (self.folder / name).as_uri()
        async with asyncio.timeout(30):
            while uri not in self.client.diagnostics or codes != [
                each.code for each in self.client.diagnostics[uri]
            ]:
                await asyncio.sleep(0.01)
        return self.client.diagnostics[uri]

    async def ask(self, method, params_type, **values):
        params = params_type(text_document=self.document, **values)
        return await self.client.protocol.send_request_async(f"textDocument/{method}", params)


@pytest_lsp.fixture(params=list(NAMES), config=ClientServerConfig(server_command=SERVE))
async def client(request, lsp_client: LanguageClient, example):
    for method in types.CLIENT_REGISTER_CAPABILITY, types.WORKSPACE_INLAY_HINT_REFRESH:
        lsp_client.feature(method)(lambda params: None)
    await lsp_client.initialize_session(
        types.InitializeParams(
            capabilities=client_capabilities(request.param),
            client_info=types.ClientInfo(NAMES[request.param]),
            workspace_folders=[types.WorkspaceFolder(example.as_uri(), "support")],
        )
    )
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
async def editor(client, example):
    editor = Editor(client, example)
    item = types.TextDocumentItem(editor.uri, "intentlang", 1, editor.text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await editor.diagnostics("main.ias", [NOTE])
    return editor


def edited_files(edit):
    changes = edit.changes or {each.text_document.uri: each.edits for each in edit.document_changes}
    return {uri.rpartition("/")[2]: len(edits) for uri, edits in changes.items()}


async def test_mistakes_appear_as_they_are_typed_and_are_fixed(editor):
    editor.replace('fallback "autoreply"', 'fallback "frontdesk"')
    _, *cycle = await editor.diagnostics(
        "main.ias", [NOTE, *["fallback-cycle"] * 2, "fallback-not-simpler"]
    )
    assert cycle[0].related_information[0].location.range == cycle[1].range
    editor.replace('fallback "frontdesk"', 'fallback "autoreplyy"')
    editor.replace('on_error "retry"', 'on_error "fail"')
    _, faded, unknown = await editor.diagnostics(
        "main.ias", [NOTE, "ignored-max-retries", "unknown-fallback"]
    )
    assert list(faded.tags) == [types.DiagnosticTag.Unnecessary]
    context = types.CodeActionContext([unknown])
    actions = await editor.ask(
        "codeAction", types.CodeActionParams, range=unknown.range, context=context
    )
    assert [each.title for each in actions] == [
        'Replace with "autoreply"',
        'Create the agent "autoreplyy"',
        "Ignore unknown-fallback here",
        "Dry run",
        "Dry run with...",
    ]
    editor.replace('import "./skills.ias"', "")
    await editor.diagnostics("teams.ias", ["unknown-reference"] * 2)


@pytest.mark.slow
async def test_reading_and_navigating(editor):
    triage = editor.at("to triage", 4)
    assert (
        "retries up to 2 times"
        in (await editor.ask("hover", types.HoverParams, position=triage)).contents.value
    )
    (place,) = await editor.ask(
        "definition", types.DefinitionParams, position=editor.at('"billing"', 1)
    )
    assert place.uri.endswith("/teams.ias")
    context = types.ReferenceContext(include_declaration=False)
    assert (
        len(await editor.ask("references", types.ReferenceParams, position=triage, context=context))
        == 2
    )
    assert (
        len(await editor.ask("documentHighlight", types.DocumentHighlightParams, position=triage))
        == 3
    )
    assert len(await editor.ask("documentLink", types.DocumentLinkParams)) == 3
    assert len(await editor.ask("documentSymbol", types.DocumentSymbolParams)) == 10
    assert len(await editor.ask("foldingRange", types.FoldingRangeParams)) > 10
    (selection,) = await editor.ask(
        "selectionRange", types.SelectionRangeParams, positions=[triage]
    )
    assert selection.parent.parent.parent.range.start == editor.at('agent "frontdesk"')
    (item,) = await editor.ask(
        "prepareCallHierarchy", types.CallHierarchyPrepareParams, position=triage
    )
    client = editor.client
    incoming = await client.call_hierarchy_incoming_calls_async(
        types.CallHierarchyIncomingCallsParams(item)
    )
    outgoing = await client.call_hierarchy_outgoing_calls_async(
        types.CallHierarchyOutgoingCallsParams(item)
    )
    assert [each.from_.name for each in incoming] == ["frontdesk"]
    assert [each.to.name for each in outgoing] == ["technical", "billing"]
    found = await client.workspace_symbol_async(types.WorkspaceSymbolParams("invoice"))
    assert [each.name for each in found] == ["find-invoice"]
    screen = types.Range(types.Position(0, 0), editor.at("delegate to triage"))
    shown = await editor.ask("inlayHint", types.InlayHintParams, range=screen)
    assert [each.label for each in shown] == ["up to 12 attempts, 2m 46s", "→ autoreply"]
    some = await editor.ask("semanticTokens/range", types.SemanticTokensRangeParams, range=screen)
    everything = await editor.ask("semanticTokens/full", types.SemanticTokensParams)
    assert (
        0 < len(some.data) < len(everything.data) and everything.data[: len(some.data)] == some.data
    )


@pytest.mark.slow
async def test_writing(editor):
    editor.replace('fallback "autoreply"', "fallback ")
    found = await editor.ask(
        "completion", types.CompletionParams, position=editor.at("fallback \n", 9)
    )
    assert [each.label for each in found.items] == [
        "autoreply",
        "billing",
        "technical",
        "triage",
        "writer",
    ]
    editor.replace("fallback \n", 'fallback   "autoreply"\n')
    options = types.FormattingOptions(tab_size=2, insert_spaces=True)
    (edit,) = await editor.ask("formatting", types.DocumentFormattingParams, options=options)
    assert (edit.new_text.strip(), edit.range.start) == (
        'fallback "autoreply"',
        editor.at("  fallback  "),
    )
    billing = editor.at('"billing"', 1)
    prepared = await editor.ask("prepareRename", types.PrepareRenameParams, position=billing)
    assert (prepared.placeholder, prepared.range.start) == ("billing", billing)
    renaming = await editor.ask("rename", types.RenameParams, position=billing, new_name="money")
    stored = {"main.sim.toml": 1, "prod.profile.toml": 2}
    assert edited_files(renaming) == {"main.ias": 2, "teams.ias": 1} | stored
    move = types.FileRename(*((editor.folder / name).as_uri() for name in ("teams.ias", "x/t.ias")))
    moving = await editor.client.workspace_will_rename_files_async(types.RenameFilesParams([move]))
    assert edited_files(moving) == {"main.ias": 1}


@pytest.mark.slow
async def test_a_dry_run_sees_the_unsaved_buffer(editor):
    editor.replace("max_retries 2", "max_retries 5")
    faults = [{"on": "agent:triage", "error": "network"}]
    argument = {"uri": editor.uri, "agent": "triage", "faults": faults}
    run = editor.client.workspace_execute_command_async
    assert (await run(types.ExecuteCommandParams("intentlang.simulate", [argument])))[
        "attempts"
    ] == 6
    lens = (await editor.ask("codeLens", types.CodeLensParams))[0].command
    await run(types.ExecuteCommandParams(lens.command, lens.arguments))
    told = [each.uri for each in editor.client.shown_documents] + [
        m.message for m in editor.client.messages
    ]
    assert len(told) == 1 and told[0].endswith(".md") and editor.folder.name not in told[0]
