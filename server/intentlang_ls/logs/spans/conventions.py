"""Reads a span's attributes by the conventions of OpenTelemetry, OpenInference and Langfuse."""

from collections.abc import Iterable
from itertools import zip_longest

from intentlang_ls.logs.fields import FieldMap, FieldReader
from intentlang_ls.logs.fingerprints import digest_of
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.spans import langfuse
from intentlang_ls.logs.spans.failures import error_of, is_pause, unmarked_error_of
from intentlang_ls.logs.spans.model import ChainedModel, SpanRecord, SpanRole, TraceSpan
from intentlang_ls.logs.spans.sampling import weight_of
from intentlang_ls.logs.usage import (
    NO_USAGE,
    Count,
    Usage,
    billed,
    decoded,
    finish_error,
    is_token_limit,
    usage_in,
)
from intentlang_ls.logs.values import as_count, as_text, milliseconds_between

_AGENT = "gen_ai.agent.name", "agent.name"
_SKILL = "gen_ai.tool.name", "ai.toolCall.name"
_PROVIDER = "gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system"
_ASKED_MODEL = "gen_ai.request.model", "llm.request.model_name"
_ANY_MODEL = "gen_ai.response.model", "llm.model_name", "embedding.model_name", langfuse.MODEL
# OpenInference keeps the request's parameters as JSON, and only there is a failed call's model.
_PARAMETERS = "llm.invocation_parameters", "embedding.invocation_parameters"
_FINISH = "gen_ai.response.finish_reasons", "llm.finish_reason", "gen_ai.completion.0.finish_reason"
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

_ROLE_BY_OPERATION = {
    "execute_tool": SpanRole.TOOL_CALL,
    "invoke_agent": SpanRole.AGENT,
    "create_agent": SpanRole.OTHER,
    "invoke_workflow": SpanRole.OTHER,
}
_MODEL_OPERATIONS = "chat", "text_completion", "generate_content", "embeddings"
# The kinds of OpenInference and of Langfuse.
_KIND = "openinference.span.kind", langfuse.TYPE
_ROLE_BY_KIND = {
    "llm": SpanRole.MODEL_CALL,
    "generation": SpanRole.MODEL_CALL,
    "embedding": SpanRole.MODEL_CALL,
    "tool": SpanRole.TOOL_CALL,
    "agent": SpanRole.AGENT,
}
# Pydantic AI names a `FallbackModel` by this and the models that it tries, and its provider alike.
_CHAIN_PREFIX = "fallback:"


class SpanReader:
    """Reads each span by itself. `--field` names its attributes."""

    def __init__(self, fields: FieldMap, *, with_ids: bool) -> None:
        self._fields = FieldReader({}, fields) if fields else None
        self._with_ids = with_ids

    def read(self, span: SpanRecord) -> TraceSpan:
        attributes = span.attributes
        role, subject = _stated_role(span)
        call = _call(span, role, subject)
        if self._fields:
            call = call._replace(**self._fields.read(attributes))
        if role is SpanRole.TOOL_CALL and (call.model or call.provider):
            call = call._replace(model=None, provider=None)
        role = role or _implied_role(call, attributes)
        chain = _chain(call.model or as_text(attributes.get("model_name")), call.provider)
        if chain and call.model:
            call = call._replace(model=_first(attributes, ["gen_ai.response.model"]), provider=None)
        is_call = role is SpanRole.MODEL_CALL or role is SpanRole.TOOL_CALL
        may_have_failed = is_call and not (call.error or call.output_tokens)
        if may_have_failed and (error := unmarked_error_of(span)):
            call = call._replace(error=error)
        if self._with_ids:
            call = call._replace(id=digest_of([span.trace, span.id] if span.id else span.source))
        return TraceSpan(
            span.trace,
            span.id,
            span.parent,
            role,
            call,
            span.end,
            is_pause(span, call.error),
            chain,
            "pydantic_ai.model_request.attempt" in attributes,
        )


def _first(attributes: JsonObject, keys: Iterable[str]) -> str | None:
    for key in keys:
        if key in attributes and (text := as_text(attributes[key])):
            return text
    return None


def _stated_role(span: SpanRecord) -> tuple[SpanRole | None, str | None]:
    """Returns the role that a span says that it has, and the tool or agent in its name."""
    attributes = span.attributes
    # The conventions name a span by its operation and its subject, as in "execute_tool search".
    operation, _, subject = (span.name or "").partition(" ")
    operation = as_text(attributes.get("gen_ai.operation.name")) or operation
    if role := _ROLE_BY_OPERATION.get(operation):
        return role, subject or None
    if kind := _first(attributes, _KIND):
        return _ROLE_BY_KIND.get(kind.lower()), as_text(attributes.get("tool.name")) or span.name
    return None, None


def _implied_role(call: Observation, attributes: JsonObject) -> SpanRole:
    if call.skill:
        return SpanRole.TOOL_CALL
    # An agent's or a provider's name alone makes no call: spans of any kind may inherit those.
    is_model_call = call.model or attributes.get("gen_ai.operation.name") in _MODEL_OPERATIONS
    return SpanRole.MODEL_CALL if is_model_call else SpanRole.OTHER


def _call(span: SpanRecord, role: SpanRole | None, subject: str | None) -> Observation:
    attributes = span.attributes
    usage = _usage(attributes)
    finish = next(filter(None, map(attributes.get, _FINISH)), None)
    return Observation(
        time=span.start,
        request=span.trace,
        agent=_first(attributes, _AGENT) or (subject if role is SpanRole.AGENT else None),
        model=_model(attributes),
        provider=_first(attributes, _PROVIDER),
        skill=_first(attributes, _SKILL) or (subject if role is SpanRole.TOOL_CALL else None),
        latency_ms=milliseconds_between(span.start, span.end),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        error=error_of(span) or finish_error(finish),
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        is_truncated=is_token_limit(finish),
        weight=weight_of(span),
    )


def _model(attributes: JsonObject) -> str | None:
    if model := _first(attributes, _ASKED_MODEL):
        return model
    if parameters := _first(attributes, _PARAMETERS):
        model = _first(decoded(parameters), ["model", "model_name", "model_id"])
    return model or _first(attributes, _ANY_MODEL)


def _usage(attributes: JsonObject) -> Usage:
    counts = {
        _COUNT_BY_KEY[key]: number
        for key, value in attributes.items()
        if key in _COUNT_BY_KEY and (number := as_count(value)) is not None
    }
    if counts:
        return billed(counts)
    details = attributes.get(langfuse.USAGE)
    return usage_in(decoded(details)) if details else NO_USAGE


def _chain(model: str | None, provider: str | None) -> tuple[ChainedModel, ...]:
    if not (model and model.startswith(_CHAIN_PREFIX)):
        return ()
    names = model.replace(_CHAIN_PREFIX, "").split(",")
    providers = (provider or "").replace(_CHAIN_PREFIX, "").split(",")
    pairs = zip_longest(names, providers)
    return tuple(ChainedModel(name, provider or None) for name, provider in pairs if name)
