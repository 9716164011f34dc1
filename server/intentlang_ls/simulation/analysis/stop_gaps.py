"""The agents that can give a degraded answer."""

from collections import defaultdict
from collections.abc import Iterable

from intentlang_ls.common.graphs import reachable
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.plan import Plan, StatementPlan


def stop_gaps(plan: Plan, scenario: Scenario) -> set[str]:
    """Returns the agents whose answer, after a fallback, is degraded on some route or branch."""
    own = scenario.degraded
    if own is None:
        scripts = ((name, agent.script) for name, agent in plan.agents.items())
        own = tuple(
            name for name, script in scripts if script is not None and _may_call_nothing(script)
        )
    delegators = defaultdict(list)
    for name, agent in plan.agents.items():
        for delegate in agent.hand_overs:
            delegators[delegate].append(name)
    return set(reachable(own, delegators.__getitem__))


def _may_call_nothing(script: Iterable[StatementPlan]) -> bool:
    def may_be_idle(statement: StatementPlan) -> bool:
        if not statement.branches:
            return statement.kind == "respond"
        may_be_passed_over = statement.branches[-1].condition is not None
        return may_be_passed_over or any(map(_may_call_nothing, statement.bodies))

    return all(map(may_be_idle, script))
