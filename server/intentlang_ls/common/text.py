"""Quotes, shortens, lists and escapes text for messages."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from unicodedata import combining, east_asian_width

_LONGEST_QUOTE = 80
# Controls, line separators, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Returns `text` on one line, with nothing that a terminal or an XML parser would act on."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def display_width(text: str) -> int:
    """Returns how many cells of a terminal the text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def shorten(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…")


@lru_cache(maxsize=4096)
def quoted(name: str) -> str:
    return f'"{shorten(name)}"'


def code(text: str) -> str:
    return f"`{shorten(text)}`"


def listed(items: Iterable[str], conjunction: str = "or") -> str:
    *leading, last = items
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


def arrow_path(names: Sequence[str]) -> str:
    """Returns the names as `a → b → a`, shortened in the middle if there are many."""
    if len(names) > 8:
        names = [*names[:4], f"… {len(names) - 6:,} more …", *names[-2:]]
    return " → ".join(map(shorten, names))


def markdown_text(text: str) -> str:
    """Returns `text` escaped so that Markdown shows it literally."""
    return re.sub(r"[\\`*_\[\]<>|&~#!$]|(?<=\w):(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))
