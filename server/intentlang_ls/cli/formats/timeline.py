"""Lays a report's parts out for the terminal."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from intentlang_ls.cli.console import Painter, columns, paint
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import printable
from intentlang_ls.reports.dry_run_layout import SpellLink
from intentlang_ls.reports.layout import Footnote, Grid, Heading, Part, Sentence
from intentlang_ls.reports.types.tones import Tone

_STYLES = {
    Tone.GOOD: "success",
    Tone.BAD: "error",
    Tone.TURN: "warning",
    Tone.DEGRADED: "warning",
    Tone.PLAIN: "",
}
# A longer cell pushes the rest of its own row along, and leaves the other rows alone.
_WIDEST_COLUMN = 100


def link_speller(folder: Path | None) -> SpellLink:
    """Spells source positions from the working directory, where terminals can open them."""
    name = cache(lambda path: relative((folder or Path()) / path))
    return lambda link: f"{name(link.path)}:{link.line}"


def render_parts(parts: Iterable[Part], painter: Painter = paint) -> str:
    lines: list[str] = []
    for part in parts:
        if isinstance(part, Heading):
            if lines and lines[-1]:
                lines.append("")
            lines.append(painter(printable(part.text), "bold"))
        elif isinstance(part, Sentence):
            lines.append(painter(printable(part.text), _STYLES[part.tone]))
        elif isinstance(part, Footnote):
            lines.append(painter(printable(part.text), "dim"))
        elif isinstance(part, Grid):
            lines += [*_grid(part, painter), ""]
    return "\n".join(lines).rstrip()


def _width(cells: Iterable[str]) -> int:
    return max((each for each in map(columns, cells) if each <= _WIDEST_COLUMN), default=0)


def _grid(grid: Grid, painter: Painter) -> list[str]:
    rows = [
        [printable(cell) for cell in cells]
        for cells in (grid.header, *(r.cells for r in grid.rows))
    ]
    widths = [_width(column) for column in zip(*rows, strict=True)]
    styles = [dict.fromkeys(range(len(widths)), "dim")]
    styles += [{grid.toned: _STYLES[row.tone]} for row in grid.rows]
    lines = (
        "".join(
            "  " + painter(cell, style.get(number, "")) + " " * (widths[number] - columns(cell))
            for number, cell in enumerate(row)
        ).rstrip()
        for row, style in zip(rows, styles, strict=True)
    )
    return list(filter(None, lines))
