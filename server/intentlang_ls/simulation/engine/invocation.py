"""An agent's attempts at one request, as the manual describes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.profile import Sdk
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation import events
from intentlang_ls.simulation.endpoints import Endpoint
from intentlang_ls.simulation.engine.routines import BEGIN, Interrupted, Routine
from intentlang_ls.simulation.engine.sdk import RETRIED_ERRORS, sdk_wait
from intentlang_ls.simulation.engine.state import AttemptFailed, Chain
from intentlang_ls.simulation.outcomes import Cause, Failure, Interruption, Reply, Response
from intentlang_ls.simulation.plan import AgentPlan, Located, Location, StatementPlan
from intentlang_ls.simulation.steering import is_canned, unfold
from intentlang_ls.simulation.turns import Skills, Turns

# Asks another agent on the same chain, for a reason.
Invoke = Callable[[Chain, str, Cause], Routine[Reply]]


@dataclass(slots=True, eq=False)
class _Call:
    """A call that has started, and how it will end unless it is interrupted."""

    endpoint: Endpoint
    response: Response
    duration: int
    # The timeout that ends it early.
    cut_by: Located[int] | None
    # The event of its start, where the request is traced.
    opening: events.Event | None


class Invocation:
    """One agent at work on one request, across its attempts.

    A runtime that departs from the manual overrides some of its methods.
    """

    def __init__(self, chain: Chain, agent: AgentPlan, invoke: Invoke) -> None:
        self.chain = chain
        self.run = chain.run
        self.agent = agent
        self.models = chain.run.endpoints.models(agent.name)
        self.turn = 1
        self._invoke = invoke
        # None where the runtime applies no timeout.
        self._deadline: int | None = None
        # How long the present turn takes, as a multiple of the model's latency.
        self._pace = 1.0
        # The calls that were made side by side, and whose results have not been taken yet.
        self._finished: list[_Call] = []

    def emit(self, detail: events.Detail) -> None:
        self.chain.emit(self.agent, detail)

    def attempt(self) -> Routine[Reply]:
        """Makes one attempt, or raises `AttemptFailed`."""
        agent = self.agent
        self._deadline = self.run.now + agent.timeout.value if agent.timeout else None
        self.turn = 1
        return self.converse() if agent.script is None else self.follow()

    def converse(self) -> Routine[Reply]:
        """Has the model answer, with its skills, its delegate and the checks of its answer."""
        agent = self.agent
        turns = self.run.endpoints.turns(agent.name)
        course = turns.only or self.chain.request.draw_course(agent.name, turns)
        # The skills that a scenario's fault has kept the answer from using.
        missed: set[str] = set()
        self._finished = []
        for skills in course.rounds:
            if not (yield from self._take_turn(turns, skills, missed)):
                return Reply(Outcome.INCOMPLETE, agent.name)
        self._pace = 1
        answered = yield from self.ask_models()
        if answered and agent.delegates:
            routes = self.run.endpoints.routes(agent)
            route = self.chain.request.draw_route(agent.name, routes, turns.reroutes)
            return (yield from self.hand_over(route.value, route.location))
        if answered and turns.parallel_skills and len(course.trailing) > 1:
            yield from self._call_side_by_side(course.trailing)
        for skill in course.trailing:
            answered = answered and (yield from self.use_skill(skill.value, skill.location))
        if answered and agent.regenerations:
            answered = yield from self._check_answer(agent.regenerations.value)
        outcome = Outcome.SUCCESS if answered else Outcome.INCOMPLETE
        return Reply(outcome, agent.name, is_degraded=bool(missed))

    def _take_turn(self, turns: Turns, skills: Skills, missed: set[str]) -> Routine[bool]:
        """Takes a turn before the last, with its skills. Returns False where the turns run out."""
        self._pace = turns.skill_turn_time
        if not (yield from self.ask_models()):
            return False
        if turns.parallel_skills and len(skills) > 1:
            yield from self._call_side_by_side(skills)
        for skill in skills:
            if turns.reads_skill_errors:
                yield from self._try_skill(skill, missed)
            elif not (yield from self.use_skill(skill.value, skill.location)):
                return False
        if self.turn >= self.agent.max_turns.value:
            return False
        self.require_time()
        self.turn += 1
        self.emit(events.TurnFollowed(self.turn, has_results=bool(skills)))
        return True

    def _try_skill(self, skill: Located[str], missed: set[str]) -> Routine[None]:
        """Calls a skill whose error goes back to the model.

        The logs count an answer after their own errors as full. They never saw a scenario's fault.
        """
        request = self.chain.request
        cause_so_far = request.first_failure
        failure = yield from self.call_skill(skill.value, skill.location)
        if failure is None:
            missed.discard(skill.value)
            return
        if self._time_left() == 0:
            raise AttemptFailed(failure)
        self.emit(events.SkillErrorRead(failure))
        endpoint = self.run.endpoints.skill(skill.value)
        if endpoint.refusal or _is_from_fault(failure, endpoint):
            missed.add(skill.value)
        else:
            request.first_failure = cause_so_far

    def ask_models(self) -> Routine[bool]:
        """Asks the models until one gets further. Returns False where the turns run out first."""
        while True:
            failure = None
            passed_over: tuple[Failure, ...] = ()
            for model in self.usable_models():
                if failure:
                    passed_over += (failure,)
                    self.require_time()
                    self.emit(events.NextModelTried(model.target))
                failure = yield from self.ask(model)
                if failure is None:
                    return True
                if failure.error == "timeout" or failure.error in STALLS:
                    break
            assert failure
            if failure.error not in STALLS:
                for each in passed_over:
                    self.chain.note_lasting(self.agent.name, each)
                raise AttemptFailed(failure)
            if self.turn >= self.agent.max_turns.value:
                return False
            self.turn += 1
            self.emit(events.TurnRepeated(failure.error, self.turn))

    def usable_models(self) -> Sequence[Endpoint]:
        """Returns the models to try in this turn, in order."""
        return self.models

    def ask(self, model: Endpoint) -> Routine[Failure | None]:
        """Asks one model for one turn, and returns its failure if it has one."""
        if self.turn > 1 or self._pace != 1:
            model = model.in_turn(self.turn, self._pace)
        if model.sdk:
            return self._call_through_sdk(model, model.sdk)
        return self.call(model, self.agent.models.location)

    def _call_through_sdk(self, model: Endpoint, sdk: Located[Sdk]) -> Routine[Failure | None]:
        """Makes a call and the SDK's own retries of it, all under the attempt's deadline."""
        request, most = self.chain.request, sdk.value.retries
        failure = yield from self.call(model, self.agent.models.location)
        for retry in range(1, most + 1):
            if failure is None or failure.error not in RETRIED_ERRORS:
                break
            self.require_time()
            number = request.calls[model.target.key]
            jitter = self.run.providers.sdk_jitter(model, request.number, number)
            wait = sdk_wait(sdk.value, retry, failure, jitter)
            yield BEGIN
            self.emit(events.SdkRetryScheduled(retry, most, wait, sdk.location))
            time_left = self._time_left()
            yield wait if time_left is None else min(wait, time_left)
            failure = yield from self.call(model, sdk.location)
        return failure

    def use_skill(self, skill: str, location: Location) -> Routine[bool]:
        """Uses a skill at the model's wish. Returns False where the turns run out meanwhile."""
        if failure := (yield from self.call_skill(skill, location)):
            raise AttemptFailed(failure)
        return True

    def call_skill(self, skill: str, location: Location) -> Routine[Failure | None]:
        endpoint = self.run.endpoints.skill(skill)
        for ready in self._finished:
            if ready.endpoint is endpoint:
                self._finished.remove(ready)
                return self._failure_of(ready)
        return (yield from self.call(endpoint, location))

    def _time_left(self) -> int | None:
        if self._deadline is None:
            return None
        return self._deadline - self.run.now if self._deadline > self.run.now else 0

    def require_time(self) -> None:
        """Fails the attempt if its deadline has come, since nothing begins at the deadline."""
        if self._deadline is not None and self.run.now >= self._deadline and self.agent.timeout:
            target = Target(TargetKind.AGENT, self.agent.name)
            raise AttemptFailed(self._failure("timeout", target, self.agent.timeout.location))

    def call(self, endpoint: Endpoint, cause: Cause) -> Routine[Failure | None]:
        """Makes one call under the attempt's deadline and the tool's own."""
        self.require_time()
        if self.run.is_interruptible:
            yield BEGIN
        call = self._start(endpoint, cause)
        try:
            yield call.duration
        except Interrupted as stop:
            self._end(call, stop.interruption)
            raise
        self._end(call)
        return self._failure_of(call) if call.cut_by or call.response.error else None

    def _call_side_by_side(self, skills: Skills) -> Routine[None]:
        """Makes the calls of these skills at once. `call_skill` then takes their results."""
        self.require_time()
        yield BEGIN
        started, endpoint_of = self.run.now, self.run.endpoints.skill
        self._finished = [self._start(endpoint_of(each.value), each.location) for each in skills]
        pending = sorted(self._finished, key=lambda each: each.duration)
        for number, call in enumerate(pending):
            try:
                yield started + call.duration - self.run.now
            except Interrupted as stop:
                for unfinished in pending[number:]:
                    self._end(unfinished, stop.interruption)
                raise
            self._end(call)

    def _start(self, endpoint: Endpoint, cause: Cause) -> _Call:
        request, opening = self.chain.request, None
        request.model_calls += endpoint.is_model
        if request.events is None:
            request.count_events(2)
        else:
            opening = self.chain.emit(self.agent, events.CallStarted(endpoint.target, cause))
        response = request.start_call(endpoint)
        timeout, time_left = self.agent.timeout, self._time_left()
        if endpoint.timeout and (time_left is None or endpoint.timeout.value < time_left):
            timeout, time_left = endpoint.timeout, endpoint.timeout.value
        if time_left is None:
            abort_at = self.run.scenario.abort_at
            # Only the user can end a hang. Otherwise the dry run stops waiting, and says so.
            if response.error == "timeout" and abort_at is not None:
                return _Call(endpoint, response, abort_at - self.run.now + 1, None, opening)
            return _Call(endpoint, response, response.latency, None, opening)
        if response.error == "timeout" or response.latency > time_left:
            return _Call(endpoint, response, time_left, timeout, opening)
        return _Call(endpoint, response, response.latency, None, opening)

    def _end(self, call: _Call, interruption: Interruption | None = None) -> None:
        is_cut = interruption is not None or call.cut_by is not None
        self.chain.request.end_call(self.agent.name, call.endpoint, call.response, is_cut=is_cut)
        if self.chain.lasting and not (is_cut or call.response.error):
            self.chain.note_answer(self.agent.name, call.endpoint)
        if call.opening is not None:
            target = call.endpoint.target
            ending = (
                events.CallEnded(target, call.response, call.cut_by)
                if interruption is None
                else events.CallEnded(target, interruption)
            )
            self.chain.close_beside(call.opening, self.agent, ending)

    def _failure_of(self, call: _Call) -> Failure | None:
        target, response = call.endpoint.target, call.response
        if call.cut_by is not None and response.error != "timeout":
            return self._failure("timeout", target, call.cut_by.location)
        if response.error:
            failure = self._failure(response.error, target, response.cause, response.retry_after)
            failure.is_endless = response.error == "timeout" and call.cut_by is None
            failure.is_lasting = response.is_lasting
            return failure
        return None

    def _failure(self, error: str, target: Target, cause: Cause, retry_after: int = 0) -> Failure:
        self.chain.request.note_failure(self.agent.name, target, error)
        return Failure(error, target, cause, retry_after)

    def hand_over(self, delegate: str, location: Location) -> Routine[Reply]:
        self.require_time()
        yield BEGIN
        self.emit(events.HandedOver(delegate, location))
        started = self.run.now
        reply: Reply = yield self._invoke(self.chain, delegate, location)
        if self._deadline is not None:
            self._deadline += self.run.now - started  # It stands still during a hand-over.
        if failure := reply.failure:
            raise AttemptFailed(replace(failure, target=None))
        return reply

    def _check_answer(self, most_regenerations: int) -> Routine[bool]:
        """Regenerates the answer until it is valid. Returns False where the turns run out first."""
        check, regenerations = self.run.endpoints.output(self.agent.name), 0
        while fault := self.run.providers.fault_on(check, self.run.now):
            failure = self._failure("invalid_output", check.target, fault, fault.retry_after)
            if regenerations == most_regenerations:
                raise AttemptFailed(failure)
            self.require_time()
            yield BEGIN
            regenerations += 1
            self.emit(events.AnswerRejected(regenerations))
            if not (yield from self.ask_models()):
                return False
        return True

    def follow(self) -> Routine[Reply]:
        """Runs an `on input` block.

        The answer is that of the last statement, and only a failure ends the block early.
        """
        reply = Reply(Outcome.SUCCESS, self.agent.name)
        actions = self.run.endpoints.steady_actions(self.agent)
        if actions is None:
            counts = self.run.endpoints.items(self.agent.name)
            drawn = self.run.providers.item_counts(counts, self.chain.request.number)
            actions = list(unfold(self.agent.script or (), self.run.scenario, drawn))
        if self.chain.fallbacks and self.run.scenario.degraded is None:
            reply.is_degraded = is_canned(actions)
        for action in actions:
            if not isinstance(action, StatementPlan):
                self.emit(action)
                continue
            reply.served_by = self.agent.name
            if action.kind == "respond":
                self.emit(events.Responded(action.location))
            elif action.kind == "delegate":
                delegated = yield from self.hand_over(action.name, action.location)
                reply.served_by = delegated.served_by
                reply.is_degraded |= delegated.is_degraded
                if delegated.outcome is not Outcome.SUCCESS:
                    reply.outcome = delegated.outcome
            else:
                yield from self.follow_use(action)
        return reply

    def follow_use(self, statement: StatementPlan) -> Routine[None]:
        """Runs a `use skill` of an `on input` block."""
        if failure := (yield from self.call_skill(statement.name, statement.location)):
            raise AttemptFailed(failure)

    def may_retry(self, failure: Failure) -> bool:
        """Returns whether the runtime lets the strategy retry this failure."""
        return True

    def shortest_wait(self, failure: Failure) -> int:
        """Returns the least that a retry after this failure waits, whatever the backoff."""
        return 0

    def resume_after(self, failure: Failure) -> None:
        """Prepares for the retry that starts after this failure."""


def _is_from_fault(failure: Failure, skill: Endpoint) -> bool:
    """Returns whether a fault gave this error, or a delay that the tool's timeout then cut off."""
    is_delayed = failure.error == "timeout" and any(fault.delay for _, fault in skill.faults)
    return isinstance(failure.cause, Fault) or is_delayed
