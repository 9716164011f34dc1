"""Explains why a log was not understood, from the keys that it has."""

import json
import re
from collections.abc import Iterator

from intentlang_ls.common.masking import mask_secrets
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import code, listed, quoted, shorten
from intentlang_ls.logs.fields import FIELD_TYPES, Field, FieldMap, keys_in, value_at
from intentlang_ls.logs.json_lines import BrokenJson, JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.values import as_error

_MAX_KEYS, _MAX_SHOWN_KEYS, _MAX_DEPTH = 1000, 40, 5
_ERROR_KEY = re.compile(r"(.*[._])?(err|error|exception)(_?(message|msg|str|text))?", re.IGNORECASE)
_PLAIN_VALUE = re.compile(r"[\w.,:+-]{0,24}")
# These show that the log was understood, though they are not counted.
_UNCOUNTED_CALLS = Skip.CACHED, Skip.DUPLICATE, Skip.PAUSED, Skip.TURNED_AWAY, Skip.UNFINISHED


class UnclearEntry(Exception):
    """Why an entry cannot be read without a guess, and the flag that settles it."""


def tells_of_call(result: Observation | Skip) -> bool:
    return isinstance(result, Observation) or result in _UNCOUNTED_CALLS


def described(value: object) -> str:
    """Returns a value for a message, or only its type where it may be what a user wrote."""
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "an object"
    if value is None:
        return "an empty value"
    is_plain = _PLAIN_VALUE.fullmatch(str(value)) and mask_secrets(str(value)) == str(value)
    return json.dumps(value, ensure_ascii=False) if is_plain else "its text"


class Diagnosis:
    """Collects what is needed to explain a log that has no calls, or does not fit `--field`.

    It stops collecting keys once the log has shown a call and each named field.
    """

    def __init__(self, fields: FieldMap) -> None:
        self.has_call = False
        self._fields = keys_in(fields)
        # The fields of which no entry has had a good value yet, with a bad one if there was any.
        self._unmatched: dict[Field, str | None] = dict.fromkeys(self._fields)
        # For each key, whether its name says that it holds an error.
        self._keys: dict[str, bool] = {}
        self._finds_errors = Field.ERROR in fields
        self._stray_error_key: str | None = None
        self._syntax_error: str | None = None

    @property
    def needs_entries(self) -> bool:
        return not self.has_call or bool(self._unmatched)

    def note(self, entry: JsonObject, *, has_known_format: bool) -> None:
        for field in list(self._unmatched):
            value = value_at(entry, self._fields[field])
            if value is not None and _fits(field, value):
                del self._unmatched[field]
            elif value not in (None, ""):
                self._unmatched[field] = described(value)
        if not (self._finds_errors or self.has_call):
            self._finds_errors = has_known_format or bool(as_error(entry.get("error")))
        if self.needs_entries:
            self._note_keys(entry, "", _MAX_DEPTH)

    def note_unread(self, entry: JsonObject) -> None:
        if isinstance(entry, BrokenJson):
            self._syntax_error = self._syntax_error or entry.problem

    def _note_keys(self, table: JsonObject, prefix: str, depth: int) -> None:
        for name, value in table.items():
            key = prefix + name
            if key not in self._keys and len(self._keys) < _MAX_KEYS:
                self._keys[key] = bool(_ERROR_KEY.fullmatch(name))
            if self._keys.get(key) and isinstance(value, str | dict) and as_error(value):
                self._stray_error_key = self._stray_error_key or key
            if isinstance(value, dict) and depth:
                self._note_keys(value, f"{key}.", depth - 1)

    def problems(self) -> Iterator[str]:
        """Yields each reason to distrust what was read, once the whole log has been."""
        if not self._keys and not self.has_call:
            if self._syntax_error:
                yield f"holds no calls. The first line that opens an object is {self._syntax_error}"
            else:
                yield "holds no calls. A log is JSON or CSV, in UTF-8"
            return
        if mistakes := [*filter(None, map(self._mistake, self._unmatched))]:
            yield from mistakes
        elif not self.has_call:
            yield (
                "no entry is a call of an agent, model or skill. "
                f"Its keys are {self._listed_keys}. "
                f"Say which is which, as in `{self._suggested_flags}`, "
                "or give one name for the whole log, as in `--field agent==NAME`"
            )

    def _mistake(self, field: Field) -> str | None:
        key, bad_value = self._fields[field], self._unmatched[field]
        flag = f"--field {field}={shorten(key)}"
        if bad_value is not None:
            return f"{flag}: {bad_value} is not {FIELD_TYPES[field].name}"
        if key in self._keys:
            return None
        return f"{flag}: no entry has {quoted(key)}. {did_you_mean(key, self._keys)}"

    @property
    def _listed_keys(self) -> str:
        keys = sorted(self._keys, key=lambda key: key.count("."))
        more = ["more"] if len(keys) > _MAX_SHOWN_KEYS else []
        return listed([*map(code, keys[:_MAX_SHOWN_KEYS]), *more], "and")

    @property
    def _error_flag(self) -> str:
        return f"--field error={shorten(self._stray_error_key or 'KEY')}"

    @property
    def _suggested_flags(self) -> str:
        flags = [
            f"--field {field}={shorten(key)}"
            for field in (Field.AGENT, Field.MODEL, Field.SKILL)
            if field not in self._keys and (key := self._likeliest_key(field))
        ] or ["--field model=KEY"]
        return " ".join(flags if self._finds_errors else [*flags, self._error_flag])

    def _likeliest_key(self, field: Field) -> str | None:
        keys = (key for key in self._keys if field in key.rpartition(".")[2].lower())
        return min(keys, key=len, default=None)


def _fits(field: Field, value: object) -> bool:
    return field is Field.ERROR or FIELD_TYPES[field].read(value) is not None
