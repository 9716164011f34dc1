"""Routines: the generators in which an agent's work is written. They need no SimPy.

A routine yields a number of milliseconds to wait, `BEGIN` before it starts anything, or another
routine to get that one's result. `clock.drive` runs it.
"""

from collections.abc import Generator
from typing import Any, TypeVar

from intentlang_ls.simulation.outcomes import Interruption

T = TypeVar("T")
Routine = Generator[Any, Any, T]
BEGIN = None


class Interrupted(Exception):
    """Is thrown into a routine that is stopped from outside, so that it closes what it opened."""

    def __init__(self, interruption: Interruption) -> None:
        self.interruption = interruption
