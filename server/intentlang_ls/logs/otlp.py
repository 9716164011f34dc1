"""Reads the spans of OTLP JSON by OpenTelemetry's GenAI conventions, old and new."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from intentlang_ls.logs.fields import Field, FieldMap, FieldReader
from intentlang_ls.logs.fingerprints import digest_of
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.values import (
    as_id,
    as_object,
    as_text,
    as_time,
    milliseconds_between,
    objects_in,
    with_error_type,
)

_KEYS = {
    Field.AGENT: ["gen_ai.agent.name"],
    Field.MODEL: ["gen_ai.request.model", "gen_ai.response.model"],
    Field.PROVIDER: ["gen_ai.provider.name", "gen_ai.system"],
    Field.SKILL: ["gen_ai.tool.name"],
    Field.INPUT_TOKENS: ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"],
    Field.OUTPUT_TOKENS: ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"],
}
# OTLP writes the number, and protobuf's own JSON the name.
_ERROR_STATUSES = (2, "2", "STATUS_CODE_ERROR")


class SpanRole(Enum):
    """What a span stands for."""

    MODEL_CALL = auto()
    TOOL_CALL = auto()
    AGENT = auto()
    OTHER = auto()


class OtlpSpan(NamedTuple):
    """A span of a trace, with the call that it counts as unless it only wraps other calls."""

    trace: str | None
    id: str | None
    parent: str | None
    role: SpanRole
    call: Observation


def is_export(entry: JsonObject) -> bool:
    return "resourceSpans" in entry


def spans_in(export: JsonObject) -> Iterator[JsonObject]:
    for resource in objects_in(export["resourceSpans"]):
        for scope in objects_in(resource.get("scopeSpans")):
            yield from objects_in(scope.get("spans"))


def attributes_of(holder: JsonObject) -> JsonObject:
    """Returns each value without the wrapper that names its type."""
    return {
        str(each.get("key")): value
        for each in objects_in(holder.get("attributes"))
        for value in as_object(each.get("value")).values()
    }


class SpanReader:
    """Reads each span by itself. `--field` names its attributes."""

    def __init__(self, fields: FieldMap) -> None:
        self._fields = FieldReader(_KEYS, fields)

    def read(self, span: JsonObject, attributes: JsonObject) -> OtlpSpan:
        trace, span_id = as_text(span.get("traceId")), as_text(span.get("spanId"))
        start, end = as_time(span.get("startTimeUnixNano")), as_time(span.get("endTimeUnixNano"))
        call = Observation(
            time=start,
            request=trace,
            latency_ms=milliseconds_between(start, end),
            error=_error(span, attributes),
        )._replace(**self._fields.read(attributes))
        # The conventions name a span by its operation and its subject, as in "execute_tool search".
        operation, _, subject = (as_text(span.get("name")) or "").partition(" ")
        operation = as_text(attributes.get("gen_ai.operation.name")) or operation
        if operation == "execute_tool":
            call = call._replace(skill=call.skill or subject or None, model=None, provider=None)
        elif operation == "invoke_agent":
            call = call._replace(agent=call.agent or subject or None)
        if call.error:
            call = call._replace(id=digest_of([trace, span_id] if span_id else span))
        return OtlpSpan(
            trace, span_id, as_text(span.get("parentSpanId")), _role(operation, call), call
        )


def _role(operation: str, call: Observation) -> SpanRole:
    if operation in ("create_agent", "invoke_workflow"):
        return SpanRole.OTHER
    if operation == "invoke_agent":
        return SpanRole.AGENT
    if call.skill:
        return SpanRole.TOOL_CALL
    # An agent's or a provider's name alone makes no call: spans of any kind may inherit those.
    return SpanRole.MODEL_CALL if call.model else SpanRole.OTHER


def _error(span: JsonObject, attributes: JsonObject) -> str | None:
    status, error_type = as_object(span.get("status")), as_id(attributes.get("error.type"))
    if status.get("code") not in _ERROR_STATUSES and not error_type:
        return None
    events = (each for each in objects_in(span.get("events")) if each.get("name") == "exception")
    exception = attributes_of(next(events, {}))
    message = as_text(status.get("message")) or as_text(exception.get("exception.message"))
    error_type = error_type or as_text(exception.get("exception.type"))
    return with_error_type(error_type, message) or "failed"
