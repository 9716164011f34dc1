"""Searches a program's names by their spelling."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from intentlang_ls.common.spelling import NameIndex, nearest


class NearestName(NamedTuple):
    """The declared name that is most like an unknown one. It is a memo key too."""

    kind: str
    word: str
    excluding: str | None
    match: str | None


class Suggestions:
    """A set of suggestions, which can be looked up by the spelling of their unknown word."""

    def __init__(self) -> None:
        self.by_word: dict[str, set[NearestName]] = {}
        self.words = NameIndex(())

    def __bool__(self) -> bool:
        return bool(self.by_word)

    def __iter__(self) -> Iterator[NearestName]:
        return (each for found in self.by_word.values() for each in found)

    def add(self, suggestion: NearestName) -> None:
        if suggestion.word not in self.by_word:
            self.words.add(suggestion.word)
        self.by_word.setdefault(suggestion.word, set()).add(suggestion)

    def discard(self, suggestion: NearestName) -> None:
        if found := self.by_word.get(suggestion.word):
            found.discard(suggestion)
            if not found:
                del self.by_word[suggestion.word]
                self.words.remove(suggestion.word)


class NameSearch:
    """Indexes the names of a kind when it is first asked about that kind."""

    def __init__(self, names_of: Callable[[str], Collection[str]]) -> None:
        self._names_of = names_of
        self._indexes: dict[str, NameIndex] = {}

    def starting_with(self, kind: str, prefix: str, limit: int) -> list[str]:
        return self._index(kind).starting_with(prefix, limit)

    def suggest(self, kind: str, word: str, excluding: str | None) -> NearestName:
        return NearestName(kind, word, excluding, self._index(kind).nearest(word, excluding))

    def outdoes(self, suggestion: NearestName) -> bool:
        """Tells whether a name here is closer than one that was suggested from other names."""
        kind, word, excluding, match = suggestion
        own = self._index(kind).nearest(word, excluding)
        return own is not None and (match is None or nearest(word, {own, match}) != match)

    def follow(self, kind: str, name: str) -> None:
        """Follows a name that has just come or gone."""
        if index := self._indexes.get(kind):
            if name in self._names_of(kind):
                index.add(name)
            else:
                index.remove(name)

    def within_reach(self, kind: str, name: str, given: Suggestions) -> list[NearestName]:
        """Returns the suggestions that may be others since this name was followed."""
        if not given or kind not in self._indexes:
            return []
        words = self._indexes[kind].within_reach(name, given.words)
        return [each for word in words for each in given.by_word[word] if each.kind == kind]

    def _index(self, kind: str) -> NameIndex:
        if kind not in self._indexes:
            self._indexes[kind] = NameIndex(self._names_of(kind))
        return self._indexes[kind]
