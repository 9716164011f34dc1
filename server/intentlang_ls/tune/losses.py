"""Finds the answers that a candidate loses against today's program, on the same seeds."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.choices import Choice, RequestPath, along
from intentlang_ls.simulation.close_calls import runs_to_compare, with_runs
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.judgement import Judgement
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import Cores, take_sample
from intentlang_ls.simulation.significance import Rate, fallen_rates, may_have_fallen

# A scenario with fewer requests gets more runs, or even a large change could pass for chance.
_FEWEST_REQUESTS = 1000
# A loss takes about ten requests to show, so this many find one of about 0.1%.
_REQUESTS_TO_SETTLE = 10_000


class Loss(NamedTuple):
    """A rate that has fallen beyond chance."""

    rate: Rate
    before: float
    after: float

    @property
    def noun(self) -> str:
        return "answers" if self.rate is Rate.SUCCESS else "full answers"


class Losses(NamedTuple):
    """The worst fall of each rate, and whether more runs could still show one."""

    found: list[Loss]
    is_in_doubt: bool = False


class _PathSample(NamedTuple):
    path: RequestPath
    sample: Sample
    has_chance: bool


class Baseline:
    """The answers of today's program in one scenario, on each path that the scenario judges."""

    def __init__(self, today: Judgement, progress: Progress, cores: Cores) -> None:
        first = today.results[0].simulator
        self._plan, self._scenario = first.plan, first.scenario
        self._paths = []
        for result in today.results:
            scenario = result.simulator.scenario
            runs = fewest_runs_to_compare(scenario) if result.has_chance else scenario.runs
            sample = _sample(today, result.path, runs, progress, cores)
            self._paths.append(_PathSample(result.path, sample, result.has_chance))
        self._larger: dict[tuple[RequestPath, int], Sample] = {}

    def losses(
        self,
        scenario: StoredScenario,
        changed: Judgement,
        progress: Progress,
        cores: Cores,
        *,
        settles: bool,
    ) -> Losses:
        """Finds the falls of the rates that no expectation sets and still holds.

        Where some answers are lost, but too few to tell, it draws more runs if it `settles`.
        """
        unmet = {*(each.key for each in changed.mismatches), *changed.undecided}
        allowed = rates_set_by(scenario, unless=unmet)
        if allowed == set(Rate):
            return Losses([])
        first = changed.results[0].simulator
        found: list[Loss] = []
        is_in_doubt = False
        for path, todays, has_chance in self._paths:
            new_path, before = tuple(self._in(first.plan, path)), todays
            after = _sample(changed, new_path, before.runs, progress, cores)
            runs = runs_to_compare(before, after, _REQUESTS_TO_SETTLE) if has_chance else 0
            if runs > before.runs and _is_in_doubt(before, after, allowed):
                if settles:
                    before = self._with_runs(runs, path, before, progress, cores)
                    steered = Simulator(first.plan, along(first.scenario, new_path))
                    after = with_runs(runs, after, steered, progress, cores)
                else:
                    is_in_doubt = True
            fallen = fallen_rates(before, after, has_chance=has_chance)
            guarded = _guarded_rates(before, after, allowed)
            found += (Loss(x, x.of(before), x.of(after)) for x in fallen if x in guarded)
        worst = {each.rate: each for each in sorted(found, key=lambda x: x.before - x.after)}
        return Losses([worst[rate] for rate in Rate if rate in worst], is_in_doubt and not found)

    def _with_runs(
        self, runs: int, path: RequestPath, sample: Sample, progress: Progress, cores: Cores
    ) -> Sample:
        if (path, runs) not in self._larger:
            simulator = Simulator(self._plan, along(self._scenario, path))
            self._larger[path, runs] = with_runs(runs, sample, simulator, progress, cores)
        return self._larger[path, runs]

    def _in(self, plan: Plan, path: RequestPath) -> Iterator[Choice]:
        """Yields a path's choices in a changed plan, where a route may lead to a new gateway."""
        for choice in path:
            if choice.key != "route":
                yield choice
            elif router := plan.agents.get(choice.name):
                place = self._plan.agents[choice.name].hand_overs.index(str(choice.value))
                yield choice._replace(value=router.hand_overs[place])


def fewest_runs_to_compare(scenario: Scenario) -> int:
    return scenario.runs * ceil(_FEWEST_REQUESTS / max(scenario.expected_requests, 1))


def _guarded_rates(before: Sample, after: Sample, allowed: Collection[Rate]) -> list[Rate]:
    """Returns the rates that must not fall. Without degraded answers, one objective sets both."""
    if allowed and not (before.degraded or after.degraded):
        return []
    return [rate for rate in Rate if rate not in allowed]


def _is_in_doubt(before: Sample, after: Sample, allowed: Collection[Rate]) -> bool:
    guarded = _guarded_rates(before, after, allowed)
    is_shown = any(rate in guarded for rate in fallen_rates(before, after))
    return not is_shown and any(may_have_fallen(rate, before, after) for rate in guarded)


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
    judgement: Judgement, path: RequestPath, runs: int, progress: Progress, cores: Cores
) -> Sample:
    """Returns a sample of just so many runs along a path, starting from the judgement's own."""
    first = judgement.results[0].simulator
    scenario = replace(along(first.scenario, path), runs=runs)
    simulator = Simulator(first.plan, scenario)
    for each in judgement.results:
        steering = each.simulator.scenario.route, each.simulator.scenario.assume
        if steering == (scenario.route, scenario.assume) and not each.is_dropped:
            begun = each.sample if each.sample.runs <= runs else each.own_sample
            return with_runs(runs, begun, simulator, progress, cores)
    return take_sample(simulator, progress, cores=cores)
