"""Puts each guard in its place in an attempt."""

from collections.abc import Sequence
from functools import partial

from intentlang_ls.scenario.errors import ALL_ERRORS, STALLS
from intentlang_ls.simulation import events
from intentlang_ls.simulation.endpoints import Endpoint
from intentlang_ls.simulation.engine.guarded.breakers import Breakers
from intentlang_ls.simulation.engine.guarded.feedback import use_with_feedback
from intentlang_ls.simulation.engine.guarded.remedies import REMEDIES, Remedies
from intentlang_ls.simulation.engine.invocation import Invocation, Invoke
from intentlang_ls.simulation.engine.routines import Routine
from intentlang_ls.simulation.engine.state import Chain
from intentlang_ls.simulation.outcomes import Failure
from intentlang_ls.simulation.plan import AgentPlan, Location


class GuardedInvocation(Invocation):
    """An invocation with classification, remedies, tool feedback and circuit breakers."""

    def __init__(self, chain: Chain, agent: AgentPlan, invoke: Invoke) -> None:
        super().__init__(chain, agent, invoke)
        self._breakers = Breakers(chain.run.plan.breakers, self.emit)
        self._remedies = Remedies(self)

    def usable_models(self) -> Sequence[Endpoint]:
        usable = []
        for model in self.models:
            if self._breakers.is_open(model.target):
                self.emit(events.ModelSkipped(model.target))
            else:
                usable.append(model)
        return usable

    def ask(self, model: Endpoint) -> Routine[Failure | None]:
        failure = yield from self._remedies.around(partial(super().ask, model))
        if failure is None or failure.error in STALLS:
            self._breakers.count_success(model.target)
            self._breakers.count_turn(model.target, failure.error if failure else "")
        elif failure.error not in REMEDIES:
            self._breakers.count_error(model.target, failure.error)
            self._breakers.require_one_of((each.target for each in self.models), model.target)
        return failure

    def call_skill(self, skill: str, location: Location) -> Routine[Failure | None]:
        target = self.run.endpoints.skill(skill).target
        failure = yield from super().call_skill(skill, location)
        if failure is None:
            self._breakers.count_success(target)
        elif failure.error not in REMEDIES:
            self._breakers.count_error(target, failure.error)
            self._breakers.require_one_of([target], target)
        return failure

    def use_skill(self, skill: str, location: Location) -> Routine[bool]:
        return use_with_feedback(self, skill, location)

    def may_retry(self, failure: Failure) -> bool:
        return ALL_ERRORS[failure.error].retryable

    def shortest_wait(self, failure: Failure) -> int:
        return failure.retry_after

    def resume_after(self, failure: Failure) -> None:
        self._remedies = Remedies(self)
        self.emit(events.RecoveryNoted(failure.error))
