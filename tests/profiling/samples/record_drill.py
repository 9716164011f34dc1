"""Records the spans of examples/drill/runtime.py under OpenTelemetry, against a flaky stand-in.

Run it in an environment of its own, with `anthropic`, `openai`, `opentelemetry-sdk`,
`opentelemetry-instrumentation-anthropic` and `opentelemetry-instrumentation-openai`.
"""

import gzip
import json
import os
import runpy
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from threading import Event, Thread

from opentelemetry import trace
from opentelemetry.instrumentation.anthropic import AnthropicInstrumentor
from opentelemetry.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

HERE = Path(__file__).parent
REQUESTS, OUTAGE = 400, range(200, 230)
dice, is_down = Random(1), Event()
ANSWER = {
    "id": "1",
    "type": "message",
    "role": "assistant",
    "content": [{"type": "text", "text": "Hello"}],
    "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant"}}],
    "usage": {"input_tokens": 20, "output_tokens": 5, "prompt_tokens": 20, "completion_tokens": 5},
}


class StandIn(BaseHTTPRequestHandler):
    """Fails 8% of the calls, lets 2% hang, and refuses all of Anthropic's during the outage."""

    def log_message(self, *_):
        pass

    def do_POST(self):
        model = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"]
        fails = dice.random() < 0.08 or (is_down.is_set() and "claude" in model)
        time.sleep(0.05 if fails else 3 if dice.random() < 0.02 else dice.lognormvariate(-1, 0.4))
        body = {"error": {"message": "Overloaded"}} if fails else ANSWER | {"model": model}
        with suppress(ConnectionError):
            self.send_response(503 if fails else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())


server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
Thread(target=server.serve_forever, daemon=True).start()
for name in "ANTHROPIC", "OPENAI":
    os.environ[f"{name}_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"
    os.environ[f"{name}_API_KEY"] = "none"
os.environ["TRACELOOP_TRACE_CONTENT"] = "false"
provider, spans = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
AnthropicInstrumentor().instrument()
OpenAIInstrumentor().instrument()
sys.argv = ["runtime.py", "Hello"]
runtime = runpy.run_path(str(HERE.parents[2] / "examples/drill/runtime.py"))
with suppress(Exception):
    runtime["standby"]("The first call loads the SDK.")
spans.clear()


def ask(number):
    (is_down.set if number in OUTAGE else is_down.clear)()
    with suppress(Exception), trace.get_tracer("server").start_as_current_span("POST /invoke"):
        runtime["frontdesk"]("Where is my order?")


with ThreadPoolExecutor(4) as pool:
    pool.map(ask, range(REQUESTS))
with gzip.open(HERE / "drill.jsonl.gz", "wt") as log:
    for span in spans.get_finished_spans():
        entry = json.loads(span.to_json())
        for event in entry["events"]:
            event["attributes"].pop("exception.stacktrace", None)
        log.write(json.dumps(entry) + "\n")
