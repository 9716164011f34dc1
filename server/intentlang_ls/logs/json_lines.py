"""Parses JSON Lines one line at a time, so that a bad line costs no other."""

import json
from collections.abc import Mapping

JsonObject = Mapping[str, object]


def parse_line(line: str | bytes) -> object:
    """Returns the value of a line, or None if it is not JSON."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
