"""What a dry-run form can offer for one agent or pipeline."""

from intentlang_ls.reports.graph import graph_of
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.types.forms import Choices, RouteChoice, TargetChoice
from intentlang_ls.scenario.faults import errors_for
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import Plan

_MOST_AGENTS = 60


def choices(plan: Plan, environments: list[str], default: RuntimeName, linker: Linker) -> Choices:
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
        routes=[
            RouteChoice(agent=agent.name, delegates=list(dict.fromkeys(agent.hand_overs)))
            for agent in agents
            if agent.is_router
        ],
        graph=graph_of(plan, linker, _MOST_AGENTS),
    )
