"""Defines the shape of a row of the schema."""

from dataclasses import dataclass
from enum import Enum, auto

from intentlang_ls.syntax.tree import Node, Token


class ValueKind(Enum):
    """The kind of value that an attribute takes."""

    NONE = auto()
    STRING = auto()
    NAME = auto()  # a string or a bare word
    DURATION = auto()
    INT = auto()
    NUMBER = auto()
    BOOL = auto()
    LIST = auto()
    MAP = auto()
    BLOCK = auto()
    EXPRESSION = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Attribute:
    """One row of the schema: what may be written, and what it means."""

    # The keywords that introduce it; empty where it starts with a name of the author's.
    spelling: str
    value: ValueKind
    doc: str
    default: str = ""
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    # The kind of declaration that the value names.
    refers: str = ""
    # Whether the reference toolchain rejects a value outside `choices`, or an unknown name.
    enforced: bool = True
    required: bool = False
    repeats: bool = False
    # Whether a name of its own comes before the value.
    named: bool = False
    # The key in the schema of the attributes inside it.
    block: str = ""
    # Attributes of one group replace each other, as repeats of one attribute do.
    group: str = ""
    # What to write instead, if the attribute is deprecated.
    deprecated: str = ""
    # Whether it continues the line of what it belongs to, instead of starting a line.
    inline: bool = False

    def values_in(self, node: Node) -> list[Token]:
        """Returns the value tokens of a node of this attribute, without the name it declares."""
        return node.values[1:] if self.named else node.values


def text_of(node: Node | None) -> str:
    """Returns an attribute's value, or an empty string if it is absent."""
    return node.values[-1].value if node and node.values else ""
