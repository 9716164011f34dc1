"""Reads a trace as Jaeger's UI downloads it, and its query API returns it."""

from collections.abc import Iterator

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans.model import SpanRecord, Status, status_named
from intentlang_ls.logs.values import as_number, as_text, as_time, objects_in


def is_trace(entry: JsonObject) -> bool:
    return "traceID" in entry and isinstance(entry.get("spans"), list)


def records_in(trace: JsonObject) -> Iterator[SpanRecord]:
    for span in objects_in(trace["spans"]):
        tags = _by_key(span.get("tags"))
        start, duration = as_number(span.get("startTime")), as_number(span.get("duration"))
        logs = (_by_key(each.get("fields")) for each in objects_in(span.get("logs")))
        yield SpanRecord(
            trace=as_text(span.get("traceID")) or as_text(trace["traceID"]),
            id=as_text(span.get("spanID")),
            parent=_parent(span),
            name=as_text(span.get("operationName")),
            start=as_time(start),
            end=as_time(start + duration) if start and duration is not None else None,
            attributes=tags,
            status=_status(tags),
            message=as_text(tags.get("otel.status_description")),
            exception=next(filter(None, map(_exception, logs)), None),
            trace_state=as_text(tags.get("w3c.tracestate")),
            source=span,
        )


def _by_key(pairs: object) -> JsonObject:
    return {str(each.get("key")): each.get("value") for each in objects_in(pairs)}


def _parent(span: JsonObject) -> str | None:
    # A reference of the other type, `FOLLOWS_FROM`, is a link.
    parents = (
        each.get("spanID")
        for each in objects_in(span.get("references"))
        if each.get("refType") == "CHILD_OF"
    )
    return as_text(next(parents, span.get("parentSpanID")))


def _status(tags: JsonObject) -> Status:
    if tags.get("error") in (True, "true"):
        return Status.ERROR
    return status_named(tags.get("otel.status_code"))


def _exception(fields: JsonObject) -> JsonObject | None:
    """Returns the exception in a span's log, by OpenTelemetry's names or OpenTracing's."""
    if fields.get("event") == "error":
        message = fields.get("message") or fields.get("error.object")
        return {"exception.type": fields.get("error.kind"), "exception.message": message}
    return fields if fields.keys() & {"exception.type", "exception.message"} else None
