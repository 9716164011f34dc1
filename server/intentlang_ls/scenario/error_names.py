"""The type of a key that names a class of error."""

from difflib import get_close_matches

from intentlang_ls.common.config.value_types import OneOf
from intentlang_ls.scenario.classifier import classify

# A word that is this much like a name is a slip of it, whatever else it may say.
_SLIP_CUTOFF = 0.85


class ErrorName(OneOf[str]):
    """One of some errors. A provider's word for one, such as `overloaded`, is led to its class."""

    def meant_by(self, text: str) -> str | None:
        if slips := get_close_matches(text[:64], self.choices, 1, _SLIP_CUTOFF):
            return slips[0]
        found = classify(text)
        if found.is_guess or found.error not in self.choices:
            return super().meant_by(text)
        return found.error
