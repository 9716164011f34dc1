"""The result of `analyze`, as JSON and in words."""

from collections.abc import Iterator

from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.reports.bounds import describe_bounds
from intentlang_ls.reports.forecast import has_prices, unpriced
from intentlang_ls.reports.numbers import money
from intentlang_ls.reports.parts import Part, Section
from intentlang_ls.reports.tables import table_of
from intentlang_ls.reports.types.analysis import AnalysisReport
from intentlang_ls.scenario.money import dollars
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.analysis.bounds import Bounds
from intentlang_ls.simulation.analysis.probability import Inexact
from intentlang_ls.simulation.analysis.subjects import Analysis, analyze
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.plan import Plan


def analysis_reports(plan: Plan, scenario: Scenario) -> list[AnalysisReport]:
    endpoints = Endpoints(plan, scenario)
    is_priced = has_prices(plan, endpoints)
    left_out = unpriced(endpoints) if is_priced else []
    return [_analysis_report(each, is_priced, left_out) for each in analyze(plan, scenario)]


def _analysis_report(analysis: Analysis, is_priced: bool, left_out: list[str]) -> AnalysisReport:
    bounds, chances = analysis.bounds, analysis.chances
    return AnalysisReport(
        kind=analysis.subject.kind,
        name=analysis.subject.name,
        max_attempts=bounds.attempts if bounds else None,
        max_elapsed_ms=bounds.elapsed_ms if bounds else None,
        max_tokens=bounds.tokens if bounds else None,
        single_points_of_failure=list(map(str, analysis.single_points_of_failure)),
        fatal_hangs=list(map(str, analysis.fatal_hangs)),
        success_probability=None if isinstance(chances, Inexact) else chances.success,
        success_probability_reason=chances.reason if isinstance(chances, Inexact) else None,
        full_probability=None if isinstance(chances, Inexact) else chances.full,
        degrading_outages=list(map(str, analysis.degrading_outages)),
        max_cost=dollars(bounds.cost) if bounds and is_priced else None,
        unpriced=left_out,
    )


def analysis_parts(report: AnalysisReport, *, with_chance: bool) -> Iterator[Part]:
    bounds = None
    if report.max_attempts is not None:
        bounds = Bounds(report.max_attempts, report.max_elapsed_ms or 0, report.max_tokens or 0)
    cost = "" if report.max_cost is None else f", {money(report.max_cost)}"
    rows = {
        "Worst case": describe_bounds(bounds, with_tokens=True) + cost,
        "Single points of failure": ", ".join(map(shorten, report.single_points_of_failure)),
        "Fatal hangs": ", ".join(map(shorten, report.fatal_hangs)),
    }
    if report.degrading_outages:
        rows["Degraded without"] = ", ".join(map(shorten, report.degrading_outages))
    if with_chance:
        rows["Chance of success"] = _chances(report)
    table = table_of(
        "analysis", ("", ""), [(title, text or "none") for title, text in rows.items()]
    )
    yield Section(f"{report.kind} {quoted(report.name)}", [table])


def _chances(report: AnalysisReport) -> str:
    if report.success_probability is None or report.full_probability is None:
        return f"not exact, because {report.success_probability_reason}"
    success, full = (
        f"{each * 100:.10g}%" for each in (report.success_probability, report.full_probability)
    )
    return success if full == success else f"{success}, and {full} of a full answer"
