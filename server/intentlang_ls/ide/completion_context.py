"""Finds what is being typed at the cursor, from the line's tokens, which need not parse."""

from typing import NamedTuple

from intentlang_ls.ide.cursor import Cursor, SchemaNode, root_node
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.rules.edits import indent_of
from intentlang_ls.syntax.tree import NEWLINE, Token


class CompletionContext(NamedTuple):
    """A completion context tells what surrounds the cursor, and what has been typed there."""

    # The blocks around the cursor, from the declaration inwards.
    blocks: list[SchemaNode]
    owner: Declaration | None
    # The finished tokens since the line or the block began.
    before: list[Token]
    # The word, or the inside of the string, that a completion replaces.
    replaced: Span
    typed: str
    in_string: bool
    # Whether that string lacks its closing quote.
    is_open: bool

    @property
    def block(self) -> str:
        return self.blocks[-1].block if self.blocks else "file"

    @property
    def is_in_skill_metadata(self) -> bool:
        return [each.node.kind for each in self.blocks] == ["skill", "metadata"]


def context_at(cursor: Cursor) -> CompletionContext:
    tokens, offset, text = cursor.tokens_before, cursor.offset, cursor.chunk.text
    start = end = offset
    in_string = is_open = False
    if tokens and (last := tokens[-1]).end >= offset and last.kind != NEWLINE:
        is_closed = len(last.text) > 1 and last.text.endswith('"')
        if last.text.startswith('"') and (offset < last.end or not is_closed):
            in_string, is_open = True, not is_closed
            start, end = tokens.pop().start + 1, last.end - 1 if is_closed else offset
        elif last.text[:1].isalnum() or last.text[:1] == "_":
            start, end = tokens.pop().start, last.end
    if "\n" in text[offset:end]:
        end = offset
    first = len(tokens)
    while first and tokens[first - 1].kind != NEWLINE and tokens[first - 1].text not in ("{", "}"):
        first -= 1
    owner, blocks = _blocks_around(cursor)
    typed = text[start:offset]
    return CompletionContext(
        blocks, owner, tokens[first:], cursor.span(start, end), typed, in_string, is_open
    )


def _blocks_around(cursor: Cursor) -> tuple[Declaration | None, list[SchemaNode]]:
    owner, offset = cursor.declaration, cursor.offset
    document = cursor.file.document
    first_line = document.first_line(cursor.chunk)
    if first_line and (owner is None or offset < owner.node.start):
        # Blank lines belong to the next chunk, even where they follow a block that is still open.
        chunk, _ = document.offset(document.end._replace(line=first_line - 1))
        owner, offset = cursor.file.declaration_at(chunk, len(chunk.text)), len(chunk.text)
    if owner is None:
        return None, []
    depth = len(indent_of(cursor.span(cursor.offset, cursor.offset)))

    def holds(current: SchemaNode) -> bool:
        if current.node.braces is None:
            return any(map(holds, current.children()))
        opening, closing = current.node.braces
        is_unclosed = not closing.text and depth > len(indent_of(owner.span(current.node)))
        return opening.start < offset and (offset <= closing.start or is_unclosed)

    path, level = [], [root_node(owner)]
    # An `else` is a child of its `if`, and stands outside that one's braces.
    while inner := next(
        (p for each in reversed(level) for p in (each, *_branches(each)) if holds(p)), None
    ):
        path.append(inner)
        level = inner.children()
    return owner if path else cursor.declaration, path


def _branches(current: SchemaNode) -> list[SchemaNode]:
    return [each for each in current.children() if each.node.kind in ("else", "else_if")]
