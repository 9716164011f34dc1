"""Reads values out of parsed TOML or JSON, with errors that name the file, the key and the cure."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from intentlang_ls.common.durations import parse_duration
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import suggestion
from intentlang_ls.common.text import code, quoted, shorten

T = TypeVar("T")
_LARGEST_INTEGER = 2**63 - 1


class Table:
    def __init__(self, values: Mapping[str, Any], where: str, prefix: str = "") -> None:
        # JSON has null where TOML leaves the key out.
        self.values = {key: value for key, value in values.items() if value is not None}
        self.where = where
        self._prefix = prefix

    def problem(self, message: str) -> UserError:
        return UserError(f"{self.where}: {message}" if self.where else message)

    def spelling(self, key: str) -> str:
        return code(self._prefix + key)

    def error(self, key: str, problem: str) -> UserError:
        return self.problem(f"{self.spelling(key)} {problem}")

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, f"is not a known key. {suggestion(key, keys)}")

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self.values:
                raise self.error(key, "is missing")

    def _wrong(self, key: str, wanted: str) -> UserError:
        value = self.values[key]
        shown = quoted(value) if isinstance(value, str) else shorten(str(value).lower())
        return self.error(key, f"must be {wanted}, not {shown}")

    def _typed(self, key: str, kind: type[T], wanted: str, default: T) -> T:
        value = self.values.get(key, default)
        if not isinstance(value, kind):
            raise self._wrong(key, wanted)
        return value

    def string(self, key: str, default: str = "") -> str:
        return self._typed(key, str, "a string", default)

    def boolean(self, key: str) -> bool:
        return self._typed(key, bool, "true or false", False)

    def choice(self, key: str, choices: Collection[str], default: str = "") -> str:
        value = self.string(key, default)
        if key in self.values and value not in choices:
            raise self.error(key, f"cannot be {quoted(value)}. {suggestion(value, choices)}")
        return value

    def integer(self, key: str, default: T, low: int = 0, high: int = _LARGEST_INTEGER) -> int | T:
        if key not in self.values:
            return default
        value = self.values[key]
        if type(value) is not int or not low <= value <= high:
            limit = f"to {high:,}" if high < _LARGEST_INTEGER else "up"
            raise self._wrong(key, f"a whole number from {low} {limit}")
        return value

    def number(self, key: str, default: T, low: float, high: float) -> float | T:
        if key not in self.values:
            return default
        value = self.values[key]
        if type(value) not in (int, float) or not low <= value <= high:
            raise self._wrong(key, f"a number from {low:g} to {high:g}")
        return float(value)

    def duration(self, key: str, default: T) -> int | T:
        if key not in self.values:
            return default
        value = self.values[key]
        ms = parse_duration(value.replace(" ", "")) if isinstance(value, str) else None
        if ms is None or ms < 0:
            raise self._wrong(key, 'a duration such as "500ms", "30s" or "1m30s"')
        return ms

    def strings(self, key: str) -> list[str]:
        values = self._typed(key, list, "a list of strings", [])
        if not all(isinstance(value, str) for value in values):
            raise self._wrong(key, "a list of strings")
        return values

    def table(self, key: str) -> "Table":
        return Table(self._typed(key, dict, "a table", {}), self.where, f"{self._prefix}{key}.")

    def tables(self, key: str) -> list["Table"]:
        if isinstance(self.values.get(key), dict):
            raise self.error(
                key, "must be a list of tables; in TOML, write its header as `[[...]]`"
            )
        values = self._typed(key, list, "a list of tables", [])
        if not all(isinstance(value, dict) for value in values):
            raise self._wrong(key, "a list of tables")
        return [Table(value, self.where, f"{self._prefix}{key}.") for value in values]
