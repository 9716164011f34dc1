"""Where a position is: in which declaration, and under which rows of the schema."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.model.attribute import Attribute
from intentlang_ls.model.declaration import Declaration
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import SourceFile
from intentlang_ls.model.span import Span
from intentlang_ls.syntax.document import Position
from intentlang_ls.syntax.tree import Node, Token


class Placed(NamedTuple):
    node: Node
    # None for an expression, and for what recovery has put where it cannot stand.
    attribute: Attribute | None

    @property
    def block(self) -> str:
        return self.attribute.block if self.attribute else ""

    def children(self) -> list["Placed"]:
        rows = BLOCKS.get(self.block, {})
        return [Placed(child, rows.get(child.kind)) for child in self.node.children]


def top_of(declaration: Declaration) -> Placed:
    return Placed(declaration.node, BLOCKS["file"][declaration.kind])


def walk(declaration: Declaration) -> Iterator[Placed]:
    """Every node, also those that are broken or replaced."""
    pending = [top_of(declaration)]
    while pending:
        placed = pending.pop()
        yield placed
        if placed.node.children:
            pending += reversed(placed.children())


class Cursor:
    def __init__(self, project: Project, file: SourceFile, position: Position) -> None:
        self.project = project
        self.file = file
        self.chunk, self.offset = file.document.offset(position)
        self.declaration = file.declaration_at(self.chunk, self.offset)

    @property
    def programs(self) -> list[Program]:
        return self.project.programs_of(self.file)

    def span(self, start: int, end: int) -> Span:
        return Span(self.file, self.chunk, start, end)

    def touches(self, part: Node | Token | Span) -> bool:
        return part.start <= self.offset <= part.end

    @property
    def tokens_before(self) -> list[Token]:
        """Those of the chunk that start before the cursor."""
        tokens = self.chunk.tokens
        return tokens[: bisect_left(tokens, self.offset, key=lambda token: token.start)]

    def ancestry(self) -> list[Placed]:
        """The nodes around the cursor, from the declaration inwards."""
        path: list[Placed] = []
        level = [top_of(self.declaration)] if self.declaration else []
        while inner := next((each for each in reversed(level) if self.touches(each.node)), None):
            path.append(inner)
            level = inner.children()
        return path
