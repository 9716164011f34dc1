"""Analyses a program that is being edited, under one runtime, for hovers and hints."""

from collections.abc import Mapping
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.behaviour import AgentBehaviour
from intentlang_ls.model.pipeline import layers, read_steps
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.bounds import Bounds
from intentlang_ls.simulation.analysis.skill_calls import (
    CallBound,
    calls_by_agent,
    in_sequence,
    max_calls,
)
from intentlang_ls.simulation.analysis.subjects import Analysis, analyze, bounds_of
from intentlang_ls.simulation.analysis.worst_case import WorstCase, worst_case
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.planner import build_plan


class MostCalls(NamedTuple):
    """The most calls of one skill, and a subject whose request can make them."""

    bound: CallBound
    subject: Subject


class _Rewritten(NamedTuple):
    """An agent under a runtime's rewrite. Its places go stale, so only its behaviour is read."""

    behaviour: AgentBehaviour
    bounds: Bounds | None


class LiveAnalysis:
    """Says what a runtime makes of a live program. An answer of None means that it cannot tell.

    A runtime that rewrites nothing needs no plan for an agent's behaviour or worst case. Those are
    read from the program, which remembers them between edits and tolerates half-written agents.
    """

    def __init__(self, program: Program, runtime: RuntimeName | None) -> None:
        self.program = program
        self._runtime = RUNTIMES[runtime or DEFAULT_RUNTIME]

    def behaviour(self, agent: Agent) -> AgentBehaviour | None:
        """Returns the agent as the runtime runs it, in the agent's environment."""
        if self._runtime.rewrite is None:
            return agent
        rewritten = self._rewritten(agent.name, agent.environment)
        return rewritten.behaviour if rewritten else None

    def worst_case(self, name: str, environment: Declaration | None = None) -> WorstCase | None:
        if not self._runtime.is_calculable:
            return None
        as_written = worst_case(self.program, name, environment)
        if self._runtime.rewrite is None:
            return as_written
        rewritten = self._rewritten(name, environment)
        return as_written._replace(bounds=rewritten.bounds) if rewritten else None

    def _rewritten(self, name: str, environment: Declaration | None) -> _Rewritten | None:
        """Plans one agent. The result is remembered, since hints ask for every agent in view."""

        def planned() -> _Rewritten | None:
            plan = self._plan_of([Subject("agent", name)], environment)
            if plan is None:
                return None
            scenario = Scenario(runtime=self._runtime.name)
            return _Rewritten(plan.agents[name], bounds_of(plan, scenario, Subject("agent", name)))

        return self.program.memo.get(("rewritten", self._runtime.name, name, environment), planned)

    def analysis(
        self, subject: Declaration, environment: Declaration | None = None
    ) -> Analysis | None:
        if self._runtime.is_calculable and (plan := self.plan(subject, environment)):
            return analyze(plan, Scenario(runtime=self._runtime.name))[0]
        return None

    def most_calls(self, skill: str, environment: Declaration | None = None) -> MostCalls | None:
        """Returns the worst case of a skill over all agents and pipelines, if any calls it."""
        program = self.program
        users = [each.name for each in program.referrers("skill", skill, by="agent")]
        names = sorted(reachable(users, lambda name: program.callers(name, environment)))
        agents: Mapping[str, AgentBehaviour] = {
            name: agent for name in names if (agent := program.agent(name, environment))
        }
        entries = {Subject("agent", name): [name] for name in agents}
        for pipeline in program.all("pipeline"):
            steps = [step.agent for step in read_steps(pipeline).values() if step.agent in agents]
            entries[Subject("pipeline", pipeline.name)] = steps
        if not self._runtime.is_calculable:
            return None
        if self._runtime.rewrite:
            plan = self._plan_of([each for each in entries if entries[each]], environment)
            calls = max_calls(plan, Scenario(runtime=self._runtime.name)) if plan else {}
        else:
            by_agent = calls_by_agent(agents, only=skill)
            calls = {
                subject: in_sequence(by_agent.get(name, {}) for name in starts)
                for subject, starts in entries.items()
            }
        found = (MostCalls(x[skill], subject) for subject, x in calls.items() if skill in x)
        return max(found, key=lambda each: each.bound, default=None)

    def step_names(self, pipeline: Declaration) -> list[list[str]]:
        """Returns a pipeline's steps in the layers in which the runtime runs them."""
        if self._runtime.rewrite and (plan := self.plan(pipeline)):
            return [[step.name for step in x] for x in plan.pipelines[pipeline.name].layers]
        return [[step.name for step in layer] for layer in layers(pipeline)]

    def plan(self, subject: Declaration, environment: Declaration | None = None) -> Plan | None:
        return self._plan_of([Subject(subject.kind, subject.name)], environment)

    def _plan_of(self, subjects: list[Subject], environment: Declaration | None) -> Plan | None:
        try:
            name, is_shallow = environment.name if environment else "", self._runtime.is_shallow
            written = build_plan(self.program, subjects, name, is_shallow=is_shallow)
        except UserError:  # The subject leads to an agent that is missing or has no model.
            return None
        return self._runtime.plan_from(written)
