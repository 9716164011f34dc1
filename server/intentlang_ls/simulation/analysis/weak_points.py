"""The targets whose lasting failure, alone, fails a request on some route or branch.

A set of targets is the bits of an integer, so all of them are followed in one pass.
"""

from collections.abc import Container, Iterable
from functools import reduce
from itertools import accumulate, chain, takewhile
from operator import or_

from intentlang_ls.common.graphs import components
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import DEPENDENCIES, Target
from intentlang_ls.simulation.analysis.timing import SkillTime, outlast_own_timeout, slack_ms
from intentlang_ls.simulation.endpoints import Endpoints
from intentlang_ls.simulation.loops import LoopCounter, most_items
from intentlang_ls.simulation.plan import AgentPlan, Plan

_EVERY_TARGET = -1


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


class WeakPoints:
    """Finds the weak points of a plan: under `unavailable`, or with `hanging` under a hang."""

    def __init__(
        self,
        plan: Plan,
        scenario: Scenario,
        endpoints: Endpoints,
        stop_gaps: Container[str],
        *,
        hanging: bool,
    ) -> None:
        """`stop_gaps` are the agents whose answer after a fallback may be degraded."""
        self._scenario = scenario
        self._profile = plan.profile
        self._stop_gaps = stop_gaps
        self._endpoints = endpoints
        self._hanging = hanging
        used = {
            name: [each for each in agent.targets() if each.kind in DEPENDENCIES]
            for name, agent in plan.agents.items()
        }
        # A model that is spelt in two ways goes by the first spelling.
        self._targets = sorted(dict.fromkeys(chain.from_iterable(used.values())), key=str)
        self._numbers = {target: number for number, target in enumerate(self._targets)}
        self._reached: dict[str, int] = {}
        self._fails: dict[str, int] = {}
        # A loop is a failure that no fallback catches.
        self._loops: dict[str, int] = {}
        self._degrades: dict[str, int] = {}
        successors = {name: agent.successors for name, agent in plan.agents.items()}
        for members in components(plan.agents, successors.__getitem__):
            reached = _union(self._bit(target) for name in members for target in used[name])
            reached |= _union(self._reached.get(s, 0) for name in members for s in successors[name])
            self._reached.update(dict.fromkeys(members, reached))
            self._solve([plan.agents[name] for name in reversed(members)])

    def of(self, agents: Iterable[str]) -> list[Target]:
        """Returns the weak points of any of these agents, sorted."""
        return self._listed(_union(self._fails[name] & self._reached[name] for name in agents))

    def degrading(self, agents: list[str]) -> list[Target]:
        """Returns the other targets whose failure can leave only a stop-gap's answer, sorted."""
        degrades = _union(self._degrades[name] & self._reached[name] for name in agents)
        return self._listed(
            degrades & ~_union(self._fails[name] & self._reached[name] for name in agents)
        )

    def _listed(self, found: int) -> list[Target]:
        targets = []
        while found:
            number = found.bit_length() - 1
            targets.append(self._targets[number])
            found ^= 1 << number
        return targets[::-1]

    def _bit(self, target: Target) -> int:
        return 1 << self._numbers[target]

    def _solve(self, agents: list[AgentPlan]) -> None:
        """Finds the fixed point of one strongly connected component.

        Going round a cycle for ever is a loop, so this starts from every target and shrinks.
        """
        own = {agent.name: self._fails_own_work(agent) for agent in agents}
        for name in own:
            self._fails[name] = self._loops[name] = _EVERY_TARGET
            self._degrades[name] = 0
        changed = True
        while changed:
            changed = False
            for agent in agents:
                name, hand_overs = agent.name, agent.hand_overs
                fails = own[name] | _union(self._fails[each] for each in hand_overs)
                loops = _union(self._loops[each] for each in hand_overs)
                degrades = _union(self._degrades[each] for each in hand_overs)
                degrades |= self._survived(agent, spare=0)
                if agent.script is None:
                    loops &= ~own[name]
                    degrades &= ~own[name]
                if fallback := agent.falls_back_to:
                    is_stop_gap = fallback in self._stop_gaps
                    degrades |= fails & (_EVERY_TARGET if is_stop_gap else self._degrades[fallback])
                    loops |= fails & self._loops[fallback]
                    fails = loops | fails & self._fails[fallback]
                changed |= (fails, loops) != (self._fails[name], self._loops[name])
                changed |= bool(degrades & ~self._degrades[name])
                self._fails[name], self._loops[name] = fails, loops
                self._degrades[name] |= degrades

    def _fails_own_work(self, agent: AgentPlan) -> int:
        tools = list(map(self._endpoints.skill, agent.called_skills))
        models = self._endpoints.models(agent.name)
        if agent.script is None:
            turns = self._endpoints.turns(agent.name)
            skills_ms = turns.usual_skill_time([each.latency for each in tools])
            calls_ms = skills_ms + turns.usual_model_time(models[0].latency)
        else:
            counter = LoopCounter.of(self._scenario, most_items(agent.name, self._profile))
            calls_ms = SkillTime(counter, self._endpoints).of(agent.script)
        spare = slack_ms(agent, calls_ms, then_begins_more=bool(agent.hand_overs))
        if spare < 0 or outlast_own_timeout(tools):
            return _EVERY_TARGET
        fails = _union(self._bit(tool.target) for tool in tools) & ~self._survived(agent, spare)
        if models:
            # A hang uses up the deadline, so no further model is tried after it.
            time_of = self._endpoints.turns(agent.name).usual_model_time
            waits = () if self._hanging else accumulate(time_of(x.latency) for x in models[1:])
            in_time = models[: 1 + len(list(takewhile(lambda ms: ms <= spare, waits)))]
            shared = (each for each in models[0].targets if each.kind in DEPENDENCIES)
            fails |= _union(
                self._bit(each)
                for each in shared
                if all(each in model.targets for model in in_time)
            )
        return fails

    def _survived(self, agent: AgentPlan, spare: int) -> int:
        """Returns the skills that the agent answers without, with so much time to spare."""
        if not self._endpoints.turns(agent.name).reads_skill_errors:
            return 0
        return _union(
            self._bit(tool.target)
            for tool in map(self._endpoints.skill, agent.called_skills)
            if not self._hanging or (tool.timeout and tool.timeout.value - tool.latency <= spare)
        )
