"""An HTTP server on 127.0.0.1 that stands in for the model providers."""

import json
import select
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from math import ceil, inf
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import Any, Self

from intentlang_ls.drill.answers import USUAL_TEXT, answer_to, cut_short
from intentlang_ls.drill.apis.dialect import Answer, ChatRequest, Dialect, JsonObject
from intentlang_ls.drill.apis.errors import WireError, unknown_model
from intentlang_ls.drill.apis.lookups import look_up
from intentlang_ls.drill.apis.routes import Route, route_to
from intentlang_ls.drill.other_hosts import OTHER_HOSTS
from intentlang_ls.drill.playback import ObservedCall, Playback
from intentlang_ls.drill.schema_instances import NoInstance
from intentlang_ls.model.agent import PROVIDERS, bare_model
from intentlang_ls.model.provider_models import provider_lacks

LOOPBACK = "127.0.0.1"
_LARGEST_BODY = 32 * 2**20
_LONGEST_CHUNK_HEAD = 1024
_POLL_S = 0.02
_REQUEST_TIMEOUT_S = 60
_USUAL_RETRY_AFTER_MS = 1000


class StandIn(ThreadingTCPServer):
    """Serves each provider under a path of its name, for as long as it is entered."""

    daemon_threads = True
    # The steps of a wide layer all connect at once.
    request_queue_size = 128

    def __init__(self, models: Sequence[str] = ()) -> None:
        """`models` are those that the programs name."""
        super().__init__((LOOPBACK, 0), _Handler)
        self._models = list(dict.fromkeys(models))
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

    def models_of(self, provider: str) -> list[str]:
        names = dict.fromkeys(map(bare_model, self._models))
        return [each for each in names if not provider_lacks(provider, each, self._models)]


class _Handler(BaseHTTPRequestHandler):
    server: StandIn
    protocol_version = "HTTP/1.1"
    timeout = _REQUEST_TIMEOUT_S

    def log_message(self, format: str, *arguments: Any) -> None:
        """Logs nothing, since the report lists the calls."""

    def handle(self) -> None:
        with suppress(OSError):  # A client may hang up at any moment.
            super().handle()

    def do_POST(self) -> None:
        route = route_to(self.path)
        try:
            data = self._read_body()
            if route.provider not in PROVIDERS:
                self._turn_away(route)
                return
            body = json.loads(data) if self.command == "POST" else {}
            if not isinstance(body, dict):
                raise ValueError("the body must be a JSON object")
            self._serve(route, body)
        except (ValueError, RecursionError) as error:
            self._reject(route, 400, f"malformed request: {error}")

    do_GET = do_HEAD = do_PUT = do_DELETE = do_POST

    def _serve(self, route: Route, body: JsonObject) -> None:
        if route.dialect and self.command == "POST":
            request = route.dialect.read(body)
            request = request._replace(model=route.deployment or request.model)
            if playback := self.server.playback:
                self._act(route.dialect, request, playback, playback.begin(route.provider, request))
            else:
                self._answer(route.dialect, request, _uncounted_answer(request))
            return
        found = look_up(route.provider, route.path, body, self.server.models_of(route.provider))
        if found is None:
            self._reject(route, 404, "the stand-in does not serve this")
        else:
            self._send(200, json.dumps(found))

    def _turn_away(self, route: Route) -> None:
        host = next((each for each in OTHER_HOSTS if each.path == route.provider), None)
        if host is None:
            self._reject(route, 404, "the stand-in does not serve this")
            return
        if (playback := self.server.playback) and self.command == "POST":
            playback.stray_call = host.name
        error = WireError(400, "invalid_request_error", f"the drill does not play {host.name}")
        self._send_error(route.error_dialect, error)

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("Content-Length", "0")), _LARGEST_BODY)
        body = bytearray()
        while size := int(self.rfile.readline(_LONGEST_CHUNK_HEAD).partition(b";")[0], 16):
            body += self._read(size, _LARGEST_BODY - len(body))
            self.rfile.readline(_LONGEST_CHUNK_HEAD)
        self.rfile.readline(_LONGEST_CHUNK_HEAD)
        return bytes(body)

    def _read(self, size: int, room: int) -> bytes:
        if not 0 <= size <= room:
            raise ValueError(f"its body may have at most {_LARGEST_BODY >> 20} MiB")
        return self.rfile.read(size)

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
            self._send_error(dialect, unknown_model(call.provider, call.model))
            return
        playback.end(call, error)
        if error == "network":
            self.close_connection = True
        elif error == "bad_format":
            events = dialect.stream(request.model, Answer(""))
            if request.is_streaming:
                self._send(200, next(events).replace("{", "<"), dialect.stream_type)
            else:
                self._send(200, "<}")
        elif fault and error in dialect.errors:
            usual = _USUAL_RETRY_AFTER_MS if error == "rate_limit" else 0
            wire = dialect.errors[error]
            wire = wire._replace(message=fault.message or wire.message)
            self._send_error(dialect, wire, fault.retry_after or usual)
        else:
            is_cut = error == "max_output_tokens"
            self._answer(dialect, request, cut_short(call.answer) if is_cut else call.answer)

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

    def _answer(self, dialect: Dialect, request: ChatRequest, answer: Answer) -> None:
        if request.is_streaming:
            self._send(200, "".join(dialect.stream(request.model, answer)), dialect.stream_type)
        else:
            self._send(200, json.dumps(dialect.answer(request.model, answer)))

    def _reject(self, route: Route, status: int, problem: str) -> None:
        if playback := self.server.playback:
            # A query may hold a key.
            playback.note_rejection(f"{self.command} {self.path.partition('?')[0]}: {problem}")
        self._send_error(route.error_dialect, WireError(status, "invalid_request_error", problem))

    def _send_error(self, dialect: Dialect, error: WireError, retry_after_ms: int = 0) -> None:
        body = json.dumps(dialect.error_body(error))
        self._send(error.status, body, retry_after_ms=retry_after_ms)

    def _send(
        self, status: int, body: str, media_type: str = "application/json", retry_after_ms: int = 0
    ) -> None:
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(data)))
        # Some clients repeat a call unasked when a connection that they reuse is dropped.
        self.send_header("Connection", "close")
        if retry_after_ms:
            self.send_header("Retry-After", str(ceil(retry_after_ms / 1000)))
            self.send_header("Retry-After-Ms", str(retry_after_ms))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)


def _uncounted_answer(request: ChatRequest) -> Answer:
    """Answers a call outside any scenario, such as a server's check at its start."""
    try:
        return answer_to(request._replace(tools=[]), None, (), ())
    except NoInstance:
        return Answer(USUAL_TEXT)
