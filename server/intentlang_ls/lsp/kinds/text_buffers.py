"""Open files that are held as plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from intentlang_ls.workspace.file_system import DISK

# Each edit reads the whole text again, which takes too long for a larger one.
LONGEST_SERVED = 2**20


@dataclass(frozen=True, eq=False)
class TextBuffer:
    """One version of an open file."""

    uri: str
    version: int
    path: Path
    text: str

    @property
    def is_served(self) -> bool:
        return len(self.text) <= LONGEST_SERVED


class TextBuffers:
    """Holds buffers by their URI, and knows which of them have lost their saved file."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.by_uri: dict[str, TextBuffer] = {}
        # These buffers had a saved file at the last look.
        self._saved: set[str] = set()
        # Editors keep the buffer of a deleted file. It is hidden until it is typed in.
        self.hidden: set[str] = set()

    def visible(self) -> list[TextBuffer]:
        return [buffer for uri, buffer in self.by_uri.items() if uri not in self.hidden]

    def put(self, buffer: TextBuffer) -> None:
        self.by_uri[buffer.uri] = buffer
        self.hidden.discard(buffer.uri)
        self._look_for_file(buffer)
        self._on_change()

    def close(self, uri: str) -> None:
        self.by_uri.pop(uri, None)
        self._saved.discard(uri)
        self.hidden.discard(uri)
        self._on_change()

    def on_file_event(self, path: Path) -> None:
        """Follows a report about a file, which may have come and gone since the last look."""
        if reported := [uri for uri, buffer in self.by_uri.items() if buffer.path == path]:
            self._saved.update(reported)
            self.poll_disk()

    def poll_disk(self) -> None:
        """Notes which buffers have lost their saved file, or have it back."""
        before = set(self.hidden)
        for uri, buffer in self.by_uri.items():
            was_saved = uri in self._saved
            if self._look_for_file(buffer):
                self.hidden.discard(uri)
            elif was_saved:
                self.hidden.add(uri)
        if self.hidden != before:
            self._on_change()

    def _look_for_file(self, buffer: TextBuffer) -> bool:
        if is_saved := DISK.is_file(buffer.path):
            self._saved.add(buffer.uri)
        else:
            self._saved.discard(buffer.uri)
        return is_saved
