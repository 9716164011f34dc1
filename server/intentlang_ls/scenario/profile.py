"""Profiles: how the world behaves, as latencies, error rates, outages, limits and prices."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum
from pathlib import Path
from typing import TypeVar

from intentlang_ls.common.config.keys import Table, TableOf, key
from intentlang_ls.common.config.origin import Mistake, Mistakes, Origin
from intentlang_ls.common.config.toml_reader import TomlInput
from intentlang_ls.common.config.value_types import (
    Duration,
    Integer,
    JsonSchema,
    MapOf,
    Name,
    Number,
    OneOf,
    wrong_type,
)
from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.agent import model_id
from intentlang_ls.scenario.errors import ERRORS, STALLS
from intentlang_ls.scenario.item_counts import (
    CountDistribution,
    CountDistributionType,
    ExpressionText,
)
from intentlang_ls.scenario.targets import Target, TargetKind

FORMAT_VERSION = 2

AMOUNT = Number(0, 10**9)
_CHANCE = Number(0, 1)
# Measured chances that are rounded may add up to a little more than 1.
_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class Latency(Table):
    """A log-normal distribution through two points, in milliseconds. Equal ones make a constant."""

    p50: int = key(Duration(), doc="Half of the calls take no longer.")
    p99: int = key(Duration(), doc="99 of 100 calls take no longer.")

    def check(self) -> Iterator[Mistake]:
        if self.p99 < self.p50:
            least, given = format_duration(self.p50), format_duration(self.p99)
            yield self.mistake("p99", f"must be at least `p50`, which is {least}, not {given}")
        elif self.p99 and not self.p50:
            yield self.mistake("p50", "must be at least 1ms where `p99` is longer")


class _LatencyType(TableOf[Latency]):
    """Reads a latency, which is two percentiles or one duration."""

    def read(self, origin: Origin) -> Latency:
        if isinstance(origin.value, dict):
            return super().read(origin)
        ms = Duration().read(origin)
        return Latency(p50=ms, p99=ms)

    def write(self, value: Latency) -> object:
        return Duration().write(value.p50) if value.p50 == value.p99 else super().write(value)

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [Duration().json_schema(), super().json_schema()]}


@dataclass(frozen=True, kw_only=True)
class Tokens(Table):
    """The size of one call."""

    input: float = key(AMOUNT, doc="The tokens that are sent.")
    output: float = key(AMOUNT, doc="The tokens that come back.")


@dataclass(frozen=True, kw_only=True)
class Price(Table):
    """What a model call costs, in US dollars."""

    input: float | None = key(AMOUNT, None, doc="The price of a million tokens sent.")
    output: float | None = key(AMOUNT, None, doc="The price of a million tokens that come back.")
    call: float | None = key(AMOUNT, None, doc="The price of each call, whatever its size.")

    def check(self) -> Iterator[Mistake]:
        is_by_call = self.call is not None and self.input is None and self.output is None
        for name, given in ("input", self.input), ("output", self.output):
            if given is None and not is_by_call:
                yield self.mistake(name, "is missing: give `input` and `output`, or `call`")


@dataclass(frozen=True, kw_only=True)
class SkillPrice(Table):
    """What a skill costs, in US dollars."""

    call: float = key(AMOUNT, doc="The price of each call.")


@dataclass(frozen=True, kw_only=True)
class Limit(Table):
    """A rate limit and a concurrency limit, which all the calls under a table share."""

    per_minute: float | None = key(Number(0.001, 10**9), None, doc="How fast the bucket refills.")
    burst: int | None = key(
        Integer(1, 10**9),
        None,
        doc="How many calls the bucket holds. By default it is a minute's worth.",
    )
    concurrent: int | None = key(Integer(1), None, doc="How many calls may be open at once.")

    def check(self) -> Iterator[Mistake]:
        if self.per_minute is None and self.burst is not None:
            yield self.mistake("burst", "needs `per_minute`")
        elif self.per_minute is None and self.concurrent is None:
            yield self.origin.mistake("needs `per_minute` or `concurrent`")


@dataclass(frozen=True, kw_only=True)
class TargetProfile(Table):
    """What any table of a profile may say of the calls under it."""

    latency: Latency | None = key(
        _LatencyType(Latency), None, doc="How long a call takes: `p50` and `p99`, or one duration."
    )
    errors: Mapping[str, float] | None = key(
        MapOf(OneOf([*ERRORS, *STALLS]), _CHANCE),
        None,
        doc="The chance of each error, for each call.",
    )
    down: float = key(
        _CHANCE, 0, doc="The chance that a request meets an outage of all these calls."
    )
    limit: Limit | None = key(TableOf(Limit), None, doc="The limits that these calls share.")

    def check(self) -> Iterator[Mistake]:
        if (total := fsum((self.errors or {}).values())) > 1 + _ROUNDING:
            yield self.mistake("errors", f"must add up to at most 1, not {total:g}")


ProfileT = TypeVar("ProfileT", bound=TargetProfile)


@dataclass(frozen=True, kw_only=True)
class SkillProfile(TargetProfile):
    """The table of a skill."""

    price: SkillPrice | None = key(TableOf(SkillPrice), None, doc="What it costs, in US dollars.")

    def check(self) -> Iterator[Mistake]:
        yield from super().check()
        for stall in set(STALLS).intersection(self.errors or ()):
            yield (
                self.origin.child("errors")
                .child(stall)
                .mistake("makes no sense: a skill does not stall")
            )


@dataclass(frozen=True, kw_only=True)
class ModelProfile(TargetProfile):
    """The table of a model or a provider."""

    tokens: Tokens | None = key(TableOf(Tokens), None, doc="The size of one call.")
    price: Price | None = key(TableOf(Price), None, doc="What it costs, in US dollars.")


@dataclass(frozen=True, kw_only=True)
class AgentProfile(ModelProfile):
    """The table of an agent, which covers its model calls, its routes and its loops."""

    routes: Mapping[str, float] | None = key(
        MapOf(Name("agent"), AMOUNT),
        None,
        doc="The weight of each delegate, drawn once for each request.",
    )
    items: Mapping[str, CountDistribution] = key(
        MapOf(ExpressionText("collection"), CountDistributionType()),
        {},
        doc="For the collection of each `for each`, as written there: its number of items, or the "
        "weight of each number, drawn once for each request.",
    )

    def check(self) -> Iterator[Mistake]:
        yield from super().check()
        if self.routes is not None and not any(self.routes.values()):
            yield self.mistake("routes", "needs a weight above 0")


class _NamedTable(TableOf[ProfileT]):
    """Reads a table of a profile, and refuses a name with an unquoted dot.

    TOML reads `[model.gpt-4.1]` as a table inside a table, which is never what was meant.
    """

    def read(self, origin: Origin) -> ProfileT:
        Mistakes(self._split_names(origin)).refuse()
        return super().read(origin)

    def _split_names(self, origin: Origin) -> Iterator[Mistake]:
        for part, inner in origin.entries():
            if part in self.keys or not isinstance(inner.value, dict):
                continue
            if inner.value.keys() & self.keys or (not inner.value and part[:1].isdigit()):
                kind, *parts = map(str, inner.path)
                header = code(f"[{kind}.{quoted('.'.join(parts))}]")
                yield inner.mistake(f"has a dot in its name, so quote the name: {header}")
            yield from self._split_names(inner)


class _ModelId(Name):
    """Reads a model's name, so that two spellings of one model are one key."""

    def read(self, origin: Origin) -> str:
        return model_id(super().read(origin))


@dataclass(frozen=True, kw_only=True)
class Profile(Table):
    """A profile. For a model call, an agent's table comes before a model's and a provider's."""

    version: int = key(
        Integer(1, FORMAT_VERSION), FORMAT_VERSION, doc="The version of this format."
    )
    provider: Mapping[str, ModelProfile] = key(
        MapOf(Name("provider"), _NamedTable(ModelProfile)), {}, doc="A table for each provider."
    )
    model: Mapping[str, ModelProfile] = key(
        MapOf(_ModelId("model"), _NamedTable(ModelProfile)), {}, doc="A table for each model."
    )
    skill: Mapping[str, SkillProfile] = key(
        MapOf(Name("skill"), _NamedTable(SkillProfile)), {}, doc="A table for each skill."
    )
    agent: Mapping[str, AgentProfile] = key(
        MapOf(Name("agent"), _NamedTable(AgentProfile)), {}, doc="A table for each agent."
    )
    # The file that it was read from.
    path: Path | None = None

    @cached_property
    def tables(self) -> dict[Target, TargetProfile]:
        by_kind: dict[TargetKind, Mapping[str, TargetProfile]] = {
            TargetKind.PROVIDER: self.provider,
            TargetKind.MODEL: self.model,
            TargetKind.SKILL: self.skill,
            TargetKind.AGENT: self.agent,
        }
        return {
            Target(kind, name): table
            for kind, tables in by_kind.items()
            for name, table in tables.items()
        }

    def items_of(self, agent: str) -> Mapping[str, CountDistribution]:
        return self.agent[agent].items if agent in self.agent else {}


def median_profile(profile: Profile) -> Profile:
    """Returns the profile at its medians, and without errors, outages, limits or routes."""

    def steady(tables: Mapping[str, ProfileT]) -> dict[str, ProfileT]:
        return {
            name: replace(
                each,
                latency=each.latency and replace(each.latency, p99=each.latency.p50),
                errors=None,
                down=0,
                limit=None,
            )
            for name, each in tables.items()
        }

    def usual(table: AgentProfile) -> AgentProfile:
        items = {
            text: CountDistribution({each.quantile(0.5): 1}) for text, each in table.items.items()
        }
        return replace(table, routes=None, items=items)

    agents = {name: usual(each) for name, each in steady(profile.agent).items()}
    return replace(
        profile,
        provider=steady(profile.provider),
        model=steady(profile.model),
        skill=steady(profile.skill),
        agent=agents,
    )


PROFILE = TableOf(Profile)


class ProfileInput(TomlInput):
    """The text of a profile."""

    schema = PROFILE


def read_profile(path: Path, text: str) -> Profile:
    """Parses a profile, or raises `UserError` with all the mistakes of the file."""
    return replace(profile_at(ProfileInput(text, relative(path)).top), path=path)


def profile_at(top: Origin) -> Profile:
    version = top.child("version")
    # A newer format may have keys that we do not know, and those are no mistakes.
    if type(version.value) is int and version.value > FORMAT_VERSION:
        newest = f"this release reads up to version {FORMAT_VERSION}, so upgrade intentlang-ls"
        raise version.error(f"cannot be {version.value}: {newest}")
    if top.has("version") and (type(version.value) is not int or version.value < 1):
        raise wrong_type(version, f"a number from 1 to {FORMAT_VERSION}")
    return PROFILE.read(top)


def profile_schema() -> JsonSchema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "IntentLang profile",
        **PROFILE.json_schema(),
    }
