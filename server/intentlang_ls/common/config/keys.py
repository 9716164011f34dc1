"""Tables with known keys. A dataclass declares them, one field for each key."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, TypeVar

from intentlang_ls.common.config.origin import NOWHERE, Mistake, Mistakes, Origin
from intentlang_ls.common.config.value_types import JsonSchema, Mention, ValueType, not_a_table
from intentlang_ls.common.spelling import did_you_mean


@dataclass(frozen=True)
class FormField:
    """How an editor's form offers a key."""

    label: str
    # What an empty field means, where the default does not say it.
    placeholder: str = ""
    # Whether it is hidden until the user asks for more options.
    is_rare: bool = True


@dataclass(frozen=True)
class Key:
    """All that is known of one key. A key without a default is required."""

    name: str
    type: ValueType[Any]
    default: object
    doc: str
    form: FormField | None

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def written_default(self) -> object:
        """Returns the default as a user would write it, or None if there is nothing to show."""
        is_empty = self.is_required or self.default in (None, "", (), {})
        return None if is_empty else self.type.write(self.default)


def key(
    type: ValueType[Any],
    default: object = MISSING,
    *,
    doc: str,
    name: str = "",
    form: FormField | None = None,
) -> Any:
    """Declares a field of a `Table` as a key. `name` is for one that is spelt unlike its field."""
    metadata = {Key: Key(name, type, default, doc, form)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Table:
    """The base of each dataclass whose fields are keys. A value knows where it was written."""

    origin: Origin = field(default=NOWHERE, compare=False, repr=False)

    def check(self) -> Iterator[Mistake]:
        """Yields what is wrong with the keys together, once each of them is valid alone."""
        return iter(())

    def mistake(self, name: str, problem: str) -> Mistake:
        return self.origin.child(name).mistake(problem)


TableT = TypeVar("TableT", bound=Table)
_KEYS: dict[type[Table], Mapping[str, Key]] = {}


def keys_of(table: type[Table]) -> Mapping[str, Key]:
    """Returns a table's keys by the names of their fields."""
    if table not in _KEYS:
        declared = {each.name: each.metadata[Key] for each in fields(table) if Key in each.metadata}
        _KEYS[table] = {name: replace(x, name=x.name or name) for name, x in declared.items()}
    return _KEYS[table]


def given_keys(value: Table) -> dict[str, Key]:
    """Returns the keys that were written, in that order, and then others that are not default."""
    written = {name: number for number, (name, _) in enumerate(value.origin.entries())}
    given = [
        (attribute, each)
        for attribute, each in keys_of(type(value)).items()
        if each.name in written or getattr(value, attribute) != each.default
    ]
    return dict(sorted(given, key=lambda pair: written.get(pair[1].name, len(written))))


def write_table(value: Table) -> dict[str, Any]:
    """Returns the plain values that would be read as `value`, without needless empty ones."""
    given = ((each, getattr(value, attribute)) for attribute, each in given_keys(value).items())
    return {
        each.name: each.type.write(held)
        for each, held in given
        if held is not None and not (held == each.default and held in ((), {}))
    }


class TableOf(ValueType[TableT]):
    """The type of a key whose value is a `Table`."""

    def __init__(self, table: type[TableT]) -> None:
        self.table = table
        self.keys = {each.name: each for each in keys_of(table).values()}
        self._attributes = {each.name: attribute for attribute, each in keys_of(table).items()}

    def read(self, origin: Origin) -> TableT:
        if not isinstance(origin.value, dict):
            raise not_a_table(origin)
        values, mistakes = {}, Mistakes()
        for name, entry in origin.entries():
            with mistakes.collected():
                if name not in self.keys:
                    advice = origin.input.where_it_belongs(entry.path)
                    raise entry.error(
                        f"is not a known key. {advice or did_you_mean(name, self.keys)}"
                    )
                values[self._attributes[name]] = self.keys[name].type.read(entry)
        for name, each in self.keys.items():
            if each.is_required and not origin.has(name):
                mistakes.append(origin.child(name).mistake("is missing"))
        mistakes.refuse()
        value = self.table(origin=origin, **values)
        Mistakes(value.check()).refuse()
        return value

    def write(self, value: TableT) -> object:
        return write_table(value)

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        for name, entry in origin.entries():
            if name in self.keys:
                yield from self.keys[name].type.mentions(entry)

    def json_schema(self) -> JsonSchema:
        properties = {name: _property(each) for name, each in self.keys.items()}
        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        required = [name for name, each in self.keys.items() if each.is_required]
        return schema | {"required": required} if required else schema


def _property(key: Key) -> JsonSchema:
    schema = {"description": key.doc, **key.type.json_schema()}
    return schema if key.written_default is None else schema | {"default": key.written_default}
