"""Adds a figure up over an `on input` block, on its worst branches and for all its items."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, TypeVar

from intentlang_ls.model.behaviour import Loop, ScriptStatement, walk_script
from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.simulation.expressions import Variables
from intentlang_ls.simulation.loops import CountSource, LoopCounter

T = TypeVar("T")


class ScriptTotal(ABC, Generic[T]):
    """The most of one figure that a block can take. A subclass says how the figure adds up."""

    def __init__(self, counter: LoopCounter) -> None:
        self._counter = counter
        # Past this many, items are no longer told apart, so that nested loops take linear time.
        self._items_left = MAX_ITEMS

    @abstractmethod
    def of_action(self, statement: ScriptStatement) -> T:
        """Returns the figure of a `use`, a `delegate` or a `respond`."""

    @abstractmethod
    def in_sequence(self, parts: Iterable[T]) -> T: ...

    @abstractmethod
    def worst_of(self, choices: Iterable[T]) -> T: ...

    @abstractmethod
    def repeated(self, part: T, times: int | None) -> T:
        """Returns the figure of a loop's body for so many items, or for an unknown number."""

    def of(self, script: Iterable[ScriptStatement], variables: Variables | None = None) -> T:
        return self.in_sequence(self._of_statement(each, variables or {}) for each in script)

    def _of_statement(self, statement: ScriptStatement, variables: Variables) -> T:
        if statement.loop:
            return self._of_loop(statement.loop, statement, variables)
        if statement.bodies:
            return self.worst_of(self.of(body, variables) for body in statement.bodies)
        return self.of_action(statement)

    def _of_loop(self, loop: Loop, statement: ScriptStatement, variables: Variables) -> T:
        body, items = statement.bodies[0], self._counter.items(loop, variables)
        inner = (each.loop for each in walk_script(body, "for") if each.loop)
        is_item_read = any(token.text == loop.variable for each in inner for token in each.tokens)
        if is_item_read and 0 < len(items.values) <= self._items_left:
            self._items_left -= items.size
            return self.in_sequence(self.of(body, each) for each in items.scopes(loop, variables))
        once = self.of(body, {**variables, loop.variable: None})
        return self.repeated(once, None if items.source is CountSource.ASSUMED else items.size)
