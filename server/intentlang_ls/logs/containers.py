"""Takes a program's own lines out of what Docker and Kubernetes put around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.logs.json_lines import JsonObject, parse_line
from intentlang_ls.logs.scanner import MAX_ENTRY_LENGTH

_COLOUR = r"(?:\x1b\[[\d;]*m)*"
# Other text before an object is left alone: it may be a remark on a request, which is no call.
_CONTAINER_NAMES = (
    r"[\w.@-]+ +\|",  # `docker compose logs`
    r"\[pod/[^\]\s]+\]",  # `kubectl logs --prefix`
    r"(?:[a-z\d-]+ )?[a-z][a-z\d]*(?:-[a-z\d]+)+ [a-z\d-]+(?= \{)",  # stern
    r"[A-Z][a-z]{2} [ \d]\d [\d:]{8} \S+ [\w./-]+\[\d+\]:",  # Docker's journald and syslog drivers
)
_PREFIX = re.compile(
    rf"(?:{_COLOUR}(?P<container>{'|'.join(_CONTAINER_NAMES)}){_COLOUR} ?{_COLOUR})?"
    # `--timestamps` adds the time. CRI adds the stream too, and P where the line goes on.
    r"(?:(?P<time>\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))"
    r"(?: (?P<stream>stdout|stderr) (?P<tag>[PF])(?::\S*)?)?(?: |$))?"
)


class Line(NamedTuple):
    """A line as the program wrote it."""

    text: str
    # The container and the stream, whose lines may alternate with those of others.
    source: str
    # When the container's runtime took the line.
    time: str | None


def prefix_length(text: str) -> int:
    return _prefix_of(text).end()


def _prefix_of(text: str) -> re.Match[str]:
    prefix = _PREFIX.match(text)
    assert prefix, "Each part of the pattern is optional."
    return prefix


def is_docker_record(entry: JsonObject) -> bool:
    """Returns whether the entry is a line of Docker's `json-file` driver, or of a log shipper."""
    return isinstance(entry.get("log"), str) and ("stream" in entry or "kubernetes" in entry)


class Unwrapper:
    """Unwraps lines, and joins those that the container's runtime split for their length."""

    def __init__(self) -> None:
        self._unfinished: dict[str, str] = {}

    def from_text(self, text: str) -> Line | None:
        """Returns the line behind its prefix, if it has any, or None where more is to come."""
        prefix = _prefix_of(text)
        source = f"{prefix['container']} {prefix['stream']}"
        whole = self._unfinished.pop(source, "") + text[prefix.end() :].removesuffix("\n")
        return self._finish(Line(whole, source, prefix["time"]), goes_on=prefix["tag"] == "P")

    def from_docker_record(self, record: JsonObject) -> Line | None:
        """Returns the line in the record, or None where more is to come."""
        source, time = str(record.get("stream")), record.get("time")
        whole = self._unfinished.pop(source, "") + str(record["log"])
        # Docker ends a whole line with a line break, which log shippers may have trimmed.
        goes_on = whole.startswith(("{", "[{")) and not whole.endswith("\n")
        goes_on = goes_on and not (whole.endswith(("}", "]")) and parse_line(whole))
        line = Line(whole.rstrip("\r\n"), source, time if isinstance(time, str) else None)
        return self._finish(line, goes_on=goes_on)

    def _finish(self, line: Line, *, goes_on: bool) -> Line | None:
        if goes_on and len(line.text) < MAX_ENTRY_LENGTH:
            self._unfinished[line.source] = line.text
            return None
        return line

    def unfinished(self) -> Iterator[Line]:
        return (Line(text, source, None) for source, text in self._unfinished.items())
