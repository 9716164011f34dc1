"""Builds tables, so that a column's title and its cells are written in one place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from intentlang_ls.reports.parts import Cell, Column, ColumnKind, Replay, Row, Table
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.reports.types.tones import MARKS, Tone

T = TypeVar("T")


@dataclass(frozen=True)
class Field(Generic[T]):
    """A column, and how it gets its cell from an item."""

    title: str
    cell: Callable[[T], Cell | str]
    kind: ColumnKind = ColumnKind.TEXT


def tabulate(name: str, items: Iterable[T], fields: Sequence[Field[T]]) -> Table:
    """Returns a table with a row for each item. A column with nothing in it is left out."""
    rows = [[as_cell(field.cell(item)) for field in fields] for item in items]
    used = [n for n in range(len(fields)) if any(row[n].text or row[n].mark for row in rows)]
    return Table(
        name,
        [Column(fields[n].title, fields[n].kind) for n in used],
        [Row([row[n] for n in used]) for row in rows],
    )


def table_of(name: str, titles: Iterable[str], rows: Iterable[Iterable[Cell | str]]) -> Table:
    """Returns a table of text from rows that are already made."""
    return Table(name, list(map(Column, titles)), [Row(list(map(as_cell, row))) for row in rows])


def as_cell(content: Cell | str) -> Cell:
    return Cell(content) if isinstance(content, str) else content


def opening(text: str, example: ReplayKeys | None) -> Cell:
    """Returns the cell of a count, which opens one of the requests that it counts."""
    return Cell(text, action=Replay(example) if example else None)


def marked(tone: Tone, text: str) -> Cell:
    """Returns a cell in the colour of the tone, and with its mark."""
    return Cell(text, tone, MARKS[tone])
