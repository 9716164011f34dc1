"""Groups a declaration's slips by line. Each line gets one error, and one fix for all its slips."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from intentlang_ls.syntax.extent import line_end
from intentlang_ls.syntax.tree import NEWLINE, ParseError, Repair, Token


@dataclass
class _BadLine:
    start: int
    end: int
    slips: list[ParseError]
    is_silent: bool
    is_ambiguous: bool = False


class BadLines:
    """Collects a declaration's slips by line while recovery runs."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines: list[_BadLine] = []

    @property
    def silenced(self) -> int:
        """Counts the lines that get no error, because they continue the mistake above them."""
        return sum(line.is_silent for line in self._lines)

    def holds(self, offset: int) -> bool:
        return self._line_at(offset) is not None

    def slips_at(self, offset: int) -> int:
        line = self._line_at(offset)
        return len(line.slips) if line else 0

    def add(self, error: ParseError, last: Token, *, silent: bool = False) -> None:
        """Notes a slip that reaches as far as `last`."""
        end = line_end(self._text, last.start if last.kind == NEWLINE else last.end)
        if line := self._line_at(error.start):
            line.slips.append(error)
            self._lines[-1].end = max(end, self._lines[-1].end)
        else:
            start = self._text.rfind("\n", 0, error.start) + 1
            self._lines.append(_BadLine(start, end, [error], silent))

    def mark_ambiguous(self, offsets: Iterable[int]) -> None:
        """Notes that these lines may mean something else than what their slips suggest."""
        for line in filter(None, map(self._line_at, offsets)):
            line.is_ambiguous = True

    def mark_all_ambiguous(self) -> None:
        self.mark_ambiguous(line.start for line in self._lines)

    def errors(self) -> list[ParseError]:
        reported = (line for line in self._lines if not line.is_silent)
        return [line.slips[0]._replace(repair=self._repair(line)) for line in reported]

    def _line_at(self, offset: int) -> _BadLine | None:
        at = bisect_right(self._lines, offset, key=lambda line: line.start)
        return self._lines[at - 1] if at > 0 and offset <= self._lines[at - 1].end else None

    def _repair(self, line: _BadLine) -> Repair | None:
        """Joins the repairs of a line's slips into one.

        The result is safe only if the whole line is understood, since otherwise a slip may be part
        of a value.
        """
        first, *others = repairs = [slip.repair for slip in line.slips]
        if first is None:
            return None
        safe = not line.is_ambiguous and all(each and each.safe for each in repairs)
        pieces, end = [first.text], first.end
        for other in others:
            if other is None or other.start < end:
                break
            pieces += [self._text[end : other.start], other.text]
            end = other.end
        title = f"{first.title}, and mend the rest of the line" if pieces[1:] else first.title
        return Repair(title, first.start, end, "".join(pieces), safe)
