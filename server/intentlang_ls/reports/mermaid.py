"""Mermaid diagrams. Users' names appear only in labels, and there only as entities or letters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum

from intentlang_ls.common.durations import format_duration
from intentlang_ls.common.text import counted, shorten
from intentlang_ls.reports.types.graphs import Graph, GraphEdge
from intentlang_ls.reports.types.runs import EventReport

# Mermaid refuses diagrams of more than 500 edges or 50,000 characters. The note needs some room.
_MOST_EDGES = 500
_MOST_CHARACTERS = 49_000
# The most that the lines which colour the edges can take.
_STYLE_CHARACTERS = 2_000
_MOST_MESSAGES = 150


class EdgeChange(Enum):
    """What a comparison found of an edge: its arrow, which holds without colour, and its colour."""

    ADDED = "== added {} ==>", "#2da44e"
    REMOVED = "-. removed {} .-x", "#cf222e"

    def __init__(self, arrow: str, colour: str) -> None:
        self.arrow = arrow
        self.colour = colour


def _label(text: str) -> str:
    return re.sub(r"[^\w .,/×-]", lambda match: f"#{ord(match[0])};", text)


def _arrow(via: str, change: EdgeChange | None) -> str:
    if change:
        return change.arrow.format(via)
    return "-. fallback .->" if via == "fallback" else f"-- {via} -->"


def flowchart(graph: Graph, changes: Mapping[GraphEdge, EdgeChange] | None = None) -> str:
    """Draws each agent with its edges for as long as they fit, and says what is left out."""
    nodes, edges, changed = graph.nodes, graph.edges, changes or {}
    numbers = {node.id: number for number, node in enumerate(nodes)}

    def box_line(node_id: str) -> str:
        node = nodes[numbers[node_id]]
        texts = [shorten(each) for each in (node.name, node.agent) if each is not None]
        return f'  n{numbers[node_id]}["{"<br>".join(map(_label, [*texts, node.detail]))}"]'

    def edge_line(edge: GraphEdge) -> str:
        return (
            f"  n{numbers[edge.start]} {_arrow(edge.via, changed.get(edge))} n{numbers[edge.end]}"
        )

    boxes: set[str] = set()
    drawn: set[GraphEdge] = set()
    size = _STYLE_CHARACTERS if changed else 0
    for ends, new_edges in _pieces(graph):
        new_boxes = ends - boxes
        size += sum(map(_size, [*map(box_line, new_boxes), *map(edge_line, new_edges)]))
        if size > _MOST_CHARACTERS or len(drawn) + len(new_edges) > _MOST_EDGES:
            break
        boxes |= new_boxes
        drawn.update(new_edges)
    arrows = [each for each in edges if each in drawn]
    in_order = sorted(boxes, key=numbers.__getitem__)
    lines = ["flowchart LR", *map(box_line, in_order), *map(edge_line, arrows)]
    for change in EdgeChange:
        if places := [str(at) for at, each in enumerate(arrows) if changed.get(each) is change]:
            lines.append(f"  linkStyle {','.join(places)} stroke:{change.colour},stroke-width:2px")
    if (missing := len(nodes) - len(boxes)) or len(drawn) < len(set(edges)):
        left_out = (
            f"{counted(missing, 'box', 'boxes')} and {counted(len(edges) - len(drawn), 'edge')}"
        )
        lines.append(f'  more["Left out, as Mermaid draws no more: {left_out}"]')
    return "\n".join(lines)


def _pieces(graph: Graph) -> Iterator[tuple[set[str], list[GraphEdge]]]:
    """Yields each box alone, and then each edge that leaves it with the box at its end."""
    edges_from: defaultdict[str, list[GraphEdge]] = defaultdict(list)
    for edge in graph.edges:
        edges_from[edge.start].append(edge)
    for node in graph.nodes:
        yield {node.id}, []
        yield from (({edge.end}, [edge]) for edge in edges_from[node.id])


def _size(line: str) -> int:
    """Mermaid counts a line, with its end, in UTF-16 units."""
    return len(line.encode("utf-16-le")) // 2 + 1


def sequence_diagram(events: list[EventReport]) -> str:
    shown = _MOST_MESSAGES
    while _size(diagram := _sequence_diagram(events, shown)) > _MOST_CHARACTERS:
        shown //= 2
    return diagram


def _sequence_diagram(events: list[EventReport], shown: int) -> str:
    ids = {"caller": "p0"}

    def participant(target: str) -> str:
        return ids.setdefault(target, f"p{len(ids)}")

    lines: list[str] = []
    for event in events[:shown]:
        kind, at = event.kind, format_duration(event.at_ms)
        own = participant(f"agent:{event.agent}") if event.agent else "p0"
        if kind == "step_start" or not lines:
            lines.append(f"p0->>{own}: {_label(shorten(event.step or 'request'))}")
        if kind == "call_start":
            lines.append(f"{own}->>{participant(str(event.target))}: call at {at}")
        elif kind == "call_end":
            arrow, result = ("--x", event.error) if event.error else ("-->>", "answer")
            lines.append(f"{participant(str(event.target))}{arrow}{own}: {_label(result)} at {at}")
        elif kind in ("fallback", "delegate"):
            lines.append(f"{own}->>{participant(str(event.target))}: {kind}")
        elif not kind.startswith(("attempt_", "step_start")):
            lines.append(f"Note over {own}: {_label(event.reason)}")
    if len(events) > shown:
        lines.append(f"Note over p0: and {len(events) - shown:,} more events")
    names = {key: shorten(target.removeprefix("agent:")) for target, key in ids.items()}
    participants = (f"participant {key} as {_label(name)}" for key, name in names.items())
    return "\n  ".join(["sequenceDiagram", *participants, *lines])
