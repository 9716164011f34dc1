"""What the editor is shown for each document, whether it is pushed or pulled."""

from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from intentlang_ls.lsp.connection import Connection
from intentlang_ls.lsp.documents import path_of

# Every report with nothing in it has this id.
_EMPTY_ID = "0"


class DocumentReport(NamedTuple):
    """The diagnostics of one document. The id changes whenever they do."""

    uri: str
    items: list[types.Diagnostic]
    id: str


@lru_cache(maxsize=2**16)
def _document(uri: str) -> str:
    """Returns what all spellings of a URI share. Editors differ in escapes and in drives."""
    path = path_of(uri)
    return Path(path.anchor.lower(), *path.parts[1:]).as_uri() if path else uri


class DiagnosticCollection:
    """Joins what several authors post for one document, so that none can erase another's.

    An author is whatever the diagnostics come from, such as a parsed file. A file that is deleted
    and made again is two authors with one URI.
    """

    def __init__(self, connection: Connection, *, is_pushing: bool) -> None:
        self._connection = connection
        self._is_pushing = is_pushing
        self._ids = map(str, count(1))
        self._uris: dict[Hashable, str] = {}
        self._posts: dict[str, dict[Hashable, list[types.Diagnostic]]] = {}
        # A pulled report stays once it is empty. VS Code stops asking about a document as it closes
        # it, but goes on showing its diagnostics until a workspace report clears them.
        self._reports: dict[str, DocumentReport] = {}
        self._to_send_again: set[str] = set()

    def shows(self, author: Hashable) -> bool:
        return author in self._uris

    def post(
        self,
        author: Hashable,
        uri: str,
        items: list[types.Diagnostic],
        version: int | None = None,
        *,
        is_awaited: bool = False,
    ) -> bool:
        """Replaces an author's diagnostics, and returns whether that changes what is shown.

        What `is_awaited` answers an edit, and is pushed even if it is the same as before.
        """
        has_changed = False
        if (former := self._uris.pop(author, uri)) != uri:
            self._posts[_document(former)].pop(author)
            has_changed = self._publish(former, None, is_awaited=False)
        if uri:
            posts = self._posts.setdefault(_document(uri), {})
            if items:
                posts[author], self._uris[author] = items, uri
            else:
                posts.pop(author, None)
            has_changed |= self._publish(uri, version, is_awaited=is_awaited)
        return has_changed

    def _publish(self, uri: str, version: int | None, *, is_awaited: bool) -> bool:
        document = _document(uri)
        items = [each for posted in self._posts[document].values() for each in posted]
        has_changed = items != self._report(uri).items
        if has_changed:
            self._reports[document] = DocumentReport(
                uri, items, next(self._ids) if items else _EMPTY_ID
            )
        if not items:
            del self._posts[document]
            if self._is_pushing:
                self._reports.pop(document, None)
        if self._is_pushing and (has_changed or is_awaited):
            params = types.PublishDiagnosticsParams(uri, items, version)
            self._connection.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        return has_changed

    def _report(self, uri: str) -> DocumentReport:
        return self._reports.get(_document(uri)) or DocumentReport(uri, [], _EMPTY_ID)

    def send_again(self, uri: str) -> None:
        """Puts a document into the next workspace report, even if the client has that id.

        VS Code notes the id of a workspace report that it ignores because the document is open.
        """
        if _document(uri) in self._reports:
            self._to_send_again.add(_document(uri))

    def pull(self, uri: str) -> DocumentReport:
        self.send_again(uri)
        return self._report(uri)

    def pull_changes(self, known_ids: Mapping[str, str]) -> Iterator[DocumentReport]:
        """Yields the reports that differ from those whose ids the client has, by their URI."""
        known = {_document(uri): id for uri, id in known_ids.items()}
        again, self._to_send_again = self._to_send_again, set()
        for document, report in self._reports.items():
            if known.get(document) != report.id or document in again:
                yield report
        for uri, id in known_ids.items():
            if id != _EMPTY_ID and _document(uri) not in self._reports:
                yield DocumentReport(uri, [], _EMPTY_ID)
