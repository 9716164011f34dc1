"""Writes the made-up logs of examples/guide. Run it as `python -m tests.world.guide`."""

import gzip
import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.world.conditions import Variation
from tests.world.program import MINI, SONNET, Agent
from tests.world.week import DEADLINE, World

FOLDER = Path(__file__).parents[2] / "examples" / "guide" / "logs"
MONDAY = datetime(2026, 3, 2, tzinfo=UTC)
SEED, REQUESTS = 1, 4000
# These are the agents of examples/guide/main.ias.
AGENTS = {
    "frontdesk": Agent(passes_to="triage", fallback="standby"),
    "triage": Agent(timeout=10, routes=("technical", "billing")),
    "technical": Agent((SONNET,), timeout=30),
    "billing": Agent((SONNET,), timeout=25, skills=("find-invoice",)),
    "standby": Agent((MINI,), timeout=10),
}


def calls_in(activity):
    if activity.kind in ("model", "tool"):
        yield activity
    else:
        for each in activity.inside:
            yield from calls_in(each)


def line_of(call, request_number):
    began = MONDAY + timedelta(seconds=call.start)
    line = {
        "time": began.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "request_id": f"r{request_number}",
        "agent": call.agent,
        call.kind: call.name,
        "latency_ms": round((call.end - call.start) * 1000),
    }
    if call.tokens:
        line["input_tokens"], line["output_tokens"] = call.tokens
    if call.error:
        line["error"] = "TimeoutError" if call.error == DEADLINE else call.error
    return json.dumps(line) + "\n"


def main():
    world = World(SEED, Variation(has_incidents=False), REQUESTS)
    days = defaultdict(list)
    for number, request in enumerate(world.play(AGENTS), start=1):
        day = MONDAY + timedelta(seconds=request.root.start)
        days[day.date()] += (line_of(call, number) for call in calls_in(request.root))
    for day, lines in days.items():
        (FOLDER / f"{day}.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
