"""The scenario files and profiles of a workspace, open or saved, each read once for a version."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import identity
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.lsp.kinds.text_buffers import LONGEST_SERVED, TextBuffers
from intentlang_ls.scenario.paths import SCENARIO_SUFFIX, SUFFIXES
from intentlang_ls.workspace.live import LiveWorkspace


class DocumentShelf:
    """Keeps the latest version of each document, from which the next one takes what is the same."""

    def __init__(self, workspace: LiveWorkspace, buffers: TextBuffers) -> None:
        self._workspace, self._buffers = workspace, buffers
        self._latest: dict[Path, ScenarioDocument] = {}
        # The saved scenario files, which are searched for when a profile first asks.
        self._saved: list[Path] | None = None

    def read(self, path: Path, text: str) -> ScenarioDocument:
        latest = self._latest.get(path)
        if latest is None or latest.text != text:
            self._latest[path] = latest = ScenarioDocument(path, text, latest)
        return latest

    def forget_saved(self) -> None:
        """Follows files that have come or gone."""
        self._saved = None
        paths = {each.path for each in self._buffers.by_uri.values()}
        self._latest = {path: each for path, each in self._latest.items() if path in paths}

    def scenario_paths(self) -> list[Path]:
        """Returns the scenario files that are open, in the workspace, or beside an open file."""
        buffers = self._buffers.visible()
        if self._saved is None:
            beside = {each.path.parent for each in buffers}
            self._saved = self._workspace.indexer.paths_ending(SCENARIO_SUFFIX)
            self._saved += (path for each in beside for path in each.glob(f"*{SCENARIO_SUFFIX}"))
        opened = (each.path for each in buffers if each.path.name.endswith(SCENARIO_SUFFIX))
        return sorted({*opened, *self._saved})

    def users_of(self, profile: Path) -> Iterator[ScenarioDocument]:
        """Yields the scenario files that name a profile."""
        for path in self.scenario_paths():
            text = self._text_of(path) or ""
            if profile.name in text and len(text) <= LONGEST_SERVED:
                document = self.read(path, text)
                if profile in document.profiles:
                    yield document

    def all_documents(self) -> dict[ScenarioDocument, str]:
        """Returns each open or saved file that can be read, with its URI."""
        uris = {self.read(each.path, each.text): each.uri for each in self._buffers.visible()}
        seen = {identity(each.path) for each in uris}
        indexer = self._workspace.indexer
        for path in (each for end in SUFFIXES for each in indexer.paths_ending(end)):
            if identity(path) not in seen and (text := self._text_of(path)) is not None:
                seen.add(identity(path))
                uris[ScenarioDocument(path, text)] = path.as_uri()
        return uris

    def _text_of(self, path: Path) -> str | None:
        for buffer in self._buffers.visible():
            if buffer.path == path:
                return buffer.text
        with suppress(UserError):
            return self._workspace.sources.file_system.read_text(path)
        return None
