"""Computes semantic tokens, which show what a grammar of regular expressions cannot tell."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from intentlang_ls.ide.cursor import walk
from intentlang_ls.ide.names import occurrences_in
from intentlang_ls.ide.token_types import NAME_TYPES, OTHER_NAME_TYPE
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.syntax.table import KEYWORDS
from intentlang_ls.syntax.tree import FLOAT, INT, LINE_BREAK, Chunk

_STATEMENTS = ("use", "respond", "if", "else", "else_if", "for", "with", "on_input", "step")


class Highlight(NamedTuple):
    """One semantic token. Its `type` is one of `TOKEN_TYPES`."""

    span: Span
    type: str
    declares: bool = False


def highlights(file: SourceFile, chunks: Iterable[Chunk]) -> Iterator[Highlight]:
    """Yields the highlights in the order of the text. They never overlap or span lines."""
    for chunk in chunks:
        end = 0
        for declaration in file.declarations_in(chunk):
            for each in sorted(_of_declaration(declaration), key=lambda found: found.span.start):
                span = each.span
                if end <= span.start < span.end and not LINE_BREAK.search(span.text):
                    end = span.end
                    yield each


def _of_declaration(declaration: Declaration) -> Iterator[Highlight]:
    for each in occurrences_in(declaration):
        yield Highlight(each.span, NAME_TYPES.get(each.kind, OTHER_NAME_TYPE), each.declares)
    for node, row in walk(declaration):
        is_structure = node is declaration.node or node.kind in _STATEMENTS
        for token in node.tokens if row and not node.broken else ():
            if token.kind in (INT, FLOAT):
                yield Highlight(declaration.span(token), "number")
            elif token.kind in ("true", "false") or (row and token.value in row.choices):
                yield Highlight(declaration.span(token), "enumMember")
            elif token.kind in KEYWORDS or (node.kind == "override" and token is node.tokens[0]):
                yield Highlight(declaration.span(token), "keyword" if is_structure else "property")
