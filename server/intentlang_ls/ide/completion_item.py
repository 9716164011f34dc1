"""Defines the items that completion offers."""

from enum import Enum, auto
from typing import NamedTuple


class CompletionKind(Enum):
    """The kind of an item, by which an editor picks its icon."""

    KEYWORD = auto()
    ATTRIBUTE = auto()
    VALUE = auto()
    NAME = auto()
    FILE = auto()
    FOLDER = auto()


class CompletionItem(NamedTuple):
    """One item of the completion list."""

    label: str
    kind: CompletionKind
    # The editor inserts `text`, or `snippet` if there is one and it supports snippets.
    text: str
    snippet: str = ""
    detail: str = ""
    # This is Markdown of our own, and never holds the user's words.
    doc: str = ""
    # Whether there is more to choose where it leaves the cursor, so the list should open again.
    retriggers: bool = False
