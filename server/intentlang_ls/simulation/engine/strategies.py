"""What `on_error` does: an agent's attempts, and what follows when they fail."""

from intentlang_ls.scenario.expectations import Outcome
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation import events
from intentlang_ls.simulation.engine.invocation import Invocation
from intentlang_ls.simulation.engine.routines import BEGIN, Interrupted, Routine
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.engine.state import AttemptFailed, Chain
from intentlang_ls.simulation.outcomes import Cause, Failure, Reply
from intentlang_ls.simulation.plan import DepartureKind


def invoke(chain: Chain, name: str, cause: Cause = None) -> Routine[Reply]:
    """Has an agent answer the request under its own strategy."""
    agent = chain.run.plan.agents[name]
    if name in chain.waiting:
        chain.emit(agent, events.Looped(cause))
        chain.request.note_failure(name, Target(TargetKind.AGENT, name), "loop")
        return Reply(Outcome.FAILURE, None, Failure("loop"))
    invocation = RUNTIMES[chain.run.scenario.runtime].invocation(chain, agent, invoke)
    chain.waiting.add(name)
    chain.run.agents.add(name)
    number, lasting = 1, chain.lasting
    reply = yield from _attempt(invocation, number, None)
    while (failure := reply.failure) and failure.error != "loop":
        if fallback := agent.falls_back_to:
            yield BEGIN
            chain.emit(agent, events.FellBack(failure.error))
            chain.fallbacks += 1
            reply = yield invoke(chain, fallback, agent.fallback.location)
            chain.fallbacks -= 1
            break
        has_retries_left = number <= agent.retries
        if not (has_retries_left and invocation.may_retry(failure)):
            ignored = agent.departure(DepartureKind.RETRIES, DepartureKind.FALLBACK)
            chain.emit(agent, events.GaveUp(failure.error, has_retries_left, ignored))
            break
        yield BEGIN
        yield _schedule_retry(invocation, number, failure)
        number += 1
        reply = yield from _attempt(invocation, number, failure)
    chain.waiting.remove(name)
    if reply.failure is None:
        # The agent's work is done, so a later call of the same target is no retry of it.
        chain.lasting = lasting
    # A stop-gap's own answer is degraded. So is its fallback's, where it stood in for another.
    if name in (chain.run.scenario.degraded or ()) and (failure is None or chain.fallbacks):
        reply.is_degraded = True
    return reply


def _attempt(invocation: Invocation, number: int, previous: Failure | None) -> Routine[Reply]:
    chain, agent = invocation.chain, invocation.agent
    if chain.run.is_interruptible:
        yield BEGIN
    chain.request.attempts += 1
    is_traced = chain.request.events is not None
    if is_traced:
        chain.open(agent, events.AttemptStarted(number))
    else:
        chain.request.count_events(2)
    if previous:
        invocation.resume_after(previous)
    try:
        reply = yield from invocation.attempt()
    except AttemptFailed as failed:
        reply = Reply(Outcome.FAILURE, None, failed.failure)
        chain.note_lasting(agent.name, failed.failure)
    except Interrupted as stop:
        if is_traced:
            chain.close(agent, events.AttemptEnded(number, stop.interruption, invocation.turn))
        raise
    if is_traced:
        chain.close(agent, events.AttemptEnded(number, reply, invocation.turn))
    return reply


def _schedule_retry(invocation: Invocation, retry: int, failure: Failure) -> int:
    """Announces a retry, and returns how long to wait before it."""
    run = invocation.run
    run.has_retried = True
    backoff = run.endpoints.backoff
    own_wait = backoff.wait(retry, run.providers.jitter() if backoff.jitter else 0)
    wait = max(own_wait, invocation.shortest_wait(failure))
    invocation.emit(events.RetryScheduled(retry, wait, failure.error, wait > own_wait))
    return wait
