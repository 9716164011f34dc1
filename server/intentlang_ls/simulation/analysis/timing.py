"""Whether an attempt's calls fit its deadline when none of them hangs."""

from collections.abc import Iterable

from intentlang_ls.simulation.endpoints import Endpoint
from intentlang_ls.simulation.plan import AgentPlan


def slack_ms(agent: AgentPlan, calls_ms: int, *, then_begins_more: bool) -> int:
    """Returns what is left of the timeout, or less than 0. Nothing can begin at the deadline."""
    return agent.timeout.value - calls_ms - int(then_begins_more)


def outlast_own_timeout(tools: Iterable[Endpoint]) -> bool:
    return any(tool.timeout and tool.timeout.value < tool.latency for tool in tools)
