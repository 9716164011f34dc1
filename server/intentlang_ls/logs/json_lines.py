"""Parses JSON Lines one line at a time, so that a bad line costs no other."""

import json
from codecs import BOM_UTF8
from collections.abc import Mapping

JsonObject = Mapping[str, object]


def parse_line(line: bytes) -> object:
    """Returns the value of a line, or None if it is not JSON in UTF-8."""
    try:
        return json.loads(line.removeprefix(BOM_UTF8).decode())
    except (ValueError, RecursionError):
        return None
