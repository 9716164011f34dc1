"""The skills that an agent leads to, of those that are not known to be safe to repeat.

A set of skills is the bits of an integer, so that a long chain of agents stays cheap. The results
read only outlines, and so survive most edits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from intentlang_ls.model.idempotence import Idempotence
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration
from intentlang_ls.rules.overlays import strategy_environments

# More skills than this are counted, and not named.
_MOST_NAMED = 8


class Exposure(NamedTuple):
    """The skills that may be called: those marked `"false"`, and those that are not known."""

    unsafe: int = 0
    unknown: int = 0
    # The environments that may change it.
    environments: frozenset[Declaration] = frozenset()

    @property
    def is_empty(self) -> bool:
        return not (self.unsafe or self.unknown)

    @property
    def is_always_empty(self) -> bool:
        """Whether no environment can add a skill to it either."""
        return self.is_empty and not self.environments


@dataclass
class _Numbering:
    """Gives each skill its bit."""

    numbers: dict[str, int] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)

    def bit(self, skill: str) -> int:
        if skill not in self.numbers:
            self.numbers[skill] = len(self.names)
            self.names.append(skill)
        return 1 << self.numbers[skill]


def _numbering(program: Program) -> _Numbering:
    return program.memo.get(_Numbering, _Numbering)


def skill_names(program: Program, skills: int) -> list[str]:
    """Returns the names in a set of skills, sorted, or none where they are too many to list."""
    names = []
    while 0 < skills.bit_count() <= _MOST_NAMED:
        number = skills.bit_length() - 1
        names.append(_numbering(program).names[number])
        skills ^= 1 << number
    return sorted(names)


def joined(parts: Iterable[Exposure]) -> Exposure:
    unsafe, unknown, environments = Exposure()
    for part in parts:
        unsafe, unknown = unsafe | part.unsafe, unknown | part.unknown
        if not part.environments <= environments:
            environments = environments | part.environments if environments else part.environments
    return Exposure(unsafe, unknown, environments)


def exposure(program: Program, name: str, environment: Declaration | None = None) -> Exposure:
    """Returns what a request to this agent may call, by way of its fallback too."""
    if environment and environment not in (base := exposure(program, name)).environments:
        return base

    def successors(each: str) -> Iterable[str]:
        outline = program.outline(each, environment)
        names = outline.successors if outline else ()
        if environment is None:
            return names
        return [name for name in names if environment in exposure(program, name).environments]

    return program.memo.get_bottom_up(
        name,
        lambda each: ("exposure", each, environment),
        successors,
        lambda members: joined(_of_component(program, members, environment)),
    )


def attempt_exposure(program: Program, name: str, environment: Declaration | None) -> Exposure:
    """Returns what one attempt of this agent may call, by way of its delegates too."""
    if (outline := program.outline(name, environment)) is None:
        return Exposure()
    handed_over = (exposure(program, each, environment) for each in outline.hand_overs)
    return joined([*_of_skills(program, outline.skills), *handed_over])


def _of_component(
    program: Program, members: list[str], environment: Declaration | None
) -> Iterator[Exposure]:
    beyond: set[str] = set()
    for name in members:
        if outline := program.outline(name, environment):
            beyond.update(outline.successors)
            yield from _of_skills(program, outline.skills)
            yield Exposure(environments=frozenset(strategy_environments(program, name)))
    yield from (exposure(program, each, environment) for each in beyond.difference(members))


def _of_skills(program: Program, skills: Iterable[str]) -> Iterator[Exposure]:
    for skill in skills:
        match program.idempotence(skill):
            case Idempotence.UNSAFE:
                yield Exposure(unsafe=_numbering(program).bit(skill))
            case Idempotence.UNKNOWN:
                yield Exposure(unknown=_numbering(program).bit(skill))
