"""Reads how many spans a sampled span stands for."""

import re
from functools import lru_cache

from intentlang_ls.logs.spans.model import SpanRecord
from intentlang_ls.logs.values import as_number

# OpenTelemetry's entry of a `tracestate`, as the header has it or as Python's SDK prints it.
_ENTRY = re.compile(r"(?:^|[,\s{])(?:ot=|key=ot, value=)([\w:;.-]+)")
# `th` is the share that was rejected, in hexadecimal digits after the point.
_THRESHOLD = re.compile(r"(?:^|;)th:([0-9a-f]{1,14})(?:;|$)")
# An earlier draft has `p` for a chance of 2 to the power of minus p.
_POWER = re.compile(r"(?:^|;)p:([1-5]?\d)(?:;|$)")
# No sampler keeps less, and sums of such weights stay finite.
_LARGEST_WEIGHT = 2.0**56


def weight_of(span: SpanRecord) -> float | None:
    """Returns the span's sampling weight, or None where it states none."""
    attributes = span.attributes
    weight = None
    if "SampleRate" in attributes:  # Honeycomb's samplers write the N of "1 in N".
        weight = as_number(attributes["SampleRate"])
    elif span.trace_state:
        weight = _weight_in(span.trace_state)
    if not weight and attributes.get("sampler.type") == "probabilistic":
        chance = as_number(attributes.get("sampler.param"))
        weight = 1 / chance if chance else None
    return weight if weight and 1 <= weight <= _LARGEST_WEIGHT else None


@lru_cache(maxsize=64)
def _weight_in(trace_state: str) -> float | None:
    if not (entry := _ENTRY.search(trace_state)):
        return None
    if threshold := _THRESHOLD.search(entry[1]):
        whole: int = 16 ** len(threshold[1])
        return whole / (whole - int(threshold[1], 16))
    power = _POWER.search(entry[1])
    return 2.0 ** int(power[1]) if power else None
