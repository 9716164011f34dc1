"""OpenAI's Chat Completions API, which Ollama and most gateways speak too."""

import json
from collections.abc import Iterator

from intentlang_ls.drill.apis.dialect import (
    ANY_OBJECT,
    Answer,
    ChatRequest,
    Dialect,
    JsonObject,
    field_at,
    model_in,
    objects_in,
    system_prompt_in,
    tools_in,
)


class ChatCompletions(Dialect):
    """`POST /v1/chat/completions`."""

    def read(self, body: JsonObject) -> ChatRequest:
        form, choice = body.get("response_format"), body.get("tool_choice")
        wants_json = field_at(form, "type") in ("json_object", "json_schema")
        functions: list[object] = [each.get("function") for each in objects_in(body, "tools")]
        chosen = field_at(choice, "function", "name")
        return ChatRequest(
            model=model_in(body),
            system_prompt=system_prompt_in(None, objects_in(body, "messages", is_required=True)),
            is_streaming=body.get("stream") is True,
            schema=(field_at(form, "json_schema", "schema") or ANY_OBJECT) if wants_json else None,
            tools=[] if choice == "none" else tools_in(functions, "parameters", chosen),
            must_call_tool=choice == "required" or chosen is not None,
        )

    def answer(self, model: str, answer: Answer) -> JsonObject:
        message: JsonObject = {"role": "assistant", "content": answer.text}
        if answer.tool:
            function = {"name": answer.tool, "arguments": answer.text}
            call = {"index": 0, "id": "call_drill", "type": "function", "function": function}
            message |= {"content": None, "tool_calls": [call]}
        reason = "length" if answer.is_cut else "tool_calls" if answer.tool else "stop"
        return {
            "id": "chatcmpl-drill",
            "object": "chat.completion",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    def stream(self, model: str, answer: Answer) -> Iterator[str]:
        whole: JsonObject = self.answer(model, answer) | {"object": "chat.completion.chunk"}
        (choice,) = whole["choices"]
        first = {
            "choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}],
            "usage": None,
        }
        last: JsonObject = {
            "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]
        }
        yield from (f"data: {json.dumps(whole | each)}\n\n" for each in (first, last))
        yield "data: [DONE]\n\n"
