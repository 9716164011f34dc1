"""The shape of a row of the schema."""

from enum import Enum, auto
from typing import NamedTuple


class Value(Enum):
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


class Attribute(NamedTuple):
    # The keywords that introduce it; empty where it starts with a name of the author's.
    spelling: str
    value: Value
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
    deprecated: str = ""
    # Whether it continues the line of what it belongs to, instead of starting a line.
    inline: bool = False
