"""Draws a report's parts as text for a terminal."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never

from intentlang_ls.common.text import display_width, printable
from intentlang_ls.reports.parts import (
    Button,
    Cell,
    ChangedEdges,
    Chart,
    Figures,
    FoldedSection,
    Footnote,
    ItemList,
    ListItem,
    Part,
    RunPath,
    Section,
    Sentence,
    Table,
    Timeline,
    Verdict,
)
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.tones import MARKS, Tone

# This takes a text and the name of its style.
Painter = Callable[[str, str], str]

_STYLES: dict[Tone | None, str] = {
    Tone.GOOD: "success",
    Tone.BAD: "error",
    Tone.TURN: "warning",
    Tone.DEGRADED: "warning",
    Tone.UNDECIDED: "warning",
}
# A longer cell pushes the rest of its own row along, unless most cells of its column are long too.
_WIDEST_COLUMN = 100
# A terminal cannot open a fold, so one that is this short is not worth another command.
_LONGEST_OPEN_FOLD = 6


def plain(text: str, style: str) -> str:
    """The painter for text that goes into a file format, and so has no colour."""
    return text


@dataclass(frozen=True)
class Terminal:
    """Draws parts as lines. `spell` writes a link so that the terminal can open it."""

    paint: Painter = plain
    spell: Callable[[SourceLink], str] = str

    def render(self, parts: Iterable[Part]) -> str:
        lines: list[str] = []
        for line in self._lines(parts):
            if line or (lines and lines[-1]):
                lines.append(line)
        return "\n".join(lines).rstrip()

    def _lines(self, parts: Iterable[Part]) -> Iterator[str]:
        for part in parts:
            match part:
                case Section():
                    yield from ("", self.paint(printable(part.title), "bold"))
                    yield from self._lines(part.parts)
                case FoldedSection():
                    yield from self._folded(part)
                case ItemList():
                    for item in part.items:
                        yield from self._item(item)
                        if item.details:
                            yield ""
                    yield ""
                case Verdict():
                    yield self.paint(printable(part.text), _STYLES.get(part.tone, ""))
                case Sentence():
                    yield printable(part.text)
                case Footnote():
                    yield self.paint(printable(part.text), "dim")
                case Button():
                    yield from (printable(f"  {part.text}: {part.flags}"), "")
                case Figures():
                    figures = ", ".join(f"{each.name} {each.value}" for each in part.figures)
                    yield from (f"  {self.paint(part.title + ':', 'dim')} {printable(figures)}", "")
                case Table():
                    yield from (*self._table(part), "")
                case Chart():
                    yield from (*self._table(part.table), "")
                case Timeline() | RunPath() | ChangedEdges():
                    pass
                case _:
                    assert_never(part)

    def _folded(self, section: FoldedSection) -> Iterator[str]:
        lines = list(self._lines(section.parts))
        yield from ("", self.paint(printable(section.title), "bold"))
        if sum(map(bool, lines)) <= _LONGEST_OPEN_FOLD:
            yield from lines
        else:
            yield from (self.paint(f"  Add {section.flags} to see them.", "dim"), "")

    def _item(self, item: ListItem, indent: str = "") -> Iterator[str]:
        mark = f"{self.paint(MARKS[item.tone], _STYLES.get(item.tone, ''))} " if item.tone else ""
        place = f"{self.paint(printable(self.spell(item.link)), 'dim')}: " if item.link else ""
        yield f"{indent}{mark}{place}{printable(item.text)}"
        for detail in item.details or ():
            yield from self._item(detail, indent + "    ")

    def _table(self, table: Table) -> Iterator[str]:
        header = [(printable(each.title), "dim") for each in table.columns]
        rows = [header, *(list(map(self._cell, row.cells)) for row in table.rows)]
        widths = [_width(text for text, _ in column) for column in zip(*rows, strict=True)]
        for row in rows:
            padded = (
                "  " + self.paint(text, style) + " " * (width - display_width(text))
                for (text, style), width in zip(row, widths, strict=True)
            )
            if line := "".join(padded).rstrip():
                yield line

    def _cell(self, cell: Cell) -> tuple[str, str]:
        """Returns the text and the name of its style."""
        text = self.spell(cell.link) if cell.link else cell.text
        return printable(" ".join(filter(None, (cell.mark, text)))), _STYLES.get(cell.tone, "")


def _width(texts: Iterable[str]) -> int:
    widths = sorted(map(display_width, texts))
    widest = max(_WIDEST_COLUMN, 2 * widths[len(widths) // 2])
    return max(each for each in widths if each <= widest)
