"""Files findings by the chunk that they are in, so that a reader can tell which have changed."""

from collections.abc import Iterator, Set
from itertools import count

from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.rules.rule import Finding, Rule
from intentlang_ls.syntax.tree import Chunk

Found = list[tuple[Rule, Finding]]
# Each chunk has a number, which changes whenever its findings do.
Revisions = dict[Chunk, int]


class FindingStore:
    """Holds what the checks of each declaration found. That declaration is the finding's origin."""

    def __init__(self) -> None:
        # An origin without findings is not in here.
        self.by_origin: dict[Declaration, Found] = {}
        self.by_file: dict[SourceFile, Revisions] = {}
        self._by_chunk: dict[Chunk, dict[Declaration, Found]] = {}
        self._revisions = count()
        self._snapshots: dict[SourceFile, Revisions] = {}

    def snapshot(self, file: SourceFile) -> Revisions:
        """Returns a copy of a file's revisions, which is the same object until they change."""
        if file not in self._snapshots:
            self._snapshots[file] = self.by_file[file].copy()
        return self._snapshots[file]

    def replace(self, origin: Declaration, found: Found) -> None:
        self.withdraw(origin)
        for rule, finding in found:
            file, chunk = finding.span.file, finding.span.chunk
            self._by_chunk.setdefault(chunk, {}).setdefault(origin, []).append((rule, finding))
            self.by_file.setdefault(file, {})[chunk] = next(self._revisions)
            self._snapshots.pop(file, None)
            self.by_origin[origin] = found

    def withdraw(self, origin: Declaration) -> None:
        if origin not in self.by_origin:
            return
        for file, chunk in {(f.span.file, f.span.chunk) for _, f in self.by_origin.pop(origin)}:
            del self._by_chunk[chunk][origin]
            self._snapshots.pop(file, None)
            self.by_file[file][chunk] = next(self._revisions)
            if not self._by_chunk[chunk]:
                del self._by_chunk[chunk], self.by_file[file][chunk]
            if not self.by_file[file]:
                del self.by_file[file]

    def in_chunks(self, chunks: Set[Chunk]) -> Iterator[tuple[Declaration, Rule, Finding]]:
        for chunk in self._by_chunk.keys() & chunks:
            for origin, found in self._by_chunk[chunk].items():
                yield from ((origin, rule, finding) for rule, finding in found)
