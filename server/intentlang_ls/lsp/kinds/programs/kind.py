"""Programs as a kind of document."""

from pathlib import Path

from lsprotocol import types

from intentlang_ls.ide.moves import import_edits
from intentlang_ls.lsp.document_kind import DocumentKind
from intentlang_ls.lsp.documents import EditsByUri
from intentlang_ls.lsp.kinds.programs.requests import PROGRAM_REQUESTS
from intentlang_ls.lsp.session import Session
from intentlang_ls.workspace.files import MAX_FILE_BYTES


class ProgramKind(DocumentKind):
    """Serves `.ias` files. Their buffers are parsed files of the project, which all kinds read."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.requests = PROGRAM_REQUESTS.bound_to(session)

    def open(self, document: types.TextDocumentItem) -> None:
        session = self._session
        self.close(document.uri)
        if len(document.text) > MAX_FILE_BYTES:
            limit = f"the limit of {MAX_FILE_BYTES >> 20} MiB"
            session.connection.show(f"{document.uri} is larger than {limit}, so it is not checked.")
            return
        file = session.documents.open(document.uri, document.version, document.text)
        session.diagnostics.edited(file)
        session.disk.refresh()

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        session = self._session
        file = session.documents.opened_as(params.text_document.uri)
        if file is None:
            return
        session.documents.buffers[file].version = params.text_document.version
        session.workspace.note_edit(file)
        session.diagnostics.edited(file)
        for change in params.content_changes:
            replaced = None
            if isinstance(change, types.TextDocumentContentChangePartial):
                replaced = session.positions.read_range(file.document, change.range)
                session.documents.buffers[file].line = replaced.start.line
            session.project.edit(file, replaced, change.text)

    def close(self, uri: str) -> None:
        session = self._session
        if file := session.documents.opened_as(uri):
            session.diagnostics.collection.send_again(uri)
            session.documents.close(file)
            session.disk.refresh()

    def check_now(self, uri: str) -> None:
        if file := self._session.documents.find(uri):
            self._session.diagnostics.bring_up_to_date(file)

    def versions(self) -> dict[str, int]:
        return {each.uri: each.version for each in self._session.documents.buffers.values()}

    def on_file_event(self, path: Path, *, is_only_changed: bool) -> None:
        self._session.workspace.on_file_event(path, is_only_changed=is_only_changed)

    def poll_disk(self) -> None:
        self._session.workspace.refresh_open_programs()

    def edits_for_moves(self, moves: dict[Path, Path]) -> EditsByUri:
        return self._session.documents.text_edits(import_edits(self._session.project, moves))
