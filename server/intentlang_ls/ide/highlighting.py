"""Computes semantic tokens, which show what a grammar of regular expressions cannot tell."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from intentlang_ls.ide.cursor import walk
from intentlang_ls.ide.names import occurrences_in
from intentlang_ls.ide.token_types import NAME_TYPES, OTHER_NAME_TYPE
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.syntax.table import KEYWORDS
from intentlang_ls.syntax.tree import COMMENT, FLOAT, INT, LINE_BREAK, STRING, Chunk, Token

_STATEMENTS = ("use", "respond", "if", "else", "else_if", "for", "with", "on_input", "step")
_LEXICAL_TYPES = {STRING: "string", COMMENT: "comment"}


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


def all_highlights(file: SourceFile) -> Iterator[Highlight]:
    """Yields strings and comments too, for a text that no grammar of the editor colours."""
    for chunk in file.document.chunks:
        named = list(highlights(file, [chunk]))
        taken = {at for each in named for at in range(each.span.start, each.span.end)}
        lexical = [
            Highlight(Span(file, chunk, run[0], run[-1] + 1), _LEXICAL_TYPES[token.kind])
            for token in (*chunk.tokens, *chunk.comments())
            if token.kind in _LEXICAL_TYPES
            for run in _free_runs(token, taken)
        ]
        yield from sorted(named + lexical, key=lambda each: each.span.start)


def _free_runs(token: Token, taken: set[int]) -> Iterator[list[int]]:
    """Yields the offsets of each piece of a token between line ends and what is `taken`."""

    def is_free(offset: int) -> bool:
        return offset not in taken and token.text[offset - token.start] not in "\r\n"

    return (list(run) for free, run in groupby(range(token.start, token.end), is_free) if free)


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
