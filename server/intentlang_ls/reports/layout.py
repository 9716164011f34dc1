"""The parts that a report is made of, which the terminal and Markdown each lay out."""

from typing import NamedTuple

from intentlang_ls.reports.types.runs import EventReport
from intentlang_ls.reports.types.tones import Tone

# Every colour comes with a mark.
MARKS = {Tone.GOOD: "✓", Tone.BAD: "✗", Tone.TURN: "↻", Tone.DEGRADED: "◐", Tone.PLAIN: "·"}


class Heading(NamedTuple):
    """The title of a section."""

    text: str


class Sentence(NamedTuple):
    """A paragraph of one sentence."""

    text: str
    tone: Tone = Tone.PLAIN


class Footnote(NamedTuple):
    """A quiet line at the end."""

    text: str


class SequenceDiagram(NamedTuple):
    """A picture of a trace, for a medium that can draw one."""

    events: list[EventReport]


class Row(NamedTuple):
    """A row of a `Grid`."""

    cells: tuple[str, ...]
    tone: Tone = Tone.PLAIN


class Grid(NamedTuple):
    """A table. Each row's tone shows in the column `toned`."""

    header: tuple[str, ...]
    rows: list[Row]
    toned: int = -1


Part = Heading | Sentence | Footnote | Grid | SequenceDiagram
