"""Finds the TOML for a value that is written as people write it, such as `$3` or `30%`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from intentlang_ls.common.config.origin import Input, InvalidInput, KeyPath, Origin
from intentlang_ls.common.config.toml_draft import QUOTES
from intentlang_ls.common.config.toml_layout import scalar_value
from intentlang_ls.common.config.value_types import OneOf, ValueType

# Prices are in US dollars, so no other currency's sign may be dropped.
_DOLLARS = re.compile(r"^(?:US)?\$ ?|^USD ?| ?(?:\$|USD)$")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[, \u00a0\u202f]\d{3})+(?:\.\d+)?")
_FRACTION = re.compile(r"(0|[1-9]\d*)?[.,](\d+)")
_PERCENT = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?%")
# Quotes around any of this would swallow a key, a bracket or a comment.
_STRUCTURE = re.compile(r"""[=\[\]{}"“”]|\s//""")
_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}


def respelling(text: str, wanted: ValueType[Any] | None) -> str | None:
    """Returns the TOML that `text` seems to mean, if that is a value of the wanted type."""
    return next((each for each in _readings(text, wanted) if is_value_of(each, wanted)), None)


def is_value_of(text: str, wanted: ValueType[Any] | None) -> bool:
    value = scalar_value(text)
    return value is not None and (wanted is None or not objection(value, wanted))


def objection(value: object, wanted: ValueType[Any], path: KeyPath = ()) -> str:
    """Returns why the type refuses this value, or an empty string if it takes it."""
    try:
        wanted.read(Origin(Input({}), path, value))
    except InvalidInput as error:
        return error.mistakes[0].message
    return ""


def _readings(written: str, wanted: ValueType[Any] | None) -> Iterator[str]:
    """Yields what the text may stand for, the likeliest first."""
    yield (text := written.strip().rstrip(",;"))
    bare = text.strip(QUOTES)
    if bare.lower() in _TRUTHS:
        yield _TRUTHS[bare.lower()]
    yield from _numbers(_DOLLARS.sub("", bare))
    if bare and not _STRUCTURE.search(bare):
        yield json.dumps(bare, ensure_ascii=False)
    if isinstance(wanted, OneOf) and (meant := wanted.meant_by(bare)):
        yield json.dumps(meant)


def _numbers(text: str) -> Iterator[str]:
    if _GROUPED.fullmatch(text):
        yield re.sub(r"[^\d.]", "_", text)
    elif fraction := _FRACTION.fullmatch(text):
        yield f"{fraction[1] or 0}.{fraction[2]}"
    elif percent := _PERCENT.fullmatch(text):
        yield f"{float(percent[1].replace(',', '.')) / 100:.12g}"
    elif re.fullmatch(r"\d+\.?", text):
        yield text.rstrip(".")
