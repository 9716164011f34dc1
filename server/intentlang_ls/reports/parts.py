"""The parts that a report is made of. They hold every word and figure that a reader sees.

The terminal, Markdown, the VS Code panel and Neovim each draw these, and know no report. The
server's commands send them as JSON, so their fields are public keys.
"""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Literal

from intentlang_ls.reports.json_data import optional
from intentlang_ls.reports.types.graphs import Graph, GraphEdge
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.replays import ReplayKeys
from intentlang_ls.reports.types.runs import EventReport, Visit
from intentlang_ls.reports.types.tones import Tone


def _tag(name: str) -> Any:
    """Declares the key by which JSON tells the members of a union apart."""
    return field(default=name, init=False)


@dataclass(frozen=True)
class RunCase:
    """Runs the scenario again with these faults, and the routes and branches that reach them."""

    faults: list[dict[str, str | int | float | bool]]
    route: dict[str, str]
    assume: dict[str, bool]
    type: Literal["case"] = _tag("case")


@dataclass(frozen=True)
class Replay:
    """Shows one request of a forecast: these keys replace the scenario's own."""

    keys: ReplayKeys
    type: Literal["replay"] = _tag("replay")


@dataclass(frozen=True)
class Apply:
    """Applies the `edit` of the candidate with this index."""

    candidate: int
    type: Literal["apply"] = _tag("apply")


Action = RunCase | Replay | Apply


@dataclass(frozen=True)
class Bar:
    """A bar beside a figure, which takes this share of the room."""

    share: float
    tone: Tone


@dataclass(frozen=True)
class Cell:
    """A table's cell. The `mark` stands before the text, and the `link` is where the text leads."""

    text: str
    tone: Tone | None = optional()
    mark: str | None = optional()
    link: SourceLink | None = optional()
    action: Action | None = optional()
    bar: Bar | None = optional()


class ColumnKind(StrEnum):
    """What a column holds, from which a medium chooses its alignment and what yields room."""

    TEXT = auto()
    NUMBER = auto()
    # A number that a narrow medium may leave out.
    MINOR_NUMBER = auto()
    # A remark on the first cell, which reads well after the column's title: "via triage".
    DETAIL = auto()
    # When the row happens.
    TIME = auto()
    # A name that runs of rows share.
    GROUP = auto()
    BUTTON = auto()
    # A bar that is made of characters, where a medium draws no plots.
    TEXT_BAR = auto()
    # The flags that do what the row's action does. Only a medium without actions needs them.
    FLAGS = auto()


@dataclass(frozen=True)
class Column:
    """The head of a table's column."""

    title: str
    kind: ColumnKind = ColumnKind.TEXT


@dataclass(frozen=True)
class Row:
    """A cell for each column. `event` is the index of the timeline's event that it tells of."""

    cells: list[Cell]
    emphasized: bool | None = optional()
    event: int | None = optional()


@dataclass(frozen=True)
class Table:
    """Rows under a header. The `name` is for programs, and the first column's title for readers.

    A `title` stands in for that where it would not do. With `folds`, a narrow medium may set each
    row on several lines.
    """

    name: str
    columns: list[Column]
    rows: list[Row]
    title: str | None = optional()
    folds: bool | None = optional()
    type: Literal["table"] = _tag("table")


@dataclass(frozen=True)
class Series:
    """One band of a plot, with a count and perhaps an action for each row of its table."""

    name: str
    tone: Tone
    counts: list[int]
    actions: list[Replay | None] | None = optional()


@dataclass(frozen=True)
class Plot:
    """Columns of stacked bands, from the bottom up. `scale` says what the tallest stands for."""

    title: str
    scale: str
    series: list[Series]


@dataclass(frozen=True)
class Period:
    """A stretch of a chart's axis, such as an outage. Its ends are shares of the whole axis."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Chart:
    """A table that a medium may draw as plots. Each row is a column there, and may have a label."""

    table: Table
    plots: list[Plot]
    labels: list[str]
    periods: list[Period] | None = optional()
    type: Literal["chart"] = _tag("chart")


@dataclass(frozen=True)
class Figure:
    """A number in words, and its name."""

    name: str
    value: str


@dataclass(frozen=True)
class Figures:
    """A few figures of one kind, side by side."""

    title: str
    figures: list[Figure]
    type: Literal["figures"] = _tag("figures")


@dataclass(frozen=True)
class Verdict:
    """The sentence that sums a report up. Of several, the first outranks the others."""

    text: str
    tone: Tone
    type: Literal["verdict"] = _tag("verdict")


@dataclass(frozen=True)
class Sentence:
    """A short paragraph. Backticks enclose code."""

    text: str
    type: Literal["sentence"] = _tag("sentence")


@dataclass(frozen=True)
class Footnote:
    """A quiet line at the end."""

    text: str
    type: Literal["footnote"] = _tag("footnote")


@dataclass(frozen=True)
class Button:
    """An action on a line of its own. The `flags` do the same on the command line."""

    text: str
    action: Action
    flags: str
    type: Literal["button"] = _tag("button")


@dataclass(frozen=True)
class Timeline:
    """The events of a run, for a medium that can draw them."""

    events: list[EventReport]
    type: Literal["timeline"] = _tag("timeline")


@dataclass(frozen=True)
class RunPath:
    """The way of a run through the graph of its agents, for a medium that can draw it."""

    visits: list[Visit]
    edges_taken: list[GraphEdge]
    type: Literal["path"] = _tag("path")


@dataclass(frozen=True)
class ListItem:
    """A sentence about the place that `link` names, with the items that explain it."""

    text: str
    tone: Tone | None = optional()
    link: SourceLink | None = optional()
    details: list["ListItem"] | None = optional()


@dataclass(frozen=True)
class ItemList:
    """Items one below the other."""

    items: list[ListItem]
    type: Literal["list"] = _tag("list")


@dataclass(frozen=True)
class ChangedEdges:
    """A graph of removed and added edges, for a medium that can draw it."""

    title: str
    graph: Graph
    removed: list[GraphEdge]
    added: list[GraphEdge]
    type: Literal["edges"] = _tag("edges")


@dataclass(frozen=True)
class FoldedSection:
    """Parts that stay behind their heading until the reader opens them, as the `flags` do."""

    title: str
    parts: list["Part"]
    flags: str
    type: Literal["folded"] = _tag("folded")


@dataclass(frozen=True)
class Section:
    """Parts under a heading."""

    title: str
    parts: list["Part"]
    type: Literal["section"] = _tag("section")


Part = (
    Verdict
    | Sentence
    | Footnote
    | Button
    | Figures
    | Table
    | Chart
    | Timeline
    | RunPath
    | ItemList
    | ChangedEdges
    | FoldedSection
    | Section
)
