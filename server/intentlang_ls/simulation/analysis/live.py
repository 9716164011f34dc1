"""Analyses a program that is being edited, under one runtime, for hovers and hints."""

from intentlang_ls.common.errors import UserError
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.behaviour import AgentBehaviour
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario, Subject
from intentlang_ls.simulation.analysis.subjects import Analysis, analyze
from intentlang_ls.simulation.analysis.worst_case import WorstCase, worst_case
from intentlang_ls.simulation.engine.runtimes import RUNTIMES
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.planner import build_plan


class LiveAnalysis:
    """Says what a runtime makes of a live program. An answer of None means that it cannot tell.

    A runtime that rewrites nothing needs no plan for an agent's behaviour or worst case. Those are
    read from the program, which remembers them between edits and tolerates half-written agents.
    """

    def __init__(self, program: Program, runtime: RuntimeName) -> None:
        self.program = program
        self._runtime = RUNTIMES[runtime]

    def behaviour(self, agent: Agent) -> AgentBehaviour | None:
        """Returns the agent as the runtime runs it, in the agent's environment."""
        if self._runtime.rewrite is None:
            return agent
        plan = self._plan(agent.declaration, agent.environment)
        return plan.agents[agent.name] if plan else None

    def worst_case(self, name: str, environment: Declaration | None = None) -> WorstCase | None:
        if not self._runtime.is_calculable:
            return None
        as_written = worst_case(self.program, name, environment)
        if self._runtime.rewrite is None:
            return as_written
        agent = self.program.resolve("agent", name)
        analysis = self.analysis(agent, environment) if agent else None
        return as_written._replace(bounds=analysis.bounds) if analysis else None

    def analysis(
        self, subject: Declaration, environment: Declaration | None = None
    ) -> Analysis | None:
        if self._runtime.is_calculable and (plan := self._plan(subject, environment)):
            return analyze(plan, Scenario(runtime=self._runtime.name))[0]
        return None

    def _plan(self, subject: Declaration, environment: Declaration | None) -> Plan | None:
        subjects = [Subject(subject.kind, subject.name)]
        try:
            written = build_plan(self.program, subjects, environment.name if environment else "")
        except UserError:  # The subject leads to an agent that is missing or has no model.
            return None
        return self._runtime.plan_from(written)
