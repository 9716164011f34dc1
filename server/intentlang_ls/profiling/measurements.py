"""What a profile is drafted from: the calls in logs, the names in a program, and prices."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import NamedTuple

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.logs.usage import Usage
from intentlang_ls.scenario.profile import Price
from intentlang_ls.scenario.targets import Target, TargetKind

# A distribution counts in whole numbers, so it gets each weight in thousandths.
_WEIGHT_SCALE = 1000


@dataclass(slots=True)
class TokenSums:
    """The tokens of the calls that reported them, each by its sampling weight."""

    count: int = 0
    weight: float = 0
    input: float = 0
    output: float = 0
    cache_read: float = 0
    cache_write: float = 0

    def add(self, usage: Usage, weight: float) -> None:
        self.count += 1
        self.weight += weight
        self.input += (usage.input_tokens or 0) * weight
        self.output += (usage.output_tokens or 0) * weight
        self.cache_read += usage.cache_read_tokens * weight
        self.cache_write += usage.cache_write_tokens * weight

    def merge(self, other: "TokenSums") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    @property
    def mean_prompt(self) -> float:
        """The mean of all the tokens that were sent, cached or not."""
        return (self.input + self.cache_read + self.cache_write) / self.weight if self.count else 0


@dataclass(slots=True)
class CallStatistics:
    """The calls of one target. Latency and tokens are of those that answered.

    A count is of the calls in the logs, and tells how sure a figure is. A weight is of the calls
    that those stand for, which are more where the logs are a sample.
    """

    count: int = 0
    weight: float = 0
    latency_ms: Distribution = field(default_factory=Distribution)
    # The answers that have a latency.
    timed: int = 0
    tokens: TokenSums = field(default_factory=TokenSums)
    errors: Counter[str] = field(default_factory=Counter)
    error_weights: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    # The failures whose message shows no class of error.
    guessed: int = 0
    # The answers that were cut off at the token limit.
    truncated: int = 0
    # The dated names of the model under which the logs hold these answers.
    snapshots: list[str] = field(default_factory=list)

    def add_latency(self, latency_ms: float, weight: float) -> None:
        self.timed += 1
        self.latency_ms.add(round(latency_ms), round(weight * _WEIGHT_SCALE))

    def merge_answers(self, other: "CallStatistics") -> None:
        """Adds calls of which none failed."""
        self.count += other.count
        self.weight += other.weight
        self.latency_ms.merge(other.latency_ms)
        self.timed += other.timed
        self.tokens.merge(other.tokens)
        self.truncated += other.truncated


@dataclass(slots=True)
class RouteShares:
    """Where a router sent its requests: their count, and the weight of those of each delegate."""

    count: int = 0
    weights: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


@dataclass
class Measurements:
    """What some logs say."""

    logs: list[str] = field(default_factory=list)
    # An agent's entry holds its model calls.
    calls: dict[Target, CallStatistics] = field(default_factory=dict)
    # For each agent, the entries that name no model or skill, and may span several calls.
    agent_entries: dict[Target, CallStatistics] = field(default_factory=dict)
    routes: dict[str, RouteShares] = field(default_factory=dict)
    # The kinds of target of which the logs hold an answer, in the window or outside it.
    answering_kinds: set[TargetKind] = field(default_factory=set)
    logs_of_failures: list[str] = field(default_factory=list)
    first: datetime | None = None
    last: datetime | None = None
    measured: int = 0
    # How many calls the measured ones stand for.
    weight: float = 0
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
