"""Chooses the findings that an editor is sent, at a cost that hardly grows with their number."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from heapq import merge
from itertools import chain, islice
from typing import NamedTuple

from intentlang_ls.ide.actions import is_fixable_at
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import Diagnostic
from intentlang_ls.rules.rule import Level, Related, Rule
from intentlang_ls.rules.shared_causes import LINK_MESSAGE, MOST_LINKED, with_others
from intentlang_ls.syntax.document import Position, Range
from intentlang_ls.syntax.tree import Chunk

# The protocol sends all of a file's diagnostics again after each keystroke.
MOST_SENT = 200
# Findings within so many lines of the user are sent whatever their level, up to half of all.
NEARBY_LINES = 50
_LEVELS = Level.ERROR, Level.WARNING, Level.INFO
_ByChunk = dict[Chunk, list[Diagnostic]]
_Cause = tuple[Rule, Level, str]


class Selection(NamedTuple):
    """The findings to send, in the order of the text, and how many of each level are left."""

    sent: list[Diagnostic]
    left: dict[Level, int]


def _cause_of(diagnostic: Diagnostic) -> _Cause:
    return diagnostic.rule, diagnostic.level, diagnostic.finding.cause


class ShownFindings:
    """Follows a file's diagnostics chunk by chunk, and shows one for each shared cause."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._all: _ByChunk = {}
        self._by_cause: dict[_Cause, _ByChunk] = {}
        # Each cause has the one diagnostic that stands for all of its places.
        self._leads: dict[_Cause, Diagnostic] = {}
        self._shown: dict[Level, _ByChunk] = {level: {} for level in _LEVELS}
        # These chunks have a finding whose fixes are offered in another chunk too.
        self._fixed_elsewhere: set[Chunk] = set()

    @property
    def is_cut(self) -> bool:
        return sum(self._counts().values()) > MOST_SENT

    @property
    def is_crowded(self) -> bool:
        """Tells whether so many chunks have findings that no keystroke should read them all."""
        return len(self._all) > MOST_SENT

    def all(self) -> list[Diagnostic]:
        """Returns every finding at every place, in the order of the text."""
        return self._in_order(chain.from_iterable(self._all.values()))

    def replace(self, changed: Mapping[Chunk, list[Diagnostic]]) -> None:
        """Takes the new diagnostics of some chunks. A chunk that has gone comes with none."""
        causes: set[_Cause] = set()
        for chunk, found in changed.items():
            causes.update(
                _cause_of(d) for d in (*self._all.get(chunk, ()), *found) if d.finding.cause
            )
            self._remove(chunk)
            for each in found:
                self._add(chunk, each)
        for cause in causes:
            self._choose_lead(cause)

    def select(self, line: int) -> Selection:
        """Returns those around the user's line, and then the most serious, nearest first."""
        left = self._counts()
        if sum(left.values()) <= MOST_SENT:
            every = (d for shown in self._shown.values() for each in shown.values() for d in each)
            return Selection(self._in_order(every), {})
        nearby = sorted(self._around(line), key=lambda each: self._distance(each, line))
        ranked = chain(nearby[: MOST_SENT // 2], *(self._outwards(each, line) for each in _LEVELS))
        chosen: dict[int, Diagnostic] = {}
        for each in ranked:
            chosen[id(each)] = each
            if len(chosen) == MOST_SENT:
                break
        for each in chosen.values():
            left[each.level] -= 1
        return Selection(self._in_order(chosen.values()), {k: n for k, n in left.items() if n})

    def fixable_at(self, lines: Range) -> Iterator[Diagnostic]:
        """Yields the findings whose fixes are offered on these lines, sent or not."""
        document = self._file.document
        chunks = self._fixed_elsewhere.union(document.chunks_in(lines)) & self._all.keys()
        for chunk in sorted(chunks, key=document.first_line):
            yield from (each for each in self._all[chunk] if is_fixable_at(each, lines))

    def _add(self, chunk: Chunk, diagnostic: Diagnostic) -> None:
        finding = diagnostic.finding
        self._all.setdefault(chunk, []).append(diagnostic)
        if finding.also_fixed_at and finding.also_fixed_at.chunk is not chunk:
            self._fixed_elsewhere.add(chunk)
        if finding.cause:
            places = self._by_cause.setdefault(_cause_of(diagnostic), {})
        else:
            places = self._shown[diagnostic.level]
        places.setdefault(chunk, []).append(diagnostic)

    def _remove(self, chunk: Chunk) -> None:
        self._fixed_elsewhere.discard(chunk)
        for each in self._all.pop(chunk, ()):
            self._shown[each.level].pop(chunk, None)
            if each.finding.cause:
                self._by_cause[_cause_of(each)].pop(chunk, None)

    def _choose_lead(self, cause: _Cause) -> None:
        shown, places = self._shown[cause[1]], self._by_cause[cause]
        if former := self._leads.pop(cause, None):
            chunk = former.finding.span.chunk
            if others := [each for each in shown.pop(chunk, ()) if each is not former]:
                shown[chunk] = others
        if not places:
            del self._by_cause[cause]
            return
        chunks = self._first_of(places, MOST_LINKED + 1)
        lead, *linked = islice(
            chain.from_iterable(map(places.__getitem__, chunks)), MOST_LINKED + 1
        )
        if linked:
            finding = lead.finding
            help = with_others(finding.help, sum(map(len, places.values())) - 1)
            links = (Related(each.finding.span, LINK_MESSAGE) for each in linked)
            finding = finding._replace(help=help, related=(*finding.related, *links))
            lead = lead._replace(finding=finding)
        self._leads[cause] = lead
        shown.setdefault(chunks[0], []).append(lead)

    def _first_of(self, places: _ByChunk, count: int) -> list[Chunk]:
        """Returns the first chunks of these. Among many, reading from the top finds them sooner."""
        document = self._file.document
        if len(places) > MOST_SENT:
            return list(islice(filter(places.__contains__, document.chunks), count))
        return sorted(places, key=document.first_line)[:count]

    def _counts(self) -> dict[Level, int]:
        return {level: sum(map(len, shown.values())) for level, shown in self._shown.items()}

    def _around(self, line: int) -> Iterator[Diagnostic]:
        lines = Range(Position(max(line - NEARBY_LINES, 0), 0), Position(line + NEARBY_LINES, 0))
        for chunk in self._file.document.chunks_in(lines):
            found = (each for shown in self._shown.values() for each in shown.get(chunk, ()))
            yield from (each for each in found if self._distance(each, line) <= NEARBY_LINES)

    def _outwards(self, level: Level, line: int) -> Iterator[Diagnostic]:
        """Yields the findings of one level, from the chunk that starts nearest to a line."""
        document, shown = self._file.document, self._shown[level]
        if not shown:
            return
        middle = bisect_right(document.chunks, line, key=document.first_line)
        above = filter(shown.__contains__, reversed(document.chunks[:middle]))
        below = filter(shown.__contains__, document.chunks[middle:])
        for chunk in merge(above, below, key=lambda each: abs(document.first_line(each) - line)):
            yield from shown[chunk]

    def _distance(self, diagnostic: Diagnostic, line: int) -> int:
        span = diagnostic.finding.span
        return abs(self._file.document.position(span.chunk, span.start).line - line)

    def _in_order(self, found: Iterable[Diagnostic]) -> list[Diagnostic]:
        first_line = self._file.document.first_line
        return sorted(found, key=lambda each: (first_line(each.finding.span.chunk), each.order))
