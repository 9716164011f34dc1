"""The result of `analyze`, as JSON and in words."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from intentlang_ls.common.text import quoted, shorten
from intentlang_ls.reports.agentspec import agentspec_parts
from intentlang_ls.reports.assumptions import assumption_reports
from intentlang_ls.reports.bounds import describe_bounds, describe_calls
from intentlang_ls.reports.forecast import has_prices, unpriced
from intentlang_ls.reports.judgements import path_words
from intentlang_ls.reports.parts import Part, Section, Sentence
from intentlang_ls.reports.tables import table_of
from intentlang_ls.reports.types.analysis import AnalysisReport, PerItemReport
from intentlang_ls.reports.types.tones import MARKS, Tone
from intentlang_ls.scenario.money import dollars, nanodollars
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.analysis.bounds import Bounds, Figure
from intentlang_ls.simulation.analysis.probability import Inexact
from intentlang_ls.simulation.analysis.skill_calls import CallBound, SkillCalls, max_calls
from intentlang_ls.simulation.analysis.subjects import Analysis, analyze
from intentlang_ls.simulation.assumptions import Quantity, affecting
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.plan import Plan

# Sums of chances are off by less than this.
_ROUNDING_ERROR = 1e-14


def analysis_reports(plan: Plan, scenario: Scenario) -> list[AnalysisReport]:
    endpoints = Endpoints(plan, scenario)
    is_priced = has_prices(plan, endpoints)
    left_out = unpriced(endpoints) if is_priced else []
    calls = max_calls(plan, scenario)
    return [
        _analysis_report(each, calls[each.subject], is_priced, left_out)
        for each in analyze(plan, scenario)
    ]


def _analysis_report(
    analysis: Analysis, calls: SkillCalls, is_priced: bool, left_out: list[str]
) -> AnalysisReport:
    bounds, chances = analysis.bounds, analysis.chances
    by_target = {str(Target(TargetKind.SKILL, name)): calls[name] for name in sorted(calls)}
    in_all = _figures(bounds and bounds.in_all, is_priced)
    return AnalysisReport(
        kind=analysis.subject.kind,
        name=analysis.subject.name,
        max_attempts=in_all.max_attempts,
        max_elapsed_ms=in_all.max_elapsed_ms,
        max_tokens=in_all.max_tokens,
        single_points_of_failure=list(map(str, analysis.single_points_of_failure)),
        fatal_hangs=list(map(str, analysis.fatal_hangs)),
        success_probability=None if isinstance(chances, Inexact) else chances.success,
        success_probability_reason=chances.reason if isinstance(chances, Inexact) else None,
        full_probability=None if isinstance(chances, Inexact) else chances.full,
        degrading_outages=list(map(str, analysis.degrading_outages)),
        max_cost=in_all.max_cost,
        unpriced=left_out,
        undecided=not isinstance(chances, Inexact)
        and bool(affecting(Quantity.ANSWERS, analysis.assumptions)),
        worst_path=path_words(analysis.path) or None,
        assumptions=assumption_reports(analysis.assumptions),
        max_calls={target: bound.in_all for target, bound in by_target.items()},
        per_item=_per_item(bounds, by_target, is_priced),
    )


class _Figures(NamedTuple):
    max_attempts: int | None = None
    max_elapsed_ms: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None


def _figures(value_of: Callable[[Figure], int | None] | None, is_priced: bool) -> _Figures:
    if value_of is None:
        return _Figures()
    attempts, elapsed_ms, tokens, cost = map(value_of, Figure)
    return _Figures(
        attempts, elapsed_ms, tokens, dollars(cost) if is_priced and cost is not None else None
    )


def _per_item(
    bounds: Bounds | None, calls: dict[str, CallBound], is_priced: bool
) -> PerItemReport | None:
    figures = _figures(bounds and bounds.for_each_item, is_priced)
    per_item = {target: bound.calls for target, bound in calls.items() if bound.is_per_item}
    if figures == _Figures() and not per_item:
        return None
    return PerItemReport(**figures._asdict(), max_calls=per_item)


def analysis_parts(report: AnalysisReport, *, with_chance: bool) -> Iterator[Part]:
    rows = {
        "Worst case": _worst_case(report),
        "Single points of failure": ", ".join(map(shorten, report.single_points_of_failure)),
        "Fatal hangs": ", ".join(map(shorten, report.fatal_hangs)),
    }
    if report.degrading_outages:
        rows["Degraded without"] = ", ".join(map(shorten, report.degrading_outages))
    if report.max_calls:
        rows["Skill calls"] = "; ".join(_most_calls(report))
    if with_chance:
        rows["Chance of success"] = _chances(report)
        if report.undecided:
            rows["Chance of success"] += f" {MARKS[Tone.UNDECIDED]} undecided"
    table = table_of(
        "analysis", ("", ""), [(title, text or "none") for title, text in rows.items()]
    )
    gaps = (each for each in report.assumptions if with_chance and "answers" in each.affects)
    remedies = [Sentence(f"{x.statement} {x.remedy}") for x in gaps if report.undecided]
    parts = [table, *agentspec_parts(report.on_agentspec), *remedies]
    yield Section(f"{report.kind} {quoted(report.name)}", parts)


def _worst_case(report: AnalysisReport) -> str:
    def values(each: AnalysisReport | PerItemReport | None) -> list[int | None]:
        if each is None:
            return [None] * len(Figure)
        cost = None if each.max_cost is None else nanodollars(each.max_cost)
        return [each.max_attempts, each.max_elapsed_ms, each.max_tokens, cost]

    in_all, per_item = values(report), values(report.per_item)
    attempts, elapsed_ms, tokens, cost = figures = [per_item[x] or in_all[x] for x in Figure]
    if attempts is None:
        return describe_bounds(None)
    growing = frozenset(each for each in Figure if per_item[each])
    unlimited = frozenset(x for x in (Figure.ELAPSED_MS, Figure.TOKENS) if figures[x] is None)
    bounds = Bounds(attempts, elapsed_ms or 0, tokens or 0, cost or 0, growing, unlimited)
    return describe_bounds(bounds, with_tokens=True, with_cost=cost is not None)


def _most_calls(report: AnalysisReport) -> Iterator[str]:
    per_item = report.per_item.max_calls if report.per_item else {}
    for target, in_all in report.max_calls.items():
        calls = in_all or per_item.get(target, 0)
        bound = CallBound(is_endless=not calls, is_per_item=target in per_item, calls=calls)
        yield f"{shorten(target)} {describe_calls(bound)}"


def _chances(report: AnalysisReport) -> str:
    if report.success_probability is None or report.full_probability is None:
        return f"not exact, because {report.success_probability_reason}"
    full, answered = report.full_probability, report.success_probability
    shares = {"full": full, "degraded": answered - full, "failed": 1 - answered}
    chances = ", ".join(
        f"{share * 100:.10g}% {word}"
        for word, share in shares.items()
        if word == "full" or share > _ROUNDING_ERROR
    )
    return f"{chances}, at worst, on {report.worst_path}" if report.worst_path else chances
