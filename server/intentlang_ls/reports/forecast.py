"""The figures of a forecast: calls, cost, causes and load."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from intentlang_ls.reports.replays import Replays
from intentlang_ls.reports.types.forecasts import (
    BudgetReport,
    CauseReport,
    CostReport,
    OutageReport,
    SliceReport,
)
from intentlang_ls.scenario.money import dollars, nanodollars
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import DEPENDENCIES, Target
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import calls_of
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.series import TimeSeries


def has_prices(plan: Plan, endpoints: Endpoints) -> bool:
    return plan.profile is not None and any(
        each.cost is not None for each in endpoints.dependencies()
    )


def unpriced(endpoints: Endpoints) -> list[str]:
    return _names(each.target for each in endpoints.dependencies() if each.cost is None)


def mean_calls(plan: Plan, sample: Sample) -> dict[str, float]:
    targets = dict.fromkeys(target for agent in plan.agents.values() for target in agent.targets())
    return {
        str(target): calls_of(target, sample.calls) / sample.requests
        for kind in DEPENDENCIES
        for target in targets
        if target.kind is kind
    }


def cost_report(plan: Plan, sample: Sample) -> CostReport:
    budgets = [
        BudgetReport(
            agent=name,
            dollars=agent.daily_budget,
            requests=nanodollars(agent.daily_budget) * sample.requests // sample.spent[name],
        )
        for name, agent in plan.agents.items()
        if agent.daily_budget and sample.spent[name]
    ]
    return CostReport(
        mean=dollars(sample.costs.mean),
        p95=dollars(sample.costs.percentile(95)),
        max=dollars(sample.costs.largest),
        unpriced=_names(sample.unpriced),
        budgets=budgets,
    )


def cause_reports(sample: Sample, replays: Replays) -> list[CauseReport]:
    """Returns the causes of lost answers, the costliest first."""
    agents: defaultdict[tuple[Target | None, str], Counter[str]] = defaultdict(Counter)
    for (agent, target, error), count in sample.causes.items():
        agents[target, error][agent] += count
    reports = [
        CauseReport(
            target=str(target) if target else None,
            error=str(error),
            share=counts.total() / sample.requests,
            requests=counts.total(),
            agents=[agent for agent, _ in counts.most_common() if agent],
            example=replays.keys(sample.examples.by_cause[target, error]),
        )
        for (target, error), counts in agents.items()
    ]
    return sorted(reports, key=lambda each: -each.requests)


def slice_reports(series: TimeSeries, replays: Replays) -> list[SliceReport]:
    return [
        SliceReport(
            from_ms=start,
            until_ms=start + series.width,
            requests=each.outcomes.total(),
            outcomes={str(outcome): count for outcome, count in each.outcomes.most_common()},
            degraded=each.degraded,
            calls=each.calls,
            refused=each.refused,
            examples=replays.examples(each.first_degraded, each.first_unanswered),
        )
        for start, each in series
    ]


def outage_reports(scenario: Scenario) -> list[OutageReport]:
    return [
        OutageReport(fault=each.label, from_ms=each.start, until_ms=each.until)
        for each in scenario.faults
        if scenario.traffic and (each.start or each.until)
    ]


def _names(targets: Iterable[Target]) -> list[str]:
    return sorted(map(str, dict.fromkeys(targets)))
