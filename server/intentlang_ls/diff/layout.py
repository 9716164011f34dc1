"""Lays the report out as parts, with what matters most at the top."""

from collections.abc import Container, Iterator
from dataclasses import replace

from intentlang_ls.common.text import counted
from intentlang_ls.diff.differences import AttributeEdit, DiffReport, Edge, Item, Place
from intentlang_ls.diff.wording import cause, sentence, summary
from intentlang_ls.reports.assumptions import assumed
from intentlang_ls.reports.checkout import Checkout
from intentlang_ls.reports.parts import (
    ChangedEdges,
    FoldedSection,
    ItemList,
    ListItem,
    Part,
    Section,
    Sentence,
    Verdict,
)
from intentlang_ls.reports.types.graphs import Graph, GraphEdge, GraphNode
from intentlang_ls.reports.types.links import SourceLink
from intentlang_ls.reports.types.tones import Tone
from intentlang_ls.scenario.scenario import Subject

_MOST_DETAILS = 10


def page(report: DiffReport, base: str, checkout: Checkout, *, is_verbose: bool) -> Section:
    """Returns the whole report, for a reader who sees neither standard error nor the status."""
    tone = Tone.BAD if report.regressions else Tone.TURN if report.warnings else Tone.GOOD
    return Section(
        "Resilience",
        [
            Verdict(summary(report, base), tone),
            *(Sentence(f"Not compared: {each}") for each in report.problems),
            *sections(report, checkout, is_verbose=is_verbose),
        ],
    )


def sections(report: DiffReport, checkout: Checkout, *, is_verbose: bool) -> Iterator[Part]:
    """Yields the regressions, the warnings and the other changes, which are folded."""
    shown: set[AttributeEdit] = set()
    stated: set[str] = set()

    def listed(items: list[Item], tone: Tone) -> list[Part]:
        """Lists each cause and assumption once, since one is often behind many scenarios."""
        entries = []
        for item in items:
            unseen = replace(item, causes=[each for each in item.causes if each not in shown])
            entries.append(replace(list_item(unseen, checkout, stated), tone=tone))
            stated.update(each.statement for each in item.assumptions)
            shown.update(unseen.causes[:_MOST_DETAILS])
        return [ItemList(entries)] if entries else []

    if regressions := listed(report.regressions, Tone.BAD):
        yield Section("Regressions", regressions)
    if warnings := listed(report.warnings, Tone.DEGRADED):
        yield Section("Warnings", warnings)
    edges = [_changed_edges(report)] if report.removed_edges or report.added_edges else []
    if others := listed(report.others, Tone.PLAIN):
        title, parts = f"Other changes ({len(report.others):,})", [*others, *edges]
        yield Section(title, parts) if is_verbose else FoldedSection(title, parts, "--verbose")
    else:
        yield from edges


def list_item(item: Item, checkout: Checkout, stated: Container[str] = ()) -> ListItem:
    """Returns an item's sentence, over its causes, its assumptions and those who inherit it.

    `stated` has the statements of the assumptions that the reader has seen.
    """

    def link(place: Place) -> SourceLink:
        return SourceLink(path=checkout.name_of(place.path), line=place.line, column=1)

    causes = [ListItem(cause(each), link=link(each.place)) for each in item.causes]
    inheritors = [ListItem(f"Inherited: {sentence(each)}") for each in item.inheritors]
    unseen = [each for each in item.assumptions if each.statement not in stated]
    assumptions = [ListItem(f"{assumed(each)} {each.remedy}") for each in unseen]
    if repeated := len(item.assumptions) - len(unseen):
        assumptions.append(ListItem(f"It rests on {counted(repeated, 'assumption')} above."))
    details = [
        *([ListItem(item.on_agentspec)] if item.on_agentspec else []),
        *_first_few(causes, "more edit"),
        *assumptions,
        *_first_few(inheritors, "more inheritor"),
    ]
    return ListItem(sentence(item), link=link(item.first.place), details=details or None)


def _first_few(items: list[ListItem], noun: str) -> Iterator[ListItem]:
    yield from items[:_MOST_DETAILS]
    if len(items) > _MOST_DETAILS:
        yield ListItem(f"and {counted(len(items) - _MOST_DETAILS, noun)}")


def _changed_edges(report: DiffReport) -> ChangedEdges:
    nodes: dict[str, GraphNode] = {}

    def node_id(edge: Edge, subject: Subject) -> str:
        key = repr((edge.program, edge.environment, subject))
        detail = f"{subject.kind} in {edge.environment}" if edge.environment else subject.kind
        source = SourceLink(path=None, line=1, column=1)
        nodes[key] = GraphNode(id=key, name=subject.name, detail=detail, source=source)
        return key

    removed, added = (
        [GraphEdge(start=node_id(x, x.start), end=node_id(x, x.end), via=x.via) for x in edges]
        for edges in (report.removed_edges, report.added_edges)
    )
    edges = list(dict.fromkeys(removed + added))
    graph = Graph(nodes=list(nodes.values()), edges=edges, left_out=0)
    return ChangedEdges("Changed edges", graph, removed, added)
