"""Makes a small value that satisfies a JSON Schema, for a runtime that wants structured output."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice
from math import ceil, floor
from typing import Any
from urllib.parse import unquote

from intentlang_ls.drill.described_constraints import described_constraints
from intentlang_ls.drill.pattern_instances import strings_matching

Schema = dict[str, Any]
_MOST_STEPS = 20_000
_LONGEST = 10_000
# These can rule a value out in ways that only a search would get around.
_UNSUPPORTED = ("not", "if", "contains", "dependentRequired", "dependentSchemas")
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_FORMATS = {
    "date-time": "2000-01-01T00:00:00Z",
    "date": "2000-01-01",
    "time": "00:00:00Z",
    "duration": "PT1S",
    "email": "drill@example.com",
    "hostname": "drill.invalid",
    "ipv4": "127.0.0.1",
    "ipv6": "::1",
    "uri": "https://drill.invalid/",
    "url": "https://drill.invalid/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "uuid4": "00000000-0000-4000-8000-000000000000",
}


class NoInstance(Exception):
    """No value was found that satisfies a schema."""


def instance_of(schema: object, text: str) -> object:
    """Returns a value with only what the schema requires, and `text` wherever that fits."""
    # The schema is the runtime's, and any keyword of it may hold the wrong type.
    with suppress(
        TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError
    ):
        for value in _Maker(schema, text).values(schema, ()):
            return value
    raise NoInstance


class _Maker:
    def __init__(self, root: Any, text: str) -> None:
        self._root = root
        self._text = text
        self._steps = count()

    def values(self, schema: Any, entered: tuple[str, ...]) -> Iterator[object]:
        """Yields different values that fit, best first. `entered` has the references around it."""
        if next(self._steps) > _MOST_STEPS:
            raise NoInstance
        if schema is False:
            return
        rest: Schema = {} if schema is True else dict(schema)
        is_string = rest.get("type") == "string"
        rest = described_constraints(rest.pop("description", None), is_string=is_string) | rest
        if (reference := rest.pop("$ref", None)) is not None:
            if reference not in entered:
                merged = _merged(rest, self._resolved(reference))
                yield from self.values(merged, (*entered, reference))
        elif parts := rest.pop("allOf", None):
            yield from self.values(_merged(rest | {"allOf": parts[1:]}, parts[0]), entered)
        elif options := rest.pop("anyOf", None) or rest.pop("oneOf", None):
            for option in sorted(options, key=lambda each: each == {"type": "null"}):
                yield from self.values(_merged(rest, option), entered)
        elif any(each in rest for each in _UNSUPPORTED):
            return
        elif "const" in rest:
            yield rest["const"]
        elif "enum" in rest:
            yield from sorted(rest["enum"], key=lambda each: (each != self._text, each is None))
        else:
            for kind in sorted(_types(rest), key=lambda each: each == "null"):
                yield from self._of_type(kind, rest, entered)

    def _of_type(self, kind: str, schema: Schema, entered: tuple[str, ...]) -> Iterator[object]:
        match kind:
            case "object":
                yield from self._objects(schema, entered)
            case "array":
                yield from self._arrays(schema, entered)
            case "string":
                yield from self._strings(schema)
            case "integer" | "number":
                yield from _numbers(schema, is_whole=kind == "integer")
            case "boolean":
                yield from (True, False) if schema.get("default") is True else (False, True)
            case "null":
                yield None

    def _resolved(self, reference: str) -> object:
        address, _, pointer = reference.partition("#")
        if address:
            raise NoInstance
        schema = self._root
        for part in unquote(pointer).split("/")[1:]:
            key = part.replace("~1", "/").replace("~0", "~")
            schema = schema[int(key) if isinstance(schema, list) else key]
        return schema

    def _objects(self, schema: Schema, entered: tuple[str, ...]) -> Iterator[object]:
        properties, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        names = dict.fromkeys(schema.get("required") or ())
        least = min(schema.get("minProperties", 0), _LONGEST)
        for name in (*properties, *(f"key{each}" for each in range(least))):
            if len(names) < least:
                names[name] = None
        streams = {name: self.values(properties.get(name, others), entered) for name in names}
        value = {name: first for name, each in streams.items() for first in islice(each, 1)}
        if len(value) == len(names):
            yield value
            yield from (value | {name: other} for name, each in streams.items() for other in each)

    def _arrays(self, schema: Schema, entered: tuple[str, ...]) -> Iterator[object]:
        head, tail = schema.get("prefixItems", []), schema.get("items", True)
        if isinstance(tail, list):  # Drafts before 2020 write a tuple so.
            head, tail = tail, schema.get("additionalItems", True)
        most = min(schema.get("maxItems", _LONGEST), _LONGEST)
        size = max(schema.get("minItems", 0), min(len(head), most))
        if size > most:
            return
        items: list[object] = []
        for index in range(size):
            fitting = self.values(head[index] if index < len(head) else tail, entered)
            unused = (x for x in fitting if not schema.get("uniqueItems") or x not in items)
            if not (first := list(islice(unused, 1))):
                return
            items += first
        yield items

    def _strings(self, schema: Schema) -> Iterator[str]:
        least, most = schema.get("minLength", 0), min(schema.get("maxLength", _LONGEST), _LONGEST)
        if least > most:
            return
        pattern = schema.get("pattern", "")
        if formatted := _FORMATS.get(schema.get("format", "")):
            candidates = [formatted]
        else:
            variations = (self._text, *(f"{each}{self._text}" for each in range(20)))
            candidates = [each.ljust(least, "k")[:most] for each in variations]
        with suppress(re.error):
            candidates += strings_matching(pattern, least) if pattern else []
            for each in dict.fromkeys(candidates):
                if least <= len(each) <= most and re.search(pattern, each):
                    yield each


def _types(schema: Schema) -> list[str]:
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    kinds = schema.get("type", "object" if "required" in schema else implied)
    return [kinds] if isinstance(kinds, str) else list(kinds)


def _merged(first: Schema, second: Any) -> object:
    """Returns one schema that asks for what both do."""
    if isinstance(second, bool):
        return second and first
    merged = second | first
    for key in first.keys() & second.keys():
        ours, theirs = first[key], second[key]
        if key in ("required", "allOf"):
            merged[key] = [*ours, *theirs]
        elif key == "properties":
            both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours if name in theirs}
            merged[key] = ours | theirs | both
        elif key == "items":
            merged[key] = {"allOf": [ours, theirs]}
        elif key in _LOWER_BOUNDS + _UPPER_BOUNDS:
            merged[key] = max(ours, theirs) if key in _LOWER_BOUNDS else min(ours, theirs)
        elif key == "enum":
            merged[key] = [each for each in ours if each in theirs]
        elif key == "type":
            kinds = {*_types(first), *_types(second)}
            shared = [each for each in _types(first) if each in _types(second)]
            merged[key] = shared or (["integer"] if {"integer", "number"} <= kinds else [])
        elif key in ("$ref", "anyOf", "oneOf"):
            merged["allOf"] = [*merged.get("allOf", ()), {key: theirs}]
    return merged


def _numbers(schema: Schema, *, is_whole: bool) -> Iterator[float]:
    """Yields numbers within the bounds, from 1 or the nearest to it."""
    bounds = {x: Fraction(str(schema[x])) for x in (*_LOWER_BOUNDS, *_UPPER_BOUNDS) if x in schema}
    lows = [bounds[each] for each in ("minimum", "exclusiveMinimum") if each in bounds]
    highs = [bounds[each] for each in ("maximum", "exclusiveMaximum") if each in bounds]
    excluded = (bounds.get("exclusiveMinimum"), bounds.get("exclusiveMaximum"))
    step = Fraction(str(schema.get("multipleOf", 1)))
    step = Fraction(step.numerator) if is_whole else step
    start = min([max([1, *(ceil(x / step) for x in lows)]), *(floor(x / step) for x in highs)])
    candidates = [(start + each) * step for each in (*range(20), *range(-1, -20, -1))]
    if lows and highs and not is_whole and "multipleOf" not in schema:
        candidates.append((max(lows) + min(highs)) / 2)
    for each in candidates:
        if all(each >= x for x in lows) and all(each <= x for x in highs) and each not in excluded:
            yield int(each) if each.denominator == 1 else float(each)
