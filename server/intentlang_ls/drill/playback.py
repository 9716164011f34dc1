"""One scenario as the stand-in plays it: the faults to act out, and the calls that it has seen."""

import threading
from dataclasses import dataclass, field
from math import inf
from time import monotonic

from intentlang_ls.drill.answers import USUAL_TEXT, answer_to
from intentlang_ls.drill.apis.dialect import Answer, ChatRequest
from intentlang_ls.drill.callers import Callers
from intentlang_ls.drill.program_facts import ProgramFacts
from intentlang_ls.drill.schema_instances import NoInstance
from intentlang_ls.model.provider_models import provider_lacks
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.engine.providers import Providers
from intentlang_ls.simulation.plan import AgentPlan, Plan
from intentlang_ls.simulation.steering import route_of

# A runtime may give a call up this long before or after an agent's `timeout`.
_GRACE_MS = 1500
_GRACE_SHARE = 0.1
# A runtime that retries without end is stopped here.
_MOST_CALLS = 1000
_MOST_REJECTIONS = 3


def grace_ms(timeout_ms: float) -> float:
    return timeout_ms * _GRACE_SHARE + _GRACE_MS


@dataclass
class ObservedCall:
    """A call that has reached the stand-in. Its error is settled once it is over."""

    provider: str
    model: str
    # The agents that may have made it.
    callers: list[AgentPlan]
    # The names of those that have certainly not.
    ruled_out: set[str]
    at_ms: int
    fault: Fault | None
    answer: Answer
    # Whether the provider is known not to have the model.
    is_refused: bool
    # An error class, "timeout" where the caller gave it up, or empty for an answer.
    error: str = ""
    is_over: threading.Event = field(default_factory=threading.Event)
    lasted_ms: int = 0

    @property
    def deadline_ms(self) -> float:
        """How soon the runtime must give it up, if no answer comes."""
        timeout = max((each.stated_timeout.value for each in self.callers), default=inf)
        return timeout + grace_ms(timeout)


class Playback:
    """The faults and the calls of one scenario. The stand-in's threads share it under a lock."""

    def __init__(
        self, plan: Plan, scenario: Scenario, callers: Callers, facts: ProgramFacts
    ) -> None:
        self._facts = facts
        self._scenario = scenario
        self._callers = callers
        self._endpoints = Endpoints(plan, scenario)
        self._providers = Providers(scenario, scenario.seed)
        self._lock = threading.RLock()
        self._started = monotonic()
        self.calls: list[ObservedCall] = []
        # Why some requests were not taken as calls.
        self.rejections: list[str] = []
        # The host of models, other than the three providers, that the runtime has called.
        self.stray_call: str | None = None
        # Why the scenario has turned out to be unplayable.
        self.obstacle: str | None = None

    @property
    def now_ms(self) -> int:
        return round((monotonic() - self._started) * 1000)

    @property
    def is_flooded(self) -> bool:
        return len(self.calls) >= _MOST_CALLS

    def begin(self, provider: str, request: ChatRequest) -> ObservedCall:
        callers = self._callers.of(request.model, request.system_prompt)
        ruled_out = self._callers.ruled_out(request.model, request.system_prompt)
        targets = [
            Target(TargetKind.MODEL, f"{provider}/{request.model}"),
            Target(TargetKind.PROVIDER, provider),
            *(alias for each in callers for alias in each.model_aliases),
        ]
        route = None
        if len(callers) == 1:
            targets.append(Target(TargetKind.AGENT, callers[0].name))
            if callers[0].is_router:  # A runtime that asks the model for the route gets this one.
                route = route_of(callers[0], self._scenario).value
        try:
            answer = answer_to(request, route, callers, self._facts.skills)
        except NoInstance:
            answer = Answer(USUAL_TEXT)
            self.obstacle = "the stand-in found no answer that fits the runtime's JSON Schema"
        with self._lock:
            # A runtime may give a call up without hanging up. Only a pipeline has two at once.
            for earlier in self._open_calls() if not self._scenario.pipeline else ():
                self.end(earlier, "timeout")
            fault = self._providers.fault_on(
                self._endpoints.hit_by(tuple(targets), latency=0), now=0
            )
            call = ObservedCall(
                provider,
                request.model,
                callers,
                ruled_out,
                self.now_ms,
                fault,
                answer,
                provider_lacks(provider, request.model, self._facts.models),
            )
            if not self.is_flooded:
                self.calls.append(call)
            return call

    def end(self, call: ObservedCall, error: str) -> None:
        with self._lock:
            if not call.is_over.is_set():
                call.error, call.lasted_ms = error, self.now_ms - call.at_ms
                call.is_over.set()

    def finish(self) -> None:
        """Ends each open call as given up, once the runtime has answered or was stopped."""
        with self._lock:
            for call in self._open_calls():
                self.end(call, "timeout")

    def note_rejection(self, problem: str) -> None:
        with self._lock:
            if problem not in self.rejections and len(self.rejections) < _MOST_REJECTIONS:
                self.rejections.append(problem)

    def overdue(self) -> ObservedCall | None:
        """Returns a hang that the runtime should have given up by now."""
        with self._lock:
            for call in self._open_calls():
                hangs = call.fault is not None and call.fault.effect.error == "timeout"
                if hangs and self.now_ms > call.at_ms + call.deadline_ms:
                    return call
        return None

    def _open_calls(self) -> list[ObservedCall]:
        return [each for each in self.calls if not each.is_over.is_set()]
