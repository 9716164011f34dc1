"""Finds the key of a home-made log that acts as an outcome, whatever its name and its words.

One line cannot show that, and the whole log can: the key says `ok` on some lines and something else
on others, or some of its values come only with calls that returned no tokens.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.keys import holds_content, snake_case
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.outcomes import Outcome, Verdict
from intentlang_ls.logs.values import as_word, is_null

_MOST_KEYS, _MOST_VALUES, _LONGEST_VALUE = 200, 50, 100
# The calls that answered share this few values of an outcome. Ids and measures have more.
_VALUES_OF_ANSWERS = 3
_BEYOND_CHANCE = 1e-4
_SAYS_ANSWERED = re.compile(r"ok|okay|success|successful|succeeded|answered|served|good|200(_ok)?")
# Streams, embeddings and cached answers have no output tokens either, and these keys tell of them.
_NO_OUTCOME = re.compile(
    r"(\w+_)?(stream(ed|ing)?|cached?|hit|operation|endpoint|tokens?|usage|cost|usd|price)(_\w+)?"
)
_STATUS_NUMBERS = range(200, 600)


@dataclass(slots=True)
class _Values:
    """How often a key has each value, in calls with output tokens and in calls without."""

    with_output: Counter[object] = field(default_factory=Counter)
    without_output: Counter[object] = field(default_factory=Counter)


class HiddenOutcomes:
    """Watches the calls that count as answers only because their lines say nothing else."""

    def __init__(self) -> None:
        self._keys: defaultdict[str, _Values] = defaultdict(_Values)
        self._with_output = self._without_output = 0

    def note(self, call: Observation, line: JsonObject, other_keys: list[str]) -> None:
        # A skill has no tokens to lack.
        has_output = bool(call.output_tokens or call.skill)
        self._with_output += bool(call.output_tokens)
        self._without_output += not has_output
        for key in other_keys:
            value = line[key]
            if isinstance(value, dict | list) or is_null(value):
                continue
            if key in self._keys or len(self._keys) < _MOST_KEYS:
                values = self._keys[key]
                counts = values.with_output if has_output else values.without_output
                value = value[:_LONGEST_VALUE] if isinstance(value, str) else value
                if value in counts or len(counts) < _MOST_VALUES:
                    counts[value] += 1

    def found(self) -> Outcome | None:
        """Returns such a key, with a value of it that may mean a failure."""
        for key, values in self._keys.items():
            if odd := _beside_success(values) or self._without_answers(values):
                return Outcome(Verdict.UNCLEAR, key, odd[0])
        return None

    def _without_answers(self, values: _Values) -> list[object]:
        """Returns the values that no call with output has, unless chance explains that."""
        usual = values.with_output
        if len(usual) > min(_VALUES_OF_ANSWERS, self._with_output / 2) or not self._with_output:
            return []
        odd = [each for each in values.without_output if each not in usual]
        count = sum(values.without_output[each] for each in odd)
        share = self._without_output / (self._with_output + self._without_output)
        return odd if count == self._without_output or share**count < _BEYOND_CHANCE else []


def may_hide_outcome(key: str) -> bool:
    return not (holds_content(key) or _NO_OUTCOME.fullmatch(snake_case(key)))


def _beside_success(values: _Values) -> list[object]:
    """Returns the other values of a key that mostly says that the call answered."""
    counts = values.with_output + values.without_output
    others = [each for each in counts if not _SAYS_ANSWERED.fullmatch(as_word(each))]
    if 2 * sum(counts[each] for each in others) > counts.total() or len(counts) >= _MOST_VALUES:
        return []
    # A setting or a size can be 200 too, and then its other values are seldom all statuses.
    is_measure = any(type(each) is not str and each not in (0, *_STATUS_NUMBERS) for each in others)
    return [] if is_measure else others
