"""Entries of the log formats, with the keys that their writers give them."""

import json

START_S = 1_800_000_000


def json_lines(entries):
    return "".join(json.dumps(each) + "\n" for each in entries)


def span(span_id, parent="", *, trace="t1", error=None, name="", **attributes):
    """An OTLP span of 1.5 s. `request__model` stands for the attribute `gen_ai.request.model`."""
    return {
        "traceId": trace,
        "spanId": span_id,
        "parentSpanId": parent,
        "name": name,
        "startTimeUnixNano": str(START_S * 10**9),
        "endTimeUnixNano": str(START_S * 10**9 + 1_500_000_000),
        "attributes": [
            {
                "key": "gen_ai." + key.replace("__", "."),
                "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)},
            }
            for key, value in attributes.items()
        ],
        "status": {"code": 2, "message": error} if error else {},
    }


def export(*spans):
    scope = {"scope": {"name": "test"}, "spans": list(spans)}
    return {"resourceSpans": [{"resource": {"attributes": []}, "scopeSpans": [scope]}]}


def payload(error=None, **changes):
    """LiteLLM's `StandardLoggingPayload` for a streamed call of 2.5 s."""
    return {
        "id": "chatcmpl-1",
        "trace_id": "t1",
        "call_type": "acompletion",
        "status": "failure" if error else "success",
        "custom_llm_provider": "openai",
        "model": "gpt-4o",
        "model_group": "",
        "prompt_tokens": 0 if error else 120,
        "completion_tokens": 0 if error else 30,
        "startTime": START_S + 0.25,
        "endTime": START_S + 2.75,
        "response_time": 0.4,
        "cache_hit": None,
        "error_str": error,
        "error_information": {"error_code": "", "error_class": "", "error_message": error or ""},
    } | changes
