"""Reads the names of a home-made log's keys, however they are spelt."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
# These hold what users and models wrote, which says nothing of how the call went.
_CONTENT = re.compile(
    r"(\w+_)?(request|req|messages|prompts?|inputs?|outputs?|content|text|query|question|answer"
    r"|completion|choices|args|kwargs|arguments|params|parameters|headers|user|config)"
)


@lru_cache(maxsize=4096)
def snake_case(key: str) -> str:
    """Returns `latency_ms` for `latencyMs`, `LATENCY_MS` and `Latency (ms)` alike."""
    return "_".join(_WORD.findall(key)).lower()


def holds_content(key: str) -> bool:
    return bool(_CONTENT.fullmatch(snake_case(key)))
