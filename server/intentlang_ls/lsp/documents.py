"""Which file a URI means, and how the editor spells each file."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from intentlang_ls.commands.fix import with_line_ends
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute
from intentlang_ls.common.text import quoted
from intentlang_ls.lsp.chunk_answers import ChunkedList
from intentlang_ls.lsp.positions import Positions
from intentlang_ls.lsp.semantic_tokens import FileTokens
from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.rules.rule import Edit
from intentlang_ls.workspace.live import LiveWorkspace

EditsByUri = dict[str, list[types.TextEdit]]

_DRIVE = re.compile(r"file:(?://)?/(?P<letter>[A-Z])(?::|%3[Aa])")


def path_of(uri: str) -> Path | None:
    """Returns the path of a URI. `untitled:`, `git:` and a bare `file://` have none."""
    try:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        os.fsencode(path or "")
    except ValueError:
        return None
    if not path or "\0" in path or uri == "file://":
        return None
    # pygls lowers the letter of a drive, as VS Code does and Neovim does not.
    if drive := _DRIVE.match(uri):
        path = drive["letter"] + path[1:]
    return absolute(path)


def _scheme(uri: str) -> str:
    return uri.partition(":")[0]


class Answers:
    """What the editor asks about a whole file after each edit, remembered chunk by chunk."""

    def __init__(self) -> None:
        self.symbols = ChunkedList()
        self.folds = ChunkedList()
        self.lenses = ChunkedList()
        self.tokens = FileTokens()


@dataclass
class Buffer:
    """An open file as the editor identifies it. The text is in its `SourceFile`."""

    uri: str
    version: int
    # This is the line where the user last typed, or roughly where the cursor was last seen.
    line: int = 0
    answers: Answers = field(default_factory=Answers)


class Documents:
    """Maps URIs to source files and back, and knows which files are open."""

    def __init__(self, workspace: LiveWorkspace, positions: Positions) -> None:
        self._workspace = workspace
        self._positions = positions
        self._by_uri: dict[str, SourceFile] = {}
        self.buffers: dict[SourceFile, Buffer] = {}
        # The folders of a virtual workspace have a URI, but no path.
        self.folder_uris: list[str] = []

    def open(self, uri: str, version: int, text: str) -> SourceFile:
        """Adds a buffer, and returns its parsed file.

        A buffer is checked if it is a file, a new one, or part of a virtual workspace.
        """
        if _scheme(uri) in ("file", "untitled", *map(_scheme, self.folder_uris)):
            file = self._workspace.open(path_of(uri), text)
        else:  # A diff's `git:` side, for one, is cut off from the files that it imports.
            file = self._workspace.open_copy(text)
        self._by_uri[uri] = file
        self.buffers[file] = Buffer(uri, version)
        return file

    def close(self, file: SourceFile) -> None:
        del self._by_uri[self.buffers.pop(file).uri]
        self._workspace.close(file)

    def opened_as(self, uri: str) -> SourceFile | None:
        return self._by_uri.get(uri)

    def find(self, uri: str) -> SourceFile | None:
        """Returns the open buffer with this URI, or else the file of the project."""
        if file := self._by_uri.get(uri):
            return file
        path = path_of(uri)
        if path and not self._workspace.sources.known(path):
            self._workspace.indexer.finish()
        file = self._workspace.sources.known(path) if path else None
        return file if file and self._workspace.project.programs_of(file) else None

    def require(self, uri: str) -> SourceFile:
        """Works like `find`, but also reads a file on disk that is outside the workspace."""
        if file := self.find(uri):
            return file
        if path := path_of(uri):
            return self._workspace.borrow(path)
        raise UserError(f"{quoted(uri)} is neither open nor a file")

    def uri(self, file: SourceFile) -> str:
        buffer = self.buffers.get(file)
        return buffer.uri if buffer else file.path.as_uri() if file.path else ""

    def version(self, file: SourceFile) -> int | None:
        return self.buffers[file].version if file in self.buffers else None

    def answers(self, file: SourceFile) -> Answers:
        """Returns a file's remembered answers, which last only while it is open."""
        return self.buffers[file].answers if file in self.buffers else Answers()

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.file), self._positions.range(span))

    def text_edits(self, edits: Iterable[Edit]) -> EditsByUri:
        by_uri: EditsByUri = {}
        for span, text in edits:
            edit = types.TextEdit(self._positions.range(span), with_line_ends(span.file, text))
            by_uri.setdefault(self.uri(span.file), []).append(edit)
        return by_uri
