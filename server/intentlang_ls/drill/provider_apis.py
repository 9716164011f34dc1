"""What OpenAI's chat completions and Anthropic's messages look like on the wire."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

# A provider sends these as no error: it drops the connection, stays silent, sends a body that is
# no JSON, or cuts its answer short.
SENT_WITHOUT_A_STATUS = ("network", "timeout", "bad_format", "max_output_tokens")


class WireError(NamedTuple):
    """How a provider sends one class of error."""

    status: int
    type: str
    message: str
    code: str | None = None


class ChatRequest(NamedTuple):
    """What the stand-in needs of a request's body."""

    model: str
    system_prompt: str
    is_streaming: bool


class Dialect(ABC):
    """One provider's API."""

    errors: Mapping[str, WireError]

    def read(self, body: object) -> ChatRequest:
        """Reads a request's body. Raises `ValueError` for one that the provider would reject."""
        if not isinstance(body, dict) or not isinstance(body.get("model", ""), str):
            raise ValueError("the body must be a JSON object with a `model`")
        messages = body.get("messages")
        if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
            raise ValueError("`messages` must be a list of objects")
        parts = [
            body.get("system"),
            *(
                each.get("content")
                for each in messages
                if each.get("role") in ("system", "developer")
            ),
        ]
        return ChatRequest(
            body.get("model", ""), "\n".join(map(_text_of, parts)), body.get("stream") is True
        )

    @abstractmethod
    def error_body(self, error: WireError) -> object: ...

    @abstractmethod
    def answer(self, model: str, text: str, *, is_cut: bool) -> dict[str, Any]: ...

    @abstractmethod
    def stream(self, model: str, text: str, *, is_cut: bool) -> Iterator[str]:
        """Yields the server-sent events of an answer."""


def _text_of(content: object) -> str:
    """Returns the text of a message's content: a string, or a list of blocks with a text each."""
    if isinstance(content, list):
        return "\n".join(str(each.get("text", "")) for each in content if isinstance(each, dict))
    return content if isinstance(content, str) else ""


class OpenAiDialect(Dialect):
    """Chat completions, which Ollama speaks too."""

    errors = MappingProxyType(
        {
            "rate_limit": WireError(
                429, "requests", "Rate limit reached for requests.", "rate_limit_exceeded"
            ),
            "quota": WireError(
                429, "insufficient_quota", "You exceeded your current quota.", "insufficient_quota"
            ),
            "unavailable": WireError(503, "server_error", "The engine is currently overloaded."),
            "auth": WireError(
                401, "invalid_request_error", "Incorrect API key provided.", "invalid_api_key"
            ),
            "permission_denied": WireError(
                403, "request_forbidden", "This project may not use this model."
            ),
            "invalid_request": WireError(400, "invalid_request_error", "The request is not valid."),
            "payload_too_large": WireError(
                413, "invalid_request_error", "Request entity too large."
            ),
            "cancelled": WireError(499, "request_cancelled", "The request was cancelled."),
            "prompt_too_long": WireError(
                400,
                "invalid_request_error",
                "The messages exceed this model's maximum context length.",
                "context_length_exceeded",
            ),
            "media_size": WireError(
                400, "invalid_request_error", "The image is too large.", "image_too_large"
            ),
        }
    )

    def error_body(self, error: WireError) -> object:
        return {
            "error": {
                "message": error.message,
                "type": error.type,
                "param": None,
                "code": error.code,
            }
        }

    def answer(self, model: str, text: str, *, is_cut: bool) -> dict[str, Any]:
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return {
            "id": "chatcmpl-drill",
            "object": "chat.completion",
            "created": 0,
            "model": model,
            "choices": [choice],
            "usage": usage,
        }

    def stream(self, model: str, text: str, *, is_cut: bool) -> Iterator[str]:
        whole: dict[str, Any] = self.answer(model, text, is_cut=is_cut)
        whole["object"] = "chat.completion.chunk"
        (choice,) = whole["choices"]
        first = {
            "choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}],
            "usage": None,
        }
        last = {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
        yield from (f"data: {json.dumps(whole | each)}\n\n" for each in (first, last))
        yield "data: [DONE]\n\n"


class AnthropicDialect(Dialect):
    """The Messages API."""

    errors = MappingProxyType(
        {
            "rate_limit": WireError(
                429, "rate_limit_error", "This request would exceed your rate limit."
            ),
            "quota": WireError(400, "invalid_request_error", "Your credit balance is too low."),
            "unavailable": WireError(529, "overloaded_error", "Overloaded"),
            "auth": WireError(401, "authentication_error", "invalid x-api-key"),
            "permission_denied": WireError(
                403, "permission_error", "This key may not use this resource."
            ),
            "invalid_request": WireError(400, "invalid_request_error", "The request is not valid."),
            "payload_too_large": WireError(
                413, "request_too_large", "Request exceeds the maximum size."
            ),
            "cancelled": WireError(499, "api_error", "The request was cancelled."),
            "prompt_too_long": WireError(400, "invalid_request_error", "prompt is too long"),
            "media_size": WireError(400, "invalid_request_error", "image exceeds 5 MB maximum"),
        }
    )

    def error_body(self, error: WireError) -> object:
        return {"type": "error", "error": {"type": error.type, "message": error.message}}

    def answer(self, model: str, text: str, *, is_cut: bool) -> dict[str, Any]:
        return {
            "id": "msg_drill",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": text}],
            "stop_reason": "max_tokens" if is_cut else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def stream(self, model: str, text: str, *, is_cut: bool) -> Iterator[str]:
        whole = self.answer(model, text, is_cut=is_cut)
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        events: dict[str, dict[str, object]] = {
            "message_start": {"message": whole | {"content": [], "stop_reason": None}},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": text}},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": ending, "usage": {"output_tokens": 1}},
            "message_stop": {},
        }
        for name, data in events.items():
            yield f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"


def unknown_model(provider: str, model: str) -> WireError:
    """Returns how a provider refuses a model that it does not have, or an empty name."""
    if not model:
        messages = {"anthropic": "model: Field required", "ollama": "model is required"}
        message = messages.get(provider, "you must provide a model parameter")
        return WireError(400, "invalid_request_error", message)
    if provider == "anthropic":
        return WireError(404, "not_found_error", f"model: {model}")
    if provider == "ollama":
        return WireError(404, "not_found_error", f"model '{model}' not found")
    message = f"The model `{model}` does not exist or you do not have access to it."
    return WireError(404, "invalid_request_error", message, "model_not_found")


# The dialect of each path, after the name of the provider.
DIALECTS = {"v1/chat/completions": OpenAiDialect(), "v1/messages": AnthropicDialect()}


def is_sendable(error: str) -> bool:
    return error in SENT_WITHOUT_A_STATUS or all(error in each.errors for each in DIALECTS.values())
