"""The simulator beside the least that SimPy needs for the same question."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import simpy

from benchmarks.measure import Row, medians, timed
from intentlang_ls.simulation.backoff import Backoff
from intentlang_ls.simulation.faults import Fault
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sampling import Sample, traces
from intentlang_ls.simulation.scenario import Scenario
from tests.support.texts import HEADER, load, retries

_RUNS, _RETRIES, _FAILURE_RATE = 10_000, 3, 0.5


def _bare_loop(jitter: float) -> float:
    chance, successes = Random(0).random, 0

    def request(clock: simpy.Environment) -> Iterator[simpy.Event]:
        nonlocal successes
        for attempt in range(_RETRIES + 1):
            yield clock.timeout(1000)
            if chance() >= _FAILURE_RATE:
                successes += 1
                return
            if attempt < _RETRIES:
                spread = jitter * (chance() * 2 - 1) if jitter else 0
                yield clock.timeout(1000 * 2**attempt * (1 + spread))

    for _ in range(_RUNS):
        clock = simpy.Environment()
        clock.process(request(clock))
        clock.run()
    return successes / _RUNS


def many_runs(folder: Path) -> Iterator[Row]:
    yield _row("10,000 dry runs of a retrying agent, a bare SimPy loop", jitter=0)
    yield _row("The same with jitter, so that no two runs that retry are alike", jitter=0.2)


def _row(title: str, jitter: float) -> Row:
    sources, files = load(HEADER + retries("a", _RETRIES))
    fault = Fault("agent:a", "unavailable", rate=_FAILURE_RATE)
    scenario = Scenario(agent="a", runs=_RUNS, faults=(fault,), backoff=Backoff(jitter=jitter))
    plan = Plan(sources.project.programs_of(files["main.ias"])[0], scenario)

    def dry_runs() -> float:
        sample = Sample()
        for seed, trace in traces(plan, scenario, lambda done, total: None):
            sample.add(seed, trace)
        return sample.success_rate

    assert abs(dry_runs() - _bare_loop(jitter)) < 0.02
    times = medians(9, lambda: timed(dry_runs), lambda: timed(lambda: _bare_loop(jitter)))
    return Row(title, *times, 5)
