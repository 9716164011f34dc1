"""Errors that the guarded runtime withholds while it tries their remedies."""

from collections import Counter
from collections.abc import Callable

from intentlang_ls.scenario.errors import STALLS
from intentlang_ls.simulation import events
from intentlang_ls.simulation.engine.invocation import Invocation
from intentlang_ls.simulation.engine.routines import BEGIN, Interrupted, Routine
from intentlang_ls.simulation.engine.state import AttemptFailed
from intentlang_ls.simulation.events import RecoveryEnding, Remedy
from intentlang_ls.simulation.outcomes import Failure

# For each error its remedies in order, with how often each may be used in one attempt.
REMEDIES = {
    "prompt_too_long": {Remedy.COLLAPSE: 1, Remedy.COMPACT: 1},
    "media_size": {Remedy.COMPACT: 1},
    "max_output_tokens": {Remedy.RAISE_CAP: 1, Remedy.CONTINUE: 3},
}
_LOSSY_COMPACTIONS = 3

Ask = Callable[[], Routine[Failure | None]]


class Remedies:
    """The remedies of one attempt."""

    def __init__(self, invocation: Invocation) -> None:
        self._invocation = invocation
        self._used: Counter[Remedy] = Counter()

    def around(self, ask: Ask) -> Routine[Failure | None]:
        """Makes a model call, and makes it again after each remedy."""
        result = yield from ask()
        while result and result.error in REMEDIES:
            withheld = result
            result = yield from self._withhold(withheld, ask)
            if result and result.error == withheld.error:
                break
        return result

    def _withhold(self, withheld: Failure, ask: Ask) -> Routine[Failure | None]:
        chain, agent = self._invocation.chain, self._invocation.agent

        def close(ending: RecoveryEnding, new_error: str = "") -> None:
            chain.close(agent, events.RecoveryEnded(withheld, ending, new_error))

        chain.open(agent, events.ErrorWithheld(withheld))
        result: Failure | None = withheld
        try:
            while (yield from self._apply_next(withheld.error)):
                result = yield from ask()
                if result is None or result.error in STALLS:
                    close(RecoveryEnding.RECOVERED)
                    return result
                if result.error != withheld.error:
                    close(RecoveryEnding.REPLACED, result.error)
                    return result
        except (AttemptFailed, Interrupted):
            close(RecoveryEnding.CUT_SHORT)
            raise
        close(RecoveryEnding.SURFACED)
        return result

    def _apply_next(self, error: str) -> Routine[bool]:
        """Applies the next remedy for an error. Returns whether one was left and has worked."""
        invocation, uses = self._invocation, REMEDIES[error]
        remedy = next((each for each in uses if self._used[each] < uses[each]), None)
        if remedy is None:
            return False
        self._used[remedy] += 1
        run = invocation.run
        failures = run.failed_compactions.get(invocation.agent.name, 0)
        if remedy is Remedy.COMPACT and failures >= run.plan.breakers.failed_compactions:
            invocation.emit(events.CompactionSkipped(failures))
            return False
        yield from self._begin(remedy, self._used[remedy], uses[remedy])
        return (yield from self._compact()) if remedy is Remedy.COMPACT else True

    def _begin(self, remedy: Remedy, use: int, of: int) -> Routine[None]:
        self._invocation.require_time()
        yield BEGIN
        self._invocation.emit(events.RemedyApplied(remedy, use, of))

    def _compact(self) -> Routine[bool]:
        invocation = self._invocation
        run, name = invocation.run, invocation.agent.name
        compactor = run.endpoints.compaction(name)
        failure = yield from invocation.call(compactor, "runtime")
        for number in range(1, _LOSSY_COMPACTIONS + 1):
            if failure is None or failure.error != "prompt_too_long":
                break
            yield from self._begin(Remedy.DROP_OLDEST, number, _LOSSY_COMPACTIONS)
            failure = yield from invocation.call(compactor, "runtime")
        run.failed_compactions[name] = run.failed_compactions.get(name, 0) + 1 if failure else 0
        if failure and failure.error == "timeout":
            raise AttemptFailed(failure)
        return failure is None
