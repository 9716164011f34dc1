"""Draws a report's parts as Markdown."""

import html
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never

from intentlang_ls.common.text import markdown_text, printable
from intentlang_ls.reports.mermaid import EdgeChange, flowchart, sequence_diagram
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

# GitHub drops a job's summary of more than 1 MiB. Three such lists and a diagram stay below.
_MOST_LIST_BYTES = 250_000


@dataclass(frozen=True)
class Markdown:
    """Draws parts as blocks. `spell` writes a link as Markdown, and escapes what it must."""

    spell: Callable[[SourceLink], str]

    def render(self, parts: Iterable[Part]) -> str:
        # A word joiner keeps a name in a posted comment from mentioning anybody.
        return "\n\n".join(self._blocks(parts, level=1)).replace("@", "@&#8288;")

    def _blocks(self, parts: Iterable[Part], level: int) -> Iterator[str]:
        for part in parts:
            match part:
                case Section():
                    yield f"{'#' * level} {markdown_text(part.title)}"
                    yield from self._blocks(part.parts, level + 1)
                case FoldedSection():
                    yield f"<details>\n<summary>{html.escape(printable(part.title))}</summary>"
                    yield from self._blocks(part.parts, level + 1)
                    yield "</details>"
                case ItemList():
                    yield "\n".join(self._list(part))
                case ChangedEdges():
                    changes = dict.fromkeys(part.removed, EdgeChange.REMOVED)
                    changes |= dict.fromkeys(part.added, EdgeChange.ADDED)
                    yield f"{'#' * level} {markdown_text(part.title)}"
                    yield f"```mermaid\n{flowchart(part.graph, changes)}\n```"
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

    def _list(self, part: ItemList) -> Iterator[str]:
        size = 0
        for number, item in enumerate(part.items):
            lines = list(self._item(item))
            size += sum(len(line.encode(errors="replace")) + 1 for line in lines)
            if size > _MOST_LIST_BYTES:
                yield f"- and {len(part.items) - number:,} more, which the other formats list"
                return
            yield from lines

    def _item(self, item: ListItem, indent: str = "") -> Iterator[str]:
        place = f" ({self.spell(item.link)})" if item.link else ""
        yield f"{indent}- {markdown_text(item.text)}{place}"
        for detail in item.details or ():
            yield from self._item(detail, indent + "  ")

    def _table(self, table: Table) -> str:
        header = _row(markdown_text(each.title) for each in table.columns)
        rows = (_row(map(self._cell, row.cells)) for row in table.rows)
        return "\n".join([header, "|---" * len(table.columns) + "|", *rows])

    def _cell(self, cell: Cell) -> str:
        text = self.spell(cell.link) if cell.link else markdown_text(cell.text)
        return " ".join(filter(None, (cell.mark, text)))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
