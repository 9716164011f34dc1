"""What the server asks of every kind of document."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types

from intentlang_ls.lsp.documents import EditsByUri
from intentlang_ls.model.source import SourceFile


class RenamedName(NamedTuple):
    """A name that changes in the programs of these `files`."""

    files: Collection[SourceFile]
    # This is the kind of declaration, such as "agent".
    kind: str
    old: str
    new: str
    # The URI of the document in which the user asked for it.
    asked_in: str


class DocumentKind(ABC):
    """Holds the open documents of one kind, and serves every message about them."""

    # Each request that this kind answers has a handler here, which takes the parameters.
    requests: Mapping[str, Callable[[Any], Any]] = {}

    def serve(self, method: str, params: Any) -> Any:
        """Answers a request about a document, with null if this kind has no handler for it."""
        handler = self.requests.get(method)
        return handler(params) if handler else None

    @abstractmethod
    def open(self, document: types.TextDocumentItem) -> None:
        """Takes in a buffer, and has it checked."""

    @abstractmethod
    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        """Applies edits to a buffer, and has it checked."""

    @abstractmethod
    def close(self, uri: str) -> None:
        """Lets go of a buffer."""

    @abstractmethod
    def check_now(self, uri: str) -> None:
        """Brings a document's diagnostics up to date at once, for a client that pulls them."""

    @abstractmethod
    def versions(self) -> dict[str, int]:
        """Returns the version of each buffer, by its URI."""

    @abstractmethod
    def on_file_event(self, path: Path, *, is_only_changed: bool) -> None:
        """Follows the editor's report that a file or folder has come, changed or gone."""

    @abstractmethod
    def poll_disk(self) -> None:
        """Reads what has changed on disk and bears on the buffers."""

    def edits_for_rename(self, renamed: RenamedName) -> EditsByUri:
        """Returns the edits with which these documents follow a rename in a program."""
        return {}

    def edits_for_moves(self, moves: dict[Path, Path]) -> EditsByUri:
        """Returns the edits with which these documents follow files or folders that move."""
        return {}
