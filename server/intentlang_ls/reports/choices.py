"""What a dry-run form can offer for one agent or pipeline."""

from enum import StrEnum

from intentlang_ls.reports.graph import graph_of
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.types.forms import Choices, RouteChoice, TargetChoice
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.faults import errors_for
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.assumptions import claims
from intentlang_ls.simulation.plan import AgentPlan, Plan

_MOST_AGENTS = 60


class OpenRoute(StrEnum):
    """What a router does where neither the scenario nor its profile settles that, in words."""

    FIRST = "the first"
    MIXED = "an even mix"
    EACH = "the worst of all"

    @classmethod
    def of(cls, scenario: Scenario, expected: Expectations) -> "OpenRoute":
        if claims(expected, scenario):
            return cls.EACH
        return cls.MIXED if scenario.mixes_routes else cls.FIRST


def choices(
    plan: Plan, open_route: OpenRoute, environments: list[str], default: RuntimeName, linker: Linker
) -> Choices:
    """Returns the choices. A form takes the first of the runtimes as its default."""
    agents = list(plan.agents.values())[:_MOST_AGENTS]
    targets = [target for agent in agents for target in agent.targets()]
    targets += [
        Target(TargetKind.COMPACTION, agent.name) for agent in agents if agent.called_models
    ]
    return Choices(
        targets=[
            TargetChoice(on=str(target), errors=errors_for(kind))
            for kind in TargetKind
            for target in dict.fromkeys(targets)
            if target.kind is kind
        ],
        runtimes=list(dict.fromkeys([default, *RuntimeName])),
        environments=environments,
        routes=[_route_choice(agent, plan, open_route) for agent in agents if agent.is_router],
        graph=graph_of(plan, linker, _MOST_AGENTS),
    )


def _route_choice(router: AgentPlan, plan: Plan, open_route: OpenRoute) -> RouteChoice:
    delegates, default = list(dict.fromkeys(router.hand_overs)), str(open_route)
    table = plan.profile.agent.get(router.name) if plan.profile else None
    if table and table.routes:
        default = "by the profile"
    elif open_route is OpenRoute.FIRST:
        default = f"{open_route}: {delegates[0]}"
    return RouteChoice(agent=router.name, delegates=delegates, default=default)
