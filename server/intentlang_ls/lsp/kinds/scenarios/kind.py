"""Scenario files and profiles as a kind of document."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from intentlang_ls.common.config.toml_layout import Replacement
from intentlang_ls.common.errors import UserError
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.edits import documents_serving, name_edits, path_edits
from intentlang_ls.ide.scenario_files.findings import FindingKind, findings
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.lsp.document_kind import RenamedName
from intentlang_ls.lsp.documents import EditsByUri
from intentlang_ls.lsp.kinds.scenarios.requests import ScenarioRequests, range_in, to_diagnostic
from intentlang_ls.lsp.kinds.scenarios.shelf import DocumentShelf
from intentlang_ls.lsp.kinds.text_buffers import TextBuffer
from intentlang_ls.lsp.kinds.text_kind import TextKind
from intentlang_ls.lsp.session import Session
from intentlang_ls.model.source import SourceFile

_REQUESTS: dict[str, Callable[[ScenarioRequests, Any], Any]] = {
    types.TEXT_DOCUMENT_COMPLETION: ScenarioRequests.completion,
    types.TEXT_DOCUMENT_HOVER: ScenarioRequests.hover,
    types.TEXT_DOCUMENT_DEFINITION: ScenarioRequests.definition,
    types.TEXT_DOCUMENT_CODE_ACTION: ScenarioRequests.quick_fixes,
    types.TEXT_DOCUMENT_CODE_LENS: ScenarioRequests.lenses,
    types.TEXT_DOCUMENT_PREPARE_RENAME: ScenarioRequests.prepare_rename,
    types.TEXT_DOCUMENT_RENAME: ScenarioRequests.rename,
}


class ScenarioKind(TextKind):
    """Serves scenario files and profiles, and has the workspace read their unsaved text."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shelf = DocumentShelf(session.workspace, self.buffers)
        sources = session.workspace.sources
        self._surroundings = Surroundings(sources, self._load_program, self.shelf.users_of)
        self.requests = {method: partial(self._answer, each) for method, each in _REQUESTS.items()}

    def diagnose(self, buffer: TextBuffer) -> Iterator[types.Diagnostic]:
        indexer = self.session.workspace.indexer
        document = self._parse(buffer)
        for each in findings(document, self._surroundings):
            # The program that a table is for may not have been found yet.
            if not (each.kind is FindingKind.UNUSED_TABLE and indexer.is_running):
                yield to_diagnostic(self.session.positions, document, each)

    def files_read_by(self, buffer: TextBuffer) -> set[Path]:
        document = self._parse(buffer)
        if document.is_profile:
            return set(self.shelf.scenario_paths())
        return {each for each in (document.source, *document.profiles) if "\0" not in str(each)}

    def open(self, document: types.TextDocumentItem) -> None:
        self.shelf.forget_saved()
        super().open(document)

    def close(self, uri: str) -> None:
        super().close(uri)
        self.shelf.forget_saved()

    def on_file_event(self, path: Path, *, is_only_changed: bool) -> None:
        if not is_only_changed:
            self.shelf.forget_saved()
        super().on_file_event(path, is_only_changed=is_only_changed)

    def on_buffers_changed(self) -> None:
        """Has the workspace read the buffers in place of their files, as a dry run must."""
        self.session.workspace.set_unsaved(
            {each.path: each.text for each in self.buffers.visible()}
        )

    def edits_for_rename(self, renamed: RenamedName) -> EditsByUri:
        uris, known = self.shelf.all_documents(), self.session.workspace.sources.known
        serving = documents_serving(list(uris), lambda source: known(source) in renamed.files)
        serving += (each for each, uri in uris.items() if uri == renamed.asked_in)
        edits = {each: name_edits(each, renamed.kind, renamed.old, renamed.new) for each in serving}
        return self._text_edits(edits, uris)

    def edits_for_moves(self, moves: dict[Path, Path]) -> EditsByUri:
        uris = self.shelf.all_documents()
        return self._text_edits({each: path_edits(each, moves) for each in uris}, uris)

    def _answer(self, handler: Callable[[ScenarioRequests, Any], Any], params: Any) -> Any:
        """Calls a handler on the document that a request names, if that is open and served."""
        buffer = self.buffers.by_uri.get(params.text_document.uri)
        if buffer is None or not buffer.is_served:
            return [] if handler is ScenarioRequests.lenses else None
        requests = ScenarioRequests(self.session, self._parse(buffer), self._surroundings)
        return handler(requests, params)

    def _parse(self, buffer: TextBuffer) -> ScenarioDocument:
        return self.shelf.read(buffer.path, buffer.text)

    def _text_edits(
        self,
        replacements: Mapping[ScenarioDocument, Iterable[Replacement]],
        uris: Mapping[ScenarioDocument, str],
    ) -> EditsByUri:
        edits: EditsByUri = {}
        for document, found in replacements.items():
            for start, end, text in found:
                place = range_in(self.session.positions, document, start, end)
                edits.setdefault(uris[document], []).append(types.TextEdit(place, text))
        return edits

    def _load_program(self, path: Path) -> SourceFile:
        if "\0" in str(path):
            raise UserError("not a path")
        file = self.session.workspace.borrow(path)
        self.session.workspace.indexer.load_importers(file)
        return file
