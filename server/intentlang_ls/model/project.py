"""Makes a program of each root and what it imports. This module reads no file itself.

Imports are resolved lazily, at the first query after a change.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from intentlang_ls.common.errors import UserError
from intentlang_ls.model.import_graph import ImportGraph, Links, Regrouping
from intentlang_ls.model.imports import ResolvedImport, candidate_paths
from intentlang_ls.model.layered_program import LayeredProgram
from intentlang_ls.model.libraries import choose_library, is_library_of
from intentlang_ls.model.program import Program, ProgramChange
from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.syntax.document import Range


class Project:
    """Holds the known files, and the programs that they make.

    `load` returns the one file object for a path, or None if there is no such file. It raises
    `UserError` for a file that cannot be read.
    """

    def __init__(self, load: Callable[[Path], SourceFile | None]) -> None:
        self._load = load
        self._graph = ImportGraph(self._resolve_imports)
        self._programs: dict[SourceFile, Program] = {}

    @property
    def files(self) -> list[SourceFile]:
        """Returns the files that were added, and all that they import."""
        self._link()
        return list(self._graph.links)

    def add(self, file: SourceFile, *, is_guest: bool = False) -> None:
        self._graph.add(file, is_guest=is_guest)

    def discard(self, file: SourceFile) -> None:
        """Removes a file, which stays in the project for as long as another imports it."""
        self._graph.discard(file)

    def forget_imports(self) -> None:
        """Has every import resolved again, because files may have appeared or gone."""
        self._graph.forget_links([file for file, links in self._graph.links.items() if links])

    def edit(self, file: SourceFile, replaced: Range | None, text: str) -> None:
        removed, added = file.edit(replaced, text)
        changes: dict[Program, ProgramChange] = {}
        for root in self._graph.roots_of_file.get(file, ()):
            program = self._programs.get(root)
            if isinstance(program, LayeredProgram) and file in program.library.files:
                if program.library not in changes:
                    changes[program.library] = program.library.update(removed, added)
                program.follow(changes[program.library])
            elif program:
                program.update(removed, added)
        if _imports(removed) != _imports(added):
            self._graph.forget_links([file])

    def links(self, file: SourceFile) -> Links:
        """Returns what each import of a file resolves to, by its spelling."""
        self._link()
        return self._graph.links.get(file, {})

    def programs_of(self, file: SourceFile) -> list[Program]:
        self._link()
        return [self._program(root) for root in self._graph.roots_of_file.get(file, ())]

    def _program(self, root: SourceFile) -> Program:
        if root not in self._programs:
            if shared := self._library_files(root):
                library = self._library(shared)
                self._programs[root] = LayeredProgram(root, lambda: self.files, library)
            else:
                self._programs[root] = Program(root, lambda: self.files)
            self._relink(self._programs[root], self._graph.files_of_root[root])
        return self._programs[root]

    def _library_files(self, root: SourceFile) -> list[SourceFile]:
        graph = self._graph
        return choose_library(graph.files_of_root[root], graph.roots_of_file, graph.imported)

    def _library(self, files: list[SourceFile]) -> Program:
        """Returns the library of these files: that of another program, or else a new one.

        Only programs hold a library, since edits reach it through them.
        """
        for root in self._graph.roots_of_file[files[-1]]:
            other = self._programs.get(root)
            if isinstance(other, LayeredProgram) and list(other.library.files) == files:
                return other.library
        # None of a library's files is a root, so an empty file stands in for one.
        library = Program(SourceFile(None, ""), lambda: self.files)
        self._relink(library, files)
        return library

    def _relink(self, program: Program, files: Iterable[SourceFile]) -> None:
        program.relink({file: self._graph.links[file] for file in files})

    def _relink_program(self, root: SourceFile) -> None:
        """Brings a program's files and links up to date with the import graph.

        A program that gains or loses a library is dropped, to be made again when asked for.
        """
        program, files = self._programs[root], self._graph.files_of_root[root]
        if isinstance(program, LayeredProgram):
            shared = list(program.library.files)
            if is_kept := is_library_of(shared, files, self._graph.imported):
                self._relink(program.library, shared)
        else:
            is_kept = not self._library_files(root)
        if is_kept:
            self._relink(program, files)
        else:
            del self._programs[root]

    def _link(self) -> None:
        if regrouping := self._graph.update():
            self._follow(regrouping)

    def _follow(self, regrouping: Regrouping) -> None:
        for root in regrouping.former_roots:
            if root not in self._graph.files_of_root:
                self._programs.pop(root, None)
            elif root in self._programs:
                self._relink_program(root)

    def _resolve_imports(self, file: SourceFile) -> Links:
        return {each.name: self._resolve(file, each.name) for each in file.imports}

    def _resolve(self, importer: SourceFile, spelling: str) -> ResolvedImport:
        try:
            for path in candidate_paths(importer.path, spelling):
                if file := self._load(path):
                    return ResolvedImport(file, path=path)
        except UserError as error:
            return ResolvedImport(None, str(error))
        return ResolvedImport(None)


def _imports(declarations: Iterable[Declaration]) -> list[str]:
    return [each.name for each in declarations if each.kind == "import"]
