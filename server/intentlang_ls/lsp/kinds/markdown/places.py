"""Converts places in a block to the client's positions in the Markdown."""

from collections.abc import Iterable

from lsprotocol import types

from intentlang_ls.ide.highlighting import all_highlights
from intentlang_ls.ide.token_types import TOKEN_TYPES
from intentlang_ls.lsp.positions import Positions
from intentlang_ls.model.source import SourceFile
from intentlang_ls.syntax.document import Range
from intentlang_ls.syntax.fences import FencedBlock


def range_in_markdown(positions: Positions, block: FencedBlock, inside: Range) -> types.Range:
    start, end = (
        types.Position(line, positions.units(block.written_line(line), 0, column))
        for line, column in block.range(inside)
    )
    return types.Range(start, end)


def semantic_tokens(positions: Positions, blocks: Iterable[FencedBlock]) -> types.SemanticTokens:
    data: list[int] = []
    last = types.Position(0, 0)
    for block in blocks:
        for span, kind, declares in all_highlights(SourceFile(None, block.text)):
            place = range_in_markdown(positions, block, span.range)
            start, length = place.start, place.end.character - place.start.character
            step = start.character - (last.character if start.line == last.line else 0)
            data += start.line - last.line, step, length, TOKEN_TYPES.index(kind), int(declares)
            last = start
    return types.SemanticTokens(data)
