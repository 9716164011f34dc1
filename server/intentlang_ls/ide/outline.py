"""Finds the shape of a file: its symbols, folds and selections."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from intentlang_ls.common.text import shorten
from intentlang_ls.ide.cursor import Cursor
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.project import Project
from intentlang_ls.model.schema import NAMED_KINDS
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.syntax.tree import NEWLINE, STRING, Chunk, Node

_MOST_FOUND = 500
_PARTS = ("step", "rule", "case", "parameter", "variable", "overlay", "field")


class Symbol(NamedTuple):
    """A declaration, or a named part of one, as an outline shows it."""

    kind: str
    name: str
    detail: str
    whole: Span
    name_span: Span
    children: list["Symbol"]


class Fold(NamedTuple):
    """A run of lines that an editor can collapse."""

    first_line: int
    last_line: int
    is_comment: bool = False


def _shown(name: str) -> str:
    """Returns a name that is fit to show, since editors refuse a symbol whose name is blank."""
    return shorten(name) if name.strip() else "(unnamed)"


def symbol_of(declaration: Declaration) -> Symbol:
    node = declaration.node
    strategy = text_of(node.last("on_error")) if declaration.kind == "agent" else ""
    detail = f"{declaration.kind}, on_error {shorten(strategy)}" if strategy else declaration.kind
    name = _shown(declaration.name or ("state" if declaration.kind == "state" else ""))
    return Symbol(declaration.kind, name, detail, declaration.span(node), declaration.name_span, [])


def document_symbols(declarations: Iterable[Declaration]) -> Iterator[Symbol]:
    for declaration in declarations:
        parts = [node for node in declaration.attributes if node.kind in _PARTS]
        yield symbol_of(declaration)._replace(children=[_part(declaration, n) for n in parts])


def _part(owner: Declaration, node: Node) -> Symbol:
    if node.kind == "overlay":
        name, detail = node.values[1], node.tokens[0].text
    else:
        name, detail = node.values[0], node.kind
    return Symbol(node.kind, _shown(name.value), detail, owner.span(node), owner.span(name), [])


def workspace_symbols(project: Project, query: str) -> list[Symbol]:
    """Returns the symbols whose names hold the query's letters in order, whole matches first."""
    wanted = query.casefold().replace(" ", "")

    def matches(name: str) -> bool:
        letters = iter(name.casefold())
        return all(letter in letters for letter in wanted)

    everything = (each for file in project.files for each in file.declarations)
    found = [each for each in everything if each.kind in NAMED_KINDS and matches(each.name)]
    found.sort(key=lambda each: (wanted not in each.name.casefold(), len(each.name)))
    return list(map(symbol_of, islice(found, _MOST_FOUND)))


def folds(file: SourceFile, chunk: Chunk) -> Iterator[Fold]:
    top = file.document.first_line(chunk)
    for first, last, is_comment in _folds_of(chunk):
        if last > first:
            yield Fold(top + first, top + last, is_comment)


def _folds_of(chunk: Chunk) -> Iterator[Fold]:
    def line(offset: int) -> int:
        return chunk.locate(offset)[0]

    for node in (each for declaration in chunk.nodes for each in declaration.walk()):
        if braces := node.braces:
            _, closing = braces
            # The closing brace stays in sight, unless recovery supplied it.
            last = line(closing.start) - 1 if closing.text else line(closing.start)
            yield Fold(line(node.start), last)
        elif node.tokens[-1].kind == STRING and "\n" in node.tokens[-1].text:
            yield Fold(line(node.start), line(node.end))
    text = chunk.text
    alone = (
        c for c in chunk.comments() if not text[chunk.line_around(c.start)[0] : c.start].strip()
    )
    for _, run in groupby(enumerate(line(c.start) for c in alone), lambda pair: pair[1] - pair[0]):
        lines = [number for _, number in run]
        yield Fold(lines[0], lines[-1], is_comment=True)


def selections(cursor: Cursor) -> list[Span]:
    """Returns ever wider spans around the cursor, for expanding a selection."""
    spans = [(cursor.offset, cursor.offset)]
    touched = [t for t in cursor.chunk.tokens if t.kind != NEWLINE and t.text and cursor.touches(t)]
    for token in touched[-1:]:
        if token.kind == STRING:
            spans.append((token.start + 1, token.end - 1))
        spans.append((token.start, token.end))
    spans += [(each.node.start, each.node.end) for each in reversed(cursor.ancestry())]
    growing = spans[:1]
    for start, end in spans:
        if start <= growing[-1][0] and growing[-1][1] <= end and (start, end) != growing[-1]:
            growing.append((start, end))
    return [cursor.span(*each) for each in growing[1:] or growing]
