"""Finds the calls in a span that tried several models, as Pydantic AI's `FallbackModel` does.

That span takes the name of the model that answered, and keeps the name of the whole chain where
none did. Newer releases add a span inside it for each model that failed, and older ones do not.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from intentlang_ls.logs.fingerprints import digest_of
from intentlang_ls.logs.observations import Observation
from intentlang_ls.logs.spans.model import MODEL_CALL, OTHER, ChainedModel, TraceSpan
from intentlang_ls.logs.timestamps import milliseconds_between

_ALL_FAILED = re.compile(r"FallbackExceptionGroup|All models from FallbackModel failed")
_NAMED_MODEL = re.compile(r"model_name: ([^,\s]+)")
_PASSED_OVER = "a later model of the fallback chain answered"


def answer_after(span: TraceSpan, inner: Sequence[TraceSpan]) -> Observation | None:
    """Returns the call that answered, where the spans inside a span show only those that failed.

    A framework may also swallow a failure, so the span must show some sign of an answer.
    """
    call = span.call
    if not all(each.call.error for each in inner):
        return None
    is_other_model = call.model and all(each.call.model != call.model for each in inner)
    if not (call.output_tokens or is_other_model or inner[0].is_fallback_attempt):
        return None
    return _last_call(span, inner)


def failure_after(span: TraceSpan, inner: Sequence[TraceSpan]) -> Observation | None:
    """Returns the call of a later model whose error was no reason to fall back, if there is one."""
    is_renamed = span.role is MODEL_CALL and not span.fallback_chain
    has_only_attempts = all(each.is_fallback_attempt for each in inner)
    return _last_call(span, inner) if is_renamed and has_only_attempts else None


def _last_call(span: TraceSpan, inner: Sequence[TraceSpan]) -> Observation:
    start = max((each.end for each in inner if each.end), default=span.call.time)
    return replace(span.call, time=start, latency_ms=milliseconds_between(start, span.end))


def is_told_twice(attempt: TraceSpan, siblings: Sequence[TraceSpan]) -> bool:
    """Returns whether the instrumentation of the provider's SDK has a span for this failure too."""
    start, end = attempt.call.time, attempt.end
    return any(
        start <= each.call.time <= end
        for each in siblings
        if start and end and each.call.time and each.call.error and not each.is_fallback_attempt
    )


def calls_in(span: TraceSpan, ancestors: Sequence[TraceSpan]) -> list[Observation]:
    """Returns the calls of a model's span that has no other inside it. Most have only their own."""
    call = span.call
    if call.error and span.fallback_chain:
        failed = _failed_models(span.fallback_chain, call.error)
        return [_failure(call, each, call.error) for each in failed]
    for outer in ancestors:
        if outer.role is MODEL_CALL:
            # The SDK's span may lack the model that the framework's span around it names.
            return [call if call.model else replace(call, model=outer.call.model)]
        if outer.fallback_chain and not call.error:
            passed = _models_before(outer.fallback_chain, call.model)
            return [*(_failure(call, each, _PASSED_OVER) for each in passed), call]
        if outer.role is not OTHER:
            break
    return [call]


def _failed_models(chain: Sequence[ChainedModel], error: str) -> Sequence[ChainedModel]:
    if _ALL_FAILED.search(error):
        return chain
    # An error that is no reason to fall back ends the chain at the model that raised it.
    named = _NAMED_MODEL.search(error)
    return [each for each in chain if named and each.name == named[1]][:1] or chain[:1]


def _models_before(chain: Sequence[ChainedModel], model: str | None) -> Sequence[ChainedModel]:
    return chain[: next((number for number, each in enumerate(chain) if each.name == model), 0)]


def _failure(call: Observation, model: ChainedModel, error: str) -> Observation:
    return Observation(
        time=call.time,
        request=call.request,
        agent=call.agent,
        model=model.name,
        provider=model.provider,
        error=error,
        id=call.id and digest_of([call.id, *model]),
        weight=call.weight,
    )
