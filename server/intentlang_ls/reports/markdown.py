"""Draws a report's parts as Markdown."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never

from intentlang_ls.common.text import markdown_text
from intentlang_ls.reports.mermaid import sequence_diagram
from intentlang_ls.reports.parts import (
    Button,
    Cell,
    Chart,
    Figures,
    Footnote,
    Part,
    RunPath,
    Section,
    Sentence,
    Table,
    Timeline,
    Verdict,
)
from intentlang_ls.reports.types.links import SourceLink


@dataclass(frozen=True)
class Markdown:
    """Draws parts as blocks. `spell` writes a link as Markdown, and escapes what it must."""

    spell: Callable[[SourceLink], str]

    def render(self, parts: Iterable[Part]) -> str:
        return "\n\n".join(self._blocks(parts, level=1))

    def _blocks(self, parts: Iterable[Part], level: int) -> Iterator[str]:
        for part in parts:
            match part:
                case Section():
                    yield f"{'#' * level} {markdown_text(part.title)}"
                    yield from self._blocks(part.parts, level + 1)
                case Verdict():
                    yield f"**{markdown_text(part.text)}**"
                case Sentence():
                    yield markdown_text(part.text)
                case Footnote():
                    yield f"*{markdown_text(part.text)}*"
                case Button():
                    yield markdown_text(f"{part.text}: {part.flags}")
                case Figures():
                    figures = ", ".join(f"{each.name} {each.value}" for each in part.figures)
                    yield markdown_text(f"{part.title}: {figures}")
                case Table():
                    yield self._table(part)
                case Chart():
                    yield self._table(part.table)
                case Timeline():
                    yield f"```mermaid\n{sequence_diagram(part.events)}\n```"
                case RunPath():
                    pass
                case _:
                    assert_never(part)

    def _table(self, table: Table) -> str:
        header = _row(markdown_text(each.title) for each in table.columns)
        rows = (_row(map(self._cell, row.cells)) for row in table.rows)
        return "\n".join([header, "|---" * len(table.columns) + "|", *rows])

    def _cell(self, cell: Cell) -> str:
        text = self.spell(cell.link) if cell.link else markdown_text(cell.text)
        return " ".join(filter(None, (cell.mark, text)))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
