"""Finds where AgentSpec's server would end a documented dry run otherwise, and why."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.progress import no_progress
from intentlang_ls.scenario.expectations import Expectations, Outcome
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation import events
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.expectation_checks import ExpectationChecks, Mismatch
from intentlang_ls.simulation.intervals import Z_OF_95_PERCENT, wilson_interval
from intentlang_ls.simulation.judgement import mismatches_of
from intentlang_ls.simulation.plan import Departure, DepartureKind, Plan
from intentlang_ls.simulation.results import RequestResult, RunResult
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import example_run, take_sample

# A forecast is drawn again only in part: enough to meet a few of the failures that matter.
_FEWEST_REQUESTS = 1000
_MOST_REQUESTS = 10_000
_FAILURES_TO_MEET = 3
_MOST_CAUSES = 2
_Z_OF_NO_DOUBT = 4

_TIMEOUTS = DepartureKind.TIMEOUT, DepartureKind.TOOL_TIMEOUT
_OTHER_CALLS = DepartureKind.DELEGATE_RULES, DepartureKind.BLOCK, DepartureKind.ENVIRONMENT
# What can explain each ending, from the likeliest.
_OF_A_FAILURE = (
    DepartureKind.FALLBACK,
    DepartureKind.RETRIES,
    *_OTHER_CALLS,
    DepartureKind.SKILL_REPLACED,
    DepartureKind.PROVIDER,
)
_OF_A_DEGRADED_ANSWER = (
    DepartureKind.TOKEN_BUDGET,
    DepartureKind.COMMAND,
    DepartureKind.EXECUTION,
    DepartureKind.CUT_ANSWER,
    DepartureKind.SKILL_ERROR_READ,
    DepartureKind.SKILL_REPLACED,
)
_OF_AN_ANSWER = (
    *_OTHER_CALLS,
    *_TIMEOUTS,
    DepartureKind.CLIENT_RETRIES,
    DepartureKind.VALIDATE,
    DepartureKind.PROVIDER,
    DepartureKind.STEP_ORDER,
)


class RequestContrast(NamedTuple):
    """A request that ends otherwise on AgentSpec, or breaks a limit only there."""

    documented: RequestResult
    actual: RequestResult
    # Whether the run has other requests.
    is_one_of_several: bool
    broken_limits: list[Mismatch]
    causes: list[Departure]

    @property
    def ends_alike(self) -> bool:
        return _ending(self.documented) == _ending(self.actual)


class SampleContrast(NamedTuple):
    """Requests that fare otherwise on AgentSpec."""

    actual: Sample
    has_other_shares: bool
    # The agents that answer only there.
    other_agents: list[str]
    broken_limits: list[Mismatch]
    causes: list[Departure]


def contrast_run(
    plan: Plan, scenario: Scenario, documented: RunResult, limits: Expectations
) -> RequestContrast | None:
    """Repeats a run on `plan`, which is AgentSpec's. The documented run has kept to `limits`."""
    simulator = Simulator(plan, replace(scenario, runtime=RuntimeName.AGENTSPEC))
    actual = simulator.trace(documented.seed, scenario.trace)
    pairs = list(zip(documented.requests, actual.requests, strict=False))
    differing = [pair for pair in pairs if _ending(pair[0]) != _ending(pair[1])]
    checks = ExpectationChecks(limits)
    broken = [*checks.of_run(actual), *(x for y in actual.requests for x in checks.of_request(y))]
    if not differing and not broken:
        return None
    ours, theirs = (differing or pairs)[0]
    if not any(each.request == theirs.number for each in actual.events):
        actual = simulator.trace(documented.seed, theirs.number)
    causes = _causes(theirs, actual.events)
    return RequestContrast(ours, theirs, len(documented.requests) > 1, broken[:1], causes)


def contrast_sample(
    plan: Plan, scenario: Scenario, documented: Sample, limits: Expectations
) -> SampleContrast | None:
    """Repeats the start of a forecast on `plan`, which is AgentSpec's."""
    shorter = _shortened(scenario, _requests_to_draw(limits))
    simulator = Simulator(plan, replace(shorter, runtime=RuntimeName.AGENTSPEC))
    actual = take_sample(simulator, no_progress, limits, cores=1)
    rates = (actual.full_rate, documented.full_rate), (actual.success_rate, documented.success_rate)
    has_other_shares = any(_is_clearly_other(*pair, actual.requests) for pair in rates)
    has_other_shares |= bool(actual.endless)
    other_agents = [name for name in actual.served_by if name not in documented.served_by]
    broken = mismatches_of(limits, actual)[:1]
    if not (has_other_shares or other_agents or broken):
        return None
    runs = [example_run(simulator, actual)]
    # Where AgentSpec does better, a request that the manual leaves unanswered shows why.
    missed = None if scenario.traffic else documented.first_unanswered
    if missed and actual.success_rate > documented.success_rate:
        runs.insert(0, simulator.trace(missed.seed, missed.number))
    requests = ((x, run) for run in runs for x in sorted(run.requests, key=_is_full))
    causes = next(filter(None, (_causes(x, run.events) for x, run in requests)), [])
    causes = causes or _ignored_strategies(plan, actual)
    # Without a departure, a slight difference is only the luck of a smaller sample.
    if (
        causes
        or broken
        or any(_is_clearly_other(*x, actual.requests, _Z_OF_NO_DOUBT) for x in rates)
    ):
        return SampleContrast(actual, has_other_shares, other_agents, broken, causes)
    return None


def _ignored_strategies(plan: Plan, sample: Sample) -> list[Departure]:
    """Returns a strategy that is passed over in an agent at which requests began to go wrong."""
    blamed = (plan.agents.get(cause.agent) for cause, _ in sample.causes.most_common())
    ignored = (x.departure(DepartureKind.FALLBACK, DepartureKind.RETRIES) for x in blamed if x)
    return list(filter(None, ignored))[:1]


def limits_kept(expected: Expectations, mismatches: Iterable[Mismatch]) -> Expectations:
    """Returns the expectations that set a least or a most, and that hold."""
    failing = {each.key for each in mismatches}
    keys = (x for x in given_keys(expected) if x.startswith(("min_", "max_")) and x not in failing)
    return expected.only(keys)


def _ending(request: RequestResult) -> object:
    answer = request.served_by, request.is_degraded
    return request.outcome, request.error, request.is_endless, answer


def _is_full(request: RequestResult) -> bool:
    return request.outcome is Outcome.SUCCESS and not request.is_degraded


def _is_clearly_other(
    drawn: float, known: float, requests: int, z: float = Z_OF_95_PERCENT
) -> bool:
    low, high = wilson_interval(drawn, requests, z)
    return drawn != known and not low <= known <= high


def _requests_to_draw(limits: Expectations) -> int:
    strictest = max(limits.min_full_rate or 0, limits.min_success_rate or 0)
    needed = _FAILURES_TO_MEET / max(1 - strictest, 1 / _MOST_REQUESTS)
    return min(max(ceil(needed), _FEWEST_REQUESTS), _MOST_REQUESTS)


def _shortened(scenario: Scenario, requests: int) -> Scenario:
    """Returns the scenario with about so many requests. Timed faults need their whole run."""
    per_run, traffic = max(scenario.expected_requests / scenario.runs, 1), scenario.traffic
    scenario = replace(scenario, runs=min(scenario.runs, ceil(requests / per_run)))
    is_timed = any(each.start or each.until or each.times for each in scenario.faults)
    if traffic and per_run > _MOST_REQUESTS and not is_timed:
        span = ceil(traffic.span * _MOST_REQUESTS / per_run)
        return replace(scenario, traffic=replace(traffic, span=span))
    return scenario


def _causes(request: RequestResult, trace: Sequence[events.Event]) -> list[Departure]:
    """Returns the departures in a request's trace that best explain how it ends."""
    met = list(_departures(each for each in trace if each.request == request.number))
    # Where a fault comes first, a model that is refused would have failed without it too.
    refused = [each for each in met if each.refusal == "invalid_request"]
    if refused and request.outcome is not Outcome.SUCCESS and not request.is_endless:
        return refused[-1:]
    kinds: tuple[DepartureKind, ...] = _OF_AN_ANSWER
    if request.is_endless:
        kinds = _TIMEOUTS
    elif request.outcome is Outcome.FAILURE:
        kinds = _OF_A_FAILURE
    elif request.is_degraded:
        kinds = _OF_A_DEGRADED_ANSWER
    first_of_kind = {each.kind: each for each in reversed(met)}
    found = [first_of_kind[kind] for kind in kinds if kind in first_of_kind]
    return found[: 1 if request.is_degraded else _MOST_CAUSES]


def _departures(trace: Iterable[events.Event]) -> Iterator[Departure]:
    for event in trace:
        match event.detail:
            case events.Departed(departure) | events.GaveUp(departure=Departure() as departure):
                yield departure
            case events.SdkRetryScheduled(location=location):
                yield Departure(DepartureKind.CLIENT_RETRIES, location)
