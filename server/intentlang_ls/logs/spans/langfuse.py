"""Reads Langfuse's observations, in camel case or snake case, alone or under their trace.

An observation gets the attributes that Langfuse's SDK gives the same span in OpenTelemetry.
"""

import re
from collections.abc import Iterator

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans.model import SpanRecord, Status
from intentlang_ls.logs.usage import decoded
from intentlang_ls.logs.values import as_id, as_object, as_text, as_time, objects_in

TYPE = "langfuse.observation.type"
MODEL = "langfuse.observation.model.name"
USAGE = "langfuse.observation.usage_details"
LEVEL = "langfuse.observation.level"
MESSAGE = "langfuse.observation.status_message"

_TYPES = (
    *("GENERATION", "EMBEDDING", "TOOL", "AGENT", "SPAN"),
    *("EVENT", "CHAIN", "RETRIEVER", "EVALUATOR", "GUARDRAIL"),
)
_LEVELS = "DEBUG", "DEFAULT", "WARNING", "ERROR"
_COLUMNS = (
    *("id", "traceId", "parentObservationId", "type", "name", "level", "statusMessage"),
    *("startTime", "endTime", "model", "providedModelName", "usage", "usageDetails", "metadata"),
    *("promptTokens", "completionTokens", "totalTokens"),
)
_COLUMN_BY_LETTERS = {each.lower(): each for each in _COLUMNS}


def respelt_header(names: list[str]) -> list[str]:
    """Returns a table's header as Langfuse spells it, if it is Langfuse's in any spelling."""
    respelt = [_COLUMN_BY_LETTERS.get(re.sub(r"[ _]", "", each.lower()), each) for each in names]
    return respelt if {"type", "level", "startTime", "statusMessage"} <= set(respelt) else names


def is_observation(entry: JsonObject) -> bool:
    # A home-made line may have such a type too, and has its failure in `error`.
    if entry.get("type") not in _TYPES or "error" in entry:
        return False
    is_timed = "startTime" in entry or "start_time" in entry
    return entry.get("level") in _LEVELS and (is_timed or entry["type"] == "GENERATION")


def is_trace(entry: JsonObject) -> bool:
    return any(each.get("type") in _TYPES for each in _observations(entry))


def _observations(trace: JsonObject) -> Iterator[JsonObject]:
    inner = as_object(trace.get("trace"))
    return objects_in(trace.get("observations") or inner.get("observations"))


def records_in_trace(trace: JsonObject) -> Iterator[SpanRecord]:
    trace_id = as_id(as_object(trace.get("trace")).get("id") or trace.get("id"))
    return (_record(each, trace_id) for each in _observations(trace))


def records_in_observation(observation: JsonObject) -> Iterator[SpanRecord]:
    yield _record(observation, None)


def _record(observation: JsonObject, trace_id: str | None) -> SpanRecord:
    def first(*keys: str) -> object:
        return next(filter(None, map(observation.get, keys)), None)

    # Langfuse keeps the attributes of a span that came by OpenTelemetry in its metadata.
    original = decoded(decoded(observation.get("metadata")).get("attributes"))
    attributes = {
        **observation,
        **original,
        TYPE: str(observation.get("type")).lower(),
        MODEL: first("model", "providedModelName", "provided_model_name"),
        # The oldest exports have the counts among the observation's own keys.
        USAGE: decoded(first("usageDetails", "usage_details")) or first("usage") or observation,
    }
    return SpanRecord(
        trace=as_id(first("traceId", "trace_id")) or trace_id,
        id=as_id(observation.get("id")),
        parent=as_id(first("parentObservationId", "parent_observation_id")),
        name=as_text(observation.get("name")),
        # The unit of `latency` differs between exports, so only the two times are read.
        start=as_time(first("startTime", "start_time")),
        end=as_time(first("endTime", "end_time")),
        attributes=attributes,
        status=Status.ERROR if observation.get("level") == "ERROR" else Status.UNSET,
        message=as_text(first("statusMessage", "status_message")),
        exception=None,
        trace_state=None,
        source=observation,
    )
