"""The state that the handlers share."""

from collections import ChainMap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lsprotocol import types

from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.lsp.client import Client, lookup
from intentlang_ls.lsp.connection import Connection
from intentlang_ls.lsp.diagnostics import DiagnosticPublisher
from intentlang_ls.lsp.disk_watcher import DiskWatcher
from intentlang_ls.lsp.documents import Documents, EditsByUri, path_of
from intentlang_ls.lsp.kind_registry import DocumentKinds
from intentlang_ls.lsp.positions import Positions
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.rule import Edit
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.workspace.folder_base import FolderBase
from intentlang_ls.workspace.live import LiveWorkspace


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
        self.kinds = DocumentKinds(self)
        self.disk = DiskWatcher(client, self.workspace, self.kinds, self.diagnostics)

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

    def runtime_of(self, file: SourceFile) -> RuntimeName | None:
        """Returns the runtime that a file's settings name, if any."""
        return self.workspace.sources.settings.for_file(file.path).runtime

    def cursor(self, uri: str, position: types.Position) -> Cursor | None:
        file = self.documents.find(uri)
        return (
            Cursor(self.project, file, self.positions.read(file.document, position))
            if file
            else None
        )

    def workspace_edit(self, edits: Iterable[Edit], *others: EditsByUri) -> types.WorkspaceEdit:
        """Joins edits of programs with `others`, which are in the protocol's terms already."""
        changes = self.documents.text_edits(edits)
        for each in others:
            changes |= each
        if not self.client.supports_versioned_edits:
            return types.WorkspaceEdit(changes=changes)
        versions = ChainMap(*(kind.versions() for kind in self.kinds.in_use()))
        identify = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(identify(uri=uri, version=versions.get(uri)), found)
                for uri, found in changes.items()
            ]
        )
