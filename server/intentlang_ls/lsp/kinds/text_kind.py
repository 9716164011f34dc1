"""The base of each kind of document that is no part of a program, and is read whole."""

import asyncio
from abc import abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from intentlang_ls.lsp.diagnostics import SOURCE
from intentlang_ls.lsp.document_kind import DocumentKind
from intentlang_ls.lsp.documents import path_of
from intentlang_ls.lsp.kinds.text_buffers import LONGEST_SERVED, TextBuffer, TextBuffers
from intentlang_ls.lsp.session import Session

# A change to another file is followed after this pause, so that typing there is not held up.
_FOLLOW_DELAY_S = 0.15


class TextKind(DocumentKind):
    """Keeps buffers of plain text and their diagnostics up to date. A subclass gives `diagnose`.

    An edited buffer is checked at once, and the others when something that they read has changed.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.buffers = TextBuffers(self.on_buffers_changed)
        # What each buffer's diagnostics were made from, by its URI.
        self._inputs: dict[str, Hashable] = {}
        self._timer: asyncio.TimerHandle | None = None
        session.diagnostics.on_settled.append(self._follow_soon)

    @abstractmethod
    def diagnose(self, buffer: TextBuffer) -> Iterable[types.Diagnostic]:
        """Returns the diagnostics of a buffer."""

    def is_ours(self, buffer: TextBuffer) -> bool:
        """Returns whether a buffer may hold anything to check. Nothing is said of another."""
        return True

    def files_read_by(self, buffer: TextBuffer) -> Iterable[Path]:
        """Returns the files whose change makes the buffer's diagnostics stale.

        A change to the settings or to a loaded program always does.
        """
        return ()

    def on_buffers_changed(self) -> None:
        """Follows a buffer that was opened, edited, hidden, shown again or closed."""

    def open(self, document: types.TextDocumentItem) -> None:
        """Takes in a buffer, unless it is a copy without a path, such as the old side of a diff."""
        if path := path_of(document.uri):
            self._put(TextBuffer(document.uri, document.version, path, document.text))
            self.session.disk.refresh()

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        buffer = self.buffers.by_uri.get(params.text_document.uri)
        if buffer is None:
            return
        text, positions = buffer.text, self.session.positions
        for change in params.content_changes:
            start, end = 0, len(text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                ends = change.range.start, change.range.end
                start, end = sorted(positions.offset_in_text(text, each) for each in ends)
            text = text[:start] + change.text + text[end:]
        self._put(replace(buffer, version=params.text_document.version, text=text))

    def close(self, uri: str) -> None:
        self.buffers.close(uri)
        self._inputs.pop(uri, None)
        collection = self.session.diagnostics.collection
        collection.post((self, uri), uri, [])
        collection.send_again(uri)
        self._ask_to_pull()
        self._follow_soon()

    def check_now(self, uri: str) -> None:
        self._update(uri)

    def versions(self) -> dict[str, int]:
        return {uri: buffer.version for uri, buffer in self.buffers.by_uri.items()}

    def on_file_event(self, path: Path, *, is_only_changed: bool) -> None:
        self.buffers.on_file_event(path)

    def poll_disk(self) -> None:
        self.buffers.poll_disk()

    def _put(self, buffer: TextBuffer) -> None:
        """Stores a buffer and defers its check, so that piled-up edits are checked together."""
        self.buffers.put(buffer)
        # A client that pulls may do so first, and would never hear what this check found.
        if not self.session.client.pulls_diagnostics:
            asyncio.get_running_loop().call_soon(lambda: self._update(buffer.uri, is_awaited=True))
        self._follow_soon()

    def _update(self, uri: str, *, is_awaited: bool = False) -> bool:
        """Checks a buffer if it needs that, and returns whether its diagnostics have changed."""
        buffer = self.buffers.by_uri.get(uri)
        if buffer is None or self._inputs.get(uri) == (inputs := self._inputs_of(buffer)):
            return False
        self._inputs[uri] = inputs
        try:
            items = self._diagnostics_of(buffer)
        except Exception as error:
            self.session.connection.report_internal_error(error)
            items = []
        collection = self.session.diagnostics.collection
        return collection.post((self, uri), uri, items, buffer.version, is_awaited=is_awaited)

    def _inputs_of(self, buffer: TextBuffer) -> Hashable:
        is_hidden = buffer.uri in self.buffers.hidden
        if is_hidden or not buffer.is_served:
            return buffer, is_hidden
        workspace = self.session.workspace
        paths = sorted(self.files_read_by(buffer))
        statuses = tuple(map(workspace.sources.file_system.status, paths))
        return buffer, self.session.diagnostics.revision, workspace.indexer.is_running, statuses

    def _diagnostics_of(self, buffer: TextBuffer) -> list[types.Diagnostic]:
        if not self.is_ours(buffer):
            return []
        settings = self.session.workspace.sources.settings
        if buffer.uri in self.buffers.hidden or settings.is_excluded(buffer.path):
            return []
        if buffer.is_served:
            return list(self.diagnose(buffer))
        message = f"This file is not checked: the limit is {LONGEST_SERVED:,} characters."
        start = self.session.positions.range_in_text("", 0, 0)
        return [types.Diagnostic(start, message, types.DiagnosticSeverity.Warning, source=SOURCE)]

    def _follow_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.buffers.by_uri:
            self._timer = asyncio.get_running_loop().call_later(_FOLLOW_DELAY_S, self._follow)

    def _follow(self) -> None:
        if not self.session.connection.is_shut_down:
            changed = [uri for uri in self.buffers.by_uri if self._update(uri)]
            if changed:
                self._ask_to_pull()

    def _ask_to_pull(self) -> None:
        client = self.session.client
        if client.pulls_diagnostics and client.refreshes_diagnostics:
            self.session.connection.request(types.WORKSPACE_DIAGNOSTIC_REFRESH)
