"""Finds the declaration at a position, and the rows of the schema around it."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.model.attribute import Attribute
from intentlang_ls.model.program import Program
from intentlang_ls.model.project import Project
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.syntax.document import Position
from intentlang_ls.syntax.tree import Node, Token


class SchemaNode(NamedTuple):
    """A schema node is a syntax node with its row of the schema."""

    node: Node
    # This is None for an expression, and for what recovery has put where it cannot stand.
    attribute: Attribute | None

    @property
    def block(self) -> str:
        return self.attribute.block if self.attribute else ""

    def children(self) -> list["SchemaNode"]:
        rows = BLOCKS.get(self.block, {})
        return [SchemaNode(child, rows.get(child.kind)) for child in self.node.children]


def root_node(declaration: Declaration) -> SchemaNode:
    return SchemaNode(declaration.node, BLOCKS["file"][declaration.kind])


def walk(declaration: Declaration) -> Iterator[SchemaNode]:
    """Yields every node of a declaration, including those that are broken or replaced."""
    pending = [root_node(declaration)]
    while pending:
        current = pending.pop()
        yield current
        if current.node.children:
            pending += reversed(current.children())


class Cursor:
    """A position in a file of a project. Most editor requests start from one."""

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
        """Returns the tokens of the chunk that start before the cursor."""
        tokens = self.chunk.tokens
        return tokens[: bisect_left(tokens, self.offset, key=lambda token: token.start)]

    def ancestry(self) -> list[SchemaNode]:
        """Returns the nodes around the cursor, from the declaration inwards."""
        path: list[SchemaNode] = []
        level = [root_node(self.declaration)] if self.declaration else []
        while inner := next((each for each in reversed(level) if self.touches(each.node)), None):
            path.append(inner)
            level = inner.children()
        return path
