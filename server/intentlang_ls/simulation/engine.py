"""One run of a scenario."""

import simpy

from intentlang_ls.simulation.clock import Process, drive
from intentlang_ls.simulation.luck import Luck
from intentlang_ls.simulation.pipelines import PipelineRun
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.scenario import Scenario
from intentlang_ls.simulation.state import Run, Strand
from intentlang_ls.simulation.strategies import invoke
from intentlang_ls.simulation.trace import Kind, Reply, Trace


def simulate(plan: Plan, scenario: Scenario, luck: Luck | None = None) -> Trace:
    run, clock = Run(plan, scenario, luck or Luck(scenario.seed)), simpy.Environment()
    outcomes: list[str] = []
    requests = clock.process(_send_requests(clock, run, outcomes))
    clock.run()
    assert isinstance(requests.value, Reply)
    outcome, served_by, failure = requests.value
    error = failure.error if failure else None
    counts = run.attempts, run.model_calls, run.now
    return Trace(outcome, error, served_by, *counts, outcomes, run.injector.fired, run.events)


def _send_requests(clock: simpy.Environment, run: Run, outcomes: list[str]) -> Process:
    scenario = run.scenario
    for number in range(1, scenario.requests + 1):
        strand = Strand(run)
        if scenario.requests > 1 and run.now != scenario.abort_at:
            strand.emit("", Kind.REQUEST, f"Request {number} of {scenario.requests}", "requests")
        if scenario.pipeline:
            reply = yield from PipelineRun(
                clock, run, run.plan.pipelines[scenario.pipeline]
            ).process()
        else:
            reply = yield from drive(clock, run, invoke(strand, scenario.agent))
        outcomes.append(reply.outcome)
        if reply.outcome == "aborted":
            reason = "The user interrupts: nothing is retried and nothing falls back"
            strand.emit("", Kind.ABORT, reason, "abort_at")
            break
    return reply
