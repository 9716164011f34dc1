"""Scenario files and profiles as a kind of document."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import identity
from intentlang_ls.ide.scenario_files.document import Replacement, ScenarioDocument
from intentlang_ls.ide.scenario_files.edits import documents_serving, name_edits, path_edits
from intentlang_ls.ide.scenario_files.findings import FindingKind, findings
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.lsp.document_kind import RenamedName
from intentlang_ls.lsp.documents import EditsByUri
from intentlang_ls.lsp.kinds.scenarios.requests import ScenarioRequests, to_diagnostic
from intentlang_ls.lsp.kinds.text_buffers import TextBuffer
from intentlang_ls.lsp.kinds.text_kind import TextKind
from intentlang_ls.lsp.session import Session
from intentlang_ls.model.source import SourceFile
from intentlang_ls.scenario.paths import SUFFIXES

_REQUESTS: dict[str, Callable[[ScenarioRequests, Any], Any]] = {
    types.TEXT_DOCUMENT_COMPLETION: ScenarioRequests.completion,
    types.TEXT_DOCUMENT_HOVER: ScenarioRequests.hover,
    types.TEXT_DOCUMENT_DEFINITION: ScenarioRequests.definition,
    types.TEXT_DOCUMENT_CODE_ACTION: ScenarioRequests.quick_fixes,
    types.TEXT_DOCUMENT_CODE_LENS: ScenarioRequests.lenses,
}


class ScenarioKind(TextKind):
    """Serves scenario files and profiles, and has the workspace read their unsaved text."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._surroundings = Surroundings(session.workspace.sources, self._load_program)
        # A version of a buffer is parsed only when something is asked of it.
        self._parsed = WeakKeyDictionary[TextBuffer, ScenarioDocument]()
        self.requests = {method: partial(self._answer, each) for method, each in _REQUESTS.items()}

    def diagnose(self, buffer: TextBuffer) -> Iterator[types.Diagnostic]:
        indexer = self.session.workspace.indexer
        for each in findings(self._parse(buffer), self._surroundings):
            # The program that a table is for may not have been found yet.
            if not (each.kind is FindingKind.UNUSED_TABLE and indexer.is_running):
                yield to_diagnostic(self.session.positions, buffer.text, each)

    def files_read_by(self, buffer: TextBuffer) -> set[Path]:
        document = self._parse(buffer)
        paths = document.source, *map(document.file_named_by, document.profile_keys)
        return {each for each in paths if "\0" not in str(each)}

    def on_buffers_changed(self) -> None:
        """Has the workspace read the buffers in place of their files, as a dry run must."""
        self.session.workspace.set_unsaved(
            {each.path: each.text for each in self.buffers.visible()}
        )

    def edits_for_rename(self, renamed: RenamedName) -> EditsByUri:
        uris, known = self._all_documents(), self.session.workspace.sources.known
        serving = documents_serving(list(uris), lambda source: known(source) in renamed.files)
        edits = {each: name_edits(each, renamed.kind, renamed.old, renamed.new) for each in serving}
        return self._text_edits(edits, uris)

    def edits_for_moves(self, moves: dict[Path, Path]) -> EditsByUri:
        uris = self._all_documents()
        return self._text_edits({each: path_edits(each, moves) for each in uris}, uris)

    def _answer(self, handler: Callable[[ScenarioRequests, Any], Any], params: Any) -> Any:
        """Calls a handler on the document that a request names, if that is open and served."""
        buffer = self.buffers.by_uri.get(params.text_document.uri)
        if buffer is None or not buffer.is_served:
            return [] if handler is ScenarioRequests.lenses else None
        requests = ScenarioRequests(self.session, self._parse(buffer), self._surroundings)
        return handler(requests, params)

    def _parse(self, buffer: TextBuffer) -> ScenarioDocument:
        if buffer not in self._parsed:
            self._parsed[buffer] = ScenarioDocument(buffer.path, buffer.text)
        return self._parsed[buffer]

    def _all_documents(self) -> dict[ScenarioDocument, str]:
        """Returns each open or saved file that can be read, with its URI."""
        workspace = self.session.workspace
        uris = {self._parse(each): each.uri for each in self.buffers.visible()}
        seen = {identity(each.path) for each in uris}
        for path in (each for end in SUFFIXES for each in workspace.indexer.paths_ending(end)):
            if identity(path) not in seen:
                seen.add(identity(path))
                with suppress(UserError):
                    text = workspace.sources.file_system.read_text(path)
                    uris[ScenarioDocument(path, text)] = path.as_uri()
        return uris

    def _text_edits(
        self,
        replacements: Mapping[ScenarioDocument, Iterable[Replacement]],
        uris: Mapping[ScenarioDocument, str],
    ) -> EditsByUri:
        edits: EditsByUri = {}
        for document, found in replacements.items():
            for start, end, text in found:
                place = self.session.positions.range_in_text(document.text, start, end)
                edits.setdefault(uris[document], []).append(types.TextEdit(place, text))
        return edits

    def _load_program(self, path: Path) -> SourceFile:
        if "\0" in str(path):
            raise UserError("not a path")
        file = self.session.workspace.borrow(path)
        self.session.workspace.indexer.load_importers(file)
        return file
