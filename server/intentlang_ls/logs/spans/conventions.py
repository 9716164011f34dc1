"""Reads a span's attributes by the conventions of OpenTelemetry, OpenInference and Langfuse."""

from dataclasses import dataclass, replace
from functools import lru_cache

from intentlang_ls.logs.fields import FieldMap, FieldReader
from intentlang_ls.logs.fingerprints import digest_of
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.spans import langfuse
from intentlang_ls.logs.spans.failures import error_of, is_pause, unmarked_error_of
from intentlang_ls.logs.spans.model import SpanRecord, SpanRole, TraceSpan
from intentlang_ls.logs.spans.sampling import weight_of
from intentlang_ls.logs.spans.subjects import Subject, naming_keys, subject_of
from intentlang_ls.logs.timestamps import milliseconds_between
from intentlang_ls.logs.usage import (
    NO_USAGE,
    Count,
    Usage,
    billed,
    decoded,
    finish_of,
    set_usage,
    usage_in,
)
from intentlang_ls.logs.values import as_count

_COUNT_BY_KEY = {
    "gen_ai.usage.input_tokens": Count.INPUT,
    "gen_ai.usage.prompt_tokens": Count.INPUT,
    "llm.token_count.prompt": Count.INPUT,
    "gen_ai.usage.output_tokens": Count.OUTPUT,
    "gen_ai.usage.completion_tokens": Count.OUTPUT,
    "llm.token_count.completion": Count.OUTPUT,
    "gen_ai.usage.total_tokens": Count.TOTAL,
    "llm.usage.total_tokens": Count.TOTAL,
    "llm.token_count.total": Count.TOTAL,
    "gen_ai.usage.cache_read.input_tokens": Count.CACHE_READ,
    "gen_ai.usage.cache_read_input_tokens": Count.CACHE_READ,
    "gen_ai.usage.input_tokens.cached": Count.CACHE_READ,
    "gen_ai.usage.details.cache_read_tokens": Count.CACHE_READ,
    "llm.token_count.prompt_details.cache_read": Count.CACHE_READ,
    "gen_ai.usage.cache_creation.input_tokens": Count.CACHE_WRITE,
    "gen_ai.usage.cache_write.input_tokens": Count.CACHE_WRITE,
    "gen_ai.usage.cache_creation_input_tokens": Count.CACHE_WRITE,
    "gen_ai.usage.cache_write_input_tokens": Count.CACHE_WRITE,
    "gen_ai.usage.details.cache_write_tokens": Count.CACHE_WRITE,
    "llm.token_count.prompt_details.cache_write": Count.CACHE_WRITE,
    "gen_ai.usage.reasoning.output_tokens": Count.THINKING,
    "gen_ai.usage.reasoning_tokens": Count.THINKING,
    "llm.token_count.completion_details.reasoning": Count.THINKING,
}
_FINISH_KEYS = (
    "gen_ai.response.finish_reasons",
    "llm.finish_reason",
    "gen_ai.completion.0.finish_reason",
)
_CALLS = SpanRole.MODEL_CALL, SpanRole.TOOL_CALL


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where the spans that have one list of keys keep their names, tokens and finish reason."""

    naming_keys: tuple[str, ...]
    counts: tuple[tuple[str, Count], ...]
    has_usage: bool
    finish_keys: tuple[str, ...]


# An instrumentation writes the same few lists of keys again and again.
@lru_cache(maxsize=128)
def _layout_of(keys: tuple[str, ...]) -> _Layout:
    counts = tuple((key, _COUNT_BY_KEY[key]) for key in keys if key in _COUNT_BY_KEY)
    finish_keys = tuple(key for key in _FINISH_KEYS if key in keys)
    return _Layout(naming_keys(keys), counts, bool(counts) or langfuse.USAGE in keys, finish_keys)


class SpanReader:
    """Reads each span by itself. `--field` names its attributes."""

    def __init__(self, fields: FieldMap, *, with_ids: bool) -> None:
        self._fields = FieldReader({}, fields) if fields else None
        self._with_ids = with_ids

    def read(self, span: SpanRecord) -> TraceSpan:
        chosen = self._fields.read(span.attributes) if self._fields else None
        layout = _layout_of(tuple(span.attributes))
        subject = subject_of(span, layout.naming_keys, chosen)
        call = _call(span, subject, layout)
        if chosen:
            call = replace(call, **{key: chosen[key] for key in chosen.keys() - Subject._fields})
        may_have_failed = subject.role in _CALLS and not (call.error or call.output_tokens)
        if may_have_failed and (error := unmarked_error_of(span)):
            call.error = error
        if self._with_ids:
            call.id = digest_of([span.trace, span.id] if span.id else span.source)
        return TraceSpan(
            span.trace,
            span.id,
            span.parent,
            subject.role,
            call,
            span.end,
            is_pause(span, call.error),
            subject.fallback_chain,
            "pydantic_ai.model_request.attempt" in span.attributes,
            span.name,
        )


def _call(span: SpanRecord, subject: Subject, layout: _Layout) -> Observation:
    _, agent, model, provider, skill, _ = subject
    latency_ms = milliseconds_between(span.start, span.end)
    call = Observation(span.start, span.trace, agent, model, provider, skill, latency_ms)
    call.error, call.weight = error_of(span), weight_of(span)
    if layout.has_usage:
        set_usage(call, _usage(span.attributes, layout))
    for key in layout.finish_keys:
        if reasons := span.attributes[key]:
            call.is_truncated, error = finish_of(reasons)
            call.error = call.error or error
            break
    return call


def _usage(attributes: JsonObject, layout: _Layout) -> Usage:
    counts = {}
    for key, count in layout.counts:
        if (number := as_count(attributes[key])) is not None:
            counts[count] = number
    if counts:
        return billed(counts)
    details = attributes.get(langfuse.USAGE)
    return usage_in(decoded(details)) if details else NO_USAGE
