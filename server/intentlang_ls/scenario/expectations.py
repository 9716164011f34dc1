"""What a stored scenario expects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from intentlang_ls.common.config.keys import Table, TableOf, key
from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.config.value_types import Duration, Integer, MapOf, Name, Number, OneOf
from intentlang_ls.scenario.error_names import ErrorName
from intentlang_ls.scenario.errors import ALL_ERRORS
from intentlang_ls.scenario.targets import DEPENDENCIES, Target, TargetType


class Outcome(StrEnum):
    """How a request ends."""

    SUCCESS = auto()
    # The turns ran out, which is no error.
    INCOMPLETE = auto()
    FAILURE = auto()
    ABORTED = auto()


@dataclass(frozen=True, kw_only=True)
class Expectations(Table):
    """The `expect` table. None stands for what is not expected, and times are in milliseconds."""

    outcome: Outcome | None = key(OneOf(list(Outcome)), None, doc="How the last request ends.")
    error: str | None = key(
        ErrorName(ALL_ERRORS), None, doc="The error that the last request's caller gets."
    )
    served_by: str | None = key(
        Name("agent"), None, doc="The agent whose answer the last request's caller gets."
    )
    attempts: int | None = key(Integer(), None, doc="How many attempts begin, in all agents.")
    model_calls: int | None = key(Integer(), None, doc="How many model calls begin, in all agents.")
    outcomes: Mapping[Outcome, int] | None = key(
        MapOf(OneOf(list(Outcome)), Integer()),
        None,
        doc="How many of a run's requests end in each way. What is left out counts as 0.",
    )
    elapsed: int | None = key(Duration(), None, doc="How long a run takes.")
    min_success_rate: float | None = key(
        Number(0, 1), None, doc="The least share of all requests, in all runs, that succeed."
    )
    max_attempts: int | None = key(
        Integer(), None, doc="The most attempts that may begin in a run."
    )
    max_elapsed: int | None = key(Duration(), None, doc="The longest that a run may take.")
    min_full_rate: float | None = key(
        Number(0, 1), None, doc="The least share of all requests that get a full answer."
    )
    max_p50: int | None = key(
        Duration(), None, doc="The time within which half of all requests are answered."
    )
    max_p95: int | None = key(
        Duration(), None, doc="The time within which 95% of all requests are answered."
    )
    max_p99: int | None = key(
        Duration(), None, doc="The time within which 99% of all requests are answered."
    )
    max_mean_cost: float | None = key(
        Number(0, 10**9), None, doc="The most US dollars that a request may cost on average."
    )
    max_calls: Mapping[Target, int] | None = key(
        MapOf(TargetType(DEPENDENCIES), Integer()),
        None,
        doc="The most calls of each model, provider or skill in any one request.",
    )

    def only(self, keys: Iterable[str]) -> "Expectations":
        return Expectations(**{name: getattr(self, name) for name in keys})

    def check(self) -> Iterator[Mistake]:
        if self.max_calls == {}:
            yield self.mistake("max_calls", "is empty, so it could never fail")


class ExpectationsType(TableOf[Expectations]):
    """Expectations, for which each flag spells one key: `max_p95=20s`."""

    metavar = "KEY=VALUE"
    repeats = True

    def __init__(self) -> None:
        super().__init__(Expectations)

    def from_flags(self, texts: Sequence[str]) -> object:
        given = defaultdict(list)
        for name, _, value in (text.partition("=") for text in texts):
            given[name].append(value)
        return {
            name: self.keys[name].type.from_flags(values) if name in self.keys else values
            for name, values in given.items()
        }
