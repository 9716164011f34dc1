"""The chances of a subject on the worst of the paths that its scenario leaves open."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from intentlang_ls.common.graphs import components
from intentlang_ls.scenario.limits import MAX_PATHS
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.probability import Chances, Inexact, Probabilities
from intentlang_ls.simulation.assumptions import Assumption
from intentlang_ls.simulation.choices import (
    PathQueue,
    RequestPath,
    agents_on_the_way,
    along,
    open_choices,
)
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.gaps import assumptions_of
from intentlang_ls.simulation.plan import Plan

_TOO_MANY = Inexact(f"the open routes and conditions combine in more than {MAX_PATHS} ways")


class WorstPath(NamedTuple):
    """The least chances on any path, the path with the fewest answers, and what was assumed."""

    chances: Chances | Inexact
    path: RequestPath
    assumptions: list[Assumption]


def _chances(plan: Plan, scenario: Scenario, subject: Subject) -> Chances | Inexact:
    probabilities = Probabilities(scenario, Endpoints(plan, scenario))
    for name, *others in components(plan.agents, lambda name: plan.agents[name].successors):
        if not others:
            probabilities.add(plan.agents[name])
    return probabilities.of_all(plan.entry_agents(subject))


def worst_path(
    plan: Plan,
    scenario: Scenario,
    subject: Subject,
    by_default: Chances | Inexact,
    chances_of: Callable[[Plan, Scenario, Subject], Chances | Inexact] = _chances,
) -> WorstPath:
    """Tries each path of a subject. `by_default` are its chances on the first."""
    can_refuse = scenario.runtime is RuntimeName.AGENTSPEC
    if not (scenario.faults or plan.profile or scenario.degraded or can_refuse):
        # Nothing fails, so each path is as good as any other.
        return WorstPath(
            by_default, (), assumptions_of(replace(plan, subjects=()).pruned(), scenario)
        )
    own = replace(plan, subjects=(subject,)).pruned()
    starts = own.entry_agents(subject)
    queue, paths = PathQueue(own, scenario), list[RequestPath]()
    while queue and len(paths) < MAX_PATHS:
        start = queue.take()
        paths.append(queue.complete(start, agents_on_the_way(own, along(scenario, start), starts)))
    # No verdict here rests on a route or a branch, so each is given a value.
    defaults = (each for each, *_ in open_choices(own, scenario, own.agents))
    assumptions = assumptions_of(own, along(scenario, defaults))
    if isinstance(by_default, Inexact) or paths == [()]:
        return WorstPath(by_default, (), assumptions)
    if queue:
        return WorstPath(_TOO_MANY, (), assumptions)
    found: dict[RequestPath, Chances] = {}
    for path in paths:
        chances = chances_of(own, along(scenario, path), subject)
        if isinstance(chances, Inexact):
            return WorstPath(chances, (), assumptions)
        found[path] = chances
    least = Chances(*map(min, zip(*found.values(), strict=True)))
    return WorstPath(least, min(found, key=found.__getitem__), assumptions)
