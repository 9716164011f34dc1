"""Many runs of one scenario. Each is simulated, and none keeps its events."""

from collections.abc import Callable
from functools import partial
from math import ceil
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

from intentlang_ls.common.cores import usable_cores
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.estimates import FEWEST_BATCHES, Batches, merged, statistics_of
from intentlang_ls.simulation.expectation_checks import ExpectationChecks, Mismatch
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.results import RequestResult, RunResult
from intentlang_ls.simulation.sample import Breach, Sample

if TYPE_CHECKING:
    from intentlang_ls.common.parallel import Workers

# How many processes to use, or a pool that is running already. None stands for all cores.
Cores: TypeAlias = "int | Workers | None"

# The first runs show how long the rest will take, and whether other processes are worth it.
_TRIAL_S = 0.1
_WORTH_SHARING_S = 0.3
# Workers that have to import everything first need this many times as much work.
_SLOW_START = 5
_BATCH_S = 0.4
# A pool that is running already costs little, so the count of requests decides on it.
_REQUESTS_WORTH_SHARING = 1000
_REQUESTS_IN_A_BATCH = 2500
_REQUESTS_BETWEEN_REPORTS = 16


class StoppedEarly(Exception):
    """Ends a sample that can no longer pass, and carries it as far as it has come."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)  # A worker process pickles an exception by its arguments.
        self.sample = sample


def take_sample(
    simulator: Simulator,
    progress: Progress,
    expected: Expectations | None = None,
    cores: Cores = None,
    watch: Callable[[Sample], None] | None = None,
    *,
    may_be_empty: bool = False,
) -> Sample:
    """Simulates all of a scenario's runs, and returns their statistics.

    Run number i has the scenario's seed plus i. Any number of cores gives the same result. `watch`
    is shown the sample as it grows, and may raise `StoppedEarly`.
    """
    scenario, cores = simulator.scenario, cores or usable_cores()
    sampler = _Sampler(simulator, expected, progress, watch)
    seeds = range(scenario.seed, scenario.seed + scenario.runs)
    if isinstance(cores, int):
        sampler.add_on_cores(cores, seeds)
    elif len(seeds) > 1 and scenario.expected_requests >= _REQUESTS_WORTH_SHARING:
        runs_a_request = scenario.runs / scenario.expected_requests
        sampler.add_on(cores, seeds, int(_REQUESTS_IN_A_BATCH * runs_a_request))
    else:
        sampler.add_on_cores(1, seeds)
    if not sampler.sample.requests and not may_be_empty:
        raise UserError("with this seed the traffic sends no request; raise its rate or its time")
    return sampler.finish()


def _workers_for(cores: int, runs: int, work_s: float) -> "Workers | None":
    """Returns the processes to share these runs among, if that is quicker."""
    if cores == 1 or runs < 2 or work_s <= _WORTH_SHARING_S:
        return None
    from intentlang_ls.common import parallel  # Most samples are too small to need it.

    is_worth_it = parallel.starts_quickly() or work_s > _WORTH_SHARING_S * _SLOW_START
    return parallel.Workers(min(cores, runs)) if is_worth_it else None


def example_run(
    simulator: Simulator,
    sample: Sample,
    progress: Progress = no_progress,
    preferred: RequestId | None = None,
) -> RunResult:
    """Traces the first run with a breach, else the `preferred`, else a failed or degraded one."""
    scenario = simulator.scenario
    breached = sample.first_breach.request if sample.first_breach else None
    chosen = (
        breached
        or preferred
        or sample.first_unanswered
        or sample.first_degraded
        or RequestId(scenario.seed, 1)
    )
    return traced_run(simulator, chosen.seed, chosen.number if scenario.traffic else None, progress)


def first_request_that(
    holds: Callable[[RequestResult], bool], simulator: Simulator, runs: int, progress: Progress
) -> RequestId | None:
    """Simulates up to so many runs again, to find a request of which a sample keeps no example."""
    found: RequestId | None = None

    def observe(request: RequestResult) -> None:
        nonlocal found
        if found is None and holds(request):
            found = request.id

    for number in range(runs):
        progress(number, runs)
        simulator.run(simulator.scenario.seed + number, observe)
        if found:
            break
    return found


def traced_run(simulator: Simulator, seed: int, only: int | None, progress: Progress) -> RunResult:
    total = only or simulator.scenario.requests
    return simulator.trace(seed, only, lambda request: progress(min(request.number, total), total))


class _Sampler:
    """Adds runs to a sample, and notes how they breach the expectations."""

    def __init__(
        self,
        simulator: Simulator,
        expected: Expectations | None,
        progress: Progress,
        watch: Callable[[Sample], None] | None = None,
    ) -> None:
        self.sample = Sample(during={kind: Sample() for kind in simulator.endpoints.incidents})
        self._simulator = simulator
        self._expected = expected
        self._checks = ExpectationChecks(expected) if expected else None
        if self._checks and self._checks.has_only_figures:
            self._checks = None
        scenario, statistics = simulator.scenario, statistics_of(expected) if expected else {}
        self._runs = Batches(statistics)
        stretch = scenario.expected_requests / FEWEST_BATCHES
        self._stretches = Batches(statistics, stretch) if scenario.runs < FEWEST_BATCHES else None
        self._batches = [x for x in (self._runs, self._stretches) if x and statistics]
        self._progress = progress
        self._watch = watch
        self._seen = 0

    def add(self, seed: int) -> None:
        run = self._simulator.run(seed, self._observe)
        self.sample.add_run(run)
        for batches in self._batches:
            batches.close()
        if self._checks and run.requests:
            self._note(run.last, self._checks.of_run(run))

    def add_on_cores(self, cores: int, seeds: range) -> None:
        """Adds runs, and starts workers for them if the first ones show that to be quicker."""
        done, started = 0, perf_counter()
        while done < len(seeds) and perf_counter() - started < _TRIAL_S:
            self.add(seeds[done])
            done += 1
        rest, run_s = seeds[done:], (perf_counter() - started) / max(done, 1)
        if workers := _workers_for(cores, len(rest), len(rest) * run_s):
            with workers:
                self.add_on(workers, rest, int(_BATCH_S / run_s))
        else:
            for seed in rest:
                self.add(seed)

    def add_on(self, workers: "Workers", seeds: range, longest_batch: int) -> None:
        batch_size = max(min(longest_batch, ceil(len(seeds) / workers.count / 2)), 1)
        work = partial(
            _sample_batch, self._simulator.plan, self._simulator.scenario, self._expected
        )
        batches = (seeds[start : start + batch_size] for start in range(0, len(seeds), batch_size))
        for sample in workers.map(work, batches, self._report):
            self.sample.merge(sample)

    def finish(self) -> Sample:
        sample = self.sample
        sample.by_run = merged(sample.by_run, self._runs.estimates())
        if self._stretches:
            sample.by_stretch = merged(sample.by_stretch, self._stretches.estimates())
        return sample

    def _observe(self, request: RequestResult) -> None:
        self.sample.add_request(request)
        for batches in self._batches:
            batches.add(request)
        if self._checks:
            mismatches = self._checks.of_request(request)
            if self._simulator.scenario.traffic:
                mismatches += self._checks.of_run(RunResult(request.seed, [request], [], []))
            self._note(request, mismatches)
        if self._seen % _REQUESTS_BETWEEN_REPORTS == 0:
            self._report()
        self._seen += 1

    def _note(self, request: RequestResult, mismatches: list[Mismatch]) -> None:
        if mismatches:
            self.sample.add_breach(Breach(request.id, mismatches))

    def _report(self) -> None:
        total = self._simulator.scenario.expected_requests
        self._progress(min(self.sample.requests, total), total)
        if self._watch:
            self._watch(self.sample)


def _sample_batch(
    plan: Plan, scenario: Scenario, expected: Expectations | None, seeds: range
) -> Sample:
    sampler = _Sampler(Simulator(plan, scenario), expected, no_progress)
    for seed in seeds:
        sampler.add(seed)
    return sampler.finish()
