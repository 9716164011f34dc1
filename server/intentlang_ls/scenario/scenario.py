"""A scenario: whom to ask, and under what conditions.

Each field of `Scenario` is one key. The file reader, the flags, the JSON Schema, the check of
names, rename and both editors' forms follow from these rows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from intentlang_ls.common.config.keys import FormField, Table, key
from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.config.value_types import (
    Boolean,
    Duration,
    FilePath,
    Integer,
    ListOf,
    MapOf,
    Name,
    Number,
    OneOf,
    Text,
)
from intentlang_ls.common.text import listed
from intentlang_ls.scenario.backoff import DEFAULT_BACKOFF, Backoff
from intentlang_ls.scenario.faults import Fault, FaultType
from intentlang_ls.scenario.item_counts import ExpressionText, StatedCounts
from intentlang_ls.scenario.limits import MAX_FAULTS, MAX_REQUESTS, MAX_RUNS, MAX_TRAFFIC
from intentlang_ls.scenario.paths import PROFILE_SUFFIX
from intentlang_ls.scenario.runtime_names import DEFAULT_RUNTIME, RuntimeName
from intentlang_ls.scenario.traffic import Traffic, TrafficType


class Subject(NamedTuple):
    """The agent or pipeline that requests are sent to."""

    kind: str
    name: str


class _Assumptions(MapOf[str, bool]):
    """Reads `assume`. A condition may hold `=` itself, so a flag's value is found from the end."""

    def __init__(self) -> None:
        super().__init__(ExpressionText("condition"), Boolean(), "CONDITION[=false]")

    def split_flag(self, text: str) -> tuple[str, str]:
        suffix = re.search(r"(?<![=!<>])=(true|false)$", text)
        return (text[: suffix.start()], suffix[1]) if suffix else (text, "true")


class _AgentList(ListOf[str]):
    """Reads a list of agents. A flag may name several with commas, or none."""

    def __init__(self) -> None:
        super().__init__(Name("agent"))

    def from_flags(self, texts: Sequence[str]) -> object:
        return [name for text in texts for name in text.split(",") if name]


@dataclass(frozen=True, kw_only=True)
class Scenario(Table):
    """The conditions of a dry run. Times are in milliseconds."""

    agent: str = key(Name("agent"), "", doc="The agent to send the request to.")
    pipeline: str = key(Name("pipeline"), "", doc="The pipeline to run.")
    runtime: RuntimeName = key(
        OneOf(list(RuntimeName)),
        DEFAULT_RUNTIME,
        doc=f"The runtime to model, in place of the project's: {listed(RuntimeName)}.",
    )
    environment: str = key(Name("environment"), "", doc="The environment whose overrides apply.")
    input: str = key(
        Text(),
        "",
        doc="The request, for the conditions and loops of `on input`.",
        form=FormField("Input", is_rare=False),
    )
    seed: int = key(Integer(), 0, doc="The seed for all that is random.", form=FormField("Seed"))
    runs: int = key(
        Integer(1, MAX_RUNS),
        1,
        doc="How often the scenario is repeated independently.",
        form=FormField("Runs", is_rare=False),
    )
    requests: int = key(
        Integer(1, MAX_REQUESTS),
        1,
        doc="How many requests are sent one after another.",
        form=FormField("Requests"),
    )
    abort_at: int | None = key(
        Duration(), None, doc="When the user interrupts.", form=FormField("Interrupt at", "never")
    )
    model_latency: int = key(
        Duration(), 1000, doc="How long a model call takes.", form=FormField("Model call")
    )
    tool_latency: int = key(
        Duration(), 200, doc="How long a skill call takes.", form=FormField("Skill call")
    )
    backoff: int = key(
        Duration(),
        DEFAULT_BACKOFF.first_ms,
        doc="The wait before the first retry.",
        form=FormField("First wait"),
    )
    backoff_factor: float = key(
        Number(1, 1000),
        DEFAULT_BACKOFF.factor,
        doc="How much each wait grows.",
        form=FormField("Wait factor"),
    )
    backoff_max: int = key(
        Duration(),
        DEFAULT_BACKOFF.longest_ms,
        doc="The longest wait.",
        form=FormField("Longest wait"),
    )
    jitter: float = key(
        Number(0, 1),
        DEFAULT_BACKOFF.jitter,
        doc="How much waits vary, from 0 to 1.",
        form=FormField("Jitter"),
    )
    profile: str | None = key(
        FilePath(PROFILE_SUFFIX),
        None,
        doc="The profile of latencies, errors, limits and prices. An empty path means none.",
        form=FormField("Profile", "none"),
    )
    traffic: Traffic | None = key(
        TrafficType(),
        None,
        doc="In place of `requests`: requests at random times, which overlap.",
        form=FormField("Traffic", "such as 5/s,10m"),
    )
    trace: int | None = key(
        Integer(1),
        None,
        doc="The number of the one request to show as a trace.",
        form=FormField("Trace request", "none"),
    )
    degraded: tuple[str, ...] | None = key(
        _AgentList(),
        None,
        doc="The agents whose answers are stop-gaps. By default they are those that a fallback "
        "reaches and that only `respond`.",
    )
    route: Mapping[str, str] = key(
        MapOf(Name("agent"), Name("agent"), "AGENT=DELEGATE"),
        {},
        doc="For each agent with `delegate` rules, whom it hands over to.",
    )
    assume: Mapping[str, bool] = key(
        _Assumptions(),
        {},
        doc="Conditions of `on input`, as written there, to take as true or false.",
    )
    items: Mapping[str, int] = key(
        StatedCounts(),
        {},
        doc="For the collection of a `for each`, as written there, how many items it has.",
    )
    faults: tuple[Fault, ...] = key(
        ListOf(FaultType(), MAX_FAULTS),
        (),
        name="fault",
        doc="What breaks, such as provider:anthropic=unavailable. Of several faults that hit a "
        "call, the first wins.",
    )
    # Whether many requests take an open router's first rule as one does, and so are not mixed.
    keeps_to_first_route: bool = False

    @property
    def subject(self) -> Subject | None:
        if self.pipeline:
            return Subject("pipeline", self.pipeline)
        return Subject("agent", self.agent) if self.agent else None

    def sent_to(self, subject: Subject) -> Self:
        if subject.kind == "pipeline":
            return replace(self, agent="", pipeline=subject.name)
        return replace(self, agent=subject.name, pipeline="")

    def require_subject(self) -> Subject:
        if self.subject is None:
            raise self.origin.child("agent").error("is missing: name an agent or a pipeline")
        return self.subject

    @property
    def stated_input(self) -> str | None:
        """The `input`, or None where it is left out, and so says nothing of real requests."""
        return self.input if self.input or self.origin.has("input") else None

    @cached_property
    def backoff_policy(self) -> Backoff:
        return Backoff(self.backoff, self.backoff_factor, self.backoff_max, self.jitter)

    @property
    def asks_for_standard_cases(self) -> bool:
        """Whether it says nothing of what goes wrong, or of how many requests to send."""
        own_keys = "fault", "abort_at", "runs", "requests", "traffic", "trace"
        return not self.faults and not any(map(self.origin.has, own_keys))

    @property
    def expected_requests(self) -> int:
        """How many requests all runs send together. With traffic this is the mean."""
        return round(
            self.runs * (self.traffic.expected_requests if self.traffic else self.requests)
        )

    @property
    def is_forecast(self) -> bool:
        """Whether its result is the statistics of many requests, and not a trace."""
        return (self.runs > 1 or self.traffic is not None) and self.trace is None

    @property
    def mixes_routes(self) -> bool:
        """Whether a router without a `route` or `routes` takes each of its rules equally often."""
        return (self.runs > 1 or self.traffic is not None) and not self.keeps_to_first_route

    @property
    def has_chance(self) -> bool:
        """Whether another seed may give another result."""
        has_rates = any(fault.rate not in (None, 0, 1) for fault in self.faults)
        return bool(has_rates or self.jitter or self.profile or self.traffic)

    def check(self) -> Iterator[Mistake]:
        if self.origin.has("agent") and self.origin.has("pipeline"):
            other = self.origin.child("agent").spelling
            yield self.mistake("pipeline", f"cannot be given together with {other}")
        if self.traffic:
            traffic = self.origin.child("traffic").spelling
            if self.requests > 1:
                yield self.mistake("requests", f"cannot go with {traffic}, which takes its place")
            if self.abort_at is not None:
                yield self.mistake(
                    "abort_at", f"cannot go with {traffic}, whose requests all run to their end"
                )
            if self.expected_requests > MAX_TRAFFIC:
                count = f"about {self.expected_requests:,} requests"
                yield self.mistake("traffic", f"sends {count}, and the limit is {MAX_TRAFFIC:,}")
        elif self.trace and self.trace > self.requests:
            yield self.mistake(
                "trace", f"must be at most the number of requests, which is {self.requests}"
            )
