"""Caches results together with what they were computed from."""

from collections.abc import Callable, Hashable, Iterable, KeysView
from functools import partial
from itertools import filterfalse
from typing import Any, TypeVar, cast

from intentlang_ls.common.graphs import Vertex, components

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


class Memo:
    """A memo caches results, and records the keys that each one read while it was computed.

    Invalidating a key forgets the results that read it, and those that read them.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Any, tuple[Hashable, ...]]] = {}
        self._known_readers: dict[Hashable, set[Hashable]] = {}
        # These results are not among the known readers yet. A check without edits never asks.
        self._recent: list[Hashable] = []
        # Calling this makes a key a dependency of the result being computed, if there is one.
        self.read: Callable[[Hashable], None] = _ignore
        self.on_forget: Callable[[Hashable], None] = _ignore
        # This is told of a key whose last reader has been forgotten.
        self.on_unread: Callable[[Hashable], None] = _ignore

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def missing(self, keys: Iterable[Key]) -> list[Key]:
        """Returns the keys that have no result."""
        return list(filterfalse(self._results.__contains__, keys))

    @property
    def is_computing(self) -> bool:
        return self.read is not _ignore

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        outer = self.read
        outer(key)
        if known := self._results.get(key):
            return cast(Result, known[0])
        reads: set[Hashable] = set()
        self.read = reads.add
        try:
            result = compute()
        finally:
            self.read = outer
        self._results[key] = result, tuple(reads)
        self._recent.append(key)
        return result

    def get_bottom_up(
        self,
        start: Vertex,
        key_of: Callable[[Vertex], Hashable],
        successors: Callable[[Vertex], Iterable[Vertex]],
        compute: Callable[[list[Vertex]], Result],
    ) -> Result:
        """Returns a result that is computed from those of a vertex's successors.

        They are computed first, so a long chain needs no deep recursion. `compute` takes a strongly
        connected component, whose members share its result.
        """

        def unknown_successors(vertex: Vertex) -> list[Vertex]:
            return [each for each in successors(vertex) if key_of(each) not in self._results]

        key, outer = key_of(start), self.read
        if key not in self._results:
            self.read = _ignore
            try:
                for members in components([start], unknown_successors):
                    of_first = partial(self.get, key_of(members[0]), partial(compute, members))
                    of_first()
                    for member in members[1:]:
                        self.get(key_of(member), of_first)
            finally:
                self.read = outer
        outer(key)
        return cast(Result, self._results[key][0])

    def read_among(self, keys: KeysView[Hashable]) -> set[Hashable]:
        """Returns those of `keys` that some result has read."""
        return self._readers().keys() & keys

    def dependents(self, keys: Iterable[Hashable]) -> set[Hashable]:
        """Returns the keys of the results that invalidating `keys` would forget."""
        found: set[Hashable] = set()
        pending, readers_of = list(keys), self._readers()
        while pending:
            if readers := readers_of.get(pending.pop()):
                pending += readers - found
                found |= readers
        return found

    def invalidate(self, keys: Iterable[Hashable]) -> None:
        stale, readers_of = list(keys), self._readers()
        while stale:
            key = stale.pop()
            stale.extend(readers_of.pop(key, ()))
            if key not in self._results:
                continue
            for dependency in self._results.pop(key)[1]:
                if (readers := readers_of.get(dependency)) is not None:
                    readers.discard(key)
                    if not readers:
                        del readers_of[dependency]
                        self.on_unread(dependency)
            self.on_forget(key)

    def _readers(self) -> dict[Hashable, set[Hashable]]:
        """Returns the results that read each key."""
        for key in self._recent:
            for dependency in self._results[key][1]:
                self._known_readers.setdefault(dependency, set()).add(key)
        self._recent.clear()
        return self._known_readers


def _ignore(key: Hashable) -> None:
    pass
