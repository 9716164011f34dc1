"""Reads the JSON on the lines of a log, among other output and behind a container's prefix."""

from collections.abc import Iterator
from io import StringIO

from intentlang_ls.logs.containers import Line, Unwrapper, is_docker_record, prefix_length
from intentlang_ls.logs.json_lines import BrokenJson, broken_json, parse_line
from intentlang_ls.logs.scanner import MAX_ENTRY_LENGTH, DamagedLog, Scanner

_OWN_TIME_KEYS = frozenset(["time", "timestamp", "@timestamp", "ts", "startTime", "start_time"])


def values_on_lines(pieces: Iterator[str], longest: int) -> Iterator[object]:
    """Yields the value on each line, a list as its items, and no object for any other line.

    A line of `longest` characters or more may come in several pieces.
    """
    unwrapper, blocks = Unwrapper(), _IndentedObjects()
    for piece in pieces:
        if len(piece) >= longest and not piece.endswith("\n"):
            yield from _values_of_long_line(_pieces_of_line(piece, pieces))
            continue
        value = parse_line(piece) if piece[0] == "{" else None
        if not isinstance(value, dict):
            # Files that were joined have a byte-order mark where each began.
            line = unwrapper.from_text(piece.removeprefix("\ufeff"))
        elif is_docker_record(value):
            line = unwrapper.from_docker_record(value)
        else:
            yield value
            continue
        if line:
            for whole in blocks.add(line):
                yield from _values_of(whole)
    for line in (*unwrapper.unfinished(), *blocks.unfinished()):
        yield from _values_of(line)


def _values_of(line: Line) -> Iterator[object]:
    if not line.text or line.text.isspace():
        return
    value = parse_line(line.text.rstrip().removesuffix(","))
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield from value
    elif line.time and value and isinstance(value, dict) and _OWN_TIME_KEYS.isdisjoint(value):
        yield value | {"time": line.time}
    else:
        yield broken_json(line.text) if value is None else value


class _IndentedObjects:
    """Joins the lines of a pretty-printed object, as a console exporter prints among others."""

    def __init__(self) -> None:
        self._open: dict[str, StringIO] = {}

    def add(self, line: Line) -> Iterator[Line]:
        """Yields each line or object that is complete with this line."""
        block = self._open.pop(line.source, None)
        if block and line.text.startswith((" ", "\t")) and block.tell() < MAX_ENTRY_LENGTH:
            block.write(line.text)
            self._open[line.source] = block
        elif block and line.text.rstrip() == "}":
            yield line._replace(text=block.getvalue() + "}")
        else:
            if block:
                yield line._replace(text=block.getvalue())
            if line.text.rstrip() == "{":
                self._open[line.source] = StringIO()
                self._open[line.source].write("{")
            else:
                yield line

    def unfinished(self) -> Iterator[Line]:
        return (Line(block.getvalue(), source, None) for source, block in self._open.items())


def _pieces_of_line(piece: str, pieces: Iterator[str]) -> Iterator[str]:
    yield piece[prefix_length(piece) :]
    while not piece.endswith("\n") and (piece := next(pieces, "")):
        yield piece


def _values_of_long_line(pieces: Iterator[str]) -> Iterator[object]:
    try:
        yield from Scanner(pieces).entries()
    except DamagedLog as error:
        for _ in pieces:
            pass  # The rest of a damaged line is skipped with it.
        yield BrokenJson(error.problem)
