"""Lays a whole dry run out, whatever its shape."""

from collections.abc import Iterator, Mapping

from intentlang_ls.reports.agentspec import basis_parts
from intentlang_ls.reports.assumptions import closing_parts, other_notes
from intentlang_ls.reports.layouts.cases import cases_parts
from intentlang_ls.reports.layouts.comparisons import comparison_table
from intentlang_ls.reports.layouts.forecasts import forecast_parts
from intentlang_ls.reports.layouts.objectives import objective_parts
from intentlang_ls.reports.layouts.traces import trace_parts
from intentlang_ls.reports.parts import Part, Section, Sentence
from intentlang_ls.reports.types.comparisons import DryRunReport
from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.objectives import JudgedRun
from intentlang_ls.reports.types.runs import CasesReport
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.engine.runtimes import RUNTIMES


def dry_run_parts(report: DryRunReport) -> Iterator[Part]:
    """Yields the parts of a dry run that has no objective."""
    if isinstance(report, dict):
        sides = {RuntimeName(name): JudgedRun(each) for name, each in report.items()}
        yield from comparison_parts(sides)
    elif isinstance(report, CasesReport):
        yield from cases_parts(report)
        yield from closing_parts(report.notes, report.assumptions)
        yield from basis_parts(report.runtime)
    else:
        yield from run_parts(JudgedRun(report))


def run_parts(run: JudgedRun, most_events: int | None = None) -> Iterator[Part]:
    """Yields the parts of a run or a forecast.

    An objective has the first word, since a run can succeed and still miss it.
    """
    result, objective = run
    if objective:
        yield from objective_parts(objective)
    if isinstance(result, SampleReport):
        yield from forecast_parts(result)
    else:
        yield from trace_parts(result, most_events)
    # A reason for being undecided has already told its assumption.
    reasons = " ".join(objective.reasons if objective else ())
    untold = [each for each in result.assumptions if each.statement not in reasons]
    yield from closing_parts(other_notes(result.notes, result.assumptions), untold)
    yield from basis_parts(result.runtime)


def comparison_parts(sides: Mapping[RuntimeName, JudgedRun]) -> Iterator[Part]:
    """Yields each runtime's report in full, and then their figures side by side."""
    for name, side in sides.items():
        description = Sentence(RUNTIMES[name].description)
        yield Section(f"The {name} runtime", [description, *run_parts(side)])
    yield Section("Side by side", [comparison_table(sides)])


def comparison_summary(sides: Mapping[RuntimeName, JudgedRun]) -> Section:
    """Returns only the figures side by side, to go with the report of one of the runtimes."""
    meanings = [Sentence(f"{name}: {RUNTIMES[name].description}") for name in sides]
    parts: list[Part] = [comparison_table(sides), *meanings]
    return Section("Runtimes side by side", parts)
