"""The simulator beside the least that SimPy needs for the same question."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import simpy

from benchmarks.measure import Row, medians, timed
from intentlang_ls.simulation.faults import Fault
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.sampling import Sample, traces
from intentlang_ls.simulation.scenario import Scenario
from tests.support.texts import HEADER, load, retries

_RUNS, _RETRIES, _FAILURE_RATE = 10_000, 3, 0.5


def _bare_loop() -> float:
    chance, successes = Random(0).random, 0

    def request(clock: simpy.Environment) -> Iterator[simpy.Event]:
        nonlocal successes
        for attempt in range(_RETRIES + 1):
            yield clock.timeout(1000)
            if chance() >= _FAILURE_RATE:
                successes += 1
                return
            if attempt < _RETRIES:
                yield clock.timeout(1000 * 2**attempt)

    for _ in range(_RUNS):
        clock = simpy.Environment()
        clock.process(request(clock))
        clock.run()
    return successes / _RUNS


def many_runs(folder: Path) -> Iterator[Row]:
    sources, files = load(HEADER + retries("a", _RETRIES))
    fault = Fault("agent:a", "unavailable", rate=_FAILURE_RATE)
    scenario = Scenario(agent="a", runs=_RUNS, faults=(fault,))
    plan = Plan(sources.project.programs_of(files["main.ias"])[0], scenario)

    def dry_runs() -> float:
        sample = Sample()
        for seed, trace in traces(plan, scenario, lambda done, total: None):
            sample.add(seed, trace)
        return sample.success_rate

    assert abs(dry_runs() - _bare_loop()) < 0.02
    times = medians(9, lambda: timed(dry_runs), lambda: timed(_bare_loop))
    yield Row("10,000 dry runs of a retrying agent, a bare SimPy loop", *times, 5)
