"""How many items each `for each` has, and who says so."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import code, shorten
from intentlang_ls.model.behaviour import Loop
from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.simulation.expressions import Variables, items_of

# The rules count loops too, and the server's first diagnostics must not wait for these.
if TYPE_CHECKING:
    from intentlang_ls.scenario.profile import Profile
    from intentlang_ls.scenario.scenario import Scenario

# For the text of each collection, its number of items.
ItemCounts = Mapping[str, int]


class CountSource(Enum):
    """What gives the count of a loop. The first of these that knows it wins."""

    SCENARIO = auto()
    # The collection itself: a literal, or an expression on the scenario's `input`.
    EVALUATED = auto()
    PROFILE = auto()
    # Nothing knows it, and a dry run takes one item.
    ASSUMED = auto()


class Items(NamedTuple):
    """The items of one loop."""

    size: int
    source: CountSource
    # Empty where only their number is known.
    values: tuple[Any, ...] = ()

    def scopes(self, loop: Loop, variables: Variables) -> Iterator[Variables]:
        """Yields the variables that the loop's body sees, for each item."""
        for value in self.values or repeat(None, self.size):
            yield {**variables, loop.variable: value}


@dataclass(frozen=True, slots=True)
class LoopCounter:
    """Counts the loops of one agent. Without arguments, it knows only the literal collections."""

    request: str | None = None
    stated: ItemCounts = field(default_factory=dict)
    profiled: ItemCounts = field(default_factory=dict)

    @classmethod
    def of(cls, scenario: "Scenario", profiled: ItemCounts) -> "LoopCounter":
        return cls(scenario.stated_input, scenario.items, profiled)

    def items(self, loop: Loop, variables: Variables) -> Items:
        """Returns a loop's items, given the variables of the loops around it."""
        values = items_of(loop.tokens, {"input": self.request, **variables})
        stated = self.stated.get(loop.collection)
        if values is not None and stated in (None, len(values)):
            return Items(len(values), CountSource.EVALUATED, tuple(values))
        if stated is not None:
            return Items(stated, CountSource.SCENARIO)
        if loop.collection in self.profiled:
            return Items(self.profiled[loop.collection], CountSource.PROFILE)
        return Items(1, CountSource.ASSUMED)


def most_items(agent: str, profile: "Profile | None") -> ItemCounts:
    """Returns the highest count that a profile gives each loop of an agent."""
    return {text: each.most for text, each in profile.items_of(agent).items()} if profile else {}


class TooManyItems(UserError):
    """The loops of one `on input` block have more items than a dry run goes through."""

    @classmethod
    def at(cls, loop: Loop) -> "TooManyItems":
        return cls(
            f"the loop over {code(shorten(loop.collection))} brings one `on input` block past the "
            f"limit of {MAX_ITEMS:,} items. Give a shorter `input`, or a lower count in `items`."
        )
