"""Parses JSON Lines one line at a time, so that a bad line costs no other."""

import json
from collections.abc import Mapping

JsonObject = Mapping[str, object]


class BrokenJson(dict[str, object]):
    """An empty entry that stands for text which only begins as JSON, with what is wrong there."""

    def __init__(self, problem: str) -> None:
        super().__init__()
        self.problem = problem


def broken_json(text: str) -> BrokenJson | None:
    """Returns the syntax error of a line that begins as an object, or as a list of them."""
    try:
        if text.lstrip("[ \t").startswith("{"):
            json.loads(text)
    except json.JSONDecodeError as error:
        return BrokenJson(f"not JSON at column {error.colno}: {error.msg.removesuffix(' at')}")
    except (ValueError, RecursionError):
        return BrokenJson("nested too deeply, or has a huge number")
    return None


def parse_line(line: str | bytes) -> object:
    """Returns the value of a line, or None if it is not JSON."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
