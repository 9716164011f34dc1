"""Finds the answers that a candidate loses against today's program, on the same seeds."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.simulation.choices import Choice, RequestPath, along
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.judgement import Judgement
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import take_sample
from intentlang_ls.simulation.significance import Rate, fallen_rates

# A scenario with fewer requests gets more runs, or even a large loss could pass for chance.
_FEWEST_REQUESTS = 1000


class Loss(NamedTuple):
    """A rate that has fallen beyond chance."""

    rate: Rate
    before: float
    after: float

    @property
    def noun(self) -> str:
        return "answers" if self.rate is Rate.SUCCESS else "full answers"


class _PathSample(NamedTuple):
    path: RequestPath
    sample: Sample
    has_chance: bool


class Baseline:
    """The answers of today's program in one scenario, on each path that the scenario judges."""

    def __init__(self, today: Judgement, progress: Progress) -> None:
        self._plan = today.results[0].simulator.plan
        self._paths = []
        for result in today.results:
            scenario = result.simulator.scenario
            runs = scenario.runs
            if result.has_chance:
                runs *= ceil(_FEWEST_REQUESTS / max(scenario.expected_requests, 1))
            sample = _sample(today, result.path, runs, progress, cores=None)
            self._paths.append(_PathSample(result.path, sample, result.has_chance))

    def losses(
        self, scenario: StoredScenario, changed: Judgement, progress: Progress, cores: int | None
    ) -> list[Loss]:
        """Returns the worst fall of each rate that no expectation sets and still holds."""
        unmet = {*(each.key for each in changed.mismatches), *changed.undecided}
        allowed = rates_set_by(scenario, unless=unmet)
        if allowed == set(Rate):
            return []
        plan = changed.results[0].simulator.plan
        found: list[Loss] = []
        for path, before, has_chance in self._paths:
            after = _sample(changed, tuple(self._in(plan, path)), before.runs, progress, cores)
            # Without degraded answers the two rates are one, so either objective sets both.
            if allowed and not (before.degraded or after.degraded):
                continue
            fallen = fallen_rates(before, after, has_chance=has_chance)
            found += (Loss(x, x.of(before), x.of(after)) for x in fallen if x not in allowed)
        worst = {each.rate: each for each in sorted(found, key=lambda x: x.before - x.after)}
        return [worst[rate] for rate in Rate if rate in worst]

    def _in(self, plan: Plan, path: RequestPath) -> Iterator[Choice]:
        """Yields a path's choices in a changed plan, where a route may lead to a new gateway."""
        for choice in path:
            if choice.key != "route":
                yield choice
            elif router := plan.agents.get(choice.name):
                place = self._plan.agents[choice.name].hand_overs.index(str(choice.value))
                yield choice._replace(value=router.hand_overs[place])


def rates_set_by(scenario: StoredScenario, unless: Collection[str] = ()) -> set[Rate]:
    """Returns the rates that a scenario's expectations set, leaving out the keys in `unless`.

    Besides an objective, a scenario can do that by saying how every request must end.
    """
    expected = scenario.expect
    keys = set(given_keys(expected)).difference(unless)
    if scenario.requests > 1 or (scenario.has_chance and not scenario.is_forecast):
        # These would judge only a run's last request, or one lucky draw.
        keys -= {"outcome", "error", "served_by"}
    if keys & {"error", "served_by"} or ("outcome" in keys and expected.outcome != Outcome.SUCCESS):
        return set(Rate)
    setters = {
        Rate.SUCCESS: {"min_success_rate", "outcome", "outcomes"},
        Rate.FULL: {"min_full_rate"},
    }
    return {rate for rate in Rate if keys & setters[rate]}


def _sample(
    judgement: Judgement, path: RequestPath, runs: int, progress: Progress, cores: int | None
) -> Sample:
    """Returns a sample of just so many runs along a path: the judgement's own, if it has one."""
    first = judgement.results[0].simulator
    scenario = replace(along(first.scenario, path), runs=runs)
    for each in judgement.results:
        steering = each.simulator.scenario.route, each.simulator.scenario.assume
        is_alike = steering == (scenario.route, scenario.assume) and each.sample.runs == runs
        if is_alike and not each.is_dropped:
            return each.sample
    return take_sample(Simulator(first.plan, scenario), progress, cores=cores)
