"""Defines the syntax tree. Every offset counts characters from the start of its own chunk."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

# The kind of a keyword or a punctuation mark is its own text, so these cannot be spelt as one.
WORD = "<WORD>"
STRING = "<STRING>"
INT = "<INT>"
FLOAT = "<FLOAT>"
NUMERAL = "<NUMERAL>"
NEWLINE = "<_NL>"
END = "<$END>"
COMMENT = "<comment>"
MISQUOTED = "<misquoted>"
UNCLOSED = "<unclosed>"
TOO_DEEP = "<too deep>"
STRAY = "<stray>"

VALUE_KINDS = frozenset({WORD, STRING, INT, FLOAT, NUMERAL, "true", "false"})
LINE_BREAK = re.compile(r"\r\n?|\n")
_ESCAPE = re.compile(r'\\[nt\\"]|\r\n')
_UNESCAPED = {"\\n": "\n", "\\t": "\t", "\\\\": "\\", '\\"': '"', "\r\n": "\n"}
_ESCAPED = str.maketrans({"\n": "\\n", "\t": "\\t", "\\": "\\\\", '"': '\\"'})
_COMMENT = re.compile(r"(?:#|//)(?:[^\n]*[^\r\n])?")


def string_literal(value: str) -> str:
    return f'"{value.translate(_ESCAPED)}"'


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _UNESCAPED[match[0]], text)


def string_value(text: str) -> str:
    if not text or text[0] != '"' or text[-1] != '"':  # recovery took this for a string
        return text.strip("\"'‘’“”„`")
    return unescape(text[1:-1]) if "\\" in text or "\r" in text else text[1:-1]


def count_line_breaks(text: str, start: int, end: int) -> int:
    line_feeds, returns = text.count("\n", start, end), text.count("\r", start, end)
    return line_feeds + returns - text.count("\r\n", start, end) if returns else line_feeds


class Token:
    """A piece of text with its kind. One that recovery supplied has no text."""

    __slots__ = ("kind", "start", "text", "value")

    def __init__(self, kind: str, text: str, start: int) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        # This is the text without quotes and escapes.
        self.value = string_value(text) if kind == STRING else text

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def __repr__(self) -> str:
        return f"{self.kind}{self.text!r}@{self.start}"


class Node:
    """A declaration, attribute or statement, with its own tokens and inner nodes.

    A `broken` node is recovery's guess at a line with a syntax error. It has no meaning.
    """

    __slots__ = ("broken", "children", "kind", "tokens", "values")

    def __init__(self, kind: str, tokens: list[Token], children: tuple["Node", ...]) -> None:
        self.kind = kind
        self.tokens = tokens
        self.children = children
        self.broken = False
        # These are the tokens that are neither keywords nor punctuation.
        self.values: list[Token] = []
        for token in tokens:
            if token.kind in VALUE_KINDS:
                self.values.append(token)

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        own = self.tokens[-1].end
        return max(own, self.children[-1].end) if self.children else own

    @property
    def braces(self) -> tuple[Token, Token] | None:
        return (self.tokens[-2], self.tokens[-1]) if self.tokens[-1].kind == "}" else None

    def all(self, *kinds: str) -> list["Node"]:
        """Returns the children of these kinds that are not broken."""
        return [child for child in self.children if child.kind in kinds and not child.broken]

    def last(self, *kinds: str) -> "Node | None":
        """Returns the last unbroken child of these kinds, since a repeat replaces an attribute."""
        for child in reversed(self.children):
            if child.kind in kinds and not child.broken:
                return child
        return None

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def __repr__(self) -> str:
        mark = "!" if self.broken else ""
        return f"{mark}{self.kind}{self.tokens}{list(self.children)}"


class Repair(NamedTuple):
    """The text that mends a syntax error. It is `safe` if nothing else can be meant."""

    title: str
    start: int
    end: int
    text: str
    safe: bool


class ParseError(NamedTuple):
    """A syntax error as the user sees it. It is stored, and never raised."""

    start: int
    end: int
    message: str
    help: str = ""
    repair: Repair | None = None


class Chunk:
    """Whole lines that parse alone: one declaration, with the comments above it.

    Declarations that share a line share a chunk. A chunk does not know where it stands, so an edit
    elsewhere leaves it untouched.
    """

    __slots__ = ("_line_starts", "errors", "line_breaks", "nodes", "text", "tokens")

    def __init__(
        self, text: str, tokens: list[Token], nodes: list[Node], errors: tuple[ParseError, ...] = ()
    ) -> None:
        self.text = text
        self.tokens = tokens
        self.nodes = nodes
        self.errors = errors
        self.line_breaks = count_line_breaks(text, 0, len(text))
        self._line_starts: list[int] = []

    @property
    def line_starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts = [0, *(match.end() for match in LINE_BREAK.finditer(self.text))]
        return self._line_starts

    def locate(self, offset: int) -> tuple[int, int]:
        """Returns the line and column of an offset, counted from the start of the chunk."""
        line = bisect_right(self.line_starts, offset) - 1
        return line, offset - self.line_starts[line]

    def line_span(self, line: int) -> tuple[int, int]:
        """Returns the offsets at which a line starts and ends, without its line break."""
        start = self.line_starts[line]
        line_break = LINE_BREAK.search(self.text, start)
        return start, line_break.start() if line_break else len(self.text)

    def line_around(self, offset: int) -> tuple[int, int]:
        return self.line_span(self.locate(offset)[0])

    def comments(self) -> list[Token]:
        return [
            Token(COMMENT, match[0], token.start + match.start())
            for token in self.tokens
            if token.kind == NEWLINE
            for match in _COMMENT.finditer(token.text)
        ]
