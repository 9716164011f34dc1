"""The combinations that `--vary` asks for."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from intentlang_ls.common.durations import parse_duration
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import quoted
from intentlang_ls.model.agent import STRATEGIES, is_provider_guessed, model_id
from intentlang_ls.tune.changes import AttributeChange, ChangeSet, Knob

_VARIABLE = Knob.MAX_RETRIES, Knob.TIMEOUT, Knob.ON_ERROR, Knob.FALLBACK, Knob.MODEL
_RANGE = re.compile(r"([0-9]{1,18})(?:\.\.([0-9]{1,18}))?")


class KnownNames(NamedTuple):
    """What a variation may name."""

    agents: Collection[str]
    models: Collection[str]


class _Variation(NamedTuple):
    agent: str
    knob: Knob
    # A range stays one, so that it can be counted however long it is.
    groups: list[Sequence[str | int]]

    def changes(self) -> list[AttributeChange]:
        values = dict.fromkeys(value for group in self.groups for value in group)
        return [AttributeChange(self.agent, self.knob, value) for value in values]


def combinations(texts: Sequence[str], names: KnownNames, limit: int) -> Iterator[ChangeSet]:
    """Returns every combination of the values that `--vary` gives.

    Each text is `AGENT.ATTRIBUTE=VALUE,...`. Raises `UserError` at once for a wrong one.
    """
    variations: dict[tuple[str, Knob], _Variation] = {}
    for text in texts:
        try:
            agent, knob, groups = _read(text, names)
        except UserError as error:
            raise UserError(f"--vary {quoted(text)} {error}") from None
        variations.setdefault((agent, knob), _Variation(agent, knob, [])).groups.extend(groups)
    count = prod(sum(map(len, each.groups)) for each in variations.values())
    if count > limit:
        raise UserError(
            f"--vary makes {count:,} combinations, and the limit is {limit:,}. "
            "Vary less, or raise --max-candidates."
        )
    return map(ChangeSet().plus, product(*(each.changes() for each in variations.values())))


def _read(text: str, names: KnownNames) -> _Variation:
    subject, equals, values = text.partition("=")
    agent, dot, attribute = subject.rpartition(".")
    if not equals or not dot:
        raise UserError("must be AGENT.ATTRIBUTE=VALUE,..., such as triage.max_retries=0..5")
    if agent not in names.agents:
        raise UserError(f"names no agent. {did_you_mean(agent, names.agents)}")
    if attribute not in _VARIABLE:
        raise UserError(
            f"names no attribute that can be varied. {did_you_mean(attribute, _VARIABLE)}"
        )
    knob = Knob(attribute)
    return _Variation(
        agent, knob, [_values(knob, each.strip(), names) for each in values.split(",")]
    )


def _values(knob: Knob, text: str, names: KnownNames) -> Sequence[str | int]:
    if knob is Knob.MAX_RETRIES:
        match = _RANGE.fullmatch(text)
        if match and (counts := range(int(match[1]), int(match[2] or match[1]) + 1)):
            return counts
        raise UserError(f"has {quoted(text)} for a count such as 3, or a rising range such as 0..5")
    if knob is Knob.TIMEOUT:
        if (ms := parse_duration(text)) and ms > 0:
            return [ms]
        example = f"{text}s" if parse_duration(f"{text}s") and text[0] != "-" else "10s"
        raise UserError(f"has {quoted(text)} for a duration above 0, such as {quoted(example)}")
    known = {Knob.ON_ERROR: STRATEGIES, Knob.FALLBACK: names.agents, Knob.MODEL: names.models}[knob]
    # Any model of a known provider may be tried. Another name is likely a typo.
    is_model = knob is Knob.MODEL and (
        model_id(text) in map(model_id, known) or not is_provider_guessed(text)
    )
    if text not in known and not is_model:
        raise UserError(f"cannot take {quoted(text)}. {did_you_mean(text, known)}")
    return [text]
