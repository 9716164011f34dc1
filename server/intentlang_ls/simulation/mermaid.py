"""Mermaid diagrams. Users' names appear only in labels, and there only as entities or letters."""

import re

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import shorten
from intentlang_ls.simulation.graph import graph_of
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.results import Json

# Mermaid refuses diagrams of more than 50,000 characters.
_MOST_MESSAGES = 150
_ARROWS = {"fallback": "-. fallback .->", "delegate": "-- delegate -->", "step": "-- step -->"}


def _label(text: str) -> str:
    return re.sub(r"[^\w .,/×-]", lambda match: f"#{ord(match[0])};", text)


def flowchart(plan: Plan) -> str:
    vertices, arrows = graph_of(plan)
    ids = {vertex.id: f"n{number}" for number, vertex in enumerate(vertices)}
    lines = [f'{ids[v.id]}["{_label(shorten(v.name))}<br>{_label(v.detail)}"]' for v in vertices]
    lines += [f"{ids[start]} {_ARROWS[via]} {ids[end]}" for start, end, via in arrows]
    return "\n  ".join(["flowchart LR", *lines])


def sequence_diagram(events: list[Json]) -> str:
    ids = {"caller": "p0"}

    def participant(target: str) -> str:
        return ids.setdefault(target, f"p{len(ids)}")

    lines: list[str] = []
    for event in events[:_MOST_MESSAGES]:
        kind, at = event["kind"], format_duration(event["at_ms"])
        own = participant(f"agent:{event['agent']}") if event["agent"] else "p0"
        if kind == "step_start" or not lines:
            lines.append(f"p0->>{own}: {_label(shorten(event.get('step', 'request')))}")
        if kind == "call_start":
            lines.append(f"{own}->>{participant(event['target'])}: call at {at}")
        elif kind == "call_end":
            arrow, result = ("--x", event["error"]) if "error" in event else ("-->>", "answer")
            lines.append(f"{participant(event['target'])}{arrow}{own}: {_label(result)} at {at}")
        elif kind in ("fallback", "delegate"):
            lines.append(f"{own}->>{participant(event['target'])}: {kind}")
        elif not kind.startswith(("attempt_", "step_start")):
            lines.append(f"Note over {own}: {_label(event['reason'])}")
    if len(events) > _MOST_MESSAGES:
        lines.append(f"Note over p0: and {len(events) - _MOST_MESSAGES:,} more events")
    names = {key: shorten(target.removeprefix("agent:")) for target, key in ids.items()}
    participants = (f"participant {key} as {_label(name)}" for key, name in names.items())
    return "\n  ".join(["sequenceDiagram", *participants, *lines])
