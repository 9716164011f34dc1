"""What a change does to resilience, as plain data."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.scenario.scenario import Subject


class Measure(StrEnum):
    """What is compared. The values are public, in JSON."""

    ERRORS = auto()
    SINGLE_POINTS_OF_FAILURE = auto()
    FATAL_HANGS = auto()
    DEGRADING_OUTAGES = auto()
    CASE = auto()
    MAX_ATTEMPTS = auto()
    MAX_ELAPSED_MS = auto()
    # These two are None unless the figure grows with a `for each` that cannot be counted.
    MAX_ATTEMPTS_PER_ITEM = auto()
    MAX_ELAPSED_MS_PER_ITEM = auto()
    MAX_CALLS = auto()
    IDEMPOTENT = auto()
    SCENARIO = auto()
    SUCCESS_RATE = auto()
    FULL_RATE = auto()
    P95_MS = auto()
    MEAN_COST = auto()
    THRESHOLD = auto()
    EXISTS = auto()
    COMPARED = auto()
    # A regression that only AgentSpec's server has, where no runtime is named.
    ON_AGENTSPEC = auto()


class Answer(StrEnum):
    """What a request gets, from the best to the worst."""

    FULL = auto()
    DEGRADED = auto()
    NONE = auto()

    @cached_property
    def badness(self) -> int:
        return list(Answer).index(self)

    def is_worse_than(self, other: "Answer") -> bool:
        return self.badness > other.badness


class Place(NamedTuple):
    """A line of a file, from 1."""

    path: Path
    line: int = 1


class AttributeEdit(NamedTuple):
    """An attribute whose value has changed. One that is gone is placed at its owner's name."""

    owner: Subject
    attribute: str
    # Each is spelt as in the file, or is None where there is none.
    before: str | None
    after: str | None
    place: Place


class FigureChange(NamedTuple):
    """A figure of a forecast in both revisions. None stands for a cost that is not known."""

    measure: Measure
    before: float | None
    after: float | None


Value = str | float | tuple[str, ...] | None


@dataclass(frozen=True)
class Difference:
    """One measure of one thing, before and after."""

    place: Place
    subject: Subject
    measure: Measure
    before: Value
    after: Value
    is_regression: bool = False
    # Whether it weakens the checks or escapes them, so that a reviewer must see it.
    is_warning: bool = False
    environment: str = ""
    # The title of a standard case.
    case: str = ""
    # The skill whose calls are counted.
    skill: str = ""
    # The targets that make it a regression.
    targets: tuple[str, ...] = ()
    # What the values leave unsaid, in words.
    detail: str = ""
    # How far a cost or a time was allowed to rise, as a share.
    threshold: float | None = None
    figures: tuple[FigureChange, ...] = ()
    # The keys of a scenario's `expect` that are undecided now.
    undecided: tuple[str, ...] = ()
    # What leaves those undecided, or else what the figures rest on.
    assumptions: tuple[AssumptionReport, ...] = field(default=(), compare=False)


@dataclass
class Item:
    """What a reviewer reads as one thing: a subject's changes, their causes, and who inherits."""

    changes: list[Difference]
    causes: list[AttributeEdit] = field(default_factory=list)
    inheritors: list["Item"] = field(default_factory=list)
    # What AgentSpec's server would do otherwise, where no runtime is named.
    on_agentspec: str = ""

    @property
    def first(self) -> Difference:
        return self.changes[0]

    @property
    def assumptions(self) -> list[AssumptionReport]:
        return list({x.statement: x for each in self.changes for x in each.assumptions}.values())


class Edge(NamedTuple):
    """A way from one subject to an agent, in the program whose root is `program`."""

    program: Path
    environment: str
    start: Subject
    via: str
    end: Subject


@dataclass
class DiffReport:
    """All that differs between a revision and the working tree."""

    items: list[Item] = field(default_factory=list)
    removed_edges: list[Edge] = field(default_factory=list)
    added_edges: list[Edge] = field(default_factory=list)
    # Each thing that kept the comparison from being whole has one line here.
    problems: list[str] = field(default_factory=list)

    @property
    def regressions(self) -> list[Item]:
        """The regressions, from the gravest."""
        return sorted((each for each in self.items if each.first.is_regression), key=_gravity)

    @property
    def warnings(self) -> list[Item]:
        return [each for each in self.items if each.first.is_warning]

    @property
    def others(self) -> list[Item]:
        return [x for x in self.items if not (x.first.is_regression or x.first.is_warning)]


def _gravity(item: Item) -> tuple[bool, ...]:
    """Returns a key that sorts errors, repeated skills, agents, and then scenarios.

    Of those, failures come first, then lost answers, then cost and time.
    """
    measures = {each.measure for each in item.changes}
    loses_answers = bool(measures & {Measure.SUCCESS_RATE, Measure.FULL_RATE})
    return (
        Measure.ERRORS not in measures,
        Measure.MAX_CALLS not in measures,
        item.first.subject.kind == "scenario",
        bool(measures & {Measure.P95_MS, Measure.MEAN_COST}) and not loses_answers,
        loses_answers,
    )
