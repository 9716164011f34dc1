"""Reads the spans that OpenTelemetry's own instrumentation writes for the OpenAI SDK."""

import json
from base64 import b64decode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import openai
import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from intentlang_ls.logs.spans.otlp import spans_in

ANSWER = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "gpt-4o-2024-08-06",
    "choices": [
        {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hi"}}
    ],
    "usage": {"prompt_tokens": 12, "completion_tokens": 3, "total_tokens": 15},
}
# The statuses of the calls of each request.
REQUESTS = [[200], [429, 429, 200], [429, 503]]


class StandIn(BaseHTTPRequestHandler):
    """Answers with the status that the prompt asks for."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = int(request["messages"][0]["content"])
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        answer = ANSWER if status == 200 else {"error": {"message": "Not now."}}
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def client():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        with openai.OpenAI(
            base_url=f"http://127.0.0.1:{server.server_port}/v1",
            api_key="none",
            max_retries=0,
            http_client=openai.DefaultHttpxClient(trust_env=False),
        ) as client:
            yield client
        server.shutdown()


@pytest.fixture
def spans(client):
    provider, exporter, instrumentor = (
        TracerProvider(),
        InMemorySpanExporter(),
        OpenAIInstrumentor(),
    )
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    instrumentor.instrument(tracer_provider=provider)
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "triage"}
    for statuses in REQUESTS:
        with (
            suppress(openai.InternalServerError),
            provider.get_tracer("app").start_as_current_span("invoke_agent", attributes=agent),
        ):
            for status in statuses:
                with suppress(openai.RateLimitError):
                    messages = [{"role": "user", "content": str(status)}]
                    client.chat.completions.create(model="gpt-4o", messages=messages)
    yield exporter.get_finished_spans()
    instrumentor.uninstrument()


def as_a_collector_writes(spans):
    """OTLP JSON has ids in hex and enums as numbers, unlike protobuf's own. Here, a span a line."""
    exports = [MessageToDict(encode_spans([each]), use_integers_for_enums=True) for each in spans]
    for export in exports:
        for span in spans_in(export):
            for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                span[key] = b64decode(span[key]).hex()
    return exports


def as_protobuf_prints(spans):
    return json.dumps(MessageToDict(encode_spans(spans)), indent=2)


@pytest.mark.parametrize("write", [as_a_collector_writes, as_protobuf_prints])
def test_each_call_of_the_sdk_is_read_once(read, imported, patterns, spans, write):
    calls, _ = read(write(spans))
    assert {(each.agent, each.model, each.provider) for each in calls} == {
        ("triage", "gpt-4o", "openai")
    }
    assert [bool(each.error) for each in calls] == [False, True, True, False, True, True]
    answers = [each for each in calls if not each.error]
    assert [(each.input_tokens, each.output_tokens) for each in answers] == [(12, 3)] * 2
    durations = [(each.end_time - each.start_time) / 1e6 for each in spans if each.parent]
    assert [each.latency_ms for each in calls] == pytest.approx(durations, abs=0.01)

    assert imported(write(spans))["guessed"] == 0
    assert patterns() == {
        ("agent:triage", "rate_limit"): (3, 2),
        ("agent:triage", "unavailable"): (1, 1),
    }
