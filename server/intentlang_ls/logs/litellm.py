"""Reads LiteLLM's standard logging payload."""

import dataclasses

from intentlang_ls.logs.copies import RecentCalls
from intentlang_ls.logs.fields import Field, FieldMap, FieldReader
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.observations import Observation, values_of
from intentlang_ls.logs.skipped import Skip
from intentlang_ls.logs.timestamps import milliseconds_between
from intentlang_ls.logs.values import (
    as_object,
    as_text,
    as_time,
    with_error_type,
)

_KEYS = {
    # A client of the router asks for the group, and `model` is the deployment that served it.
    Field.MODEL: ["model_group", "model"],
    Field.AGENT: ["agent"],
    Field.PROVIDER: ["custom_llm_provider", "error_information.llm_provider"],
    Field.SKILL: ["metadata.mcp_tool_call_metadata.name"],
    # The retries and fallbacks of one request share it.
    Field.REQUEST: ["trace_id"],
    Field.TIME: ["startTime"],
    Field.INPUT_TOKENS: ["prompt_tokens"],
    Field.OUTPUT_TOKENS: ["completion_tokens"],
}


def is_payload(entry: JsonObject) -> bool:
    if "error" in entry:
        return False
    is_timed = "startTime" in entry and entry.get("status") in ("success", "failure")
    return is_timed or "error_str" in entry


class PayloadReader:
    """Reads one call from each payload."""

    def __init__(self, fields: FieldMap, recent: RecentCalls) -> None:
        self._fields = FieldReader(_KEYS, fields)
        self._has_own_provider = Field.PROVIDER not in fields
        self._recent = recent
        self._logs_later_failures = False

    def read(self, payload: JsonObject) -> Observation | Skip:
        if payload.get("cache_hit") is True:
            return Skip.CACHED
        # Of a stream, `response_time` holds only the time until the first token.
        start, end = as_time(payload.get("startTime")), as_time(payload.get("endTime"))
        own = Observation(latency_ms=milliseconds_between(start, end), error=_error(payload))
        call = dataclasses.replace(own, **self._fields.read(payload))
        if call.model and call.model == payload.get("model_group") and self._has_own_provider:
            # A group is one name to its clients, whichever providers serve it.
            call.provider = None
        if start and (call_id := as_text(payload.get("id"))):
            # The tries of one request may share an id, but not their times as well.
            identity = hash((call_id, values_of(call)))
            if identity in self._recent:
                return Skip.DUPLICATE
            self._recent.add(identity)
        if self._is_survivor(payload, call):
            return Skip.LATER_TRY
        if call.has_target:
            return call
        return Skip.NO_TARGET if call.error else Skip.NO_CALL

    def _is_survivor(self, payload: JsonObject, call: Observation) -> bool:
        """Returns whether this is a later try that is in the log only because it answered.

        The proxy gives all tries of a request one call id, and logs one failure for each id. Its
        first tries alone give true error rates.
        """
        if not (call_id := as_text(payload.get("litellm_call_id"))):
            return False
        identity = hash(("failed", call_id))
        is_later = identity in self._recent
        if call.error:
            self._logs_later_failures |= is_later
            self._recent.add(identity)
        return is_later and not self._logs_later_failures


def with_whole_usage(payload: JsonObject) -> JsonObject:
    """Returns the payload with its whole usage, which stays where the answer is not logged."""
    return {**payload, "usage": as_object(payload.get("metadata")).get("usage_object")}


def _error(payload: JsonObject) -> str | None:
    status, details = payload.get("status"), as_object(payload.get("error_information"))
    message = as_text(payload.get("error_str")) or as_text(details.get("error_message"))
    if status == "success" or (status != "failure" and not message):
        return None
    message = message or f"status {details.get('error_code') or status}"
    return with_error_type(as_text(details.get("error_class")), message)
