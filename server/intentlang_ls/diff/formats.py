"""Lays the report out for the terminal, a pull request, GitHub's annotations and scripts."""

from collections.abc import Callable, Iterator

from intentlang_ls.common.paths import relative
from intentlang_ls.common.text import counted, markdown_text, printable
from intentlang_ls.diff.differences import DiffReport, Edge, Item, Measure, Place
from intentlang_ls.diff.wording import cause, sentence, summary
from intentlang_ls.reports.checkout import Checkout
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.reports.mermaid import EdgeChange, flowchart
from intentlang_ls.reports.types.graphs import Graph, GraphEdge, GraphNode
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.workflow_commands import annotation
from intentlang_ls.scenario.scenario import Subject

_MOST_DETAILS = 10
# GitHub drops a job's summary of more than 1 MiB. Two such lists and a diagram stay below.
_MOST_LIST_BYTES = 300_000


def spell_place(place: Place, checkout: Checkout) -> str:
    return f"{checkout.name_of(place.path)}:{place.line}"


def details(item: Item, checkout: Checkout) -> Iterator[str]:
    """Yields the lines under an item's sentence: its causes, and then who inherits it."""
    causes = [f"{spell_place(each.place, checkout)}: {cause(each)}" for each in item.causes]
    inheritors = [f"Inherited: {sentence(each)}" for each in item.inheritors]
    for lines, noun in (causes, "more edit"), (inheritors, "more inheritor"):
        yield from lines[:_MOST_DETAILS]
        if len(lines) > _MOST_DETAILS:
            yield f"and {counted(len(lines) - _MOST_DETAILS, noun)}"


def render_text(report: DiffReport, paint: Callable[[str, str], str]) -> str:
    """Lays the report out for a terminal. `paint` takes a text and the name of its style."""
    here, blocks = Checkout(None), []
    for title, items, mark in (
        ("Regressions", report.regressions, paint("✗", "error")),
        ("Other changes", report.abridged_others(), "·"),
    ):
        if items:
            blocks.append(paint(title, "bold"))
        for item in items:
            place = printable(spell_place(item.first.place, here))
            lines = [f"{mark} {paint(place, 'dim')}: {printable(sentence(item))}"]
            blocks.append("\n    ".join([*lines, *map(printable, details(item, here))]))
    return "\n\n".join(blocks)


def render_markdown(report: DiffReport, base: str, checkout: Checkout) -> str:
    blocks = ["# Resilience", f"**{markdown_text(summary(report, base))}**"]
    blocks += [f"Not compared: {markdown_text(each)}" for each in report.problems]
    for title, items in (
        ("Regressions", report.regressions),
        ("Other changes", report.abridged_others()),
    ):
        if items:
            blocks += [f"## {title}", "\n".join(_markdown_list(items, checkout))]
    if report.removed_edges or report.added_edges:
        blocks += ["## Changed edges", f"```mermaid\n{_changed_edges(report)}\n```"]
    return "\n\n".join(blocks)


def _markdown_list(items: list[Item], checkout: Checkout) -> Iterator[str]:
    size = 0
    for number, item in enumerate(items):
        place = spell_place(item.first.place, checkout)
        lines = [f"- {_markdown(f'{sentence(item)} ({place})')}"]
        # A path could begin like a list or a rule, so a word goes before it.
        lines += [
            f"  - {'At ' if at < min(len(item.causes), _MOST_DETAILS) else ''}{_markdown(line)}"
            for at, line in enumerate(details(item, checkout))
        ]
        size += sum(len(line.encode()) + 1 for line in lines)
        if size > _MOST_LIST_BYTES:
            yield f"- and {len(items) - number:,} more, which the other formats list"
            return
        yield from lines


def _markdown(text: str) -> str:
    """Escapes text, with a word joiner so that a name in a posted comment mentions nobody."""
    return markdown_text(text).replace("@", "@&#8288;")


def _changed_edges(report: DiffReport) -> str:
    nodes: dict[str, GraphNode] = {}

    def node_id(edge: Edge, subject: Subject) -> str:
        key = repr((edge.program, edge.environment, subject))
        detail = f"{subject.kind} in {edge.environment}" if edge.environment else subject.kind
        source = SourceLink(path=None, line=1, column=1)
        nodes[key] = GraphNode(id=key, name=subject.name, detail=detail, source=source)
        return key

    changes = {
        GraphEdge(
            start=node_id(each, each.start), end=node_id(each, each.end), via=each.via
        ): change
        for change, edges in (
            (EdgeChange.REMOVED, report.removed_edges),
            (EdgeChange.ADDED, report.added_edges),
        )
        for each in edges
    }
    return flowchart(Graph(nodes=list(nodes.values()), edges=list(changes), left_out=0), changes)


def render_github(report: DiffReport, checkout: Checkout) -> str:
    lines = []
    for item in report.regressions + report.others:
        first = item.first
        place = item.causes[0].place if item.causes else first.place
        if first.is_regression:
            level, title = "error", "Resilience regression"
        elif first.measure is Measure.COMPARED:
            level, title = "warning", "Resilience not compared"
        else:
            level, title = "notice", "Resilience change"
        properties = {"file": checkout.name_of(place.path), "line": place.line, "title": title}
        message = "\n".join([sentence(item), *details(item, checkout)])
        lines.append(annotation(level, properties, message))
    return "\n".join(lines)


def json_rows(report: DiffReport) -> list[dict[str, object]]:
    """Returns one object for each change. One that several items share is given once."""
    rows = {}
    for lead in report.regressions + report.others:
        for item in lead, *lead.inheritors:
            for change in item.changes:
                rows[change] = {
                    "path": relative(change.place.path),
                    "line": change.place.line,
                    "kind": change.subject.kind,
                    "name": change.subject.name,
                    "environment": change.environment or None,
                    "measure": str(change.measure),
                    "case": change.case or None,
                    "before": to_json(change.before),
                    "after": to_json(change.after),
                    "regression": change.is_regression,
                    "message": sentence(Item([change])),
                    "figures": {key: {"before": a, "after": b} for key, a, b in change.figures},
                    "inherited_from": None if item is lead else lead.first.subject.name,
                    "causes": [
                        {
                            "path": relative(each.place.path),
                            "line": each.place.line,
                            "kind": each.owner.kind,
                            "name": each.owner.name,
                            "attribute": each.attribute,
                            "before": each.before,
                            "after": each.after,
                        }
                        for each in item.causes or lead.causes
                    ],
                }
    return list(rows.values())
