"""Reads the values of a log, of which any may be missing or of another type than expected."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.keys import holds_content, snake_case
from intentlang_ls.logs.timestamps import Timestamp, timestamp_of
from intentlang_ls.scenario.classifier import classify

# No count, duration or time is as large, and sums of such numbers stay finite.
_MOST_DIGITS = 20
_LARGEST_NUMBER = 10.0**_MOST_DIGITS
# As seconds since 1970 this is the year 5138, and as milliseconds 1973.
_LATEST_SECOND = 1e11
# How Python, Go, JavaScript, pandas, R, SQL and spreadsheets write that there is no value.
_NULL = re.compile(
    r"\s*([<(]?(none|null|nil|na)[>)]?|%!\w\(<nil>\)|undefined|nan|#?n/a|\\n|-|\[\]|\{\})?\s*", re.I
)
_SUCCESS = re.compile(
    r"(status_code_)?(ok|okay|success|successful|succeeded|completed?|done|finished|stop|passed"
    r"|answered|no_errors?)|2\d\d(_ok)?"
)
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})/(?P<month>\d\d?)/(?P<day>\d\d?)")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})")
# A spreadsheet counts days, and these are the years 2009 to 2064.
_SERIAL_DAY = re.compile(r"[45]\d{4}([.,]\d+)?")
_FIRST_SERIAL_DAY = timestamp_of(datetime(1899, 12, 30))
_NO = frozenset(["false", "no", "0"])
_GROUPED_COUNT = re.compile(r"[1-9]\d{0,2}([,.'\s]\d{3})+")
_GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2}([,.'\s])\d{3}(?:\2\d{3})*)(?!\2)(?:[.,](\d+))?")
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
# This may be a thousand and more, or one and a fraction.
_TWO_READINGS = re.compile(r"[1-9]\d{0,2},\d{3}")
_MILLISECONDS = {"ms": 1, "msec": 1, "us": 1e-3, "µs": 1e-3, "ns": 1e-6, "h": 3.6e6}
_MILLISECONDS |= {"s": 1e3, "sec": 1e3, "seconds": 1e3, "m": 6e4, "min": 6e4}
_DURATION_PART = re.compile(r"(\d{1,18}(?:\.\d+)?) ?([a-zµ]+) ?")
_CLOCK_DURATION = re.compile(r"(\d{1,2}):(\d\d):(\d\d(?:\.\d+)?)")


def is_null(value: object) -> bool:
    if isinstance(value, str):
        return len(value) < 20 and bool(_NULL.fullmatch(value))
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_word(value: object) -> str:
    """Returns a status or a flag in one spelling, as `rate_limited` for `RateLimited`."""
    return snake_case(str(value).removesuffix(".0")[:300])


def means_success(word: str) -> bool:
    return bool(_SUCCESS.fullmatch(word))


def as_name(value: object) -> str | None:
    return value if isinstance(value, str) and not is_null(value) else None


def as_text(value: object) -> str | None:
    return value if value and isinstance(value, str) else None


def as_id(value: object) -> str | None:
    return str(value) if type(value) is int else as_name(value)


def as_object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> Iterator[JsonObject]:
    return (each for each in value if isinstance(each, dict)) if type(value) is list else iter(())


def as_number(value: object) -> float | None:
    """Reads an amount, which may be in quotes, as OTLP writes its integers."""
    if not isinstance(value, (str, int, float)) or value is True or value is False:
        return None
    try:
        number = float(value)
    except OverflowError:
        return None
    except ValueError:
        return _as_formatted_number(str(value))
    return number if 0 <= number < _LARGEST_NUMBER else None


def _as_formatted_number(text: str) -> float | None:
    """Reads a number as a spreadsheet shows it, unless it can be read in two ways."""
    if _TWO_READINGS.fullmatch(text):
        return None
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        return as_number(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    return as_number(text.replace(",", ".")) if _DECIMAL_COMMA.fullmatch(text) else None


def as_count(value: object) -> int | None:
    if isinstance(value, str):
        if value.isdecimal() and len(value) < _MOST_DIGITS:
            return int(value)
        if _GROUPED_COUNT.fullmatch(value):
            value = re.sub(r"\D", "", value)
    number = as_number(value)
    return None if number is None else round(number)


def as_duration(value: object) -> float | None:
    """Returns the milliseconds of a text that has its unit, such as `1m2.5s` or `0:00:02.5`."""
    if not isinstance(value, str):
        return None
    if clock := _CLOCK_DURATION.fullmatch(value):
        return (int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])) * 1000
    text = value[:60].lower().removeprefix("pt")
    parts = _DURATION_PART.findall(text)
    if not parts or _DURATION_PART.sub("", text) or any(u not in _MILLISECONDS for _, u in parts):
        return None
    return sum(float(amount) * _MILLISECONDS[unit] for amount, unit in parts)


def as_milliseconds(value: object, unit_ms: float) -> float | None:
    """Reads a number of the given unit, or a text that has its own."""
    number = as_number(value)
    return as_duration(value) if number is None else number * unit_ms


def _in_iso_order(text: str) -> str:
    """Rewrites `2026/05/01` and `01.05.2026`. The order of `01/05/2026` cannot be known."""
    if not (date := _YEAR_FIRST.match(text) or _DAY_FIRST.match(text)):
        return text if "-" in text else ""
    clock = re.sub(r"^,? (?=\d:)", " 0", text[date.end() :])
    return f"{date['year']}-{date['month']:0>2}-{date['day']:0>2}{clock}"


def as_time(value: object) -> Timestamp | None:
    """Reads a date and time, in UTC unless it has a zone, or seconds to nanoseconds since 1970."""
    if isinstance(value, str) and _SERIAL_DAY.fullmatch(value):
        return _FIRST_SERIAL_DAY + round(float(value.replace(",", ".")) * 86400) * 1000
    if isinstance(value, str) and not value.isdecimal():
        with suppress(ValueError):
            iso = value if "-" in value[:5] else _in_iso_order(value)
            time = timestamp_of(datetime.fromisoformat(iso))
            # Go and .NET write the first or the last day that they know for a time that is not set.
            return time if 0 < time < _LATEST_SECOND * 1000 else None
    if not (elapsed := as_number(value)):
        return None
    units_in_a_second = 1
    while elapsed >= _LATEST_SECOND * units_in_a_second:
        units_in_a_second *= 1000
    return round(elapsed * 1000 / units_in_a_second, 3)


def as_error(value: object) -> str | None:
    """Returns the message of an error in any shape, or None for a value that says there is none."""
    if not value or is_null(value):
        return None
    if isinstance(value, dict):
        if not any(map(as_error, value.values())):
            return None
        if message := as_text(value.get("message")):
            return with_code(message, value, ("code", "type", "status_code", "status"))
    elif isinstance(value, list):
        return next(filter(None, map(as_error, value)), None)
    elif len(text := str(value)) < 30 and (means_success(word := as_word(text)) or word in _NO):
        return None
    if isinstance(value, str):
        return value
    return json.dumps(_without_content(value), ensure_ascii=False)


def _without_content(value: object) -> object:
    """Drops the request that an error may carry, whose words must not decide its class."""
    if not isinstance(value, dict):
        return value
    return {key: _without_content(each) for key, each in value.items() if not holds_content(key)}


def with_code(message: str, holder: JsonObject, keys: Iterable[str]) -> str:
    """Puts a code or status that stands beside a message before it, if only that tells a class."""
    codes = (as_id(holder.get(key)) for key in keys)
    code = next((each for each in codes if each and tells_a_class(each)), None)
    return f"{code}: {message}" if code and not tells_a_class(message) else message


@lru_cache(maxsize=256)
def tells_a_class(text: str) -> bool:
    return not classify(text, is_tool=True).is_guess


def with_error_type(error_type: str | None, message: str | None) -> str | None:
    """Puts the name of an exception before its message, which alone may not tell the cause."""
    if error_type and message and error_type not in message:
        return f"{error_type}: {message}"
    return message or error_type
