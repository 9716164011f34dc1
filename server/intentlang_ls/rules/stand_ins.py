"""Tells whether one agent can do the job of another, which a fallback must."""

from typing import NamedTuple

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.program import Program

_MOST_NAMED = 3


class Equipment(NamedTuple):
    """Some skills and guardrails, by name. It is false where there are none."""

    skills: list[str]
    guardrails: list[str]

    def __bool__(self) -> bool:
        return bool(self.skills or self.guardrails)

    def __str__(self) -> str:
        kinds = ("skill", self.skills), ("guardrail", self.guardrails)
        return " and ".join(_named(kind, names) for kind, names in kinds if names)


def equipment_of(program: Program, agent: Agent) -> Equipment:
    """Returns what an agent works with, its delegates' skills and guardrails included."""
    return _equipment(program, _team(program, agent.name))


def shortfall(program: Program, primary: str, backup: str) -> Equipment:
    """Returns what `primary` works with and `backup` lacks.

    An agent's job includes that of its delegates, and a backup may do it through its own. Neither
    one's fallbacks count. No environment can change any of this.
    """
    own = _team(program, backup)
    names = {each.name for each in own}
    needed = _equipment(program, [e for e in _team(program, primary) if e.name not in names])
    skills = _equipment(program, own).skills
    answerers = [each for each in own if not each.hand_overs]

    def filters_every_answer(guardrail: str) -> bool:
        is_in_front = any(guardrail in _guardrails(each) for each in own[:1])
        return is_in_front or (
            bool(answerers) and all(guardrail in _guardrails(each) for each in answerers)
        )

    return Equipment(
        [each for each in needed.skills if each not in skills],
        [each for each in needed.guardrails if not filters_every_answer(each)],
    )


def _team(program: Program, name: str) -> list[Agent]:
    """Returns an agent, and then all that it may hand a request over to."""

    def delegates(each: str) -> list[str]:
        agent = program.agent(each)
        return agent.hand_overs if agent else []

    return list(filter(None, map(program.agent, reachable([name], delegates))))


def _equipment(program: Program, agents: list[Agent]) -> Equipment:
    skills = dict.fromkeys(name for each in agents for name in _skills(each))
    guardrails = dict.fromkeys(name for each in agents for name in _guardrails(each))
    return Equipment(
        [each for each in skills if program.declares("skill", each)],
        [each for each in guardrails if program.declares("guardrail", each)],
    )


def _skills(agent: Agent) -> list[str]:
    """Returns the skills that its model may pick, or that its `on input` block really calls."""
    return [each.value for each in agent.skills] if agent.script is None else agent.called_skills


def _guardrails(agent: Agent) -> list[str]:
    return list(map(text_of, agent.declaration.node.all("guardrail")))


def _named(kind: str, names: list[str]) -> str:
    shown = list(map(quoted, names[:_MOST_NAMED]))
    if len(names) > _MOST_NAMED:
        shown.append(f"{len(names) - _MOST_NAMED:,} more")
    return f"the {kind}{'s' if len(names) > 1 else ''} {listed(shown, 'and')}"
