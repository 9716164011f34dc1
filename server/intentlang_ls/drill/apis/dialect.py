"""A model call and its answer, whichever API carries them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from intentlang_ls.drill.apis.errors import OPENAI_ERRORS, WireError

JsonObject = dict[str, Any]
# What a request asks for when it wants JSON and gives no schema.
ANY_OBJECT: JsonObject = {"type": "object", "required": ["answer"]}


class Tool(NamedTuple):
    """A function that a request offers to the model."""

    name: str
    schema: object


class ChatRequest(NamedTuple):
    """What the stand-in needs of a request's body."""

    model: str
    system_prompt: str
    is_streaming: bool
    # The JSON Schema of a structured answer, or None for plain text.
    schema: object
    # The tools that the model may choose from.
    tools: list[Tool]
    must_call_tool: bool


class Answer(NamedTuple):
    """What the model says. With a tool, the text is the JSON of its arguments."""

    text: str
    tool: str = ""
    is_cut: bool = False


class Dialect(ABC):
    """An API for model calls. Its errors are OpenAI's unless it has its own."""

    errors: Mapping[str, WireError] = OPENAI_ERRORS
    stream_type = "text/event-stream"

    @abstractmethod
    def read(self, body: JsonObject) -> ChatRequest:
        """Reads a request's body. Raises `ValueError` for one that the provider would reject."""

    @abstractmethod
    def answer(self, model: str, answer: Answer) -> JsonObject: ...

    @abstractmethod
    def stream(self, model: str, answer: Answer) -> Iterator[str]:
        """Yields the events of an answer."""

    def error_body(self, error: WireError) -> object:
        fields = {"message": error.message, "type": error.type, "param": None, "code": error.code}
        return {"error": fields}


def field_at(value: object, *keys: str) -> object:
    """Returns what nested objects hold under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def model_in(body: JsonObject) -> str:
    """Returns the model's name. Go's SDKs leave an empty one out."""
    if not isinstance(model := body.get("model", ""), str):
        raise ValueError("`model` must be a string")
    return model


def objects_in(body: JsonObject, key: str, *, is_required: bool = False) -> list[JsonObject]:
    value = body.get(key)
    if value is None and not is_required:
        return []
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise ValueError(f"`{key}` must be a list of objects")
    return value


def system_prompt_in(instructions: object, messages: list[JsonObject]) -> str:
    own = (each.get("content") for each in messages if each.get("role") in ("system", "developer"))
    return "\n".join(map(_text_of, (instructions, *own)))


def _text_of(content: object) -> str:
    """Returns the text of a message's content: a string, or a list of blocks with a text each."""
    if isinstance(content, list):
        return "\n".join(str(each.get("text", "")) for each in content if isinstance(each, dict))
    return content if isinstance(content, str) else ""


def tools_in(declarations: list[object], schema_key: str, chosen: object = None) -> list[Tool]:
    """Returns the functions among the declared tools, or only the one whose name is `chosen`."""
    return [
        Tool(each["name"], each.get(schema_key) or {"type": "object"})
        for each in declarations
        if isinstance(each, dict) and isinstance(each.get("name"), str)
        if chosen in (None, each["name"])
    ]


def named_event(name: str, data: JsonObject) -> str:
    """Returns a server-sent event whose data repeats its name as `type`."""
    return f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"
