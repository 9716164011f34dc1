"""Profiles: how the world behaves, as latencies, error rates, outages, limits and prices."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from intentlang_ls.common.config.keys import Table, TableOf, key, keys_of
from intentlang_ls.common.config.origin import Mistake, Mistakes, Origin
from intentlang_ls.common.config.toml_reader import TomlInput
from intentlang_ls.common.config.value_types import (
    Boolean,
    Duration,
    Integer,
    JsonSchema,
    ListOf,
    MapOf,
    Name,
    Number,
    wrong_type,
)
from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import code, quoted
from intentlang_ls.model.agent import model_id
from intentlang_ls.scenario.backoff import DEFAULT_BACKOFF
from intentlang_ls.scenario.backtests import Backtest
from intentlang_ls.scenario.error_names import ErrorName
from intentlang_ls.scenario.error_rates import ErrorRates
from intentlang_ls.scenario.errors import ERRORS, STALLS
from intentlang_ls.scenario.incidents import MAX_INCIDENTS, Incident
from intentlang_ls.scenario.item_counts import (
    CountDistribution,
    CountDistributionType,
    ExpressionText,
)
from intentlang_ls.scenario.latency import Latency, LatencyType
from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.scenario.targets import Target, TargetKind

FORMAT_VERSION = 2
MAX_TURNS = 200

# A comment with this word marks the figure on its line as invented.
PLACEHOLDER = "PLACEHOLDER"

AMOUNT = Number(0, 10**9)
_CHANCE = Number(0, 1)
_RATE = Number(0.001, 10**9)
# Anthropic charges this for a write to its usual cache. A lower default would flatter a forecast.
_CACHE_WRITE_FACTOR = 1.25


@dataclass(frozen=True, kw_only=True)
class Tokens(Table):
    """The size of one call."""

    input: float = key(AMOUNT, doc="The tokens that are sent, without the cached ones.")
    output: float = key(AMOUNT, doc="The tokens that come back, with those of thinking.")
    cache_read: float = key(AMOUNT, 0, doc="The tokens that are read from the prompt cache.")
    cache_write: float = key(AMOUNT, 0, doc="The tokens that are written to the prompt cache.")
    growth: float = key(
        AMOUNT, 0, doc="How many more are sent in each turn of an attempt than in the one before."
    )


@dataclass(frozen=True, kw_only=True)
class Price(Table):
    """What a model call costs, in US dollars."""

    input: float | None = key(AMOUNT, None, doc="The price of a million tokens sent.")
    output: float | None = key(AMOUNT, None, doc="The price of a million tokens that come back.")
    cache_read: float | None = key(
        AMOUNT, None, doc="The price of a million tokens read from the cache. By default, `input`."
    )
    cache_write: float | None = key(
        AMOUNT,
        None,
        doc="The price of a million tokens written to the cache. By default, 1.25 times `input`.",
    )
    call: float | None = key(AMOUNT, None, doc="The price of each call, whatever its size.")

    def of_tokens(self, tokens: Tokens) -> float:
        """Returns what the tokens of one call cost, without the price of the call itself."""
        sent = self.input or 0
        read = sent if self.cache_read is None else self.cache_read
        written = sent * _CACHE_WRITE_FACTOR if self.cache_write is None else self.cache_write
        uncached = tokens.input * sent + tokens.output * (self.output or 0)
        return (uncached + tokens.cache_read * read + tokens.cache_write * written) / 1e6

    def check(self) -> Iterator[Mistake]:
        by_token = self.input, self.output, self.cache_read, self.cache_write
        is_by_call = self.call is not None and all(each is None for each in by_token)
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

    per_minute: float | None = key(_RATE, None, doc="How fast the bucket refills.")
    burst: int | None = key(
        Integer(1, 10**9),
        None,
        doc="How many calls the bucket holds. By default it is a minute's worth.",
    )
    concurrent: int | None = key(Integer(1), None, doc="How many calls may be open at once.")
    tokens_per_minute: float | None = key(
        _RATE, None, doc="How many tokens may be sent and come back in a minute, together."
    )
    input_tokens_per_minute: float | None = key(
        _RATE, None, doc="How many tokens may be sent in a minute, without reads of the cache."
    )
    output_tokens_per_minute: float | None = key(
        _RATE, None, doc="How many tokens may come back in a minute."
    )

    @property
    def counts_tokens(self) -> bool:
        return bool(
            self.tokens_per_minute or self.input_tokens_per_minute or self.output_tokens_per_minute
        )

    def check(self) -> Iterator[Mistake]:
        if self.per_minute is None and self.burst is not None:
            yield self.mistake("burst", "needs `per_minute`")
        elif self.per_minute is None and self.concurrent is None and not self.counts_tokens:
            yield self.origin.mistake("needs `per_minute`, `tokens_per_minute` or `concurrent`")


@dataclass(frozen=True, kw_only=True)
class Sdk(Table):
    """The retries that a provider's SDK makes by itself, before the agent sees an error."""

    retries: int = key(Integer(0, 20), doc="How often it repeats a call at most.")
    backoff: int = key(Duration(), 500, doc="Its first wait, which doubles with each retry.")


@dataclass(frozen=True, kw_only=True)
class Waits(Table):
    """How long the runtime waits before an agent's retries. A scenario's keys override it."""

    backoff: int = key(Duration(), doc="The wait before the first retry.")
    backoff_factor: float = key(
        Number(1, 1000), DEFAULT_BACKOFF.factor, doc="How much each wait grows."
    )
    backoff_max: int = key(Duration(), DEFAULT_BACKOFF.longest_ms, doc="The longest wait.")
    jitter: float = key(
        Number(0, 1), DEFAULT_BACKOFF.jitter, doc="How much waits vary, from 0 to 1."
    )


class _ModelId(Name):
    """Reads a model's name, so that two spellings of one model are one key."""

    def read(self, origin: Origin) -> str:
        return model_id(super().read(origin))


@dataclass(frozen=True, kw_only=True)
class TargetProfile(Table):
    """What any table of a profile may say of the calls under it."""

    latency: Latency | None = key(
        LatencyType(),
        None,
        doc="How long a call takes: percentiles, or one duration.",
    )
    errors: Mapping[str, float] | None = key(
        ErrorRates([*ERRORS, *STALLS]), None, doc="The chance of each error, for each call."
    )
    error_latency: Mapping[str, Latency] = key(
        MapOf(ErrorName(each for each in ERRORS if each != "timeout"), LatencyType()),
        {},
        doc="How long a call takes to fail with each error. By default, as long as an answer.",
    )
    down: float = key(
        _CHANCE, 0, doc="The chance that a request meets an outage of all these calls."
    )
    limit: Limit | None = key(TableOf(Limit), None, doc="The limits that these calls share.")
    # The keys whose line has a comment with the word `PLACEHOLDER`.
    placeholders: frozenset[str] = frozenset()


ProfileT = TypeVar("ProfileT", bound=TargetProfile)


@dataclass(frozen=True, kw_only=True)
class SkillProfile(TargetProfile):
    """The table of a skill."""

    price: SkillPrice | None = key(TableOf(SkillPrice), None, doc="What it costs, in US dollars.")

    def check(self) -> Iterator[Mistake]:
        if self.limit and self.limit.counts_tokens:
            yield self.mistake("limit", "cannot count tokens: a skill has none")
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
    sdk: Sdk | None = key(
        TableOf(Sdk),
        None,
        doc="The retries inside the provider's SDK. `errors` and `latency` are then of one try.",
    )


@dataclass(frozen=True, kw_only=True)
class AgentProfile(ModelProfile):
    """The table of an agent, which covers its model calls, its turns, its routes and its loops."""

    latency_on: Mapping[str, Latency] = key(
        MapOf(_ModelId("model"), LatencyType()),
        {},
        doc="For each model, how long this agent's calls of it take.",
    )
    turns: CountDistribution | None = key(
        CountDistributionType("turns", 1, MAX_TURNS),
        None,
        doc="The answers of its model that an attempt needs: their number, or the weight of each "
        "number, drawn for each attempt.",
    )
    skills: Mapping[str, float] = key(
        MapOf(Name("skill"), Number(0, MAX_ITEMS)),
        {},
        doc="The mean calls of each skill in an attempt: 0.3 where 30% of attempts call it once.",
    )
    most_calls: Mapping[str, int] = key(
        MapOf(Name("skill"), Integer(0, MAX_ITEMS)),
        {},
        doc="The most calls of each skill in an attempt. By default, longer attempts make more.",
    )
    skill_turn_time: float = key(
        Number(0.001, 1000),
        1,
        doc="How long a turn that asks for skills takes, as a multiple of the latency.",
    )
    latency_correlation: float = key(
        _CHANCE, 0, doc="How far its model calls in one request are slow together, from 0 to 1."
    )
    parallel_skills: bool = key(
        Boolean(), False, doc="Whether the skills of one turn are called side by side."
    )
    reads_skill_errors: bool = key(
        Boolean(), False, doc="Whether a skill's error goes back to the model, which carries on."
    )
    routes: Mapping[str, float] | None = key(
        MapOf(Name("agent"), AMOUNT),
        None,
        doc="The weight of each delegate, drawn once for each request.",
    )
    reroutes: float = key(
        _CHANCE,
        0,
        doc="The chance that `routes` is drawn anew when one request asks the router again.",
    )
    items: Mapping[str, CountDistribution] = key(
        MapOf(ExpressionText("collection"), CountDistributionType()),
        {},
        doc="For the collection of each `for each`, as written there: its number of items, or the "
        "weight of each number, drawn once for each request.",
    )

    def check(self) -> Iterator[Mistake]:
        if self.routes is not None and not any(self.routes.values()):
            yield self.mistake("routes", "needs a weight above 0")
        for skill, most in self.most_calls.items():
            if (mean := self.skills.get(skill, 1)) > most:
                problem = f"must be at least the skill's mean in `skills`, which is {mean:g}"
                yield self.origin.child("most_calls").child(skill).mistake(problem)


class _NamedTable(TableOf[ProfileT]):
    """Reads a table of a profile, and refuses a name with an unquoted dot.

    TOML reads `[model.gpt-4.1]` as a table inside a table, which is never what was meant.
    """

    def read(self, origin: Origin) -> ProfileT:
        Mistakes(self._split_names(origin)).refuse()
        table, text = super().read(origin), origin.input
        if not isinstance(text, TomlInput) or PLACEHOLDER not in text.text:
            return table
        marked = (
            name
            for name, entry in origin.entries()
            if any(PLACEHOLDER in each for each in text.comments_on(entry.path))
        )
        return replace(table, placeholders=frozenset(marked))

    def _split_names(self, origin: Origin) -> Iterator[Mistake]:
        for part, inner in origin.entries():
            if part in self.keys or not isinstance(inner.value, dict):
                continue
            if inner.value.keys() & self.keys or (not inner.value and part[:1].isdigit()):
                kind, *parts = map(str, inner.path)
                header = code(f"[{kind}.{quoted('.'.join(parts))}]")
                yield inner.mistake(f"has a dot in its name, so quote the name: {header}")
            yield from self._split_names(inner)


@dataclass(frozen=True, kw_only=True)
class Profile(Table):
    """A profile. For a model call, an agent's table comes before a model's and a provider's."""

    version: int = key(
        Integer(1, FORMAT_VERSION), FORMAT_VERSION, doc="The version of this format."
    )
    waits: Waits | None = key(
        TableOf(Waits), None, doc="The runtime's waits before retries, unless a scenario sets them."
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
    incidents: tuple[Incident, ...] = key(
        ListOf(TableOf(Incident), MAX_INCIDENTS),
        (),
        name="incident",
        doc="A table for each kind of incident: a span of time in which targets mostly fail.",
    )
    backtests: Mapping[str, Backtest] = key(
        MapOf(Name("agent"), TableOf(Backtest)),
        {},
        name="backtest",
        doc="For each agent that the logs show being asked, the forecast beside those logs.",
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


def usual_turns(turns: CountDistribution) -> int:
    """Returns the median turns, but a second one where some attempts read their skills' results."""
    return max(turns.quantile(0.5), min(turns.most, 2))


def median_profile(profile: Profile) -> Profile:
    """Returns the profile at its medians, and without errors, outages, limits or routes.

    Each attempt then calls each of its skills once, so that a fault on one fires.
    """

    def steady(tables: Mapping[str, ProfileT]) -> dict[str, ProfileT]:
        return {
            name: replace(
                each,
                latency=each.latency and Latency.constant(each.latency.p50),
                errors=None,
                error_latency={x: Latency.constant(y.p50) for x, y in each.error_latency.items()},
                down=0,
                limit=None,
            )
            for name, each in tables.items()
        }

    def usual(table: AgentProfile) -> AgentProfile:
        items = {
            text: CountDistribution({each.quantile(0.5): 1}) for text, each in table.items.items()
        }
        latency_on = {name: Latency.constant(each.p50) for name, each in table.latency_on.items()}
        turns = table.turns and CountDistribution({usual_turns(table.turns): 1})
        return replace(
            table, routes=None, items=items, latency_on=latency_on, turns=turns, skills={}
        )

    agents = {name: usual(each) for name, each in steady(profile.agent).items()}
    return replace(
        profile,
        provider=steady(profile.provider),
        model=steady(profile.model),
        skill=steady(profile.skill),
        agent=agents,
        incidents=(),
    )


def without_placeholders(profile: Profile) -> Profile:
    """Returns the profile without its invented figures. Each table still says which it had."""

    def real(tables: Mapping[str, ProfileT]) -> dict[str, ProfileT]:
        def defaults(table: ProfileT) -> dict[str, Any]:
            return {name: keys_of(type(table))[name].default for name in table.placeholders}

        return {name: replace(each, **defaults(each)) for name, each in tables.items()}

    return replace(
        profile,
        provider=real(profile.provider),
        model=real(profile.model),
        skill=real(profile.skill),
        agent=real(profile.agent),
    )


PROFILE = TableOf(Profile)


class ProfileInput(TomlInput):
    """The text of a profile."""

    schema = PROFILE


def read_profile(path: Path, text: str) -> Profile:
    """Parses a profile, or raises `UserError` with all the mistakes of the file."""
    return _parsed(path, relative(path), text)


# The scenarios of a file, and all candidates of `tune`, share their profile.
@lru_cache(maxsize=2)
def _parsed(path: Path, name: str, text: str) -> Profile:
    return replace(profile_at(ProfileInput(text, name).top), path=path)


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
