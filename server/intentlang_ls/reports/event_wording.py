"""The sentence, kind, cause and target of each event."""

from typing import NamedTuple, assert_never

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import code, counted, quoted
from intentlang_ls.model.agent import bare_model
from intentlang_ls.reports.departures import predicate
from intentlang_ls.scenario.breaker_limits import breaker_setting
from intentlang_ls.scenario.errors import ALL_ERRORS, STALLS
from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.faults import Fault
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation import events
from intentlang_ls.simulation.events import Event, RecoveryEnding, Remedy
from intentlang_ls.simulation.loops import CountSource
from intentlang_ls.simulation.outcomes import Cause, Interruption, Response
from intentlang_ls.simulation.plan import AgentPlan, Departure

_REMEDIES = {
    Remedy.COLLAPSE: "Collapses the staged context",
    Remedy.COMPACT: "Compacts the conversation",
    Remedy.DROP_OLDEST: "Drops the oldest rounds, which is lossy",
    Remedy.RAISE_CAP: "Raises the cap on output",
    Remedy.CONTINUE: "Continues from the cut, without a recap",
}
_DECISIONS = {
    True: "holds for this input",
    False: "does not hold for this input",
    None: "cannot be decided from the input, so it counts as false",
}


class Wording(NamedTuple):
    """An event as a report tells it."""

    kind: str
    reason: str
    cause: Cause = None
    # What is called, whom control passes to, or where an error came from.
    target: Target | None = None
    # An error, a stall, "incomplete", or "interrupted" for what was closed with no result.
    error: str = ""
    is_degraded: bool = False


def word(event: Event, *, is_cured: bool = False) -> Wording:
    """`is_cured` says of a retry that a later attempt gets past its error."""
    detail, agent = event.detail, event.agent
    if isinstance(detail, events.RequestDetail):
        return _of_request(detail, event.request)
    assert agent
    if isinstance(detail, events.AttemptDetail):
        return _of_attempt(detail, agent)
    if isinstance(detail, events.StrategyDetail):
        return _of_strategy(detail, agent, is_cured=is_cured)
    return _of_guard(detail, agent)


def _agent(name: str) -> Target:
    return Target(TargetKind.AGENT, name)


def _callee(target: Target) -> str:
    if target.kind is TargetKind.MODEL and not bare_model(target.name):
        return "model with no name"
    return (
        "compactor"
        if target.kind is TargetKind.COMPACTION
        else f"{target.kind} {quoted(target.name)}"
    )


def _why(interruption: Interruption) -> str:
    step = interruption.failed_step
    return f"step {quoted(step.name)} failed" if step else "the user interrupted"


def _of_request(detail: events.RequestDetail, request: int) -> Wording:
    match detail:
        case events.RequestSent(of):
            if of is None:
                return Wording("request", f"Request {request} arrives", "traffic")
            return Wording("request", f"Request {request} of {of}", "requests")
        case events.RequestAborted():
            return Wording(
                "abort",
                "The user interrupts: nothing is retried and nothing falls back",
                "abort_at",
            )
        case events.StepStarted(step):
            remark = " (its `when` is taken as true)" if step.has_condition else ""
            return Wording("step_start", f"Step {quoted(step.name)} starts{remark}", step.location)
        case events.StepSkipped(step, interruption):
            reason = f"Step {quoted(step.name)} is skipped: {_why(interruption)}"
            return Wording("step_skipped", reason, interruption.cause)
        case events.StepEnded():
            return _step_end(detail)
    assert_never(detail)


def _step_end(end: events.StepEnded) -> Wording:
    title, result, location = f"Step {quoted(end.step.name)}", end.result, end.step.location
    if isinstance(result, Interruption):
        return Wording(
            "step_end", f"{title} is cancelled: {_why(result)}", result.cause, error="interrupted"
        )
    if failure := result.failure:
        return Wording(
            "step_end", f"{title} fails with {failure.error}", location, error=failure.error
        )
    if result.outcome is Outcome.SUCCESS and result.is_degraded:
        return Wording("step_end", f"{title} gets a degraded answer", location, is_degraded=True)
    if result.outcome is Outcome.SUCCESS:
        return Wording("step_end", f"{title} succeeds", location)
    return Wording("step_end", f"{title} ends incomplete, and the pipeline goes on", location)


def _of_attempt(detail: events.AttemptDetail, agent: AgentPlan) -> Wording:
    match detail:
        case events.AttemptStarted(number):
            return Wording("attempt_start", f"{_attempt_title(number, agent)} begins")
        case events.AttemptEnded():
            return _attempt_end(detail, agent)
        case events.CallStarted(target, cause):
            return Wording("call_start", f"Calls the {_callee(target)}", cause, target)
        case events.CallEnded():
            return _call_end(detail)
        case events.NextModelTried(model):
            reason = f"Goes on to the next of its models, {quoted(model.name)}"
            return Wording("next_model", reason, agent.models.location)
        case events.TurnRepeated(stall, turn):
            reason = f"After {stall}: turn {turn} of {agent.max_turns.value}"
            return Wording("new_turn", reason, agent.max_turns.location)
        case events.TurnFollowed(turn, has_results):
            purpose = (
                "Gives the model its skills' results" if has_results else "Asks the model again"
            )
            reason = f"{purpose}: turn {turn} of {agent.max_turns.value}"
            return Wording("next_turn", reason, agent.max_turns.location)
        case events.SkillErrorRead(failure):
            reason = f"Carries on, and tells the model of {failure.error}"
            return Wording("feedback", reason, failure.cause, failure.target, failure.error)
        case events.SdkRetryScheduled(number, of, wait_ms, location):
            reason = f"The SDK waits {format_duration(wait_ms)} before its retry {number} of {of}"
            return Wording("sdk_retry", reason, location)
        case events.AnswerRejected(number):
            limit = agent.regenerations
            assert limit
            reason = f"A `validate` rule rejects the answer: regeneration {number} of {limit.value}"
            check = Target(TargetKind.OUTPUT, agent.name)
            return Wording("regenerate", reason, limit.location, check, "invalid_output")
        case events.BranchDecided():
            return Wording("branch", _decision(detail), detail.branch.location)
        case events.LoopEntered():
            return Wording("branch", _loop(detail), detail.location)
        case events.Responded(location):
            return Wording("respond", "Responds without calling a model", location)
        case events.Departed(departure):
            return Wording("departure", f"AgentSpec {predicate(departure)}", departure.location)
        case events.HandedOver(delegate, location):
            return Wording(
                "delegate", f"Hands over to {quoted(delegate)}", location, _agent(delegate)
            )
    assert_never(detail)


def _attempt_title(number: int, agent: AgentPlan) -> str:
    return f"Attempt {number} of {agent.retries + 1}" if agent.retries else "The attempt"


def _attempt_end(end: events.AttemptEnded, agent: AgentPlan) -> Wording:
    kind, title, result = "attempt_end", _attempt_title(end.number, agent), end.result
    if isinstance(result, Interruption):
        return Wording(kind, f"{title} stops: {_why(result)}", result.cause, error="interrupted")
    if failure := result.failure:
        remark = ", which is never retried and never falls back" if failure.error == "loop" else ""
        reason = f"{title} fails with {failure.error}{remark}"
        return Wording(kind, reason, failure.cause, failure.target, failure.error)
    if result.outcome is Outcome.SUCCESS:
        return Wording(kind, f"{title} succeeds")
    if end.turns >= agent.max_turns.value and result.served_by == agent.name:
        reason = f"{title} ends incomplete after {counted(end.turns, 'turn')}, which is no error"
        return Wording(kind, reason, agent.max_turns.location, error="incomplete")
    return Wording(kind, f"{title} ends incomplete", error="incomplete")


def _call_end(end: events.CallEnded) -> Wording:
    target, result, callee = end.target, end.result, _callee(end.target)
    if isinstance(result, Interruption):
        reason = f"The call of the {callee} is closed unanswered: {_why(result)}"
        return Wording("call_end", reason, result.cause, target, "interrupted")
    if timeout := end.cut_by:
        what = "hangs until" if result.error == "timeout" else "is cut off by"
        reason = f"The {callee} {what} the `timeout` of {format_duration(timeout.value)}"
        return Wording("call_end", reason, timeout.location, target, "timeout")
    if result.error == "timeout":
        reason = f"The {callee} hangs, and nothing ends the call"
        return Wording("call_end", reason, result.cause, target, "timeout")
    return Wording(
        "call_end", f"The {callee} {_response(result)}", result.cause, target, result.error
    )


def _response(response: Response) -> str:
    if response.is_refused:
        wait = (
            f", which admits the next in {format_duration(response.retry_after)}"
            if response.retry_after
            else ""
        )
        return f"fails with rate_limit: the call is refused by a `limit`{wait}"
    fault = response.cause if isinstance(response.cause, Fault) else None
    late = f", {format_duration(fault.delay)} late" if fault and fault.delay else ""
    if response.incident:
        late += ", during an incident"
    if not response.error:
        return f"answers{late}"
    if response.error in STALLS:
        return f"answers{late}, but gets no further ({response.error})"
    text = f"fails with {response.error}{late}"
    if fault and fault.message:
        text += f": {quoted(fault.message)}"
    if fault and fault.effect.is_guess:
        text += " (the message is not recognised, so its class is a guess)"
    return text


def _loop(entered: events.LoopEntered) -> str:
    collection, items = code(entered.loop.collection), counted(entered.items.size, "item")
    match entered.items.source:
        case CountSource.EVALUATED:
            return f"{collection} has {items}"
        case CountSource.SCENARIO:
            return f"{collection} has {items}, as the scenario says"
        case CountSource.PROFILE:
            return f"{collection} has {items}, by the profile"
        case CountSource.ASSUMED:
            return f"{collection} cannot be counted, and is taken to have {items}"


def _decision(decided: events.BranchDecided) -> str:
    if decided.branch.condition is None:
        return "Takes the `else` branch"
    condition = code(decided.branch.condition.text)
    if decided.is_assumed:
        return f"{condition} is assumed {'to' if decided.holds else 'not to'} hold"
    return f"{condition} {_DECISIONS[decided.holds]}"


def _of_strategy(detail: events.StrategyDetail, agent: AgentPlan, *, is_cured: bool) -> Wording:
    match detail:
        case events.RetryScheduled(number, wait_ms, error, is_servers_wait):
            reason = f"Waits {format_duration(wait_ms)} before retry {number} of {agent.retries}"
            if is_servers_wait:
                reason += ", as the server asked"
            elif is_cured and not ALL_ERRORS[error].retryable:
                reason += f", although {error} seldom passes by itself"
            elif not ALL_ERRORS[error].retryable:
                reason += f", which is futile: waiting does not cure {error}"
            return Wording("retry", reason, agent.max_retries.location)
        case events.FellBack(error):
            name, location = agent.fallback.value, agent.fallback.location
            return Wording(
                "fallback", f"Falls back to {quoted(name)}", location, _agent(name), error
            )
        case events.GaveUp(error, _, Departure() as ignored):
            reason = f"Gives up: AgentSpec {predicate(ignored)}"
            return Wording("give_up", reason, ignored.location, error=error)
        case events.GaveUp(error, is_refused):
            reason, cause = (
                (f"{error} is not retryable", "runtime") if is_refused else _no_retry_left(agent)
            )
            return Wording("give_up", f"Gives up: {reason}", cause, error=error)
        case events.Looped(cause):
            reason = (
                f"{quoted(agent.name)} is still waiting further up this chain, "
                "so the request has looped"
            )
            return Wording("loop", reason, cause, error="loop")
    assert_never(detail)


def _no_retry_left(agent: AgentPlan) -> tuple[str, Cause]:
    unused = ", and its `fallback` is ignored" if agent.fallback.value else ""
    if agent.retries:
        return f"`max_retries {agent.retries}` is used up{unused}", agent.max_retries.location
    if agent.departures:
        return "the error goes to the caller", agent.on_error.location
    if agent.on_error.value == "retry":
        reason = '`on_error` is "retry", but `max_retries` allows none'
    elif agent.on_error.is_written:
        reason = f"`on_error` is {quoted(agent.on_error.value)}"
    else:
        reason = "it has no `on_error`"
    return reason + unused, agent.on_error.location


def _of_guard(detail: events.GuardDetail, agent: AgentPlan) -> Wording:
    match detail:
        case events.ErrorWithheld(failure):
            return Wording(
                "withheld",
                f"Withholds {failure.error} to recover",
                "runtime",
                failure.target,
                failure.error,
            )
        case events.RemedyApplied(remedy, use, of):
            return Wording(
                "remedy", _REMEDIES[remedy] + (f" ({use} of {of})" if of > 1 else ""), "runtime"
            )
        case events.RecoveryEnded():
            return _recovery_end(detail)
        case events.RecoveryNoted(error):
            return Wording(
                "recovery_note",
                f"Starts with a note that the last attempt failed with {error}",
                "runtime",
            )
        case events.ToolErrorFedBack(failure, turn):
            reason = f"Tells the model of {failure.error}: turn {turn} of {agent.max_turns.value}"
            if turn is None:
                reason = f"No turn is left to tell the model of {failure.error}"
            return Wording(
                "feedback", reason, agent.max_turns.location, failure.target, failure.error
            )
        case events.BreakerOpened(target, error, count):
            where, setting = (
                ("", error) if error in STALLS else (f" for the {_callee(target)}", "same_error")
            )
            reason = f"The breaker opens{where}: {error} {count}× in a row"
            return Wording("breaker", reason, breaker_setting(setting), target, error)
        case events.ModelSkipped(model):
            reason = f"Skips the {_callee(model)}, whose breaker is open"
            return Wording("breaker", reason, breaker_setting("same_error"), model)
        case events.CompactionSkipped(failures):
            reason = f"Skips compaction, which has failed {failures}× in a row"
            compactor = Target(TargetKind.COMPACTION, agent.name)
            return Wording("breaker", reason, breaker_setting("failed_compactions"), compactor)
    assert_never(detail)


def _recovery_end(end: events.RecoveryEnded) -> Wording:
    error = end.withheld.error
    kind, reason = {
        RecoveryEnding.RECOVERED: ("recovered", f"Has recovered from {error}"),
        RecoveryEnding.REPLACED: (
            "recovery_interrupted",
            f"{end.new_error} takes the place of {error}",
        ),
        RecoveryEnding.CUT_SHORT: (
            "recovery_interrupted",
            f"The recovery from {error} is cut short",
        ),
        RecoveryEnding.SURFACED: ("surfaced", f"No remedy is left, so {error} surfaces"),
    }[end.ending]
    return Wording(kind, reason, "runtime", end.withheld.target, error)
