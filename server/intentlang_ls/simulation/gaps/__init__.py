"""Finds what a dry run has had to assume.

To record another kind of assumption, write a function that yields it, and add that to `_FINDERS`.
Every report then shows it, and every verdict that it affects is undecided.
"""

from collections.abc import Callable, Iterable

from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.assumptions import Assumption, Footprint
from intentlang_ls.simulation.gaps import agentspec, courses, failures, figures, measurements
from intentlang_ls.simulation.gaps.usage import Usage
from intentlang_ls.simulation.plan import Plan

_FINDERS: tuple[Callable[[Usage], Iterable[Assumption]], ...] = (
    measurements.find_backtests,
    figures.find_placeholders,
    figures.find_latencies,
    figures.find_error_rates,
    figures.find_prices,
    failures.find_no_profile,
    courses.find_routes,
    courses.find_unweighted_routes,
    courses.find_step_inputs,
    figures.find_capacity,
    courses.find_conditions,
    courses.find_loops,
    courses.find_strategies,
    courses.find_turns,
    figures.find_token_limits,
    measurements.find_tails,
    failures.find_lasting_errors,
    measurements.find_undrawn_incidents,
    measurements.find_calm_logs,
    failures.find_answer_checks,
    figures.find_compactions,
    courses.find_stand_ins_of_stop_gaps,
    failures.find_providers,
    agentspec.find_clients,
    agentspec.find_offered_skills,
    agentspec.find_mcp_uses,
    failures.find_error_classes,
    courses.find_step_conditions,
    figures.find_waits,
)


def assumptions_of(
    plan: Plan, scenario: Scenario, footprint: Footprint | None = None
) -> list[Assumption]:
    """Returns the assumptions that requests with this footprint have used, or that any may use."""
    usage = Usage(plan, scenario, footprint)
    return [each for find in _FINDERS for each in find(usage)]


def missing_prices(plan: Plan, scenario: Scenario) -> Assumption | None:
    """Returns what the profile leaves unpriced of all that any request may call."""
    return next(figures.find_prices(Usage(plan, scenario, None)), None)
