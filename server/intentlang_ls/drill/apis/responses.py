"""OpenAI's Responses API, the default of its Agents SDK."""

from collections.abc import Iterator
from uuid import uuid4

from intentlang_ls.drill.apis.dialect import (
    ANY_OBJECT,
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

_USAGE = {
    "input_tokens": 1,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 1,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 2,
}


class Responses(Dialect):
    """`POST /v1/responses`."""

    def read(self, body: JsonObject) -> ChatRequest:
        items = [] if isinstance(body.get("input"), str) else objects_in(body, "input")
        form, choice = field_at(body, "text", "format"), body.get("tool_choice")
        wants_json = field_at(form, "type") in ("json_object", "json_schema")
        functions: list[object] = [
            each for each in objects_in(body, "tools") if each.get("type") == "function"
        ]
        chosen = field_at(choice, "name")
        return ChatRequest(
            model=model_in(body),
            system_prompt=system_prompt_in(body.get("instructions"), items),
            is_streaming=body.get("stream") is True,
            schema=(field_at(form, "schema") or ANY_OBJECT) if wants_json else None,
            tools=[] if choice == "none" else tools_in(functions, "parameters", chosen),
            must_call_tool=choice == "required" or chosen is not None,
        )

    def answer(self, model: str, answer: Answer) -> JsonObject:
        # The Agents SDK tells the items of a conversation apart by their ids.
        unique = uuid4().hex
        status = "incomplete" if answer.is_cut else "completed"
        item: JsonObject
        if answer.tool:
            item = {"type": "function_call", "id": f"fc_{unique}", "call_id": f"call_{unique}"}
            item |= {"name": answer.tool, "arguments": answer.text}
        else:
            part = {"type": "output_text", "text": answer.text, "annotations": [], "logprobs": []}
            item = {
                "type": "message",
                "id": f"msg_{unique}",
                "role": "assistant",
                "content": [part],
            }
        return {
            "id": f"resp_{unique}",
            "object": "response",
            "created_at": 0,
            "model": model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if answer.is_cut else None,
            "output": [item | {"status": status}],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": _USAGE,
        }

    def stream(self, model: str, answer: Answer) -> Iterator[str]:
        for number, (name, data) in enumerate(_events(self.answer(model, answer))):
            yield named_event(f"response.{name}", data | {"sequence_number": number})


def _events(whole: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    (item,) = whole["output"]
    begun: JsonObject = whole | {
        "status": "in_progress",
        "output": [],
        "usage": None,
        "incomplete_details": None,
    }
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    place = {"output_index": 0, "item_id": item["id"]}
    opened = item | {"status": "in_progress"}
    if item["type"] == "function_call":
        yield "output_item.added", {"output_index": 0, "item": opened | {"arguments": ""}}
        yield "function_call_arguments.delta", place | {"delta": item["arguments"]}
        yield (
            "function_call_arguments.done",
            place | {"name": item["name"], "arguments": item["arguments"]},
        )
    else:
        (part,) = item["content"]
        place |= {"content_index": 0}
        yield "output_item.added", {"output_index": 0, "item": opened | {"content": []}}
        yield "content_part.added", place | {"part": part | {"text": ""}}
        yield "output_text.delta", place | {"delta": part["text"], "logprobs": []}
        yield "output_text.done", place | {"text": part["text"], "logprobs": []}
        yield "content_part.done", place | {"part": part}
    yield "output_item.done", {"output_index": 0, "item": item}
    yield whole["status"], {"response": whole}
