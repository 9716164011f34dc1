"""Tells the formats of traces apart, by the keys of an entry."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans import console, jaeger, langfuse, otlp, phoenix
from intentlang_ls.logs.spans.model import SpanRecord
from intentlang_ls.logs.values import objects_in


class SpanFormat(NamedTuple):
    """How to recognise an entry of a format, and how to read its spans."""

    # An entry of the format has one of these keys. Most entries of other logs have none.
    keys: frozenset[str]
    matches: Callable[[JsonObject], bool]
    records_in: Callable[[JsonObject], Iterator[SpanRecord]]


def _is_page(entry: JsonObject) -> bool:
    """Returns whether the entry is a page from the API of Jaeger, Langfuse or Phoenix."""
    return any(map(format_of, objects_in(entry["data"])))


def _records_in_page(page: JsonObject) -> Iterator[SpanRecord]:
    for entry in objects_in(page["data"]):
        if span_format := format_of(entry):
            yield from span_format.records_in(entry)


_FORMATS = (
    SpanFormat(
        frozenset(["resourceSpans", "batches", "trace", "result"]), otlp.is_export, otlp.records_in
    ),
    SpanFormat(frozenset(["span_kind"]), phoenix.is_span, phoenix.records_in),
    SpanFormat(frozenset(["context"]), console.is_span, console.records_in),
    SpanFormat(frozenset(["traceID"]), jaeger.is_trace, jaeger.records_in),
    SpanFormat(frozenset(["type"]), langfuse.is_observation, langfuse.records_in_observation),
    SpanFormat(frozenset(["observations", "trace"]), langfuse.is_trace, langfuse.records_in_trace),
    SpanFormat(frozenset(["data"]), _is_page, _records_in_page),
)


def format_of(entry: JsonObject) -> SpanFormat | None:
    """Returns the format of an entry that holds spans, and None for any other entry."""
    for each in _FORMATS:
        if not each.keys.isdisjoint(entry) and each.matches(entry):
            return each
    return None
