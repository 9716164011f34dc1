"""The `[diff]` settings: how far a figure may rise before `diff` calls that a regression."""

import re
from dataclasses import dataclass

from intentlang_ls.common.config.keys import Table, key
from intentlang_ls.common.config.origin import Origin
from intentlang_ls.common.config.value_types import JsonSchema, ValueType, wrong_type

_PERCENTAGE = r"^([0-9]{1,9}(?:\.[0-9]+)?) ?%$"


class _Percentage(ValueType[float]):
    """A share with its sign, since a bare 2 could mean 2% or twice as much."""

    def read(self, origin: Origin) -> float:
        match = isinstance(origin.value, str) and re.match(_PERCENTAGE, origin.value)
        if not match:
            raise wrong_type(origin, 'a percentage, such as "25%"')
        return float(match[1]) / 100

    def write(self, value: float) -> str:
        return spell_threshold(value)

    def json_schema(self) -> JsonSchema:
        return {"type": "string", "pattern": _PERCENTAGE}


def spell_threshold(share: float) -> str:
    return f"{share * 100:g}%"


@dataclass(frozen=True, kw_only=True)
class DiffThresholds(Table):
    """Each is a share of the figure in the old revision."""

    max_cost_rise: float = key(_Percentage(), 0.25, doc="How far the mean cost may rise.")
    max_p95_rise: float = key(_Percentage(), 0.25, doc="How far the p95 of the time may rise.")

    def stricter(self, other: "DiffThresholds") -> "DiffThresholds":
        return DiffThresholds(
            max_cost_rise=min(self.max_cost_rise, other.max_cost_rise),
            max_p95_rise=min(self.max_p95_rise, other.max_p95_rise),
        )
