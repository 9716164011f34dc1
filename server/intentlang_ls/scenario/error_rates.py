"""A profile's chances of errors, for one call."""

from collections.abc import Iterable, Mapping
from math import fsum

from intentlang_ls.common.config.origin import Origin
from intentlang_ls.common.config.value_types import MapOf, Number
from intentlang_ls.scenario.error_names import ErrorName

# Measured chances that are rounded may add up to a little more than 1.
_ROUNDING = 1e-9


class ErrorRates(MapOf[str, float]):
    """Reads the chance of each of some errors, which exclude one another."""

    def __init__(self, errors: Iterable[str]) -> None:
        super().__init__(ErrorName(errors), Number(0, 1))

    def read(self, origin: Origin) -> Mapping[str, float]:
        chances = super().read(origin)
        if (total := fsum(chances.values())) > 1 + _ROUNDING:
            raise origin.error(f"must add up to at most 1, not {total:g}")
        return chances
