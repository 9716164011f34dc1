"""Refuses the changes whose harm no scenario shows: a repeated payment, or a helpless fallback."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.idempotence import SAFE_MARK, Idempotence
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.stand_ins import shortfall
from intentlang_ls.simulation.analysis.skill_calls import (
    CallBound,
    SkillCalls,
    calls_by_agent,
    risen_calls,
)
from intentlang_ls.simulation.analysis.subjects import analyze

_ONCE = CallBound(calls=1)
_DOUBTS = {
    Idempotence.UNSAFE: "marked as not idempotent",
    Idempotence.UNKNOWN: "not known to be idempotent",
}


class Conduct(NamedTuple):
    """What an agent does in one environment, as values that outlive an edit."""

    fallback: str
    timeout: int
    calls: SkillCalls


class Safeguards:
    """Notes how some agents of a program act now, to compare them once they are changed.

    If none of them calls a skill more often, then none of their callers does either.
    """

    def __init__(self, program: Program, agents: Collection[str]) -> None:
        self._program = program
        # The empty name stands for the program without an environment.
        environments = ["", *program.names("environment")]
        self._before = {each: _conduct(program, agents, each) for each in environments}

    def check(self, gateways: Mapping[str, str], stop_gaps: Collection[str]) -> set[str]:
        """Raises `UserError` if the changed program does harm, and returns its new stop-gaps.

        `gateways` names the new gateway before each agent that has one. `stop_gaps` are the agents
        that the user has called degraded.
        """
        program, picked = self._program, set[str]()
        for environment, agents in self._before.items():
            gated = {gateways[name]: each for name, each in agents.items() if name in gateways}
            before = agents | gated
            for name, now in _conduct(program, before, environment).items():
                if now.fallback not in ("", before[name].fallback):
                    primary = next((key for key in gateways if gateways[key] == name), name)
                    _require_able(program, primary, now.fallback, stop_gaps)
                    picked.add(now.fallback)
                _require_safe(program, risen_calls(before[name].calls, now.calls))
                if now.timeout < before[name].timeout:
                    _require_no_more_repeats(program, name, environment)
        return picked.intersection(stop_gaps)


def require_no_new_weak_point(today: DryRun, changed: DryRun) -> None:
    """Refuses to give up a fallback without which some outage would leave requests unanswered."""
    agents = changed.plan.agents
    if all(
        each.falls_back_to == agents[name].falls_back_to
        for name, each in today.plan.agents.items()
        if each.falls_back_to and name in agents
    ):
        return
    before, after = (
        {x for each in analyze(run.plan, run.scenario) for x in each.single_points_of_failure}
        for run in (today, changed)
    )
    if gained := sorted(map(str, after - before)):
        raise UserError(f"it would make {gained[-1]} a single point of failure")


def _conduct(program: Program, names: Collection[str], environment: str) -> dict[str, Conduct]:
    agents = _in_reach(program, names, program.resolve("environment", environment))
    calls = calls_by_agent(agents)
    return {
        name: Conduct(agents[name].falls_back_to, agents[name].timeout.value, calls[name])
        for name in names
        if name in agents
    }


def _in_reach(
    program: Program, names: Iterable[str], environment: Declaration | None
) -> dict[str, Agent]:
    agents: dict[str, Agent] = {}
    for name in reachable(names, lambda name: agents[name].successors if name in agents else ()):
        if agent := program.agent(name, environment):
            agents[name] = agent
    return agents


def _require_able(program: Program, primary: str, backup: str, stop_gaps: Collection[str]) -> None:
    if backup not in stop_gaps and (lacking := shortfall(program, primary, backup)):
        raise UserError(
            f"{quoted(backup)} lacks {lacking} of {quoted(primary)}. "
            "If a stop-gap will do, name it in a scenario's `degraded`"
        )


def _require_safe(program: Program, skills: Iterable[str]) -> None:
    risks = [
        f"{quoted(each)} ({_DOUBTS[idempotence]})"
        for each in skills
        if (idempotence := program.idempotence(each) or Idempotence.UNKNOWN) in _DOUBTS
    ]
    if risks:
        raise UserError(
            f"a request could call {listed(risks, 'and')} more often. "
            f"Where a second call does no harm, mark the skill `{SAFE_MARK}`"
        )


def _require_no_more_repeats(program: Program, name: str, environment: str) -> None:
    """Refuses a shorter timeout around an unsafe skill that a failure repeats already.

    The most calls stay the same, but more requests would make them.
    """
    overlay = program.resolve("environment", environment)
    agent = program.agent(name, overlay)
    for skill in agent.called_skills if agent else ():
        if program.idempotence(skill) is Idempotence.UNSAFE:
            everyone = _in_reach(program, program.names("agent"), overlay)
            bounds = (each.get(skill, _ONCE) for each in calls_by_agent(everyone).values())
            if max(bounds) > _ONCE:
                _require_safe(program, [skill])
