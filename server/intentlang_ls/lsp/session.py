"""The state that the handlers share, and the decorator that registers them."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types

from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.lsp.client import Client, lookup
from intentlang_ls.lsp.connection import Connection
from intentlang_ls.lsp.diagnostics import DiagnosticPublisher
from intentlang_ls.lsp.disk_watcher import DiskWatcher
from intentlang_ls.lsp.documents import Documents, path_of
from intentlang_ls.lsp.positions import Positions
from intentlang_ls.lsp.scenario_buffers import ScenarioBuffers
from intentlang_ls.lsp.scenario_diagnostics import ScenarioDiagnostics
from intentlang_ls.rules.rule import Edit
from intentlang_ls.workspace.folder_base import FolderBase
from intentlang_ls.workspace.live import LiveWorkspace

Handler = TypeVar("Handler", bound=Callable[..., Any])
# Each method's handler takes the session and the message's parameters.
HANDLERS: dict[str, Callable[..., Any]] = {}
# These take their place where the message is about a scenario file or a profile.
SCENARIO_HANDLERS: dict[str, Callable[..., Any]] = {}
# A method's options go into the server's capabilities.
OPTIONS: dict[str, object] = {}


def handles(method: str, options: object = None) -> Callable[[Handler], Handler]:
    """Registers a function as the handler of a method, which the server then announces."""

    def register(handler: Handler) -> Handler:
        HANDLERS[method] = handler
        if options is not None:
            OPTIONS[method] = options
        return handler

    return register


def handles_scenarios(method: str) -> Callable[[Handler], Handler]:
    """Registers a function as the handler of a method for scenario files and profiles."""

    def register(handler: Handler) -> Handler:
        SCENARIO_HANDLERS[method] = handler
        return handler

    return register


class Session:
    """Everything that the server knows of one editor, from `initialize` to the end."""

    def __init__(self, connection: Connection, client: Client, path_base: FolderBase) -> None:
        self._path_base = path_base
        self.connection = connection
        self.client = client
        self.workspace = LiveWorkspace()
        self.project = self.workspace.project
        self.positions = Positions(client.encoding)
        self.documents = Documents(self.workspace, self.positions)
        self.diagnostics = DiagnosticPublisher(connection, client, self.workspace, self.documents)
        self.scenarios = ScenarioBuffers(self.workspace)
        self.scenario_diagnostics = ScenarioDiagnostics(
            connection, client, self.workspace, self.scenarios, self.diagnostics
        )
        self.disk = DiskWatcher(client, self.workspace, self.scenarios, self.diagnostics)

    def set_folders(self, uris: list[str]) -> None:
        """Sets the workspace's folders. Those of a virtual workspace have no path."""
        self.documents.folder_uris = uris
        folders = self.workspace.membership.folders = list(filter(None, map(path_of, uris)))
        self._path_base.set_folders(folders)

    def show_file(self, path: Path, fallback: str) -> None:
        """Opens a file in the editor. If the editor cannot, the user gets the `fallback` text."""

        def tell_user() -> None:
            self.connection.show(fallback, types.MessageType.Info)

        def check(result: Any) -> None:
            if lookup(result, "success") is False:
                tell_user()

        if self.client.shows_documents:
            params = types.ShowDocumentParams(path.as_uri(), take_focus=True)
            self.connection.request(
                types.WINDOW_SHOW_DOCUMENT, params, on_result=check, on_error=tell_user
            )
        else:
            tell_user()

    def cursor(self, uri: str, position: types.Position) -> Cursor | None:
        file = self.documents.find(uri)
        return (
            Cursor(self.project, file, self.positions.read(file.document, position))
            if file
            else None
        )

    def workspace_edit(
        self, edits: Iterable[Edit], others: dict[str, list[types.TextEdit]] | None = None
    ) -> types.WorkspaceEdit:
        """Joins our edits with `others`, the edits of non-IntentLang files by URI."""
        changes = self.documents.text_edits(edits) | (others or {})
        if not self.client.supports_versioned_edits:
            return types.WorkspaceEdit(changes=changes)
        versions = {buffer.uri: buffer.version for buffer in self.documents.buffers.values()}
        versions |= {uri: buffer.version for uri, buffer in self.scenarios.by_uri.items()}
        identify = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(identify(uri=uri, version=versions.get(uri)), found)
                for uri, found in changes.items()
            ]
        )


def markup(markdown: str, supports_markdown: bool) -> types.MarkupContent:
    """Wraps Markdown for the client, as plain text if the client cannot render it."""
    if supports_markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, markdown)
    plain = re.sub(r"\\(.)|\*\*|`", lambda match: match[1] or "", markdown)
    return types.MarkupContent(types.MarkupKind.PlainText, plain)
