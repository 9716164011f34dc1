"""The types that a key's value can have. Each can read, write and describe its values."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from intentlang_ls.common.config.origin import InvalidInput, Mistakes, Origin, dotted
from intentlang_ls.common.durations import parse_duration, spell_duration
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean, nearest
from intentlang_ls.common.text import code, quoted, shorten

T = TypeVar("T")
K = TypeVar("K")
S = TypeVar("S", bound=str)
JsonSchema = dict[str, Any]

_LARGEST_INTEGER = 2**63 - 1


class Mention(NamedTuple):
    """A name of something that is declared elsewhere, such as an agent of the program."""

    kind: str
    name: str
    origin: Origin
    # What stands before the name in the same string, such as `agent:`.
    prefix: str = ""
    # Whether the name is the key at `origin`, and not its value.
    is_key: bool = False


class ValueType(ABC, Generic[T]):
    """What a key takes. Readers, flags, JSON Schemas and forms are all derived from these."""

    # How the help of a flag shows the value.
    metavar = "TEXT"
    # Whether the flag may be given several times, each adding to the value.
    repeats = False

    @abstractmethod
    def read(self, origin: Origin) -> T:
        """Returns the value at `origin`, or raises `InvalidInput`."""

    @abstractmethod
    def json_schema(self) -> JsonSchema: ...

    @property
    def shape(self) -> "ValueType[Any]":
        """Returns the type that says what may be written, where this one leaves part unread."""
        return self

    def write(self, value: T) -> object:
        """Returns what `read` would turn into this value."""
        return value

    def from_text(self, text: str) -> object:
        """Converts a flag's text for `read`. What does not convert stays text, to be refused."""
        return text

    def from_flags(self, texts: Sequence[str]) -> object:
        return self.from_text(texts[-1])

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        """Yields the names at `origin`, even where the input has mistakes."""
        return iter(())


def wrong_type(origin: Origin, wanted: str) -> InvalidInput:
    value = origin.value
    shown = quoted(value) if isinstance(value, str) else shorten(str(value).lower())
    return origin.error(f"must be {wanted}, not {shown}")


def not_a_table(origin: Origin) -> InvalidInput:
    if any(isinstance(each.value, dict) for each in origin.items()):
        header = code(f"[{dotted(origin.path)}]")
        return origin.error(f"must be one table; in TOML, write its header as {header}")
    return wrong_type(origin, "a table")


class Text(ValueType[str]):
    """Any string."""

    def __init__(self, metavar: str = "TEXT") -> None:
        self.metavar = metavar

    def read(self, origin: Origin) -> str:
        if not isinstance(origin.value, str):
            raise wrong_type(origin, "a string")
        return origin.value

    def json_schema(self) -> JsonSchema:
        return {"type": "string"}


class FilePath(Text):
    """A path, relative to the file that holds it."""

    def __init__(self, suffix: str) -> None:
        super().__init__("FILE")
        # How the names of such files usually end.
        self.suffix = suffix

    def read(self, origin: Origin) -> str:
        path = super().read(origin)
        if "\0" in path:
            raise origin.error("is not a path")
        return path


class Name(Text):
    """The name of something of one kind. Whoever knows what exists checks the mention."""

    def __init__(self, kind: str) -> None:
        super().__init__("NAME")
        self.kind = kind

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        if isinstance(origin.value, str):
            yield Mention(self.kind, origin.value, origin)


class OneOf(ValueType[S]):
    """One of some strings, which may be the members of an enumeration."""

    metavar = "NAME"

    def __init__(self, choices: Iterable[S]) -> None:
        self.choices = {str(choice): choice for choice in choices}

    def read(self, origin: Origin) -> S:
        text = Text().read(origin)
        if text not in self.choices:
            hint = did_you_mean(self.meant_by(text) or text, self.choices)
            raise origin.error(f"cannot be {quoted(text)}. {hint}")
        return self.choices[text]

    def meant_by(self, text: str) -> str | None:
        """Returns the choice that another text most likely stands for."""
        return nearest(text, self.choices)

    def write(self, value: S) -> object:
        return str(value)

    def json_schema(self) -> JsonSchema:
        return {"enum": list(self.choices)}


class Boolean(ValueType[bool]):
    """True or false. In a flag, the key alone means true."""

    def read(self, origin: Origin) -> bool:
        if not isinstance(origin.value, bool):
            raise wrong_type(origin, "true or false")
        return origin.value

    def from_text(self, text: str) -> object:
        return {"": True, "true": True, "false": False}.get(text, text)

    def json_schema(self) -> JsonSchema:
        return {"type": "boolean"}


class Integer(ValueType[int]):
    """A whole number within a range."""

    metavar = "N"

    def __init__(self, low: int = 0, high: int = _LARGEST_INTEGER) -> None:
        self.low, self.high = low, high

    def read(self, origin: Origin) -> int:
        if type(origin.value) is not int or not self.low <= origin.value <= self.high:
            limit = f"to {self.high:,}" if self.high < _LARGEST_INTEGER else "up"
            raise wrong_type(origin, f"a whole number from {self.low} {limit}")
        return origin.value

    def from_text(self, text: str) -> object:
        with suppress(ValueError):
            return int(text)
        return text

    def json_schema(self) -> JsonSchema:
        schema = {"type": "integer", "minimum": self.low}
        return schema | {"maximum": self.high} if self.high < _LARGEST_INTEGER else schema


class Number(ValueType[float]):
    """A number within a range."""

    metavar = "X"

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    def read(self, origin: Origin) -> float:
        value = origin.value
        is_number = not isinstance(value, bool)
        if not (is_number and isinstance(value, int | float) and self.low <= value <= self.high):
            raise wrong_type(origin, f"a number from {self.low:,} to {self.high:,}")
        return float(value)

    def write(self, value: float) -> object:
        return int(value) if value == int(value) else value

    def from_text(self, text: str) -> object:
        """Reads a share also as reports print it, such as `99.9%`."""
        is_percent = text.endswith("%") and self.high == 1
        with suppress(ValueError):
            # Dividing by 100 would make 0.9990000000000001 of 99.9.
            return float(f"{text[:-1].rstrip()}e-2" if is_percent else text)
        return text

    def json_schema(self) -> JsonSchema:
        return {"type": "number", "minimum": self.low, "maximum": self.high}


class Duration(ValueType[int]):
    """A duration as Go writes it, with spaces allowed, held as whole milliseconds."""

    metavar = "TIME"

    def read(self, origin: Origin) -> int:
        value = origin.value
        ms = parse_duration(value.replace(" ", "")) if isinstance(value, str) else None
        if ms is None or ms < 0:
            raise wrong_type(origin, 'a duration such as "500ms", "30s" or "1m30s"')
        return ms

    def write(self, value: int) -> object:
        return spell_duration(value)

    def json_schema(self) -> JsonSchema:
        part = r"([0-9]+(\.[0-9]*)?|\.[0-9]+) *(ns|us|µs|μs|ms|s|m|h) *"
        return {"type": "string", "pattern": rf"^ *\+?(0 *|({part})+)$"}


class ListOf(ValueType[tuple[T, ...]]):
    """A list of values of one type."""

    repeats = True

    def __init__(self, item: ValueType[T], longest: int = _LARGEST_INTEGER) -> None:
        self.item = item
        self.metavar = item.metavar
        self._longest = longest

    def read(self, origin: Origin) -> tuple[T, ...]:
        if not isinstance(origin.value, list):
            if isinstance(origin.value, dict) and self.item.json_schema().get("type") == "object":
                header = code(f"[[{dotted(origin.path)}]]")
                raise origin.error(
                    f"must be a list of tables; in TOML, write its header as {header}"
                )
            raise wrong_type(origin, "a list")
        if len(origin.value) > self._longest:
            raise origin.error(f"is given more often than the limit of {self._longest:,}")
        values, mistakes = [], Mistakes()
        for each in origin.items():
            with mistakes.collected():
                values.append(self.item.read(each))
        mistakes.refuse()
        return tuple(values)

    def write(self, value: tuple[T, ...]) -> object:
        return [self.item.write(each) for each in value]

    def from_flags(self, texts: Sequence[str]) -> object:
        return [self.item.from_text(text) for text in texts]

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        for each in origin.items():
            yield from self.item.mentions(each)

    def json_schema(self) -> JsonSchema:
        return {"type": "array", "items": self.item.json_schema()}


class MapOf(ValueType[Mapping[K, T]]):
    """A table whose keys the user chooses. Its flag takes `KEY=VALUE`."""

    repeats = True

    def __init__(self, key: ValueType[K], value: ValueType[T], metavar: str = "KEY=VALUE") -> None:
        self.key = key
        self.value = value
        self.metavar = metavar

    def read(self, origin: Origin) -> Mapping[K, T]:
        if not isinstance(origin.value, dict):
            raise not_a_table(origin)
        values: dict[K, T] = {}
        mistakes = Mistakes()
        for name, entry in origin.entries():
            with mistakes.collected():
                key = self.key.read(replace(entry, value=name))
                if key in values:
                    raise entry.error("means the same as an earlier key")
                values[key] = self.value.read(entry)
        mistakes.refuse()
        return values

    def write(self, value: Mapping[K, T]) -> object:
        return {self.key.write(key): self.value.write(each) for key, each in value.items()}

    def from_flags(self, texts: Sequence[str]) -> object:
        return {key: self.value.from_text(value) for key, value in map(self.split_flag, texts)}

    def split_flag(self, text: str) -> tuple[str, str]:
        key, equals, value = text.partition("=")
        if not equals:
            raise UserError(f"takes {self.metavar}, not {quoted(text)}")
        return key, value

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        for name, entry in origin.entries():
            in_key = self.key.mentions(replace(entry, value=name))
            yield from (each._replace(is_key=True) for each in in_key)
            yield from self.value.mentions(entry)

    def json_schema(self) -> JsonSchema:
        schema = {"type": "object", "additionalProperties": self.value.json_schema()}
        names = self.key.json_schema()
        return schema if names == {"type": "string"} else schema | {"propertyNames": names}
