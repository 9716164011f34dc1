"""Reads OTLP JSON, as collectors, protobuf and Grafana Tempo write it."""

from collections.abc import Iterator

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans.model import SpanRecord, Status
from intentlang_ls.logs.values import as_object, as_text, as_time, objects_in

# OTLP writes the number, and protobuf's own JSON the name.
_STATUSES = {
    "1": Status.OK,
    "STATUS_CODE_OK": Status.OK,
    "2": Status.ERROR,
    "STATUS_CODE_ERROR": Status.ERROR,
}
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
    status = as_object(span.get("status"))
    return SpanRecord(
        as_text(span.get("traceId")),
        as_text(span.get("spanId")),
        as_text(span.get("parentSpanId")),
        as_text(span.get("name")),
        as_time(span.get("startTimeUnixNano")),
        as_time(span.get("endTimeUnixNano")),
        _attributes(span),
        _STATUSES.get(str(status.get("code")), Status.UNSET),
        as_text(status.get("message")),
        _exception(span) if "events" in span else None,
        as_text(span.get("traceState")),
        span,
    )


def _exception(span: JsonObject) -> JsonObject | None:
    events = (each for each in objects_in(span["events"]) if each.get("name") == "exception")
    return next(map(_attributes, events), None)


def _attributes(holder: JsonObject) -> JsonObject:
    """Returns each value without the wrapper that names its type."""
    return {
        str(each.get("key")): value
        for each in objects_in(holder.get("attributes"))
        for value in as_object(each.get("value")).values()
    }
