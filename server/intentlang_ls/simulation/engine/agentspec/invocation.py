"""What AgentSpec's server does with a request that no attribute of a plan can say."""

from intentlang_ls.model.agentspec import TOKENS_RESERVED
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.targets import TargetKind
from intentlang_ls.simulation import events
from intentlang_ls.simulation.endpoints import Endpoint
from intentlang_ls.simulation.engine.invocation import Invocation, Invoke
from intentlang_ls.simulation.engine.routines import Routine
from intentlang_ls.simulation.engine.state import AttemptFailed, Chain
from intentlang_ls.simulation.outcomes import Cause, Failure, Reply
from intentlang_ls.simulation.plan import (
    AgentPlan,
    Departure,
    DepartureKind,
    Location,
    StatementPlan,
)

# Anthropic's client follows a `Retry-After` only below this.
_IGNORED_HINT_MS = 60_000
_BEFORE_A_CONVERSATION = (
    DepartureKind.BLOCK,
    DepartureKind.DELEGATE_RULES,
    DepartureKind.STRATEGY,
)


class _OutOfTokens(Exception):
    """Ends a conversation whose `token_budget` allows no further call."""


class AgentSpecInvocation(Invocation):
    """One agent at work on AgentSpec's server, which makes a single attempt."""

    def __init__(self, chain: Chain, agent: AgentPlan, invoke: Invoke) -> None:
        super().__init__(chain, agent, invoke)
        self._is_delegate = bool(chain.waiting)
        self._runs_block = not (self._is_delegate or chain.step) and agent.script is not None
        # The server gives a delegate no budget, nor a model that stands in for a skill.
        has_budget = agent.token_budget.is_written and not (self._is_delegate or self._runs_block)
        self._tokens_left = float(agent.token_budget.value) if has_budget else None
        self._is_degraded = False
        self._has_unread_error = False
        # How long its own calls have taken, which the manual's `timeout` would limit.
        self._worked_ms = 0

    def attempt(self) -> Routine[Reply]:
        self._depart(self.agent.departure(DepartureKind.ENVIRONMENT))
        script = self.agent.script
        reply = yield from self.follow() if script and self._runs_block else self.converse()
        reply.is_degraded |= self._is_degraded
        return reply

    def converse(self) -> Routine[Reply]:
        agent, self.turn = self.agent, 1
        for kind in _BEFORE_A_CONVERSATION:
            self._depart(agent.departure(kind))
        try:
            reply = yield from super().converse()
            # A model that has no turn left to read the error leaves an empty answer.
            if self._has_unread_error and self.turn < agent.max_turns.value:
                self.turn += 1
                self.emit(events.TurnFollowed(self.turn, has_results=True))
                if not (yield from self.ask_models()):
                    reply.outcome = Outcome.INCOMPLETE
        except _OutOfTokens:
            self._depart(Departure(DepartureKind.TOKEN_BUDGET, agent.token_budget.location))
            return Reply(Outcome.SUCCESS, agent.name, is_degraded=True)
        self._depart(agent.departure(DepartureKind.VALIDATE))
        return reply

    def hand_over(self, delegate: str, location: Location) -> Routine[Reply]:
        if delegate != self.agent.name:
            return super().hand_over(delegate, location)
        # A delegate's block is not run, so an agent that hands over to itself does not loop.
        self.emit(events.HandedOver(delegate, location))
        return self.converse()

    def ask(self, model: Endpoint) -> Routine[Failure | None]:
        if self._tokens_left is not None:
            if self._tokens_left < TOKENS_RESERVED:
                raise _OutOfTokens
            size = model.in_turn(self.turn, 1).size
            self._tokens_left -= size.input + size.output
        self._has_unread_error = False
        if self.turn == 1:
            self._depart(self.agent.departure(DepartureKind.PROVIDER, DepartureKind.MODEL_LIST))
        failure = yield from super().ask(model)
        if failure and failure.error == "max_output_tokens":
            self._depart(Departure(DepartureKind.CUT_ANSWER, self.agent.models.location))
            self._is_degraded = True
            return None
        return failure

    def call(self, endpoint: Endpoint, cause: Cause) -> Routine[Failure | None]:
        started = self.run.now
        failure = yield from super().call(endpoint, cause)
        self._note_timeouts(endpoint, self.run.now - started, bool(failure and failure.is_endless))
        if failure and failure.retry_after >= _IGNORED_HINT_MS:
            failure.retry_after = 0
        return failure

    def call_skill(self, skill: str, location: Location) -> Routine[Failure | None]:
        if self.run.endpoints.skill(skill).refusal:
            self._depart(self.run.plan.skill_departures[skill])
        failure = yield from super().call_skill(skill, location)
        if failure and failure.is_endless:
            raise AttemptFailed(failure)
        return failure

    def use_skill(self, skill: str, location: Location) -> Routine[bool]:
        if (yield from self.call_skill(skill, location)):
            self._depart(Departure(DepartureKind.SKILL_ERROR_READ, location, skill))
            self._is_degraded = self._has_unread_error = True
        return True

    def follow_use(self, statement: StatementPlan) -> Routine[None]:
        if (yield from self.call_skill(statement.name, statement.location)):
            self._depart(
                Departure(DepartureKind.SKILL_REPLACED, statement.location, statement.name)
            )
            self._is_degraded, self.turn = True, 1
            yield from self.ask_models()

    def _note_timeouts(self, endpoint: Endpoint, lasted_ms: int, is_endless: bool) -> None:
        """Tells of the timeout that, by the manual, would have ended this call."""
        before, self._worked_ms = self._worked_ms, self._worked_ms + lasted_ms
        is_skill = endpoint.target.kind is TargetKind.SKILL
        tool = self.run.plan.skill_departures.get(endpoint.target.name) if is_skill else None
        own = self.agent.departure(DepartureKind.TIMEOUT)
        if tool and tool.timeout_ms and (is_endless or lasted_ms > tool.timeout_ms):
            self._depart(tool)
        elif own and (is_endless or before <= own.timeout_ms < self._worked_ms):
            self._depart(own)

    def _depart(self, departure: Departure | None) -> None:
        if departure:
            self.emit(events.Departed(departure))
