"""Tells whether a span failed, and whether its error is only a wait for a person."""

import re

from intentlang_ls.logs.spans import langfuse
from intentlang_ls.logs.spans.model import SpanRecord, Status
from intentlang_ls.logs.values import as_count, as_error, as_id, as_text, with_error_type

# Frameworks raise these to suspend a run: LangGraph, Pydantic AI, Strands, LlamaIndex and CrewAI.
_PAUSES = (
    "GraphInterrupt|NodeInterrupt|ApprovalRequired|CallDeferred|InterruptException"
    "|WaitingForEvent|HumanFeedbackPending"
)
# An error starts with the type of its exception. LangGraph's may show only the `Interrupt` inside.
_PAUSE = re.compile(rf"(?:[\w.]*\.)?(?:{_PAUSES})(?:[:(]|$)|[(\[]Interrupt\(value=")
# LangGraph raises this where a tool hands over to another agent, which is the tool's answer.
_HAND_OVER = re.compile(r"(?:[\w.]*\.)?ParentCommand(?:[:(]|$)")
_FIRST_FAILED_HTTP_STATUS = 400


def error_of(span: SpanRecord) -> str | None:
    """Returns the message of a span that is marked as failed."""
    attributes = span.attributes
    is_marked = (
        span.status is Status.ERROR
        or ("error.type" in attributes and as_id(attributes["error.type"]))
        or attributes.get(langfuse.LEVEL) == "ERROR"
    )
    return _message(span) if is_marked else None


def unmarked_error_of(span: SpanRecord) -> str | None:
    """Returns the message of a call that shows a failure, though nothing set its status."""
    if span.status is Status.OK:
        return None
    if span.exception is not None:
        return _message(span)
    # A span that came through Jaeger or Zipkin keeps its status among its attributes.
    attributes = span.attributes
    if attributes.get("otel.status_code") == "ERROR" or as_error(attributes.get("error")):
        return _message(span)
    return _message(span) if attributes.get("exception.type") else _failed_http_status(span)


def is_pause(span: SpanRecord, error: str | None) -> bool:
    if "pydantic_ai.tool.deferral.name" in span.attributes:
        return True
    if error is None:
        return False
    return any(_PAUSE.match(text) for text in (error, span.message, _type(span)) if text)


def _message(span: SpanRecord) -> str | None:
    attributes = span.attributes
    message = (
        span.message
        or as_text((span.exception or {}).get("exception.message"))
        or as_text(attributes.get(langfuse.MESSAGE))
        or as_text(attributes.get("error.message"))
        or as_text(attributes.get("otel.status_description"))
        or as_text(attributes.get("exception.message"))
        or _failed_http_status(span)
        or _error_tag(span)
    )
    if any(_HAND_OVER.match(text) for text in (message, _type(span)) if text):
        return None
    return with_error_type(_type(span), message) or "failed"


def _error_tag(span: SpanRecord) -> str | None:
    """Returns the `error` attribute where it is a message, as Zipkin's is, and no mere flag."""
    message = as_error(span.attributes.get("error"))
    return None if message == "true" else message


def _type(span: SpanRecord) -> str | None:
    recorded = as_text((span.exception or span.attributes).get("exception.type"))
    return as_id(span.attributes.get("error.type")) or recorded


def _failed_http_status(span: SpanRecord) -> str | None:
    attributes = span.attributes
    status = attributes.get("http.response.status_code") or attributes.get("http.status_code")
    code = as_count(status) if status else None
    return f"status {code}" if code and code >= _FIRST_FAILED_HTTP_STATUS else None
