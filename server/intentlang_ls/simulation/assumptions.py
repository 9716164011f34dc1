"""Assumptions: what a dry run took for granted where it did not know, and what that can change.

`gaps/` finds them. An expectation that holds is undecided where one of them affects the quantity
that it measures, and nothing else in the judgement knows one kind of assumption from another.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.targets import Target


class Quantity(Flag):
    """What an expectation measures."""

    NOTHING = 0
    # Whether a request is answered, and by whom.
    ANSWERS = auto()
    # Whether an answer is full or degraded.
    FULLNESS = auto()
    TIME = auto()
    COST = auto()
    CALLS = auto()
    # The calls that retries and fallbacks add after a failure.
    REPEATS = auto()
    EVERYTHING = ANSWERS | FULLNESS | TIME | COST | CALLS | REPEATS


# The keys of `expect` that promise something of all requests.
OBJECTIVES = {
    "min_success_rate": Quantity.ANSWERS,
    "min_full_rate": Quantity.ANSWERS | Quantity.FULLNESS,
    "max_p50": Quantity.TIME,
    "max_p95": Quantity.TIME,
    "max_p99": Quantity.TIME,
    "max_mean_cost": Quantity.COST,
    "max_calls": Quantity.CALLS | Quantity.REPEATS,
}
# The keys that pin what happens in a run.
PINS = {
    "outcome": Quantity.ANSWERS,
    "error": Quantity.ANSWERS,
    "served_by": Quantity.ANSWERS,
    "outcomes": Quantity.ANSWERS,
    "attempts": Quantity.CALLS | Quantity.REPEATS,
    "model_calls": Quantity.CALLS | Quantity.REPEATS,
    "max_attempts": Quantity.CALLS | Quantity.REPEATS,
    "elapsed": Quantity.TIME,
    "max_elapsed": Quantity.TIME,
}


@dataclass(frozen=True, kw_only=True)
class Assumption:
    """One gap in what is known, and the value that fills it."""

    # A public name for the kind of gap, such as "latency".
    kind: str
    # What it is about, such as "model:gpt-4o".
    targets: tuple[str, ...] = ()
    # Whole sentences: what was assumed, and what to write where so that it is known.
    statement: str
    remedy: str
    # What may be worse than the dry run shows. It is nothing where the worst case was assumed.
    affects: Quantity
    # Where it can change only a few requests: their share of all, for each of those quantities.
    reach: Mapping[Quantity, float] = field(default_factory=dict, compare=False)

    def reach_on(self, quantity: Quantity) -> float:
        return max((share for each, share in self.reach.items() if each & quantity), default=0)


class LastingError(NamedTuple):
    """An error of a profile that no retry really cures, though each call draws it anew."""

    target: Target
    error: str


@dataclass(frozen=True)
class Footprint:
    """What some requests have touched, which decides the assumptions that they used."""

    agents: Collection[str]
    # The keys of the targets that were called.
    calls: Collection[str]
    # What would have been charged, if it had a price.
    unpriced: Collection[Target]
    has_retried: bool
    # The share of the requests that waited for each target for longer than the logs ever did.
    past_cut: Mapping[Target, float] = field(default_factory=dict)
    # For each kind of incident that traffic met too seldom, the share of requests it would change.
    undrawn: Mapping[IncidentKind, Mapping[Quantity, float]] = field(default_factory=dict)
    # The share of the requests that were answered after a retry got past each lasting error.
    redrawn: Mapping[LastingError, float] = field(default_factory=dict)


def claims(expected: Expectations, scenario: Scenario) -> dict[str, Quantity]:
    """Returns the expected keys that say something of the real world, with what each measures.

    A pin does so only of many requests under a profile. Otherwise it describes a dry run.
    """
    is_forecast = scenario.profile and scenario.expected_requests > 1
    measures = OBJECTIVES | PINS if is_forecast else OBJECTIVES
    return {key: measures[key] for key in given_keys(expected) if key in measures}


def affecting(
    quantity: Quantity, assumptions: Iterable[Assumption], margin: float = 0
) -> list[Assumption]:
    """Returns the assumptions that could break a claim, which has `margin` of requests to spare."""
    relevant = [each for each in assumptions if each.affects & quantity]
    if sum(each.reach_on(quantity) for each in relevant) > margin:
        return [each for each in relevant if not each.reach or each.reach_on(quantity)]
    return [each for each in relevant if not each.reach]
