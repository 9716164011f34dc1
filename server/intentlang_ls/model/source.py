"""A parsed file, its declarations, and spans of its text.

Each of the three refers to the others, so they share a module.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.model.references import DeclarationReader, Reference
from intentlang_ls.syntax.directives import Directive, read_directives
from intentlang_ls.syntax.document import ChunkChange, Document, Range
from intentlang_ls.syntax.tree import STRING, Chunk, Node, Token

BARE_CR = re.compile(r"\r(?!\r{0,3}\n)")


class Span(NamedTuple):
    """A piece of a file. It stays valid until its own chunk is edited."""

    file: "SourceFile"
    chunk: Chunk
    start: int
    end: int

    @property
    def range(self) -> Range:
        return self.file.document.range(self.chunk, self.start, self.end)

    @property
    def text(self) -> str:
        return self.chunk.text[self.start : self.end]

    def between(self, start: int, end: int) -> "Span":
        return Span(self.file, self.chunk, start, end)


class Declaration:
    """A top-level item, such as an agent. An edit to it makes a new one."""

    __slots__ = (
        "attributes",
        "chunk",
        "damaged",
        "file",
        "kind",
        "name",
        "node",
        "references",
        "replaced",
    )

    def __init__(self, file: "SourceFile", chunk: Chunk, node: Node) -> None:
        self.file = file
        self.chunk = chunk
        self.node = node
        self.kind = node.kind
        self.name = node.tokens[1].value if node.tokens[1].kind == STRING else ""
        # Whether it has a syntax error, so that what seems absent may be unreadable.
        self.damaged = bool(chunk.errors)
        reader = DeclarationReader(chunk, node)
        # This holds the declaration's node and each one in it that takes effect, with its row.
        self.attributes = reader.attributes
        # Each pair is an attribute, and the later one that replaces it.
        self.replaced = reader.replaced
        self.references = reader.references

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}".rstrip()

    @property
    def order(self) -> tuple[int, int]:
        """Returns a key that sorts the declarations of one file in the order of the text."""
        return self.file.document.first_line(self.chunk), self.node.start

    @property
    def name_span(self) -> Span:
        keyword, name = self.node.tokens[:2]
        return self.span(name if name.kind == STRING and name.text else keyword)

    def span(self, part: Node | Token | Reference) -> Span:
        return Span(self.file, self.chunk, part.start, part.end)

    def mentioned_words(self) -> set[str]:
        """Returns the words on lines that could not be parsed, since any might be a reference."""
        return {word for error in self.chunk.errors for word in self._words_near(error.start)}

    def _words_near(self, offset: int) -> list[str]:
        return re.findall(r"[\w-]+", self.chunk.text[slice(*self.chunk.line_around(offset))][:500])


def local_names(declaration: Declaration, kind: str) -> list[Token]:
    """Returns the tokens with which a pipeline declares its steps, or a prompt its variables."""
    holder = declaration.node if kind == "step" else declaration.node.last("variables")
    return [child.values[0] for child in holder.all(kind)] if holder else []


class DeclarationChange(NamedTuple):
    """The declarations that one edit took out of a file, and those that it put in."""

    removed: list[Declaration]
    added: list[Declaration]


def bare_carriage_returns(chunk: Chunk) -> Iterator[int]:
    """Yields the offsets where a line ends with CR alone. A CR in a string is part of its value."""
    for match in BARE_CR.finditer(chunk.text):
        before = bisect_right(chunk.tokens, match.start(), key=lambda token: token.start)
        token = chunk.tokens[before - 1] if before else None
        if not (token and token.kind == STRING and match.start() < token.end):
            yield match.start()


class SourceFile:
    """One parsed `.ias` file. Its `path` is None if it has never been saved."""

    def __init__(self, path: Path | None, text: str) -> None:
        self.path = path
        # Whether the saved file starts with a byte-order mark, which is no part of its text.
        self.has_bom = False
        self._declarations: dict[Chunk, list[Declaration]] = {}
        # These are kept up to date so that a check of the whole file need not read all of it.
        # The headers are the `package` and `import` declarations.
        self.headers: set[Declaration] = set()
        self.chunks_with_errors: set[Chunk] = set()
        self.chunks_with_bare_cr: set[Chunk] = set()
        self.directives: dict[Chunk, list[Directive]] = {}
        self.document = Document(text)
        self._follow(ChunkChange([], self.document.chunks))

    @property
    def name(self) -> str:
        return self.path.name if self.path else "this file"

    @property
    def declarations(self) -> list[Declaration]:
        return [each for chunk in self.document.chunks for each in self._declarations[chunk]]

    @property
    def first_declaration(self) -> Declaration | None:
        return next((d for chunk in self.document.chunks for d in self._declarations[chunk]), None)

    @property
    def imports(self) -> list[Declaration]:
        return sorted((d for d in self.headers if d.kind == "import"), key=lambda d: d.order)

    def has(self, chunk: Chunk) -> bool:
        return chunk in self._declarations

    def declaration_at(self, chunk: Chunk, offset: int) -> Declaration | None:
        """Returns the last declaration that starts by `offset`, or else the chunk's first."""
        found = self._declarations[chunk]
        at = bisect_right(found, offset, key=lambda each: each.node.start)
        return found[max(at - 1, 0)] if found else None

    def declarations_in(self, chunk: Chunk) -> list[Declaration]:
        return self._declarations[chunk]

    def edit(self, replaced: Range | None, text: str) -> DeclarationChange:
        """Replaces a range with `text`, or the whole text if `replaced` is None."""
        document = self.document
        return self._follow(document.edit(replaced, text) if replaced else document.set_text(text))

    def _follow(self, change: ChunkChange) -> DeclarationChange:
        declarations = DeclarationChange([], [])
        for chunk in change.removed:
            declarations.removed.extend(self._declarations.pop(chunk))
            self.chunks_with_errors.discard(chunk)
            self.chunks_with_bare_cr.discard(chunk)
            self.directives.pop(chunk, None)
        for chunk in change.added:
            found = self._declarations[chunk] = [Declaration(self, chunk, n) for n in chunk.nodes]
            declarations.added.extend(found)
            if "\r" in chunk.text and next(bare_carriage_returns(chunk), None) is not None:
                self.chunks_with_bare_cr.add(chunk)
            if chunk.errors:
                self.chunks_with_errors.add(chunk)
            if directives := read_directives(chunk):
                self.directives[chunk] = directives
        self.headers.difference_update(declarations.removed)
        self.headers.update(d for d in declarations.added if d.kind in ("import", "package"))
        return declarations
