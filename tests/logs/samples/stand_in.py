"""A provider on loopback that speaks OpenAI's and Anthropic's protocols, and fails on request."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

# Every answer has 1,000 input tokens, of which the cache read 600, and 50 output tokens. At
# Anthropic the cache also wrote 300 of them.
_OPENAI_USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 50,
    "total_tokens": 1050,
    "prompt_tokens_details": {"cached_tokens": 600},
    "completion_tokens_details": {"reasoning_tokens": 20},
}
_ANTHROPIC_USAGE = {
    "input_tokens": 100,
    "output_tokens": 50,
    "cache_read_input_tokens": 600,
    "cache_creation_input_tokens": 300,
}


class _Handler(BaseHTTPRequestHandler):
    """Does what the prompt says.

    `openai-429` fails there with that status, `long` is cut off, and `tool` calls the first tool.
    """

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        provider = "anthropic" if "messages" in self.path else "openai"
        prompt = json.dumps(request["messages"][-1])
        status = next((each for each in (429, 503) if f"{provider}-{each}" in prompt), 200)
        if status != 200:
            answer: dict[str, Any] = {"error": {"message": "Not now."}}
        else:
            answer = (_anthropic if provider == "anthropic" else _openai)(request, prompt)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments: Any) -> None:
        pass


def _openai(request: dict[str, Any], prompt: str) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": "Hi"}
    reason = "length" if "long" in prompt else "stop"
    if '"tool"}' in prompt:
        function = {"name": request["tools"][0]["function"]["name"], "arguments": "{}"}
        message["tool_calls"] = [{"id": "call-1", "type": "function", "function": function}]
        reason = "tool_calls"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": f"{request['model']}-2024-08-06",
        "choices": [{"index": 0, "finish_reason": reason, "message": message}],
        "usage": _OPENAI_USAGE,
    }


def _anthropic(request: dict[str, Any], prompt: str) -> dict[str, Any]:
    return {
        "id": "msg-1",
        "type": "message",
        "role": "assistant",
        "model": f"{request['model']}-20251001",
        "content": [{"type": "text", "text": "Hi"}],
        "stop_reason": "max_tokens" if "long" in prompt else "end_turn",
        "usage": _ANTHROPIC_USAGE,
    }


def start() -> str:
    """Serves until the program ends, and returns the address."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
