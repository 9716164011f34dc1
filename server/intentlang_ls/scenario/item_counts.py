"""How many items a `for each` has: the `items` of a scenario, and of an agent's table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import fsum

from intentlang_ls.common.config.origin import Origin
from intentlang_ls.common.config.value_types import (
    Integer,
    JsonSchema,
    MapOf,
    Name,
    Number,
    ValueType,
)
from intentlang_ls.model.behaviour import normal_expression
from intentlang_ls.scenario.limits import MAX_ITEMS

COUNT = Integer(0, MAX_ITEMS)


class ExpressionText(Name):
    """Reads a condition or a collection of `on input`, which is named by its text."""

    def read(self, origin: Origin) -> str:
        return normal_expression(super().read(origin))


class StatedCounts(MapOf[str, int]):
    """Reads a scenario's `items`. A collection may hold `=`, so a flag splits at the last one."""

    def __init__(self) -> None:
        super().__init__(ExpressionText("collection"), COUNT, "COLLECTION=N")

    def split_flag(self, text: str) -> tuple[str, str]:
        collection, _, count = text.rpartition("=")
        return (collection, count) if collection else super().split_flag(text)


@dataclass(frozen=True)
class CountDistribution:
    """The items that a loop may have, or the turns of an attempt: counts, each with its weight."""

    weights: Mapping[int, float]

    @cached_property
    def counts(self) -> list[int]:
        """The counts that can be drawn, from the lowest."""
        return sorted(count for count, weight in self.weights.items() if weight)

    @property
    def most(self) -> int:
        return self.counts[-1]

    @property
    def varies(self) -> bool:
        return len(self.counts) > 1

    @property
    def mean(self) -> float:
        return fsum(count * each for count, each in self.weights.items()) / fsum(
            self.weights.values()
        )

    def quantile(self, share: float) -> int:
        """Returns the count that this share of the requests does not exceed."""
        left = share * fsum(self.weights.values())
        for count in self.counts:
            if (left := left - self.weights[count]) <= 0:
                return count
        return self.most


class _CountKey(ValueType[int]):
    """Reads a count that is a table's key, and so a string."""

    _DIGITS = "^[0-9]{1,9}$"

    def __init__(self, noun: str, low: int, high: int) -> None:
        self._noun, self._low, self._high = noun, low, high

    def read(self, origin: Origin) -> int:
        text, low, high = str(origin.value), self._low, self._high
        if not re.match(self._DIGITS, text) or not low <= int(text) <= high:
            raise origin.error(
                f"is no count of {self._noun}: write a number from {low} to {high:,}"
            )
        return int(text)

    def write(self, value: int) -> object:
        return str(value)

    def json_schema(self) -> JsonSchema:
        return {"type": "string", "pattern": self._DIGITS}


class CountDistributionType(ValueType[CountDistribution]):
    """Reads one count, or a table from counts to their weights."""

    def __init__(self, noun: str = "items", low: int = 0, high: int = MAX_ITEMS) -> None:
        self._count = Integer(low, high)
        self._weights = MapOf(_CountKey(noun, low, high), Number(0, 10**9))

    def read(self, origin: Origin) -> CountDistribution:
        if not isinstance(origin.value, dict):
            return CountDistribution({self._count.read(origin): 1})
        weights = self._weights.read(origin)
        if not any(weights.values()):
            raise origin.error("needs a weight above 0")
        return CountDistribution(weights)

    def write(self, value: CountDistribution) -> object:
        return self._weights.write(value.weights) if value.varies else value.most

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [self._count.json_schema(), self._weights.json_schema()]}
