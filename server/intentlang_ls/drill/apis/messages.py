"""Anthropic's Messages API."""

import json
from collections.abc import Iterator

from intentlang_ls.drill.apis.dialect import (
    Answer,
    ChatRequest,
    Dialect,
    JsonObject,
    field_at,
    model_in,
    named_event,
    objects_in,
    system_prompt_in,
    tools_in,
)
from intentlang_ls.drill.apis.errors import ANTHROPIC_ERRORS, WireError


class Messages(Dialect):
    """`POST /v1/messages`."""

    errors = ANTHROPIC_ERRORS

    def read(self, body: JsonObject) -> ChatRequest:
        messages = objects_in(body, "messages", is_required=True)
        # The beta of structured outputs has `output_format`.
        form = field_at(body, "output_config", "format") or body.get("output_format")
        choice, chosen = (
            field_at(body, "tool_choice", "type"),
            field_at(body, "tool_choice", "name"),
        )
        functions: list[object] = [x for x in objects_in(body, "tools") if "input_schema" in x]
        return ChatRequest(
            model=model_in(body),
            system_prompt=system_prompt_in(body.get("system"), messages),
            is_streaming=body.get("stream") is True,
            schema=field_at(form, "schema"),
            tools=[] if choice == "none" else tools_in(functions, "input_schema", chosen),
            must_call_tool=choice in ("any", "tool"),
        )

    def error_body(self, error: WireError) -> object:
        return {"type": "error", "error": {"type": error.type, "message": error.message}}

    def answer(self, model: str, answer: Answer) -> JsonObject:
        block: JsonObject = {"type": "text", "text": answer.text}
        if answer.tool:
            arguments = json.loads(answer.text)
            block = {
                "type": "tool_use",
                "id": "toolu_drill",
                "name": answer.tool,
                "input": arguments,
            }
        reason = "max_tokens" if answer.is_cut else "tool_use" if answer.tool else "end_turn"
        return {
            "id": "msg_drill",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [block],
            "stop_reason": reason,
            "stop_sequence": None,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def stream(self, model: str, answer: Answer) -> Iterator[str]:
        whole = self.answer(model, answer)
        (block,) = whole["content"]
        if answer.tool:
            opened = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": answer.text}
        else:
            opened, delta = block | {"text": ""}, {"type": "text_delta", "text": answer.text}
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        yield named_event(
            "message_start", {"message": whole | {"content": [], "stop_reason": None}}
        )
        yield named_event("content_block_start", {"index": 0, "content_block": opened})
        yield named_event("content_block_delta", {"index": 0, "delta": delta})
        yield named_event("content_block_stop", {"index": 0})
        yield named_event("message_delta", {"delta": ending, "usage": {"output_tokens": 1}})
        yield named_event("message_stop", {})
