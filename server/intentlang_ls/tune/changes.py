"""The changes to a program that tuning tries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple


class Knob(StrEnum):
    """What can be changed about an agent."""

    ON_ERROR = auto()
    MAX_RETRIES = auto()
    FALLBACK = auto()
    TIMEOUT = auto()
    MODEL = auto()
    MODELS = auto()
    # A new agent in front of it, which falls back to the agent that the value names.
    GATEWAY = auto()


# A gateway has an `on_error` and a `fallback` of its own, and its callers are pointed at it.
_ATTRIBUTES_OF_A_GATEWAY = 3


class AttributeChange(NamedTuple):
    """One attribute's new value. A timeout is in milliseconds, and None removes the attribute."""

    agent: str
    knob: Knob
    value: str | int | tuple[str, ...] | None


@dataclass(frozen=True)
class ChangeSet:
    """Changes to different attributes, in the order in which they are written."""

    changes: tuple[AttributeChange, ...] = ()

    def plus(self, more: Iterable[AttributeChange]) -> "ChangeSet":
        """Returns these changes and `more`, which replace earlier ones to the same attributes."""
        merged = {(each.agent, each.knob): each for each in (*self.changes, *more)}
        order = list(Knob)
        return ChangeSet(
            tuple(sorted(merged.values(), key=lambda each: (order.index(each.knob), each.agent)))
        )

    def without(self, agent: str) -> "ChangeSet":
        return ChangeSet(tuple(each for each in self.changes if each.agent != agent))

    @property
    def size(self) -> int:
        """How many attributes it changes."""
        return sum(_ATTRIBUTES_OF_A_GATEWAY if each.knob is Knob.GATEWAY else 1 for each in self)

    @property
    def agents(self) -> set[str]:
        return {each.agent for each in self}

    def __iter__(self) -> Iterator[AttributeChange]:
        return iter(self.changes)
