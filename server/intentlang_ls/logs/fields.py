"""The values of a call that `--field` can point to, and how each is read from an entry."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum, auto
from functools import partial
from typing import Any, NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import code, listed, quoted
from intentlang_ls.logs import values
from intentlang_ls.logs.json_lines import JsonObject


class Field(StrEnum):
    """A value of a call, as `--field` names it before the equals sign."""

    ERROR = auto()
    SUCCESS = auto()
    AGENT = auto()
    MODEL = auto()
    PROVIDER = auto()
    SKILL = auto()
    REQUEST = auto()
    TIME = auto()
    LATENCY_S = auto()
    LATENCY_MS = auto()
    LATENCY_US = auto()
    LATENCY_NS = auto()
    INPUT_TOKENS = auto()
    OUTPUT_TOKENS = auto()

    @property
    def attribute(self) -> str:
        """The attribute of `Observation` that this field fills."""
        return Field.LATENCY_MS.value if self.startswith("latency") else self.value


class FixedName(NamedTuple):
    """A name that holds for the whole of a log, which does not say it itself."""

    name: str


class SuccessValues(NamedTuple):
    """A key, and those of its values that mean that the call answered."""

    key: str
    values: frozenset[str]


TARGET_FIELDS = (Field.AGENT, Field.MODEL, Field.PROVIDER, Field.SKILL)
# Where each value stands in an entry, as keys that are joined by dots.
FieldMap = Mapping[Field, str | FixedName | SuccessValues]


def keys_in(fields: FieldMap) -> dict[Field, str]:
    return {
        field: each if isinstance(each, str) else each.key
        for field, each in fields.items()
        if not isinstance(each, FixedName)
    }


class FieldType(NamedTuple):
    """How a field's value is read, and what a message calls such a value."""

    read: Callable[[object], object]
    name: str


_NAME, _COUNT = FieldType(values.as_name, "a name"), FieldType(values.as_count, "a number")
FIELD_TYPES = {
    Field.ERROR: FieldType(values.as_error, "a message"),
    Field.SUCCESS: FieldType(values.as_word, "an outcome"),
    Field.AGENT: _NAME,
    Field.MODEL: _NAME,
    Field.PROVIDER: _NAME,
    Field.SKILL: _NAME,
    Field.REQUEST: FieldType(values.as_id, "an id"),
    Field.TIME: FieldType(values.as_time, "a time in ISO 8601 or since 1970"),
    Field.LATENCY_S: FieldType(partial(values.as_milliseconds, unit_ms=1000), "a number"),
    Field.LATENCY_MS: FieldType(partial(values.as_milliseconds, unit_ms=1), "a number"),
    Field.LATENCY_US: FieldType(partial(values.as_milliseconds, unit_ms=1e-3), "a number"),
    Field.LATENCY_NS: FieldType(partial(values.as_milliseconds, unit_ms=1e-6), "a number"),
    Field.INPUT_TOKENS: _COUNT,
    Field.OUTPUT_TOKENS: _COUNT,
}


def value_at(value: object, path: str) -> object:
    """Returns the value at a path of keys and list indexes joined by dots.

    A key may hold dots itself.
    """
    if isinstance(value, list):
        index, dot, rest = path.partition(".")
        item = next((item for number, item in enumerate(value) if str(number) == index), None)
        return value_at(item, rest) if dot else item
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    end = 0
    while (end := path.find(".", end + 1)) > 0:
        if path[:end] in value:
            return value_at(value[path[:end]], path[end + 1 :])
    return None


class FieldReader:
    """Reads each field from the first of its usual keys that has it, unless `--field` names one."""

    def __init__(self, usual_keys: Mapping[Field, Iterable[str]], fields: FieldMap) -> None:
        chosen = {field.attribute for field in fields}
        keys = {field: keys for field, keys in usual_keys.items() if field.attribute not in chosen}
        keys |= {field: [key] for field, key in keys_in(fields).items()}
        keys.pop(Field.SUCCESS, None)  # It is no value of a call, but decides on its error.
        self._fixed: dict[str, object] = {
            field.attribute: each.name
            for field, each in fields.items()
            if isinstance(each, FixedName)
        }
        self._sources = [
            (key, field.attribute, FIELD_TYPES[field].read) for field in keys for key in keys[field]
        ]

    def read(self, entry: JsonObject) -> dict[str, Any]:
        """Returns the values that the entry has, by their attribute of `Observation`."""
        found = self._fixed.copy()
        for key, attribute, read in self._sources:
            if attribute not in found:
                value = value_at(entry, key) if "." in key else entry.get(key)
                if value is not None and (value := read(value)) is not None:
                    found[attribute] = value
        return found


def parse_field_map(texts: Iterable[str]) -> FieldMap:
    """Parses the `NAME=KEY` of each `--field`. Raises `UserError` for a wrong one."""
    fields: dict[Field, str | FixedName | SuccessValues] = {}
    for text in texts:
        name, _, key = text.partition("=")
        if key in ("", "="):
            raise UserError(f"--field {quoted(text)} must be NAME=KEY, such as model=model_name")
        if name not in tuple(Field):
            raise UserError(f"--field cannot set {quoted(name)}. {did_you_mean(name, Field)}")
        if name in fields:
            raise UserError(f"--field sets {quoted(name)} twice")
        is_fixed = key.startswith("=")
        if is_fixed and name not in TARGET_FIELDS:
            raise UserError(f"--field {quoted(text)}: only an {listed(TARGET_FIELDS)} takes `==`")
        fields[Field(name)] = FixedName(key[1:]) if is_fixed else key
        if name == Field.SUCCESS and ":" in key:
            fields[Field.SUCCESS] = _success_values(key)
    if len(latencies := [code(each) for each in fields if each.attribute == Field.LATENCY_MS]) > 1:
        raise UserError(f"--field sets {listed(latencies, 'and')}; give only one of them")
    return fields


def _success_values(text: str) -> SuccessValues:
    key, _, listing = text.partition(":")
    words = (each if each == "*" else values.as_word(each) for each in listing.split(","))
    return SuccessValues(key, frozenset(words))
