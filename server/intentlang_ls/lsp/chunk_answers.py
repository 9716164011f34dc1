"""Answers about a whole file, put together from what is remembered of each chunk.

An edit replaces a few chunks and only moves the others. So an answer that depends on nothing but
its chunk is computed and encoded once, and afterwards only its line numbers change.
"""

import json
import re
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from intentlang_ls.lsp.backlog import Pausable
from intentlang_ls.model.source import SourceFile
from intentlang_ls.syntax.tree import Chunk

Answer = TypeVar("Answer")
JsonObject = dict[str, Any]
# Only a key matches, since within a string every quote has a backslash before it.
_LINE_NUMBER = re.compile(r'("(?:line|startLine|endLine)":)(\d+)')


class Encoded(NamedTuple):
    """A result that is JSON already, and is sent as it is."""

    json: str


class ChunkCache(Generic[Answer]):
    """Remembers one answer for each chunk of a file."""

    def __init__(self) -> None:
        self._known: dict[Chunk, Answer] = {}

    def update(
        self, file: SourceFile, compute: Callable[[Chunk], Answer]
    ) -> Pausable[dict[Chunk, Answer]]:
        """Returns the answers for the chunks that the file has in the end, in their order."""
        while missing := [each for each in file.document.chunks if each not in self._known]:
            for chunk in filter(file.has, missing):
                self._known[chunk] = compute(chunk)
                yield
        self._known = {chunk: self._known[chunk] for chunk in file.document.chunks}
        return self._known


class _MovableItems:
    """One chunk's items as JSON, without the brackets of a list.

    It keeps a template of the JSON, since encoding the items again would double the cost of a
    keystroke that adds a line.
    """

    __slots__ = ("_first_line", "_json", "_lines", "_template")

    def __init__(self, items: list[JsonObject], first_line: int) -> None:
        self._json = json.dumps(items, separators=(",", ":"))[1:-1]
        self._first_line = first_line
        self._lines = [int(line) - first_line for _, line in _LINE_NUMBER.findall(self._json)]
        self._template = _LINE_NUMBER.sub(r"\1%d", self._json.replace("%", "%%"))

    def at(self, first_line: int) -> str:
        if first_line != self._first_line:
            self._first_line = first_line
            self._json = self._template % tuple([first_line + line for line in self._lines])
        return self._json


class ChunkedList:
    """A list, such as that of a file's symbols, to which each chunk adds its own items."""

    def __init__(self) -> None:
        self._cache = ChunkCache[_MovableItems]()

    def encode(
        self, file: SourceFile, items_in: Callable[[Chunk], list[JsonObject]]
    ) -> Pausable[Encoded]:
        """Returns the items of all the file's chunks as one JSON list.

        Apart from their line numbers, the items must depend on their chunk alone.
        """
        first_line = file.document.first_line
        known = yield from self._cache.update(
            file, lambda chunk: _MovableItems(items_in(chunk), first_line(chunk))
        )
        parts = [items.at(first_line(chunk)) for chunk, items in known.items()]
        return Encoded(f"[{','.join(filter(None, parts))}]")
