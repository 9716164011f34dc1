"""A project that changes all day, and notes which files each change affects."""

from collections.abc import Callable, Collection
from pathlib import Path

from intentlang_ls.model.import_graph import Links, Regrouping
from intentlang_ls.model.imports import ResolvedImport, candidate_paths
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.source import SourceFile


class LiveProject(Project):
    """A project that also knows which imports a file that comes or goes may change."""

    def __init__(
        self,
        load: Callable[[Path], SourceFile | None],
        identify: Callable[[Path], str],
        on_drop: Callable[[SourceFile], object],
    ) -> None:
        super().__init__(load)
        self._identify = identify
        self._on_drop = on_drop
        # These guests stand for no file, as an old revision does. No import joins them.
        self.hidden: set[SourceFile] = set()
        # These two hold the identities of all paths that a file's imports may mean.
        self._sought: dict[SourceFile, set[str]] = {}
        self._seekers: dict[str, set[SourceFile]] = {}
        self._affected: set[SourceFile] = set()

    @property
    def files(self) -> list[SourceFile]:
        return [file for file in super().files if file not in self.hidden]

    def set_hidden(self, file: SourceFile, is_hidden: bool) -> None:
        self.hidden = self.hidden | {file} if is_hidden else self.hidden - {file}
        self.touch(file)
        self._graph.forget_links([file])

    def forget_imports_of(self, identity: str) -> None:
        """Has the imports resolved again that may mean a file which has come or gone."""
        self._graph.forget_links(self._seekers.get(identity, ()))

    def verify_imports(self, file: SourceFile) -> None:
        """Has a file's imports resolved again if they would now lead elsewhere."""
        links = self._graph.links.get(file, {})
        if any(self._resolve(file, spelling) != link for spelling, link in links.items()):
            self._graph.forget_links([file])

    def importers(self, file: SourceFile) -> Collection[SourceFile]:
        self._link()
        return self._graph.importers.get(file, ())

    def deciding_programs(self, file: SourceFile) -> list[Program]:
        """Returns the programs in which a file is judged. A guest's count only for other guests."""
        programs = self.programs_of(file)
        return [each for each in programs if each.root in self._graph.residents] or programs

    def touch(self, file: SourceFile) -> None:
        """Counts a file and the rest of its programs as affected."""
        self._affected.add(file)
        for root in self._graph.roots_of_file.get(file, ()):
            self._affected.update(self._graph.files_of_root[root])

    def touch_all(self) -> None:
        self._affected.update(self._graph.links)

    def take_affected(self) -> set[SourceFile]:
        """Returns the files that were touched, linked again or dropped since the last call."""
        self._link()
        affected, self._affected = self._affected, set()
        return affected

    def __contains__(self, file: SourceFile) -> bool:
        self._link()
        return file in self._graph.links

    def _follow(self, regrouping: Regrouping) -> None:
        self._affected.update(regrouping.regrouped, regrouping.dropped)
        for file in regrouping.dropped:
            self._stop_seeking(file)
            self._on_drop(file)
        super()._follow(regrouping)

    def _resolve_imports(self, file: SourceFile) -> Links:
        links = super()._resolve_imports(file)
        self._stop_seeking(file)
        paths = (path for spelling in links for path in candidate_paths(file.path, spelling))
        self._sought[file] = set(map(self._identify, paths))
        for identity in self._sought[file]:
            self._seekers.setdefault(identity, set()).add(file)
        return links

    def _resolve(self, importer: SourceFile, spelling: str) -> ResolvedImport:
        if importer in self.hidden:
            return ResolvedImport(None)
        return super()._resolve(importer, spelling)

    def _stop_seeking(self, file: SourceFile) -> None:
        for identity in self._sought.pop(file, ()):
            self._seekers[identity].remove(file)
            if not self._seekers[identity]:
                del self._seekers[identity]
