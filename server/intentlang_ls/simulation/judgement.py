"""Compares what a scenario expects with what happens, on each path that it leaves open."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from math import inf

from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import shorten
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.limits import MAX_EXTRA_REQUESTS, MAX_PATHS
from intentlang_ls.scenario.money import dollars
from intentlang_ls.scenario.profile import without_placeholders
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.analysis.skill_calls import max_calls
from intentlang_ls.simulation.assumptions import (
    OBJECTIVES,
    PINS,
    Assumption,
    Quantity,
    affecting,
    claims,
)
from intentlang_ls.simulation.choices import (
    PathQueue,
    RequestPath,
    agents_on_the_way,
    along,
    is_route_open,
)
from intentlang_ls.simulation.close_calls import FULL_BUDGET, Budget, Clarity, draw_until_clear
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.estimates import statistics_of
from intentlang_ls.simulation.expectation_checks import ExpectationChecks, Mismatch, TooFewAnswers
from intentlang_ls.simulation.gaps import assumptions_of
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import calls_of
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import Cores, StoppedEarly, take_sample


def _time_to_answer(percent: int) -> Callable[[Sample], int | TooFewAnswers]:
    def figure(sample: Sample) -> int | TooFewAnswers:
        time = sample.time_to_answer(percent)
        return TooFewAnswers(sample.success_rate) if time is None else time

    return figure


# The figure that each key of an objective is compared with.
FIGURES: dict[str, Callable[[Sample], float | TooFewAnswers]] = {
    "min_success_rate": lambda sample: sample.success_rate,
    "min_full_rate": lambda sample: sample.full_rate,
    "max_p50": _time_to_answer(50),
    "max_p95": _time_to_answer(95),
    "max_p99": _time_to_answer(99),
    "max_mean_cost": lambda sample: dollars(sample.costs.mean),
}

# It makes the function that watches one sample grow, and may raise `StoppedEarly`.
Watcher = Callable[[], Callable[[Sample], None]]


class Decision(Enum):
    """What a judgement comes to."""

    HOLDS = auto()
    FAILS = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class PathResult:
    """The requests along one path. Its simulator's scenario is steered along it."""

    # The choices that were asked for, and those with the default of each further one.
    start: RequestPath
    path: RequestPath
    simulator: Simulator
    sample: Sample
    # The part of it that the scenario's own runs gave, without those for a close call.
    own_sample: Sample
    mismatches: list[Mismatch]
    assumptions: list[Assumption]
    # Whether it was stopped early, so that its figures are rough.
    is_dropped: bool
    clarity: Clarity

    @property
    def is_close_call(self) -> bool:
        """Whether the runs ended before the answer was clear."""
        return self.clarity is not Clarity.CLEAR

    @property
    def has_chance(self) -> bool:
        return _has_chance(self.simulator)

    @property
    def is_forecast(self) -> bool:
        """Whether it is shown as statistics, which one run becomes when it is a close call."""
        scenario = self.simulator.scenario
        return scenario.is_forecast or (bool(self.extra_runs) and scenario.trace is None)

    @property
    def extra_runs(self) -> int:
        """How many runs were drawn beyond the scenario's own."""
        return max(self.sample.runs - self.simulator.scenario.runs, 0)


@dataclass(frozen=True)
class Judgement:
    """Whether a scenario passes, and the evidence."""

    expected: Expectations
    # The keys that no assumption may affect, with what each measures.
    claims: dict[str, Quantity]
    # The first is the path that a request takes by default.
    results: list[PathResult]
    # The faults that had to fire and never did.
    missed_faults: list[Fault]
    assumptions: list[Assumption]
    # How many requests ended otherwise than the last of their run, where nothing judges those.
    overlooked_requests: int
    # The targets that `max_calls` allows some calls of, and that no request called.
    uncalled: list[Target]
    # Whether one draw from a profile has decided it.
    is_single_draw: bool

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        return [each for result in self.results for each in result.mismatches]

    @cached_property
    def undecided(self) -> dict[str, list[Assumption]]:
        """The keys that hold only as far as some assumptions do, with those."""
        failing = {each.key for each in self.mismatches if each.target is None}
        resting = {key: self._under(key) for key in self.claims if key not in failing}
        return {key: each for key, each in resting.items() if each}

    def _under(self, key: str) -> list[Assumption]:
        """Returns the assumptions that could break a claim. One of few requests must reach it."""
        quantity, statistic = self.claims[key], statistics_of(self.expected).get(key)
        found = affecting(quantity, self.assumptions, margin=inf)
        for result in self.results:
            estimate = result.sample.estimates.get(key)
            # A pin speaks only of the requests that were run, of which under half a one is none.
            margin = 0.5 / result.sample.requests if key in PINS else 0
            if estimate and statistic:
                margin = estimate.mean - statistic.target
            found += affecting(quantity, result.assumptions, max(margin, 0))
        return list(dict.fromkeys(found))

    @property
    def decision(self) -> Decision:
        if self.mismatches or self.missed_faults or any(x.is_dropped for x in self.results):
            return Decision.FAILS
        return Decision.UNDECIDED if self.undecided else Decision.HOLDS

    @property
    def own_samples(self) -> dict[RequestPath, Sample]:
        """The samples of the scenario's own runs, by the start of their path."""
        return {each.start: each.own_sample for each in self.results if not each.is_dropped}

    def plain_sample(self, simulator: Simulator) -> Sample | None:
        """Returns what `take_sample` gives for the judged simulator, if this has drawn just that.

        It has not where it left out placeholders, or kept to one route that a forecast would mix.
        """
        plan, scenario = simulator.plan, simulator.scenario
        has_open_route = any(is_route_open(x, plan, scenario) for x in plan.agents.values())
        is_steered = self.claims and scenario.mixes_routes and has_open_route
        if is_steered or self.results[0].simulator.plan.profile != plan.profile:
            return None
        return self.own_samples.get(())

    @cached_property
    def worst(self) -> PathResult:
        """The path to show: one that fails, with the fewest full answers, and then the slowest."""
        return min(
            self.results,
            key=lambda x: (not x.mismatches, x.sample.full_rate, -x.sample.times().percentile(95)),
        )


def judge(
    simulator: Simulator,
    expected: Expectations,
    progress: Progress,
    cores: Cores = None,
    watcher: Watcher | None = None,
    budget: Budget = FULL_BUDGET,
    drawn: Mapping[RequestPath, Sample] | None = None,
) -> Judgement:
    """Samples a scenario, and judges it against the expectations.

    A close call gets more runs, within the `budget`. `drawn` has the `own_samples` of an
    earlier judgement of the same, whose runs are not repeated. Raises `UserError` for an objective
    on cost without a profile.
    """
    require_profile_for_cost(expected, simulator.plan)
    profile = simulator.plan.profile
    plan = replace(simulator.plan, profile=profile and without_placeholders(profile))
    # A claim is judged on each route in turn. Without one, a forecast mixes them.
    has_claims = bool(claims(expected, simulator.scenario))
    steady = Simulator(plan, replace(simulator.scenario, keeps_to_first_route=has_claims))
    evidence = _Judge(steady, expected, progress, cores, watcher, budget, drawn or {})
    return evidence.judgement()


def require_profile_for_cost(expected: Expectations, plan: Plan) -> None:
    if expected.max_mean_cost is not None and plan.profile is None:
        raise expected.origin.child("max_mean_cost").error("needs a `profile` with prices")


@dataclass
class _Judge:
    """Gathers the evidence for one judgement."""

    simulator: Simulator
    expected: Expectations
    progress: Progress
    cores: Cores
    watcher: Watcher | None
    budget: Budget
    drawn: Mapping[RequestPath, Sample]

    def __post_init__(self) -> None:
        self._plan, self._scenario = self.simulator.plan, self.simulator.scenario
        self._claims = claims(self.expected, self._scenario)
        if self._is_within_worst_case():
            self._claims["max_calls"] &= ~Quantity.REPEATS
        self._paths = PathQueue(self._plan, self._scenario)

    def judgement(self) -> Judgement:
        results = list(self._each_path())
        first, samples = results[0], [each.sample for each in results]
        fired = {number for each in samples for number in each.fired}
        is_whole = not self._paths and not any(each.is_dropped for each in results)
        faults = enumerate(self._scenario.faults if is_whole else ())
        limits = (self.expected.max_calls or {}).items()
        uncalled = [
            target
            for target, most in limits
            if most and not any(calls_of(target, each.calls) for each in samples)
        ]
        assumptions = [
            *(each for result in results for each in result.assumptions),
            *self._untried_paths(len(results)),
            *self._untested_limits(uncalled, results),
        ]
        return Judgement(
            expected=self.expected,
            claims=self._claims,
            results=results,
            missed_faults=[x for number, x in faults if number not in fired and not x.may_miss],
            assumptions=list(dict.fromkeys(assumptions)),
            overlooked_requests=_overlooked(self.expected, first.sample),
            uncalled=uncalled,
            is_single_draw=_is_single_draw(first),
        )

    def _each_path(self) -> Iterator[PathResult]:
        """Yields the result of each path, within the limits. Only claims must hold on them all."""
        expected, extra_requests = self.expected, 0
        for _ in range(MAX_PATHS):
            result = self._along(self._paths.take(), expected)
            yield result
            extra_requests += result.sample.requests - self._scenario.expected_requests
            if not self._paths or extra_requests > MAX_EXTRA_REQUESTS:
                return
            expected = self.expected.only(self._claims)

    def _along(self, start: RequestPath, expected: Expectations) -> PathResult:
        simulator, is_dropped = Simulator(self._plan, along(self._scenario, start)), False
        try:
            watch = self.watcher() if self.watcher else None
            own = self.drawn.get(start) or take_sample(
                simulator, self.progress, expected, self.cores, watch
            )
        except StoppedEarly as stop:
            own, is_dropped = stop.sample, True
        sample, clarity = own, Clarity.CLEAR
        if not is_dropped and _has_chance(simulator) and not self._is_undecided(simulator, sample):
            objectives, used = expected.only(OBJECTIVES), partial(self._used_by, simulator)
            sample, clarity = draw_until_clear(
                simulator, sample, objectives, used, self.progress, self.cores, self.budget
            )
        path = self._paths.complete(start, sample.agents) if self._claims else start
        scenario = along(self._scenario, path)
        return PathResult(
            start,
            path,
            Simulator(self._plan, scenario),
            sample,
            own,
            mismatches_of(expected, sample),
            assumptions_of(self._plan, scenario, sample.footprint),
            is_dropped,
            clarity,
        )

    def _is_undecided(self, simulator: Simulator, sample: Sample) -> bool:
        """Returns whether all seems to hold, and yet no number of runs could make it pass."""
        if not self._claims or mismatches_of(self.expected, sample):
            return False
        used = self._used_by(simulator, sample)
        return any(affecting(quantity, used, margin=inf) for quantity in self._claims.values())

    def _used_by(self, simulator: Simulator, sample: Sample) -> list[Assumption]:
        path = PathQueue(self._plan, simulator.scenario).complete((), sample.agents)
        return assumptions_of(self._plan, along(simulator.scenario, path), sample.footprint)

    def _untried_paths(self, tried: int) -> Iterator[Assumption]:
        if self._paths:
            yield Assumption(
                kind="paths",
                statement=f"Only {tried} combinations of the open routes and conditions were "
                "tried, and the others are assumed to be no worse.",
                remedy="Settle some with `route` or `assume` in the scenario, or with `routes` in "
                "its profile.",
                affects=Quantity.EVERYTHING,
            )

    def _untested_limits(
        self, uncalled: list[Target], results: list[PathResult]
    ) -> Iterator[Assumption]:
        """Finds the limits on what a rare request may call, and no drawn request has."""
        starts = self._plan.entry_agents(self._scenario.require_subject())
        by_chance = [each.simulator for each in results if uncalled and each.has_chance]
        in_reach = {
            target
            for each in by_chance
            for name in agents_on_the_way(self._plan, each.scenario, starts)
            for target in self._plan.agents[name].targets()
        }
        for target in filter(in_reach.__contains__, uncalled):
            yield Assumption(
                kind="uncalled",
                targets=(str(target),),
                statement=f"No request that was drawn called {shorten(str(target))}, so a rarer "
                "one is assumed to keep to its `max_calls`.",
                remedy="Give the scenario a fault that leads to that call, or more `runs`.",
                affects=Quantity.REPEATS,
            )

    def _is_within_worst_case(self) -> bool:
        """Returns whether no failure can take the calls of skills past their `max_calls`."""
        limits = self.expected.max_calls
        if not limits or not RUNTIMES[self._scenario.runtime].is_calculable:
            return False
        bounds = max_calls(self._plan, self._scenario)[self._scenario.require_subject()]
        for target, limit in limits.items():
            most = bounds[target.name].in_all if target.name in bounds else 0
            if target.kind is not TargetKind.SKILL or most is None or most > limit:
                return False
        return True


def mismatches_of(expected: Expectations, sample: Sample) -> list[Mismatch]:
    wanted = (key for key in FIGURES if getattr(expected, key) is not None)
    figures: dict[str, object] = {key: FIGURES[key](sample) for key in wanted}
    return [*sample.mismatches.values(), *ExpectationChecks(expected).of_figures(figures)]


def _is_single_draw(result: PathResult) -> bool:
    has_profile = result.simulator.plan.profile is not None
    return result.sample.requests == 1 and has_profile and result.has_chance


def _overlooked(expected: Expectations, sample: Sample) -> int:
    """Counts the requests that ended otherwise than the last of their run, unless a key counts all.

    Where it is expected, another agent's answer or another error is another ending too.
    """
    counting = expected.outcomes, expected.min_success_rate, expected.min_full_rate
    if any(each is not None for each in counting):
        return 0
    if not sample.first_breach:
        if expected.served_by is not None:
            others = sample.requests - sample.served_by[expected.served_by]
            return max(others, sample.ended_differently)
        if expected.error is not None:
            return sample.requests - sample.errors[expected.error]
    return sample.ended_differently


def _has_chance(simulator: Simulator) -> bool:
    """Returns whether the seed matters. With only constant latencies and prices it does not."""
    endpoints = simulator.endpoints
    routers = (each for each in simulator.plan.agents.values() if each.is_router)
    return (
        replace(simulator.scenario, profile=None).has_chance
        or any(each.has_chance for each in endpoints.dependencies())
        or any(endpoints.turns(name).only is None for name in simulator.plan.agents)
        or any(len(endpoints.routes(each)) > 1 for each in routers)
        or any(
            each.varies for name in simulator.plan.agents for each in endpoints.items(name).values()
        )
    )
