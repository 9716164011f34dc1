"""A pipeline: layers of steps that run side by side."""

import simpy

from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.simulation import events
from intentlang_ls.simulation.engine.clock import Lane, OrderedClock, Process, drive
from intentlang_ls.simulation.engine.routines import BEGIN, Interrupted, Routine
from intentlang_ls.simulation.engine.state import Chain, Request
from intentlang_ls.simulation.engine.strategies import invoke
from intentlang_ls.simulation.outcomes import Interruption, Reply
from intentlang_ls.simulation.plan import PipelinePlan, StepPlan


class PipelineRun:
    """One request to a pipeline. The first failure cancels its layer and skips the rest."""

    def __init__(self, clock: OrderedClock, request: Request, pipeline: PipelinePlan) -> None:
        self._clock = clock
        self._request = request
        self._pipeline = pipeline
        self._running: list[simpy.Process] = []
        self._started: set[str] = set()
        self._failed: Reply | None = None
        self._is_degraded = False
        self._interruption = Interruption()

    def process(self) -> Process[Reply]:
        outcomes: set[Outcome] = set()
        for layer in self._pipeline.layers:
            if not self._failed and Outcome.ABORTED not in outcomes:
                lanes = (Lane(self._clock, rank, len(layer)) for rank in range(len(layer)))
                self._running = list(map(self._start, layer, lanes))
                yield self._clock.all_of(self._running)
                outcomes.update(reply.outcome for each in self._running if (reply := each.value))
            for step in layer:
                if step.name not in self._started:
                    agent = self._request.run.plan.agents[step.agent]
                    Chain(self._request, step.name).emit(
                        agent, events.StepSkipped(step, self._interruption)
                    )
        unfinished = (each for each in (Outcome.ABORTED, Outcome.INCOMPLETE) if each in outcomes)
        return self._failed or Reply(
            next(unfinished, Outcome.SUCCESS), is_degraded=self._is_degraded
        )

    def _start(self, step: StepPlan, lane: Lane) -> simpy.Process:
        return self._clock.process(
            drive(self._clock, self._request.run, self._step(step, lane), lane)
        )

    def _step(self, step: StepPlan, lane: Lane) -> Routine[Reply]:
        yield BEGIN
        self._started.add(step.name)
        chain, agent = Chain(self._request, step.name), self._request.run.plan.agents[step.agent]
        chain.open(agent, events.StepStarted(step))
        if step.departure:
            chain.emit(agent, events.Departed(step.departure))
        try:
            reply: Reply = yield invoke(chain, step.agent)
        except Interrupted as stop:
            chain.close(agent, events.StepEnded(step, stop.interruption))
            raise
        chain.close(agent, events.StepEnded(step, reply))
        self._is_degraded |= reply.is_degraded
        if reply.failure and not self._failed:
            self._failed, self._interruption = reply, Interruption(step)
            lane.cancel_now().callbacks.append(self._cancel)
        return reply

    def _cancel(self, _: simpy.Event) -> None:
        for process in self._running:
            if process.is_alive:
                process.interrupt(self._interruption)
