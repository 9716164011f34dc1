"""Reads OTLP JSON, as collectors, protobuf and Grafana Tempo write it."""

from collections.abc import Iterator

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans.model import SpanRecord, Status, exception_event, status_in
from intentlang_ls.logs.timestamps import Timestamp
from intentlang_ls.logs.values import as_object, as_text, as_time, objects_in

# Each time from 2001 to 2286 has this many, and needs no search for its unit.
_DIGITS_OF_NANOSECONDS = 19
_SCOPE_KEYS = "scopeSpans", "instrumentationLibrarySpans"


def is_export(entry: JsonObject) -> bool:
    if "resourceSpans" in entry:
        return True
    return any(key in each for each in _resources(entry) for key in _SCOPE_KEYS)


def _resources(export: JsonObject) -> Iterator[JsonObject]:
    # Tempo's second API puts an export under `trace`, and Jaeger's third under `result`.
    export = as_object(export.get("trace") or export.get("result")) or export
    return objects_in(export.get("resourceSpans") or export.get("batches"))


def spans_in(export: JsonObject) -> Iterator[JsonObject]:
    for resource in _resources(export):
        for key in _SCOPE_KEYS:
            for scope in objects_in(resource.get(key)):
                yield from objects_in(scope.get("spans"))


def records_in(export: JsonObject) -> Iterator[SpanRecord]:
    return map(_record, spans_in(export))


def _record(span: JsonObject) -> SpanRecord:
    status, message = Status.UNSET, None
    if stated := span.get("status"):
        status, message = status_in(stated)
    return SpanRecord(
        as_text(span.get("traceId")),
        as_text(span.get("spanId")),
        as_text(span.get("parentSpanId")),
        as_text(span.get("name")),
        _time(span.get("startTimeUnixNano")),
        _time(span.get("endTimeUnixNano")),
        _attributes(span),
        status,
        message,
        _exception(span) if "events" in span else None,
        as_text(span["traceState"]) if "traceState" in span else None,
        span,
    )


def _time(value: object) -> Timestamp | None:
    if type(value) is str and len(value) == _DIGITS_OF_NANOSECONDS and value.isdecimal():
        return int(value[:-3]) / 1000
    return as_time(value)


def _exception(span: JsonObject) -> JsonObject | None:
    event = exception_event(span)
    return event and _attributes(event)


def _attributes(holder: JsonObject) -> JsonObject:
    """Returns each value without the wrapper that names its type."""
    attributes, pairs = {}, holder.get("attributes")
    for pair in pairs if isinstance(pairs, list) else ():
        try:
            (attributes[str(pair["key"])],) = pair["value"].values()
        except (TypeError, KeyError, AttributeError, ValueError):
            continue  # The attribute has no value, or is damaged.
    return attributes
