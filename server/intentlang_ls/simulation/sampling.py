"""Many runs of one scenario. Each is simulated, and none keeps its events."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from intentlang_ls.common.cores import usable_cores
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.estimates import Batches, statistics_of
from intentlang_ls.simulation.expectation_checks import ExpectationChecks, Mismatch
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.results import RequestResult, RunResult
from intentlang_ls.simulation.sample import Breach, Sample

# The first runs show how long the rest will take, and whether other processes are worth starting.
_TRIAL_S = 0.2
_WORTH_SHARING_S = 1.5
_BATCH_S = 0.4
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
    cores: int | None = None,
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
    done, started = 0, monotonic()
    while done < len(seeds) and monotonic() - started < _TRIAL_S:
        sampler.add(seeds[done])
        done += 1
    rest, run_s = seeds[done:], (monotonic() - started) / max(done, 1)
    if min(cores, len(rest)) > 1 and len(rest) * run_s > _WORTH_SHARING_S:
        sampler.add_on_cores(rest, cores, batch_size=max(int(_BATCH_S / run_s), 1))
    else:
        for seed in rest:
            sampler.add(seed)
    if not sampler.sample.requests and not may_be_empty:
        raise UserError("with this seed the traffic sends no request; raise its rate or its time")
    return sampler.finish()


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
        has_statistics = expected and statistics_of(expected)
        self._batches = (
            Batches(expected, simulator.scenario) if expected and has_statistics else None
        )
        self._progress = progress
        self._watch = watch
        self._seen = 0

    def add(self, seed: int) -> None:
        run = self._simulator.run(seed, self._observe)
        self.sample.add_run(run)
        if self._batches:
            self._batches.close()
        if self._checks and run.requests:
            self._note(run.last, self._checks.of_run(run))

    def add_on_cores(self, seeds: range, cores: int, batch_size: int) -> None:
        from intentlang_ls.common.parallel import Workers  # Most samples are too small to need it.

        work = partial(
            _sample_batch, self._simulator.plan, self._simulator.scenario, self._expected
        )
        batches = (seeds[start : start + batch_size] for start in range(0, len(seeds), batch_size))
        with Workers(min(cores, len(seeds))) as workers:
            for sample in workers.map(work, batches, self._report):
                self.sample.merge(sample)

    def finish(self) -> Sample:
        if self._batches:
            self.sample.add_estimates(self._batches.estimates())
        return self.sample

    def _observe(self, request: RequestResult) -> None:
        self.sample.add_request(request)
        if self._batches:
            self._batches.add(request)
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
