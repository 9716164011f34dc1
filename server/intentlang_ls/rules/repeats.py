"""Keeps a fix from letting a request call a skill more often, unless that skill is safe."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from intentlang_ls.common.text import listed, quoted
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.idempotence import SAFE_MARK
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.exposure import Exposure, attempt_exposure, exposure, joined, skill_names
from intentlang_ls.rules.marks import mark_edit
from intentlang_ls.rules.rule import Fix


class Repeats(NamedTuple):
    """The skills that a change would call more often, and that are not known to be safe."""

    program: Program
    skills: Exposure

    @property
    def advice(self) -> str:
        """A sentence on why a fix is held back and which mark allows it, with a space before it."""
        if self.skills.is_empty:
            return ""
        return f" No fix adds calls of {self._names} without the mark `{SAFE_MARK}`."

    @property
    def _names(self) -> str:
        skills = self.skills.unsafe | self.skills.unknown
        names = [quoted(each) for each in skill_names(self.program, skills)]
        return listed(names, "and") if names else f"{skills.bit_count():,} skills"

    def allowed(self, fixes: Iterable[Fix]) -> Iterator[Fix]:
        """Yields the fixes as they are where they add no such call.

        Otherwise each also marks the skills as safe, and waits for the user to say so by picking
        it. A mark of `"false"` is never overruled.
        """
        if self.skills.is_empty:
            yield from fixes
            return
        names = skill_names(self.program, self.skills.unknown)
        marks = list(filter(None, (mark_edit(self.program, each, "true") for each in names)))
        if self.skills.unsafe or len(marks) < self.skills.unknown.bit_count():
            return
        for fix in fixes:
            title = f'{fix.title}, and mark {self._names} as safe to repeat: `idempotent "true"`'
            yield Fix(title, [*fix.edits, *marks], is_listed_only=True)


def repeats_of(
    program: Program, agent: Agent, *, runs_again: bool = False, backups: Iterable[str] = ()
) -> Repeats:
    """Returns what it risks to run an agent's work again, and to send it on to these backups.

    A change to the agent itself reaches every environment, and one to an override only its own.
    """
    names = list(backups)

    def added(environment: Declaration | None) -> Exposure:
        own = [attempt_exposure(program, agent.name, environment)] if runs_again else []
        return joined([*own, *(exposure(program, each, environment) for each in names)])

    skills = added(agent.environment)
    if agent.environment is None:
        skills = joined([skills, *map(added, skills.environments)])
    return Repeats(program, skills)


def repeats_of_setting(program: Program, agent: Agent, key: str, value: str) -> Repeats:
    """Returns what it risks to give an attribute of an agent this value."""
    environments = [] if agent.environment else program.environments_of(agent.name)
    variants = [agent, *(program.agent_of(agent.declaration, each) for each in environments)]
    if key == "fallback":
        is_used = any(each.on_error.value == "fallback" for each in variants)
        return repeats_of(program, agent, backups=[value] if is_used else [])
    if key == "max_retries":
        is_used = any(each.on_error.value == "retry" for each in variants)
        return repeats_of(program, agent, runs_again=is_used)
    if (key, value) == ("on_error", "fallback"):
        return repeats_of(program, agent, backups=(each.fallback.value for each in variants))
    has_retries = any(each.max_retries.value > 0 for each in variants)
    return repeats_of(
        program, agent, runs_again=(key, value) == ("on_error", "retry") and has_retries
    )
