"""Runs a scenario once: its requests one after another, or its traffic."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from random import Random

import simpy

from intentlang_ls.common.errors import UserError
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.limits import MAX_EVENTS
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.traffic import Traffic
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.engine.clock import OrderedClock, Process, drive
from intentlang_ls.simulation.engine.pipelines import PipelineRun
from intentlang_ls.simulation.engine.state import Chain, Request, Run
from intentlang_ls.simulation.engine.strategies import invoke
from intentlang_ls.simulation.events import Event, RequestAborted, RequestSent
from intentlang_ls.simulation.outcomes import Reply
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import RequestResult, RunResult

# It is told of each request as that ends, and may raise to stop the run.
Observer = Callable[[RequestResult], None]


def _unobserved(result: RequestResult) -> None:
    pass


class Simulator:
    """Runs one scenario on one plan, as often as it is asked to. A seed decides a run."""

    def __init__(self, plan: Plan, scenario: Scenario) -> None:
        self.plan = plan
        self.scenario = scenario
        self.endpoints = Endpoints(plan, scenario)

    def run(self, seed: int, observe: Observer = _unobserved) -> RunResult:
        """Runs without keeping any event."""
        return _LoadGenerator(
            Run(self.plan, self.scenario, self.endpoints, seed), observe
        ).send_all()

    def trace(
        self, seed: int, only: int | None = None, observe: Observer = _unobserved
    ) -> RunResult:
        """Runs and keeps the events. With `only`, the result is that of one request alone.

        Without it, requests are traced until they have made as many events as one may.
        """
        run = Run(self.plan, self.scenario, self.endpoints, seed)
        result = _LoadGenerator(run, observe, is_traced=True, only=only).send_all()
        if not result.requests:
            raise UserError(f"the run with seed {seed} sends no request {only}")
        return result


def simulate(plan: Plan, scenario: Scenario) -> RunResult:
    """Returns the traced run of the scenario's own seed."""
    one_run = replace(scenario, runs=1)
    return Simulator(plan, one_run).trace(scenario.seed, scenario.trace)


class _LoadGenerator:
    """Sends the requests of one run."""

    def __init__(
        self, run: Run, observe: Observer, *, is_traced: bool = False, only: int | None = None
    ) -> None:
        self._run = run
        self._observe = observe
        self._is_traced = is_traced
        self._only = only
        self._results: list[RequestResult] = []
        self._events: list[Event] = []

    def send_all(self) -> RunResult:
        run, traffic = self._run, self._run.scenario.traffic
        if run.scenario.pipeline or traffic:
            clock = OrderedClock() if run.scenario.pipeline else simpy.Environment()
            clock.process(self._arrivals(clock, traffic) if traffic else self._in_sequence(clock))
            clock.run()
        else:
            next(self._in_sequence(clock=None), None)
        return RunResult(
            run.seed,
            self._results,
            run.providers.fired,
            self._events,
            run.series,
            run.agents,
            run.has_retried,
        )

    def _in_sequence(self, clock: simpy.Environment | None) -> Process[None]:
        scenario = self._run.scenario
        for number in range(1, (self._only or scenario.requests) + 1):
            chain = self._new_chain(number)
            if scenario.requests > 1 and self._run.now != scenario.abort_at:
                chain.emit(None, RequestSent(scenario.requests))
            result = chain.request.result((yield from self._ask(clock, chain)))
            if self._only in (None, number):
                self._results.append(result)
            self._observe(result)
            if result.outcome is Outcome.ABORTED:
                chain.emit(None, RequestAborted())
                return

    def _arrivals(self, clock: simpy.Environment, traffic: Traffic) -> Process[None]:
        """Starts requests at the times of a Poisson process.

        The arrivals have a random stream of their own, so they are the same under every strategy.
        """
        gap, moment = Random(f"arrivals {self._run.seed}").expovariate, 0.0
        for number in count(1):
            moment += gap(traffic.per_second) * 1000
            if moment >= traffic.span or self._results:
                return
            yield clock.timeout(int(moment) - clock.now)
            self._run.now = int(moment)
            clock.process(self._overlapping(clock, self._new_chain(number)))

    def _overlapping(self, clock: simpy.Environment, chain: Chain) -> Process[None]:
        request, series = chain.request, self._run.series
        chain.emit(None, RequestSent(None))
        result = request.result((yield from self._ask(clock, chain)))
        assert series
        series.at(request.started).count(result.id, result.outcome, is_degraded=result.is_degraded)
        if request.number == self._only:
            self._results.append(result)
        self._observe(result)

    def _new_chain(self, number: int) -> Chain:
        is_traced = (
            self._is_traced and self._only in (None, number) and len(self._events) < MAX_EVENTS
        )
        return Chain(Request(self._run, number, self._events if is_traced else None))

    def _ask(self, clock: simpy.Environment | None, chain: Chain) -> Process[Reply]:
        run = self._run
        if run.scenario.pipeline:
            assert isinstance(clock, OrderedClock)
            return PipelineRun(
                clock, chain.request, run.plan.pipelines[run.scenario.pipeline]
            ).process()
        return drive(clock, run, invoke(chain, run.scenario.agent))
