"""Finds the key under which a home-made log has its latency, and the unit that the key names."""

import re

from intentlang_ls.logs.fields import Field
from intentlang_ls.logs.keys import snake_case

_UNITS = {
    Field.LATENCY_MS: "ms|msecs?|millis|milliseconds",
    Field.LATENCY_S: "s|secs?|seconds",
    Field.LATENCY_US: "us|µs|usecs?|micros|microseconds",
    Field.LATENCY_NS: "ns|nanos|nanoseconds",
}
# A key with another word before it, such as `queue_duration`, times only a part of the call.
_CALL = "(total|call|request|response|llm|api|model|tool|e2e|wall|execution|inference)"
_WHOLE_CALL = (
    rf"({_CALL}_)?(latency|duration|elapsed(_time)?)|{_CALL}_time(?=_)"
    r"|response_time|time_taken|took"
)


def latency_field(key: str) -> Field | None:
    """Returns the field of a key that names the latency and its unit, as `latency_sec` does."""
    for field, unit in _UNITS.items():
        if re.fullmatch(rf"({_WHOLE_CALL}|{_CALL})(_in)?_({unit})", snake_case(key)):
            return field
    return None


def is_latency_without_unit(key: str) -> bool:
    return bool(re.fullmatch(_WHOLE_CALL, snake_case(key)))
