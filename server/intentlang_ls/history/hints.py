"""Finds the declarations that the editor marks with a recurring failure."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.history.location import LOG, history_root
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile, Span
from intentlang_ls.workspace.sources import SourceStore


class _Hint(NamedTuple):
    kind: str
    name: str
    sentence: str


class FailureHints:
    """Finds the declarations that have a recurring failure, and caches each history it reads."""

    def __init__(self, sources: SourceStore) -> None:
        self._sources = sources
        self._roots: dict[Path, Path] = {}
        self._hints: dict[Path, list[_Hint]] = {}

    def forget(self) -> None:
        self._roots.clear()
        self._hints.clear()

    def of(self, file: SourceFile) -> list[tuple[Span, str]]:
        programs = self._sources.project.programs_of(file)[:1]
        return [each for program in programs for each in self._in(program) if each[0].file is file]

    def files_in(self, program: Program) -> set[SourceFile]:
        return {span.file for span, _ in self._in(program)}

    def _in(self, program: Program) -> Iterator[tuple[Span, str]]:
        if program.root.path is None:
            return
        folder = program.root.path.parent
        if folder not in self._roots:
            self._roots[folder] = history_root(folder, self._sources.settings)
        root = self._roots[folder]
        if root not in self._hints:
            self._hints[root] = _read_hints(root) if os.path.lexists(root / LOG) else []
        for kind, name, sentence in self._hints[root]:
            for declaration in program.declarations(kind, name):
                yield declaration.name_span, sentence


def _read_hints(root: Path) -> list[_Hint]:
    # A project without a history does not wait for these as the server starts.
    from intentlang_ls.history.store import History
    from intentlang_ls.scenario.targets import TargetKind

    return [
        _Hint(each.place.kind, each.place.name, each.sentence)
        for each in History(root).noteworthy()
        if each.place.kind in (TargetKind.AGENT, TargetKind.SKILL)
    ]
