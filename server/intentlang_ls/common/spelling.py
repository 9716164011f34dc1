"""Finds the name that a misspelt word was meant to be."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from difflib import get_close_matches
from operator import itemgetter

from intentlang_ls.common.text import listed, quoted

# Comparing two strings takes quadratic time, and nobody misspells the 65th letter.
_COMPARED_LENGTH = 64
# This is the least share of two words' letters that must match.
_CUTOFF = 0.65
_NEIGHBOURS = 4
_COMPARE_ALL_BELOW = 24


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
        self.forward = sorted((name.casefold(), name) for name in names)
        self.backward = sorted((folded[::-1], name) for folded, name in self.forward)

    def add(self, name: str) -> None:
        insort(self.forward, (name.casefold(), name))
        insort(self.backward, (name.casefold()[::-1], name))

    def remove(self, name: str) -> None:
        del self.forward[bisect_left(self.forward, (name.casefold(), name))]
        del self.backward[bisect_left(self.backward, (name.casefold()[::-1], name))]

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        folded = prefix.casefold()
        start = bisect_left(self.forward, (folded, ""))
        following = self.forward[start : start + limit]
        return [name for key, name in following if key.startswith(folded)]

    def within_reach(self, name: str, words: "NameIndex") -> set[str]:
        """Returns the words whose nearest name may differ since `name` was added or removed."""
        if len(self.forward) <= _COMPARE_ALL_BELOW:
            return {word for _, word in words.forward}
        folded = name.casefold()
        return {
            *_words_near(folded, self.forward, words.forward),
            *_words_near(folded[::-1], self.backward, words.backward),
        }

    def nearest(self, word: str, excluding: str | None = None) -> str | None:
        folded = word.casefold()
        close = self.forward
        if len(close) >= _COMPARE_ALL_BELOW:
            close = []
            for order, key in (self.forward, folded), (self.backward, folded[::-1]):
                at = bisect_left(order, (key, ""))
                close += order[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
        return nearest(word, {name for _, name in close} - {excluding or ""})


def _words_near(key: str, names: list[tuple[str, str]], words: list[tuple[str, str]]) -> list[str]:
    """Returns the words that sort so near to a key that a name with it is compared with them."""
    folded = itemgetter(0)
    below = bisect_left(names, key, key=folded) - _NEIGHBOURS - 1
    above = bisect_right(names, key, key=folded) + _NEIGHBOURS
    start = bisect_left(words, names[below][0], key=folded) if below >= 0 else 0
    end = bisect_right(words, names[above][0], key=folded) if above < len(names) else len(words)
    return [word for _, word in words[start:end]]
