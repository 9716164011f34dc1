"""Assumptions as JSON and in words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from intentlang_ls.reports.parts import Part, Sentence
from intentlang_ls.reports.types.assumptions import AssumptionReport
from intentlang_ls.simulation.assumptions import Assumption, Quantity


def assumption_reports(assumptions: Iterable[Assumption]) -> list[AssumptionReport]:
    return distinct(
        AssumptionReport(
            kind=each.kind,
            targets=list(each.targets),
            statement=each.statement,
            remedy=each.remedy,
            affects=[str(quantity.name).lower() for quantity in each.affects],
        )
        for each in assumptions
    )


def distinct(assumptions: Iterable[AssumptionReport]) -> list[AssumptionReport]:
    """Leaves out each assumption that another one repeats, or makes of more targets."""
    by_statement: dict[str, AssumptionReport] = {}
    for each in assumptions:
        first = by_statement.setdefault(each.statement, each)
        if each.targets != first.targets:
            joined = sorted({*first.targets, *each.targets})
            by_statement[each.statement] = replace(first, targets=joined)
    unique = by_statement.values()
    groups = [(each, set(each.targets)) for each in unique if each.targets[1:]]
    return [
        each
        for each in unique
        if not any(
            (other.kind, other.affects) == (each.kind, each.affects) and set(each.targets) < targets
            for other, targets in groups
        )
    ]


def without_cost(assumptions: Iterable[Assumption]) -> list[Assumption]:
    """Leaves out those that bear only on the cost, for a report that shows none."""
    return [each for each in assumptions if each.affects != Quantity.COST]


def assumed(assumption: AssumptionReport) -> str:
    return f"Assumption: {assumption.statement}"


def other_notes(notes: Iterable[str], assumptions: Iterable[AssumptionReport]) -> list[str]:
    """Returns the notes that do not repeat an assumption."""
    statements = {each.statement for each in assumptions}
    return [each for each in notes if each not in statements]


def closing_parts(notes: Iterable[str], assumptions: Sequence[AssumptionReport]) -> Iterator[Part]:
    """Yields the notes and the assumptions that end a report."""
    yield from map(Sentence, other_notes(notes, assumptions))
    yield from (Sentence(assumed(each)) for each in assumptions)
