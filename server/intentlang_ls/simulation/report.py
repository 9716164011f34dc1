"""A result as a sequence of headings, sentences and tables, for any medium to lay out."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from intentlang_ls.common.text import quoted
from intentlang_ls.simulation.results import Json
from intentlang_ls.simulation.scenario import RUNTIMES
from intentlang_ls.simulation.tables import (
    Grid,
    cases_grid,
    figures_grid,
    histogram_grid,
    outcome_tone,
    trace_grid,
)


class Heading(NamedTuple):
    text: str


class Sentence(NamedTuple):
    text: str
    tone: str = "plain"


class Diagram(NamedTuple):
    events: list[Json]


Part = Heading | Sentence | Grid | Diagram


def parts(result: Json, locate: Callable[[Json], str]) -> Iterator[Part]:
    """`locate` spells a source position."""
    if RUNTIMES[0] in result:
        for runtime in RUNTIMES:
            yield Heading(f"The {runtime} runtime")
            yield from parts(result[runtime], locate)
        yield Heading("Side by side")
        yield figures_grid(result)
        return
    if "cases" in result:
        for (kind, name), cases in groupby(result["cases"], lambda c: (c["kind"], c["name"])):
            yield Heading(f"{kind} {quoted(name)}")
            yield cases_grid(list(cases))
    elif "runs" in result:
        yield Sentence(result["verdict"], outcome_tone(result))
        yield figures_grid({"": result})
        yield histogram_grid(result)
    else:
        yield Diagram(result["events"])
        yield trace_grid(result, locate)
        yield Sentence(result["verdict"], outcome_tone(result))
    yield from map(Sentence, result["notes"])
