"""Reads the spans that the console exporter of OpenTelemetry's Python SDK prints."""

from collections.abc import Iterator

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans.model import SpanRecord, exception_event, status_in
from intentlang_ls.logs.values import as_object, as_text, as_time


def is_span(entry: JsonObject) -> bool:
    return "start_time" in entry and "span_id" in as_object(entry.get("context"))


def records_in(span: JsonObject) -> Iterator[SpanRecord]:
    context = as_object(span.get("context"))
    status, message = status_in(span.get("status"))
    event = exception_event(span)
    yield SpanRecord(
        trace=_hex(context.get("trace_id")),
        id=_hex(context.get("span_id")),
        parent=_hex(span.get("parent_id")),
        name=as_text(span.get("name")),
        start=as_time(span.get("start_time")),
        end=as_time(span.get("end_time")),
        # `--field` may name an attribute, or give its whole path in the entry.
        attributes={**span, **as_object(span.get("attributes"))},
        status=status,
        message=message,
        exception=event and as_object(event.get("attributes")),
        trace_state=as_text(context.get("trace_state")),
        source=span,
    )


def _hex(value: object) -> str | None:
    """Returns an id as OTLP writes it, so that a span is known again in either format."""
    text = as_text(value)
    return text and text.removeprefix("0x")
