"""Ollama's own API, which streams lines of JSON unless it is told not to."""

import json
from abc import abstractmethod
from collections.abc import Iterator

from intentlang_ls.drill.apis.dialect import (
    ANY_OBJECT,
    Answer,
    ChatRequest,
    Dialect,
    JsonObject,
    model_in,
    objects_in,
    system_prompt_in,
    tools_in,
)
from intentlang_ls.drill.apis.errors import WireError

EPOCH = "1970-01-01T00:00:00Z"


class _Ollama(Dialect):
    stream_type = "application/x-ndjson"

    @abstractmethod
    def _system_prompt(self, body: JsonObject) -> str: ...

    @abstractmethod
    def _content(self, answer: Answer) -> JsonObject: ...

    def read(self, body: JsonObject) -> ChatRequest:
        form = body.get("format")
        functions: list[object] = [each.get("function") for each in objects_in(body, "tools")]
        return ChatRequest(
            model=model_in(body),
            system_prompt=self._system_prompt(body),
            is_streaming=body.get("stream") is not False,
            schema=ANY_OBJECT if form == "json" else form or None,
            tools=tools_in(functions, "parameters"),
            must_call_tool=False,
        )

    def error_body(self, error: WireError) -> object:
        return {"error": error.message}

    def answer(self, model: str, answer: Answer) -> JsonObject:
        return {
            "model": model,
            "created_at": EPOCH,
            **self._content(answer),
            "done": True,
            "done_reason": "length" if answer.is_cut else "stop",
            "prompt_eval_count": 1,
            "eval_count": 1,
        }

    def stream(self, model: str, answer: Answer) -> Iterator[str]:
        first = {"model": model, "created_at": EPOCH, **self._content(answer), "done": False}
        last = self.answer(model, Answer("", is_cut=answer.is_cut))
        yield from (f"{json.dumps(each)}\n" for each in (first, last))


class OllamaChat(_Ollama):
    """`POST /api/chat`."""

    def _system_prompt(self, body: JsonObject) -> str:
        return system_prompt_in(None, objects_in(body, "messages"))

    def _content(self, answer: Answer) -> JsonObject:
        if not answer.tool:
            return {"message": {"role": "assistant", "content": answer.text}}
        call = {"function": {"name": answer.tool, "arguments": json.loads(answer.text)}}
        return {"message": {"role": "assistant", "content": "", "tool_calls": [call]}}


class OllamaGenerate(_Ollama):
    """`POST /api/generate`, which LiteLLM calls for a model with the prefix `ollama/`."""

    def _system_prompt(self, body: JsonObject) -> str:
        # LiteLLM writes the system message into the prompt.
        return system_prompt_in(body.get("system") or body.get("prompt"), [])

    def _content(self, answer: Answer) -> JsonObject:
        return {"response": answer.text}
