"""The runtimes: whose behaviour a dry run models. Each is one `Runtime` in `RUNTIMES`.

A runtime departs from the manual in two ways. It rewrites the plan where it ignores or overrides an
attribute, and the analysis then follows by itself. It supplies an `Invocation` where it does
something that no attribute can say.
"""

from collections.abc import Callable
from dataclasses import dataclass

from intentlang_ls.model.agentspec import COMMIT
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.engine.agentspec.invocation import AgentSpecInvocation
from intentlang_ls.simulation.engine.agentspec.rewrite import rewrite
from intentlang_ls.simulation.engine.guarded.invocation import GuardedInvocation
from intentlang_ls.simulation.engine.invocation import Invocation
from intentlang_ls.simulation.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """What runs a program's agents. By default it does just what the manual says."""

    name: RuntimeName
    # What it is, for a reader who sees the runtimes side by side.
    description: str
    # A note for every report of a run under it.
    caveat: str | None = None
    # Turns the plan that is written into the one that this runtime follows.
    rewrite: Callable[[Plan], Plan] | None = None
    # Whether its rewrite needs no more than the planner's shallow plan.
    is_shallow: bool = False
    invocation: type[Invocation] = Invocation
    # Whether `analysis/` is true of it.
    is_calculable: bool

    def plan_from(self, written: Plan) -> Plan:
        """Returns the plan that this runtime follows, without what it never reaches."""
        return self.rewrite(written).pruned() if self.rewrite else written


RUNTIMES = {
    each.name: each
    for each in (
        Runtime(
            name=RuntimeName.DOCUMENTED,
            description="What IntentLang's manual promises: every error is retried or falls back, "
            "as the agent says.",
            is_calculable=True,
        ),
        Runtime(
            name=RuntimeName.GUARDED,
            description="The same, with the guards of a production harness: it retries only what "
            "can succeed, recovers from a full context, and has circuit breakers.",
            caveat="IntentLang does not promise the guarded runtime's classification, recovery or "
            "breakers.",
            invocation=GuardedInvocation,
            is_calculable=False,
        ),
        Runtime(
            name=RuntimeName.AGENTSPEC,
            description=f"What AgentSpec's server does at commit {COMMIT}: one provider serves all "
            "agents, and no `on_error`, `fallback` or `timeout` has any effect.",
            rewrite=rewrite,
            is_shallow=True,
            invocation=AgentSpecInvocation,
            is_calculable=True,
        ),
    )
}
