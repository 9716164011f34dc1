"""Groups files under roots by their imports, and regroups only those that a change touches.

A file that nothing imports is a root. Of files that only import each other, `main.ias` is, or
else the first by path.
"""

from bisect import insort
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from intentlang_ls.common.graphs import components, post_order, reachable
from intentlang_ls.model.imports import ResolvedImport
from intentlang_ls.model.source import SourceFile

# What each import of a file resolves to, by its spelling.
Links = dict[str, ResolvedImport]

# The toolchain takes a file of this name for a package's entry point.
_ENTRY = "main.ias"


class Regrouping(NamedTuple):
    """What an update of the graph has touched."""

    # These were roots and may still be, though of other files.
    former_roots: set[SourceFile]
    # These files are, or were, under a root that was looked at again.
    regrouped: set[SourceFile]
    # Nothing leads to these files any more.
    dropped: list[SourceFile]


class ImportGraph:
    """The listed files and all that they import, as of the last `update`.

    A guest is a listed file that a check of the project would not find, such as an excluded one
    that is open. It may be a root, but what it imports is grouped as if it were not there.
    """

    def __init__(self, resolve_imports: Callable[[SourceFile], Links]) -> None:
        self._resolve_imports = resolve_imports
        self.links: dict[SourceFile, Links] = {}
        self.importers: dict[SourceFile, set[SourceFile]] = {}
        # A root comes last among its files.
        self.files_of_root: dict[SourceFile, list[SourceFile]] = {}
        self.roots_of_file: dict[SourceFile, list[SourceFile]] = {}
        # These are the listed files that are no guests, and all that they import.
        self.residents: set[SourceFile] = set()
        # Each listed file is here with whether it is a guest.
        self._listed: dict[SourceFile, bool] = {}
        self._targets: dict[SourceFile, list[SourceFile]] = {}
        self._ranks: dict[SourceFile, tuple[bool, str]] = {}
        self._changed: dict[SourceFile, None] = {}

    def add(self, file: SourceFile, *, is_guest: bool) -> None:
        if self._listed.get(file) != is_guest:
            self._listed[file], self._changed[file] = is_guest, None

    def discard(self, file: SourceFile) -> None:
        self._listed.pop(file, None)
        self._changed[file] = None

    def forget_links(self, files: Iterable[SourceFile]) -> None:
        for file in files:
            if self.links.pop(file, None) is not None:
                self._changed[file] = None

    def imported(self, file: SourceFile) -> list[SourceFile]:
        if file not in self.links:
            self._forget_targets(file)
            links = self.links[file] = self._resolve_imports(file)
            self._targets[file] = [link.file for link in links.values() if link.file]
            for target in self._targets[file]:
                self.importers.setdefault(target, set()).add(file)
        return self._targets[file]

    def update(self) -> Regrouping | None:
        """Regroups the changed files under their roots, and returns what that touched, if anything.

        Only the changed files and what they import can become roots, or cease to be.
        """
        if not self._changed:
            return None
        changed, self._changed = self._changed, {}
        former_targets = [each for file in changed for each in self._targets.get(file, ())]
        below = dict.fromkeys(reachable([*changed, *former_targets], self.imported))
        above = {root for file in changed for root in self.roots_of_file.get(file, ())}
        former_roots = above.union(file for file in below if file in self.files_of_root)
        regrouped = {file for root in former_roots for file in self._remove_root(root)}
        dropped = self._drop_unused(below)
        kept = [file for file in below if file in self.links]
        self._find_residents(kept)
        for root in [*self._roots_among(kept), *above.difference(below)]:
            regrouped.update(self._add_root(root))
        return Regrouping(former_roots, regrouped, dropped)

    def _drop_unused(self, below: Collection[SourceFile]) -> list[SourceFile]:
        entries = (
            file
            for file in below
            if file in self._listed or any(i not in below for i in self.importers.get(file, ()))
        )
        used = set(reachable(entries, self.imported))
        dropped = [file for file in below if file not in used]
        for file in dropped:
            self._forget_targets(file)
            del self.links[file]
            self.roots_of_file.pop(file, None)
            self.residents.discard(file)
        return dropped

    def _find_residents(self, files: list[SourceFile]) -> None:
        self.residents.difference_update(files)
        entries = [
            file
            for file in files
            if (file in self._listed and not self._listed[file])
            or not self.residents.isdisjoint(self.importers.get(file, ()))
        ]
        self.residents.update(reachable(entries, self.imported))

    def _roots_among(self, files: list[SourceFile]) -> list[SourceFile]:
        roots = []
        for group in map(set, components(files, self.imported)):
            importers = (each for file in group for each in self.importers.get(file, ()))
            if group <= self.residents:
                importers = (each for each in importers if each in self.residents)
            if all(each in group for each in importers):
                roots.append(
                    min(group, key=lambda file: (file.name != _ENTRY, self._precedence(file)))
                )
        return roots

    def _add_root(self, root: SourceFile) -> list[SourceFile]:
        self._ranks[root] = self._precedence(root)
        files = self.files_of_root[root] = list(post_order(root, self.imported))
        for file in files:
            insort(self.roots_of_file.setdefault(file, []), root, key=self._ranks.__getitem__)
        return files

    def _remove_root(self, root: SourceFile) -> list[SourceFile]:
        del self._ranks[root]
        files = self.files_of_root.pop(root)
        for file in files:
            self.roots_of_file[file].remove(root)
        return files

    def _precedence(self, root: SourceFile) -> tuple[bool, str]:
        return root not in self.residents, str(root.path)

    def _forget_targets(self, file: SourceFile) -> None:
        for target in set(self._targets.pop(file, ())):
            self.importers[target].remove(file)
            if not self.importers[target]:
                del self.importers[target]
