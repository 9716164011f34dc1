"""The runtimes: whose behaviour a dry run models. Each is one `Runtime` in `RUNTIMES`.

A runtime departs from the manual in two ways. It rewrites the plan, where it ignores or overrides
an attribute, and the analysis then follows by itself. It supplies an `Invocation`, where it does
something that no attribute can say, and then only sampling tells what happens.
"""

from collections.abc import Callable
from dataclasses import dataclass

from intentlang_ls.scenario.scenario import RuntimeName
from intentlang_ls.simulation.engine.attempt import Invocation
from intentlang_ls.simulation.engine.guarded.invocation import GuardedInvocation
from intentlang_ls.simulation.plan import Plan


def _as_written(plan: Plan) -> Plan:
    return plan


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """What runs a program's agents. By default it does just what the manual says."""

    name: RuntimeName
    # What it is, for a reader who sees the runtimes side by side.
    description: str
    # A note for every report of a run under it.
    caveat: str | None = None
    # Turns the plan that is written into the plan that this runtime follows.
    rewrite: Callable[[Plan], Plan] = _as_written
    invocation: type[Invocation] = Invocation

    @property
    def is_calculable(self) -> bool:
        """Whether `analysis` holds for it, which knows the plan and the plain `Invocation` only."""
        return self.invocation is Invocation


RUNTIMES = {
    each.name: each
    for each in (
        Runtime(
            name=RuntimeName.DOCUMENTED,
            description="What IntentLang's manual promises: every error is retried or falls back, "
            "as the agent says.",
        ),
        Runtime(
            name=RuntimeName.GUARDED,
            description="The same, with the guards of a production harness: it retries only what "
            "can succeed, recovers from a full context, and has circuit breakers.",
            caveat="IntentLang does not promise the guarded runtime's classification, recovery or "
            "breakers.",
            invocation=GuardedInvocation,
        ),
    )
}
