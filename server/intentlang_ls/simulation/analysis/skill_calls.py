"""The most calls of each skill that one request can make.

An agent's model is taken to call each of its skills once for each answer that it writes, unless a
profile has it call one more often. Failure handling, loops and several callers raise the figure.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from intentlang_ls.common.graphs import components
from intentlang_ls.model.behaviour import AgentBehaviour, ScriptStatement
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.analysis.bounds import CEILING
from intentlang_ls.simulation.analysis.script_totals import ScriptTotal
from intentlang_ls.simulation.loops import LoopCounter, most_items

# Hovers word these figures, and the server's first diagnostics must not wait for the planner.
if TYPE_CHECKING:
    from intentlang_ls.scenario.scenario import Scenario, Subject
    from intentlang_ls.simulation.plan import Plan


class CallBound(NamedTuple):
    """The most calls of one skill in one request. A bound that compares as greater is worse."""

    # Whether a cycle of hand-overs and fallbacks leads to the skill.
    is_endless: bool = False
    # Whether `calls` is for each item of a loop that cannot be counted.
    is_per_item: bool = False
    calls: int = 0

    @property
    def in_all(self) -> int | None:
        """The bound for a whole request, or None where there is none."""
        return None if self.is_endless or self.is_per_item else self.calls


# By the skill's name. A skill that cannot be called is left out.
SkillCalls = Mapping[str, CallBound]

_ONCE = CallBound(calls=1)
_ENDLESS = CallBound(is_endless=True)


def max_calls(plan: "Plan", scenario: "Scenario") -> dict["Subject", SkillCalls]:
    """Returns the most calls of each skill, for each subject of the plan.

    This holds only under a runtime that `is_calculable`.
    """
    from intentlang_ls.simulation.turns import Turns  # It needs profiles, which hovers do not.

    def counter_of(name: str) -> LoopCounter:
        return LoopCounter.of(scenario, most_items(name, plan.profile))

    def per_answer(name: str) -> Mapping[str, int]:
        return Turns(plan.agents[name], plan.profile).most_calls

    if scenario.runtime is RuntimeName.AGENTSPEC:
        return _on_agentspec(plan, counter_of, per_answer)
    by_agent = calls_by_agent(plan.agents, counter_of, per_answer=per_answer)
    return {
        subject: in_sequence(by_agent[name] for name in plan.entry_agents(subject))
        for subject in plan.subjects
    }


def _on_agentspec(
    plan: "Plan",
    counter_of: Callable[[str], LoopCounter],
    per_answer: Callable[[str], Mapping[str, int]],
) -> dict["Subject", SkillCalls]:
    """Counts the calls where only the block of the agent that is asked is run."""
    without_blocks = {name: replace(each, script=None) for name, each in plan.agents.items()}
    talks = calls_by_agent(without_blocks, per_answer=per_answer)
    calls = {}
    for subject in plan.subjects:
        if subject.kind == "agent" and (script := plan.agents[subject.name].script):
            calls[subject] = _AgentCalls(counter_of(subject.name), talks, None).of(script)
        else:
            calls[subject] = in_sequence(talks[name] for name in plan.entry_agents(subject))
    return calls


def risen_calls(before: SkillCalls, after: SkillCalls) -> list[str]:
    """Returns the skills whose bound is higher afterwards, with those that were not called."""
    return sorted(skill for skill, bound in after.items() if bound > before.get(skill, CallBound()))


def calls_by_agent(
    agents: Mapping[str, AgentBehaviour],
    counter_of: Callable[[str], LoopCounter] = lambda name: LoopCounter(),
    only: str | None = None,
    per_answer: Callable[[str], Mapping[str, int]] = lambda name: {},
) -> dict[str, SkillCalls]:
    """Returns the most calls in a request to each agent, of all skills or `only` of one.

    An agent that is not among `agents` calls nothing. `per_answer` gives the most calls of an
    agent's skills for one answer, where those are known.
    """
    known: dict[str, SkillCalls] = {}

    def successors(name: str) -> list[str]:
        return [each for each in agents[name].successors if each in agents]

    for members in components(agents, successors):
        name, *others = members
        calls = [
            _AgentCalls(counter_of(each), known, only).of_agent(agents[each], per_answer(each))
            for each in members
        ]
        if others or name in successors(name):
            calls = [{skill: _ENDLESS for each in calls for skill in each}]
        known.update(dict.fromkeys(members, calls[0]))
    return known


def in_sequence(parts: Iterable[SkillCalls]) -> SkillCalls:
    return _combined(lambda first, second: min(first + second, CEILING), list(parts))


def _combined(combine: Callable[[int, int], int], parts: Sequence[SkillCalls]) -> SkillCalls:
    """Combines the counts of each skill. A single part is shared, so that a chain stays linear."""
    largest, *others = sorted(filter(None, parts), key=len, reverse=True) or [{}]
    total = dict(largest) if others else {}
    for part in others:
        for skill, bound in part.items():
            before = total.get(skill, CallBound())
            is_per_item = before.is_per_item or bound.is_per_item
            total[skill] = (
                _ENDLESS
                if before.is_endless or bound.is_endless
                else CallBound(False, is_per_item, combine(before.calls, bound.calls))
            )
    return total or largest


class _AgentCalls(ScriptTotal[SkillCalls]):
    """Counts the calls of one agent, given those of the agents that it leads to."""

    def __init__(
        self, counter: LoopCounter, known: Mapping[str, SkillCalls], only: str | None
    ) -> None:
        super().__init__(counter)
        self._known = known
        self._only = only

    def of_agent(self, agent: AgentBehaviour, per_answer: Mapping[str, int]) -> SkillCalls:
        if agent.script is not None:
            attempt = self.of(agent.script)
        elif agent.delegates:
            attempt = self.worst_of(self._known.get(name, {}) for name in agent.hand_overs)
        else:
            answer = in_sequence(
                self.repeated(self._one_call(skill), max(uses, per_answer.get(skill, 0)))
                for skill, uses in Counter(agent.called_skills).items()
            )
            attempt = self.repeated(answer, agent.most_regenerations + 1)
        fallback = self._known.get(agent.falls_back_to, {}) if agent.falls_back_to else {}
        return in_sequence([self.repeated(attempt, agent.retries + 1), fallback])

    def _one_call(self, skill: str) -> SkillCalls:
        return {skill: _ONCE} if self._only in (None, skill) else {}

    def of_action(self, statement: ScriptStatement) -> SkillCalls:
        if statement.kind == "delegate":
            return self._known.get(statement.name, {})
        return self._one_call(statement.name) if statement.kind == "use" else {}

    def in_sequence(self, parts: Iterable[SkillCalls]) -> SkillCalls:
        return in_sequence(parts)

    def worst_of(self, choices: Iterable[SkillCalls]) -> SkillCalls:
        return _combined(max, list(choices))

    def repeated(self, part: SkillCalls, times: int | None) -> SkillCalls:
        if times in (0, 1):
            return part if times else {}
        return {
            skill: bound
            if bound.is_endless
            else CallBound(
                False, bound.is_per_item or times is None, min(bound.calls * (times or 1), CEILING)
            )
            for skill, bound in part.items()
        }
