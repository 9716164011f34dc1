"""A program that shares the index of a library with the other programs that import it."""

# A subclass may read the indexes of another instance of its base class.
# ruff: noqa: SLF001

from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator

from intentlang_ls.model.indexed import Indexed, indexed_values
from intentlang_ls.model.name_search import NameSearch, NearestName
from intentlang_ls.model.program import KindAndName, Program, ProgramChange, targets_of
from intentlang_ls.model.schema import NAMED_KINDS
from intentlang_ls.model.source import Declaration, SourceFile


class LayeredProgram(Program):
    """Indexes only its own files, and joins each answer with the library's.

    The library is a program of the shared files alone. A result in the library's memo holds here
    too, unless it read a key whose answer this program's own files may alter.
    """

    def __init__(
        self, root: SourceFile, project_files: Callable[[], Iterable[SourceFile]], library: Program
    ) -> None:
        super().__init__(root, project_files)
        self.library: Program = library
        self.members = ChainMap(self.members, library.members)
        self._agents = ChainMap(self._agents, library._agents)
        self._overlays = ChainMap(self._overlays, library._overlays)
        self._graph = library._graph.copy()
        self.files = dict(library.files)
        # Each memo key has the number of this program's own declarations that bear on its answer.
        self._altered: Counter[Hashable] = Counter()
        self._own_search = NameSearch(self._declared.__getitem__)
        # This tells which of the library's suggestions have a closer name among those.
        self._is_outdone: dict[NearestName, bool] = {}

    def declares(self, kind: str, name: str) -> bool:
        return super().declares(kind, name) or self.library.declares(kind, name)

    def declares_any(self, kind: str) -> bool:
        return super().declares_any(kind) or self.library.declares_any(kind)

    def _named(self, kind: str, name: str) -> list[Declaration]:
        own, shared = super()._named(kind, name), self.library._named(kind, name)
        if len(own) + len(shared) > 1:
            self.memo.read("links")
        return sorted([*own, *shared], key=self.sort_key) if own and shared else own or shared

    def all(self, kind: str) -> list[Declaration]:
        first: dict[str, Declaration] = {}
        for each in sorted([*super().all(kind), *self.library.all(kind)], key=self.sort_key):
            first.setdefault(each.name, each)
        return list(first.values())

    def _referring(self, kind: str, name: str, by: str) -> Collection[Declaration]:
        return [*self.library._referring(kind, name, by), *super()._referring(kind, name, by)]

    def referring_kinds(self, kind: str, name: str) -> Collection[str]:
        return {*self.library.referring_kinds(kind, name), *super().referring_kinds(kind, name)}

    def values_in_use(self, attribute: Indexed) -> Collection[str]:
        return {*self.library.values_in_use(attribute), *super().values_in_use(attribute)}

    def declarations_with(self, attribute: Indexed, values: Iterable[str]) -> Iterator[Declaration]:
        for value in values:
            yield from self.library.declarations_with(attribute, [value])
            yield from super().declarations_with(attribute, [value])

    def is_mentioned(self, name: str) -> bool:
        return super().is_mentioned(name) or self.library.is_mentioned(name)

    def follow(self, change: ProgramChange) -> None:
        """Catches up with an edit that the library has applied."""
        self.revision += 1
        self.memo.invalidate(change.stale)
        self._review_first_agent(change.came_or_went)
        for kind, name in change.came_or_went:
            if name not in self._declared[kind]:
                self._search.follow(kind, name)
                self._review_suggestions(kind, name)
        if change.moves_edges or not self._declared["agent"].keys().isdisjoint(change.agents):
            self.memo.invalidate(self._update_graph(change.agents))

    def affected(self) -> set[Declaration]:
        """Returns the library's members whose result in its memo may not hold in this program."""
        library, memo = self.library, self.library.memo
        # Which imports the toolchain skips depends on the root, and a root adds edges of its own.
        keys = ["imports", "edges", *memo.read_among(self._altered.keys())]
        if library._suggestions:
            keys += self._outdone_suggestions()
        if self._complete != library._complete:
            keys.append("complete")
        for kind, declared in self._declared.items():
            if declared and not library._declared[kind]:
                keys.append(("any", kind))
        for name, _ in self._graph.components.items() ^ library._graph.components.items():
            keys.append(("component", name))
        return {key for key in memo.dependents(keys) if isinstance(key, Declaration)}

    def _outdone_suggestions(self) -> list[NearestName]:
        """Returns the library's suggestions for which this program has a closer name of its own."""
        known = self._is_outdone
        self._is_outdone = {
            each: known[each] if each in known else self._own_search.outdoes(each)
            for each in self.library._suggestions
        }
        return [each for each, is_outdone in self._is_outdone.items() if is_outdone]

    def _all_names(self, kind: str) -> Collection[str]:
        return ChainMap(self._declared[kind], self.library._declared[kind]).keys()

    def _retrying_members(self) -> Iterable[Declaration]:
        return self._retrying | self.library._retrying

    def _follow_name(self, kind: str, name: str) -> None:
        self._own_search.follow(kind, name)
        self._is_outdone.clear()
        if not self.library.declares(kind, name):
            self._search.follow(kind, name)

    def _contested(self) -> Iterator[KindAndName]:
        yield from super()._contested()
        for kind, declared in self._declared.items():
            yield from ((kind, name) for name in declared if self.library.declares(kind, name))

    def _add(self, declaration: Declaration) -> None:
        super()._add(declaration)
        self._altered.update(self._keys_of(declaration))

    def _remove(self, declaration: Declaration) -> None:
        for key in self._keys_of(declaration):
            self._altered[key] -= 1
            if not self._altered[key]:
                del self._altered[key]
        super()._remove(declaration)

    def _keys_of(self, declaration: Declaration) -> Iterator[Hashable]:
        """Yields the memo keys of the answers that may differ for having this declaration."""
        kind, name = declaration.kind, declaration.name
        if kind in NAMED_KINDS and name:
            yield from (("declared", kind, name), ("exists", kind, name), ("outline", kind, name))
            yield from (("names", kind), ("all", kind))
        for target in targets_of(declaration):
            yield from (("referrers", *target, kind), ("referring", *target))
            if kind == target[0] == "agent":
                yield "callers", target[1]
        for attribute, value in indexed_values(declaration):
            yield from (("values", attribute), ("with", attribute, value))
        yield from (("mentioned", word) for word in declaration.mentioned_words())
        if declaration in self._retrying:
            yield "retrying"
