"""What a profile is drafted from: the calls in logs, the names in a program, and prices."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from intentlang_ls.logs.timestamps import Timestamp
from intentlang_ls.profiling.statistics.targets import UsualCalls
from intentlang_ls.profiling.statistics.tokens import TokenSums
from intentlang_ls.profiling.study import Study
from intentlang_ls.scenario.profile import Price
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import Plan


@dataclass(slots=True)
class CallStatistics:
    """All the calls of one target, as they are counted when the logs are first read."""

    count: int = 0
    # The answers that have a latency.
    timed: int = 0
    tokens: TokenSums = field(default_factory=TokenSums)
    errors: Counter[str] = field(default_factory=Counter)
    # The failures whose message shows no class of error.
    guessed: int = 0
    # The answers that were cut off at the token limit.
    truncated: int = 0
    # The other names under which the logs hold the model.
    aliases: list[str] = field(default_factory=list)

    def merge(self, other: "CallStatistics") -> None:
        self.count += other.count
        self.timed += other.timed
        self.tokens.merge(other.tokens)
        self.errors += other.errors
        self.guessed += other.guessed
        self.truncated += other.truncated


@dataclass
class Measurements:
    """What some logs say."""

    logs: list[str] = field(default_factory=list)
    # An agent's entry holds its model calls.
    calls: dict[Target, CallStatistics] = field(default_factory=dict)
    # For each agent, the entries that name no model or skill, and may span several calls.
    agent_entries: dict[Target, CallStatistics] = field(default_factory=dict)
    entry_figures: defaultdict[Target, UsualCalls] = field(
        default_factory=lambda: defaultdict(UsualCalls)
    )
    # The kinds of target of which the logs hold an answer, in the window or outside it.
    answering_kinds: set[TargetKind] = field(default_factory=set)
    # What the calls show when they are read again, by request and by time.
    study: Study | None = None
    logs_of_failures: list[str] = field(default_factory=list)
    first: Timestamp | None = None
    last: Timestamp | None = None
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
    # The agents whose models call skills.
    skill_users: set[str] = field(default_factory=set)
    # Whether a syntax error or a missing import may hide further names.
    is_partial: bool = False
    runtime: RuntimeName = DEFAULT_RUNTIME
    # All agents as that runtime runs them in the logs' environment, unless they cannot run.
    plan: Plan | None = None


class PriceList(NamedTuple):
    """The list prices that a release of genai-prices gives for one day."""

    version: str
    day: date
    by_model: Mapping[str, Price]
