"""Reading long logs, beside a tenth of them and beside parsing their JSON."""

import json
from collections.abc import Iterator
from contextlib import chdir
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.measure import INTENTLANG, Cost, Row, medians, process_cost, timed
from tests.support.texts import HEADER, skill

_LINES = 1_000_000
_MEGABYTES = 200
_SPANS = 500_000
_SPANS_IN_A_BATCH = 50
_AGENTS = 12
_PASSES = 5


def _write_failures(path: Path, count: int) -> None:
    """The costliest log to import: each line is a failure, with its own time and request."""
    with path.open("w") as log:
        for number in range(count):
            line = {
                "time": datetime.fromtimestamp(1_800_000_000 + number, UTC).isoformat(),
                "request_id": f"r{number}",
                "agent": f"agent-{number % 12}",
                "model": "gpt-4o",
                "error": ("429 Too Many Requests", "503 Service Unavailable")[number % 2],
            }
            log.write(json.dumps(line) + "\n")


def _costs(folder: Path, count: int) -> dict[str, Cost]:
    (folder / ".git").mkdir(parents=True)
    _write_failures(folder / "log.jsonl", count)
    with chdir(folder):
        return {
            "`history import`": process_cost(INTENTLANG, "history", "import", "log.jsonl"),
            "A second import": process_cost(INTENTLANG, "history", "import", "log.jsonl"),
            "`profile`": process_cost(INTENTLANG, "profile", "log.jsonl"),
        }


def long_logs(folder: Path) -> Iterator[Row]:
    short, long = _costs(folder / "short", _LINES // 10), _costs(folder / "long", _LINES)
    for name, cost in long.items():
        yield Row(f"{name} of 1,000,000 failures; of 100,000", cost.ms, short[name].ms, 13)
        yield Row(f"{name} of 1,000,000 failures; the limit", cost.megabytes, _MEGABYTES, 1, "MB")


def _typed(value: object) -> dict[str, object]:
    if isinstance(value, list):
        return {"arrayValue": {"values": [_typed(each) for each in value]}}
    return {"intValue" if isinstance(value, int) else "stringValue": str(value)}


def _spans() -> Iterator[dict[str, object]]:
    """Yields requests without end: an agent's span around two model calls and a tool's.

    A model's span has the attributes that OpenTelemetry's instrumentation of OpenAI writes. It
    holds no prompt, which would cost the parser much and the reader nothing.
    """
    dice, now = Random(0), 1_800_000_000 * 10**9

    def span(operation: str, subject: str, start: int, known: dict[str, Any]) -> dict[str, object]:
        attributes = {"gen_ai.operation.name": operation, **known}
        return {
            "traceId": trace,
            "spanId": root if operation == "invoke_agent" else dice.randbytes(8).hex(),
            "parentSpanId": "" if operation == "invoke_agent" else root,
            "name": f"{operation} {subject}",
            "kind": 3,
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(now),
            "attributes": [{"key": key, "value": _typed(x)} for key, x in attributes.items()],
            "flags": 256,
            "status": {"code": 2, "message": "Error code: 429"} if "error.type" in known else {},
        }

    while True:
        trace, root, began = dice.randbytes(16).hex(), dice.randbytes(8).hex(), now
        for model in "gpt-4o", None, "gpt-4o-mini":
            start, now = now, now + round(dice.lognormvariate(0, 0.6) * 1e9)
            if model is None:
                yield span("execute_tool", "search", start, {"gen_ai.tool.name": "search"})
                continue
            asked = {"gen_ai.provider.name": "openai", "gen_ai.request.model": model}
            answer = {
                "gen_ai.response.model": f"{model}-2024-08-06",
                "gen_ai.response.id": f"chatcmpl-{dice.randbytes(14).hex()}",
                "gen_ai.response.finish_reasons": ["stop"],
                "gen_ai.usage.input_tokens": dice.randrange(200, 4000),
                "gen_ai.usage.output_tokens": dice.randrange(20, 400),
            }
            outcome = {"error.type": "RateLimitError"} if dice.random() < 0.03 else answer
            yield span("chat", model, start, asked | outcome)
        agent = f"agent-{dice.randrange(_AGENTS)}"
        yield span("invoke_agent", agent, began, {"gen_ai.agent.name": agent})


def _write_spans(path: Path, count: int) -> Path:
    spans = islice(_spans(), count)
    with path.open("w") as log:
        while batch := list(islice(spans, _SPANS_IN_A_BATCH)):
            log.write(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": batch}]}]}) + "\n")
    return path


def _parse(path: Path) -> None:
    with path.open() as lines:
        for line in lines:
            json.loads(line)


def _write_program(path: Path) -> Path:
    keys = 'models ["gpt-4o", "gpt-4o-mini"]', 'uses skill "search"', 'uses prompt "system"'
    agents = (f'agent "agent-{n}" {{ {" ".join(keys)} }}\n' for n in range(_AGENTS))
    path.write_text(HEADER + skill("search") + "".join(agents))
    return path


def long_traces(folder: Path) -> Iterator[Row]:
    short = _write_spans(folder / "short.jsonl", _SPANS // 5)
    long = _write_spans(folder / "long.jsonl", _SPANS)
    program = _write_program(folder / "main.ias")
    alone, parsing, with_program = medians(
        5,
        lambda: process_cost(INTENTLANG, "profile", long).ms,
        # One pass is too short to meet as many of the machine's slow moments as `profile` does.
        lambda: timed(lambda: [_parse(long) for _ in range(_PASSES)]) / _PASSES,
        lambda: process_cost(INTENTLANG, "profile", long, program).ms,
    )
    yield Row("`profile` of 500,000 spans; `json.loads`", alone, parsing, 6)
    yield Row("That `profile` with its program and backtest; without", with_program, alone, 2.5)
    most, least = (process_cost(INTENTLANG, "profile", each).megabytes for each in (long, short))
    yield Row("Peak memory of `profile` of 500,000 spans; of 100,000", most, least, 1.1, "MB")
