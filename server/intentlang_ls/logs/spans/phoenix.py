"""Reads OpenInference spans as Phoenix's API returns them, and as rows of its data frames."""

from collections.abc import Iterator

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans.model import SpanRecord, exception_event, status_named
from intentlang_ls.logs.values import as_id, as_object, as_text, as_time, is_null

KIND = "openinference.span.kind"


def is_span(entry: JsonObject) -> bool:
    has_id = "context.span_id" in entry or "span_id" in as_object(entry.get("context"))
    return has_id and "status_code" in entry


def records_in(span: JsonObject) -> Iterator[SpanRecord]:
    values = dict(_flattened(span))
    attributes = {key.removeprefix("attributes."): each for key, each in values.items()}
    event = exception_event(span)
    yield SpanRecord(
        trace=as_id(values.get("context.trace_id")),
        id=as_id(values.get("context.span_id")),
        parent=as_id(values.get("parent_id")),
        name=as_text(values.get("name")),
        start=as_time(values.get("start_time")),
        end=as_time(values.get("end_time")),
        # `--field` may name an attribute, or give its whole path in the entry.
        attributes={KIND: values.get("span_kind"), **values, **attributes},
        status=status_named(values.get("status_code")),
        message=as_text(values.get("status_message")),
        exception=event and as_object(event.get("attributes")),
        trace_state=None,
        source=span,
    )


def _flattened(table: JsonObject, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yields each value by its dotted path, but no empty cell of a column that other rows fill."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif not is_null(value):
            yield prefix + key, value
