"""A pipeline: layers of steps that run side by side."""

import simpy

from intentlang_ls.common.text import quoted
from intentlang_ls.model.pipeline import Step
from intentlang_ls.simulation.clock import Moment, Process, drive
from intentlang_ls.simulation.plan import Pipeline
from intentlang_ls.simulation.state import BEGIN, Interrupted, Run, Strand, Work
from intentlang_ls.simulation.strategies import invoke
from intentlang_ls.simulation.trace import Kind, Reply


class PipelineRun:
    def __init__(self, clock: simpy.Environment, run: Run, pipeline: Pipeline) -> None:
        self._clock = clock
        self._run = run
        self._pipeline = pipeline
        self._running: list[simpy.Process] = []
        self._started: set[str] = set()
        self._failed: Reply | None = None
        self._stop = Interrupted("the user interrupted", "abort_at")

    def process(self) -> Process:
        outcomes: set[str] = set()
        for layer in self._pipeline.layers:
            if not self._failed and "aborted" not in outcomes:
                self._running = [
                    self._clock.process(
                        drive(self._clock, self._run, self._step(step), rank, len(layer))
                    )
                    for rank, step in enumerate(layer)
                ]
                yield self._clock.all_of(self._running)
                outcomes.update(reply.outcome for each in self._running if (reply := each.value))
            for step in layer:
                if step.name not in self._started:
                    reason = f"Step {quoted(step.name)} is skipped: {self._stop.why}"
                    strand = Strand(self._run, step.name)
                    strand.emit(step.agent, Kind.STEP_SKIPPED, reason, self._stop.cause)
        worst = next((each for each in ("aborted", "incomplete") if each in outcomes), "success")
        return self._failed or Reply(worst)

    def _step(self, step: Step) -> Work[Reply]:
        yield BEGIN
        self._started.add(step.name)
        strand, title = Strand(self._run, step.name), f"Step {quoted(step.name)}"
        span = self._pipeline.declaration.span(step.node)
        remark = " (its `when` is taken as true)" if step.node.last("when") else ""
        opened = strand.emit(step.agent, Kind.STEP_START, f"{title} starts{remark}", span)
        try:
            reply: Reply = yield invoke(strand, step.agent)
        except Interrupted as stop:
            reason = f"{title} is cancelled: {stop.why}"
            strand.emit(step.agent, Kind.STEP_END, reason, stop.cause, "", "interrupted", opened)
            raise
        error = reply.failure.error if reply.failure else ""
        ending = f"fails with {error}" if error else _ENDINGS[reply.outcome]
        strand.emit(step.agent, Kind.STEP_END, f"{title} {ending}", span, "", error, opened)
        if error and not self._failed:
            self._failed = reply
            self._stop = Interrupted(f"step {quoted(step.name)} failed", span)
            Moment(self._clock, 0, len(self._running)).callbacks.append(self._cancel)
        return reply

    def _cancel(self, _: simpy.Event) -> None:
        for process in self._running:
            if process.is_alive:
                process.interrupt(self._stop)


_ENDINGS = {"success": "succeeds", "incomplete": "ends incomplete, and the pipeline goes on"}
