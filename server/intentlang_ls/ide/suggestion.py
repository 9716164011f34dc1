from enum import Enum, auto
from typing import NamedTuple


class Sort(Enum):
    KEYWORD = auto()
    ATTRIBUTE = auto()
    VALUE = auto()
    NAME = auto()
    FILE = auto()
    FOLDER = auto()


class Suggestion(NamedTuple):
    label: str
    sort: Sort
    # What is inserted; `snippet` instead, where there is one and the editor takes it.
    text: str
    snippet: str = ""
    detail: str = ""
    # Markdown of our own, never the user's words.
    doc: str = ""
