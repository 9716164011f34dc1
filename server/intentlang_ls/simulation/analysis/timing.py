"""Whether an attempt's calls fit its deadline when none of them hangs."""

from collections.abc import Iterable

from intentlang_ls.model.behaviour import ScriptStatement
from intentlang_ls.simulation.analysis.script_totals import ScriptTotal
from intentlang_ls.simulation.endpoints import Endpoint, Endpoints
from intentlang_ls.simulation.loops import LoopCounter
from intentlang_ls.simulation.plan import AgentPlan


def slack_ms(agent: AgentPlan, calls_ms: int, *, then_begins_more: bool) -> int:
    """Returns what is left of the timeout, or less than 0. Nothing can begin at the deadline."""
    assert agent.timeout, "nothing can be late without a timeout"
    return agent.timeout.value - calls_ms - int(then_begins_more)


def outlast_own_timeout(tools: Iterable[Endpoint]) -> bool:
    return any(tool.timeout and tool.timeout.value < tool.latency for tool in tools)


class SkillTime(ScriptTotal[int]):
    """How long a block's skills take at their usual latency. An uncounted loop has one item."""

    def __init__(self, counter: LoopCounter, endpoints: Endpoints) -> None:
        super().__init__(counter)
        self._endpoints = endpoints

    def of_action(self, statement: ScriptStatement) -> int:
        return self._endpoints.skill(statement.name).latency if statement.kind == "use" else 0

    def in_sequence(self, parts: Iterable[int]) -> int:
        return sum(parts)

    def worst_of(self, choices: Iterable[int]) -> int:
        return max(choices)

    def repeated(self, part: int, times: int | None) -> int:
        return part if times is None else part * times
