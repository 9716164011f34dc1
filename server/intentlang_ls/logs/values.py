"""Reads the values of a log, of which any may be missing or of another type than expected."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.scenario.classifier import classify

STATUS_KEYS = "status_code", "status"
# No count, duration or time is as large, and sums of such numbers stay finite.
_LARGEST_NUMBER = 1e20
# As seconds since 1970 this is the year 5138, and as milliseconds 1973.
_LATEST_SECOND = 1e11
_WORDS_FOR_NO_ERROR = frozenset(["None", "none", "null", "false", "False"])


def as_text(value: object) -> str | None:
    return value if value and isinstance(value, str) else None


def as_id(value: object) -> str | None:
    return str(value) if type(value) is int else as_text(value)


def as_object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> Iterator[JsonObject]:
    return (each for each in value if isinstance(each, dict)) if type(value) is list else iter(())


def as_number(value: object) -> float | None:
    """Reads an amount, which may be in quotes, as OTLP writes its integers."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if 0 <= number < _LARGEST_NUMBER else None


def as_count(value: object) -> int | None:
    number = as_number(value)
    return None if number is None else round(number)


def seconds_as_ms(value: object) -> float | None:
    seconds = as_number(value)
    return None if seconds is None else seconds * 1000


def as_time(value: object) -> datetime | None:
    """Reads ISO 8601, in UTC unless it has a zone, or seconds to nanoseconds since 1970."""
    if isinstance(value, str) and "-" in value:
        with suppress(ValueError):
            time = datetime.fromisoformat(value)
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    if not (elapsed := as_number(value)):
        return None
    while elapsed >= _LATEST_SECOND:
        elapsed /= 1000
    return datetime.fromtimestamp(elapsed, UTC)


def as_error(value: object) -> str | None:
    """Returns the message of an error in any shape, or None for a value that says there is none."""
    if isinstance(value, str):
        return value if value and value not in _WORDS_FOR_NO_ERROR else None
    if not value or (isinstance(value, dict) and not any(value.values())):
        return None
    if message := as_text(as_object(value).get("message")):
        return with_code(message, as_object(value), ("code", "type", *STATUS_KEYS))
    return json.dumps(value, ensure_ascii=False)


def with_code(message: str, holder: JsonObject, keys: Iterable[str]) -> str:
    """Puts a code or status that stands beside a message before it, if only that tells a class."""
    codes = (as_id(holder.get(key)) for key in keys)
    code = next((each for each in codes if each and _tells_a_class(each)), None)
    return f"{code}: {message}" if code and not _tells_a_class(message) else message


@lru_cache(maxsize=256)
def _tells_a_class(text: str) -> bool:
    return not classify(text, is_tool=True).is_guess


def with_error_type(error_type: str | None, message: str | None) -> str | None:
    """Puts the name of an exception before its message, which alone may not tell the cause."""
    if error_type and message and error_type not in message:
        return f"{error_type}: {message}"
    return message or error_type


def milliseconds_between(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start).total_seconds() * 1000 if start and end and start <= end else None
