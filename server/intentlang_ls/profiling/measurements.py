"""What a profile is drafted from: the calls in logs, the names in a program, and prices."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.scenario.profile import Price
from intentlang_ls.scenario.targets import Target, TargetKind


@dataclass(slots=True)
class Mean:
    """The mean of the values that were added."""

    total: float = 0
    count: int = 0

    def add(self, value: float) -> None:
        self.total += value
        self.count += 1

    @property
    def value(self) -> float:
        return self.total / self.count


@dataclass(slots=True)
class CallStatistics:
    """The calls of one target. Latency and tokens are of those that answered."""

    count: int = 0
    latency_ms: Distribution = field(default_factory=Distribution)
    input_tokens: Mean = field(default_factory=Mean)
    output_tokens: Mean = field(default_factory=Mean)
    errors: Counter[str] = field(default_factory=Counter)
    # The failures whose message shows no class of error.
    guessed: int = 0


@dataclass
class Measurements:
    """What some logs say."""

    logs: list[str] = field(default_factory=list)
    # An agent's entry holds its model calls.
    calls: dict[Target, CallStatistics] = field(default_factory=dict)
    # For each agent, the entries that name no model or skill, and may span several calls.
    agent_entries: dict[Target, CallStatistics] = field(default_factory=dict)
    # For each router, how many requests went to each delegate.
    routes: dict[str, Counter[str]] = field(default_factory=dict)
    # The kinds of target of which the logs hold an answer, in the window or outside it.
    answering_kinds: set[TargetKind] = field(default_factory=set)
    logs_of_failures: list[str] = field(default_factory=list)
    first: datetime | None = None
    last: datetime | None = None
    measured: int = 0
    outside_window: int = 0
    # What was left out and why, each reading on from "skipped".
    skipped: list[str] = field(default_factory=list)


@dataclass
class ProgramNames:
    """What the programs of some files call, in any environment."""

    files: list[str] = field(default_factory=list)
    # The models and skills, and the providers of those models.
    targets: set[Target] = field(default_factory=set)
    delegates_by_router: dict[str, list[str]] = field(default_factory=dict)
    # Whether a syntax error or a missing import may hide further names.
    is_partial: bool = False


class PriceList(NamedTuple):
    """The list prices that a release of genai-prices gives for one day."""

    version: str
    day: date
    by_model: Mapping[str, Price]
