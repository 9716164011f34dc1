"""An HTTP server on 127.0.0.1 that stands in for the model providers."""

import json
import select
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from math import ceil, inf
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import Any, Self
from urllib.parse import urlsplit

from intentlang_ls.drill.playback import ObservedCall, Playback
from intentlang_ls.drill.provider_apis import (
    DIALECTS,
    ChatRequest,
    Dialect,
    WireError,
    unknown_model,
)
from intentlang_ls.model.agent import PROVIDERS

LOOPBACK = "127.0.0.1"
_LARGEST_BODY = 32 * 2**20
_POLL_S = 0.02
_REQUEST_TIMEOUT_S = 60
_USUAL_RETRY_AFTER_MS = 1000


class StandIn(ThreadingTCPServer):
    """Serves each provider under a path of its name, for as long as it is entered."""

    daemon_threads = True
    # The steps of a wide layer all connect at once.
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        # Between scenarios there is none, and calls are answered and not counted.
        self.playback: Playback | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(_POLL_S,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def url_of(self, provider: str) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/{provider}"


class _Handler(BaseHTTPRequestHandler):
    server: StandIn
    protocol_version = "HTTP/1.1"
    timeout = _REQUEST_TIMEOUT_S

    def log_message(self, format: str, *arguments: Any) -> None:
        """Logs nothing, since the report lists the calls."""

    def handle(self) -> None:
        with suppress(OSError):  # A client may hang up at any moment.
            super().handle()

    def do_GET(self) -> None:
        self._reject(404, f"the stand-in serves only POST of {' and '.join(DIALECTS)}")

    def do_POST(self) -> None:
        provider, _, path = urlsplit(self.path).path.lstrip("/").partition("/")
        if provider not in PROVIDERS or path not in DIALECTS:
            self.do_GET()
            return
        dialect = DIALECTS[path]
        try:
            request = dialect.read(json.loads(self._read_body()))
        except (ValueError, RecursionError) as error:
            self._reject(400, f"malformed request: {error}", dialect)
            return
        if playback := self.server.playback:
            self._act(dialect, request, playback, playback.begin(provider, request))
        else:
            self._answer(dialect, request, "ok", is_cut=False)

    def _read_body(self) -> bytes:
        length = int(self.headers.get("Content-Length", "-1"))
        if not 0 <= length <= _LARGEST_BODY:
            raise ValueError(f"it needs a Content-Length of at most {_LARGEST_BODY >> 20} MiB")
        return self.rfile.read(length)

    def _act(
        self, dialect: Dialect, request: ChatRequest, playback: Playback, call: ObservedCall
    ) -> None:
        fault = call.fault
        error = fault.effect.error if fault else ""
        wait_s = inf if error == "timeout" else fault.delay / 1000 if fault else 0
        if not self._wait_with_client(wait_s, call):
            playback.end(call, "timeout")
            self.close_connection = True
            return
        if call.is_refused and not error:
            playback.end(call, "invalid_request")
            wire = unknown_model(call.provider, call.model)
            self._send(wire.status, json.dumps(dialect.error_body(wire)))
            return
        playback.end(call, error)
        if error == "network":
            self.close_connection = True
        elif error == "bad_format":
            garbled = (
                dialect.stream(request.model, "", is_cut=False)
                if request.is_streaming
                else iter(["{}"])
            )
            self._send(200, next(garbled).replace("{", "<"), is_stream=request.is_streaming)
        elif fault and error in dialect.errors:
            usual = _USUAL_RETRY_AFTER_MS if error == "rate_limit" else 0
            wire = dialect.errors[error]
            body = dialect.error_body(wire._replace(message=fault.message or wire.message))
            self._send(wire.status, json.dumps(body), retry_after_ms=fault.retry_after or usual)
        else:
            self._answer(dialect, request, call.answer, is_cut=error == "max_output_tokens")

    def _wait_with_client(self, seconds: float, call: ObservedCall) -> bool:
        """Waits, and returns whether the client is still waiting too."""
        until = monotonic() + seconds
        while (left := until - monotonic()) > 0:
            if call.is_over.is_set():
                return False
            if select.select([self.connection], [], [], min(left, _POLL_S))[0]:
                with suppress(OSError):
                    if self.connection.recv(1, socket.MSG_PEEK):
                        call.is_over.wait(_POLL_S)  # It has sent more, which is no hanging up.
                        continue
                return False
        return True

    def _answer(self, dialect: Dialect, request: ChatRequest, text: str, *, is_cut: bool) -> None:
        if request.is_streaming:
            self._send(
                200, "".join(dialect.stream(request.model, text, is_cut=is_cut)), is_stream=True
            )
        else:
            self._send(200, json.dumps(dialect.answer(request.model, text, is_cut=is_cut)))

    def _reject(self, status: int, problem: str, dialect: Dialect | None = None) -> None:
        if playback := self.server.playback:
            playback.note_rejection(f"{self.command} {self.path}: {problem}")
        error = WireError(status, "invalid_request_error", problem)
        self._send(status, json.dumps((dialect or DIALECTS["v1/messages"]).error_body(error)))

    def _send(
        self, status: int, body: str, *, is_stream: bool = False, retry_after_ms: int = 0
    ) -> None:
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(data)))
        # Some clients repeat a call unasked when a connection that they reuse is dropped.
        self.send_header("Connection", "close")
        if retry_after_ms:
            self.send_header("Retry-After", str(ceil(retry_after_ms / 1000)))
            self.send_header("Retry-After-Ms", str(retry_after_ms))
        self.end_headers()
        self.wfile.write(data)
