"""Writes unified diffs in about linear time, as patience diff does.

difflib alone is quadratic where many lines are alike. So the lines that each text has just once
serve as anchors, and difflib compares only the stretches between them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import pairwise

# A longer stretch without an anchor is shown as replaced whole.
_LONGEST_COMPARED = 400


def unified_diff(before: list[str], after: list[str], name: str) -> Iterator[str]:
    if before == after:
        return
    yield from (f"--- {name}\n", f"+++ {name}\n")
    for hunk in _Matcher(before, after).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_extent(old_start, old_end)} +{_extent(new_start, new_end)} @@\n"
        for change, old_start, old_end, new_start, new_end in hunk:
            if change == "equal":
                yield from (f" {line}" for line in before[old_start:old_end])
            else:
                yield from (f"-{line}" for line in before[old_start:old_end])
                yield from (f"+{line}" for line in after[new_start:new_end])


def _extent(start: int, end: int) -> str:
    # Lines count from one, and an empty range is named by the line before it.
    first = start + 1 if end > start else start
    return f"{first},{end - start}"


class _Matcher(SequenceMatcher[str]):
    """Compares only the stretches between anchors."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__(None, before, after)
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[Match]:
        before, after = self._before, self._after
        blocks: list[Match] = []
        cuts = [(0, 0), *_anchors(before, after), (len(before), len(after))]
        for (old, new), (old_end, new_end) in pairwise(cuts):
            for a, b, size in _shared(before[old:old_end], after[new:new_end]):
                block = Match(old + a, new + b, size)
                last = blocks[-1] if blocks else None
                if last and (last.a + last.size, last.b + last.size) == block[:2]:
                    blocks[-1] = last._replace(size=last.size + size)
                elif size:
                    blocks.append(block)
        return [*blocks, Match(len(before), len(after), 0)]


def _shared(before: list[str], after: list[str]) -> list[Match]:
    if before == after:
        return [Match(0, 0, len(before))]
    if max(len(before), len(after)) > _LONGEST_COMPARED:
        return []
    return SequenceMatcher(None, before, after).get_matching_blocks()


def _anchors(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """Returns the old and new index of each anchor.

    The anchors are the longest run of unique lines that are in the same order in both texts.
    """
    old_counts, new_counts = Counter(before), Counter(after)
    places = {line: n for n, line in enumerate(after) if old_counts[line] == new_counts[line] == 1}
    # For each length, this holds the lowest place at which a rising run of that length ends.
    ends: list[int] = []
    candidates = []
    for old, line in enumerate(before):
        if line in places:
            length = bisect_left(ends, places[line])
            ends[length : length + 1] = [places[line]]
            candidates.append((length, old, places[line]))
    chosen: list[tuple[int, int]] = []
    for length, old, new in reversed(candidates):
        if length == len(ends) - len(chosen) - 1:
            chosen.append((old, new))
    return chosen[::-1]
