"""Finds the name that a misspelt word was meant to be."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from difflib import get_close_matches

from intentlang_ls.common.text import listed, quoted

# Comparing two strings takes quadratic time, and nobody misspells the 65th letter.
_COMPARED_LENGTH = 64
# This is the least share of two words' letters that must match.
_CUTOFF = 0.65
_NEIGHBOURS = 4
_COMPARE_ALL_BELOW = 24
_AFTER_ALL = "\U0010ffff" * _COMPARED_LENGTH


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """Returns the candidate most like `word`, whatever its case, or None if none is close."""
    folded = word.casefold()[:_COMPARED_LENGTH]
    letters, by_folded = set(folded), {}
    for name in sorted(candidates):
        other = name.casefold()[:_COMPARED_LENGTH]
        # Most names share too few letters with the word to be worth setting up a comparison.
        if 2 * sum(map(letters.__contains__, other)) >= _CUTOFF * (len(folded) + len(other)):
            by_folded[other] = name
    matches = get_close_matches(folded, by_folded, n=1, cutoff=_CUTOFF) if by_folded else []
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """Returns a sentence that names the nearest valid value, or else some of the values."""
    names = sorted(candidates)
    if match := nearest(word, names):
        return f"Did you mean {quoted(match)}?"
    if not names:
        return "There are none."
    more = [f"one of {len(names) - 24:,} more"] if len(names) > 24 else []
    return f"Use {listed([*map(quoted, names[:24]), *more])}."


class NameIndex:
    """A name index finds the name nearest to a word without comparing it with every name.

    A slip leaves the start or the end of a name intact, so the name sorts next to the word in one
    of the two orders that are kept.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._forward = sorted((name.casefold(), name) for name in names)
        self._backward = sorted((folded[::-1], name) for folded, name in self._forward)

    def add(self, name: str) -> None:
        insort(self._forward, (name.casefold(), name))
        insort(self._backward, (name.casefold()[::-1], name))

    def remove(self, name: str) -> None:
        del self._forward[bisect_left(self._forward, (name.casefold(), name))]
        del self._backward[bisect_left(self._backward, (name.casefold()[::-1], name))]

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        folded = prefix.casefold()
        start = bisect_left(self._forward, (folded, ""))
        following = self._forward[start : start + limit]
        return [name for key, name in following if key.startswith(folded)]

    def within_reach(self, name: str, words: Iterable[str]) -> set[str]:
        """Returns the words whose nearest name may differ since `name` was added or removed."""
        if len(self._forward) <= _COMPARE_ALL_BELOW:
            return set(words)
        first, last = _neighbourhood(self._forward, name.casefold())
        first_ending, last_ending = _neighbourhood(self._backward, name.casefold()[::-1])
        return {
            word
            for word in words
            if first <= (key := word.casefold()) <= last or first_ending <= key[::-1] <= last_ending
        }

    def nearest(self, word: str, excluding: str | None = None) -> str | None:
        folded = word.casefold()
        close = self._forward
        if len(close) >= _COMPARE_ALL_BELOW:
            close = []
            for order, key in (self._forward, folded), (self._backward, folded[::-1]):
                at = bisect_left(order, (key, ""))
                close += order[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
        return nearest(word, {name for _, name in close} - {excluding or ""})


def _neighbourhood(order: list[tuple[str, str]], key: str) -> tuple[str, str]:
    """Returns the least and the greatest word that a name with this key may be compared with."""
    start = bisect_left(order, (key, "")) - _NEIGHBOURS - 1
    end = bisect_left(order, (key, _AFTER_ALL)) + _NEIGHBOURS
    return order[start][0] if start >= 0 else "", order[end][0] if end < len(order) else _AFTER_ALL
