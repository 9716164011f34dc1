"""Cuts one chunk off a text. The grammar itself finds the end of a valid declaration."""

from intentlang_ls.syntax.builder import build
from intentlang_ls.syntax.extent import indentation, is_header, trim_to_first_line
from intentlang_ls.syntax.lexer import lex
from intentlang_ls.syntax.tree import UNCLOSED, Chunk, Node, Token, count_line_breaks


class ParsedChunk:
    """A chunk, with how much of the text its parse depends on."""

    __slots__ = ("chunk", "examined", "is_last", "lookahead", "looked_far")

    def __init__(
        self, chunk: Chunk, text: str, start: int, examined: int, looked_far: bool
    ) -> None:
        self.chunk = chunk
        # The result depends on the text up to the end of the line that holds this offset.
        self.examined = examined
        # That line is this many past the chunk's first.
        self.lookahead = count_line_breaks(text, start, examined)
        # Whether it may be further than the first line of code after the chunk.
        self.looked_far = looked_far
        self.is_last = not (chunk.nodes or chunk.errors) or not chunk.text.endswith("\n")


def parse_chunk(text: str, start: int) -> ParsedChunk:
    """Parses the chunk that begins at `start`, with error recovery if the grammar rejects it."""
    tokens, nodes = build(lex(text, start), one_chunk=True)
    examined = _examined(text, start, tokens[-1])
    if nodes == []:
        return ParsedChunk(
            Chunk(text[start:], tokens, []), text, start, len(text), looked_far=False
        )
    looked_far = False
    if nodes and _may_continue(text, start, nodes[-1], examined):
        looked_far = True
        following, following_nodes = build(lex(text, examined), one_chunk=True)
        examined = _examined(text, examined, following[-1])
        if following_nodes is None:
            nodes = None
    if nodes is None:
        # Most commands meet no syntax error, and recovery is half of this package.
        from intentlang_ls.syntax.recovery import recover

        chunk, reach = recover(text, start)
        return ParsedChunk(chunk, text, start, max(examined, reach), looked_far=True)
    end = start + trim_to_first_line(tokens)
    return ParsedChunk(Chunk(text[start:end], tokens, nodes), text, start, examined, looked_far)


def _examined(text: str, start: int, last: Token) -> int:
    return len(text) if last.kind == UNCLOSED else start + last.start + len(last.text)


def _may_continue(text: str, start: int, declaration: Node, next_line: int) -> bool:
    """Tells whether indented lines follow, which suggests that an extra `}` closed a block."""
    if text[next_line : next_line + 1] not in (" ", "\t"):
        return False
    own_line = text.rfind("\n", 0, start + declaration.start) + 1
    deeper = indentation(text, next_line) > indentation(text, own_line)
    return deeper and not is_header(text, next_line, lines=1)
