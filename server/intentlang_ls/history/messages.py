"""Shortens an error's message to the provider's own words, so that no request is stored.

Providers repeat a request in too many ways to search for. So a message is kept only as far as it
consists of words that errors are made of, and ends at the first that is none of those.
"""

import re
from functools import lru_cache

from intentlang_ls.history.vocabulary import ERROR_WORDS
from intentlang_ls.logs.keys import snake_case

_CUT = "…"
_MAX_LENGTH = 200
# No character here opens a quotation, a list or an object, or ends the line.
_PIECE = re.compile(r"[ .,:;()-]*+(?:[A-Za-z]++(?:'[st]\b)?|\d++)(?:_\w++)?+(?![\w@/]|[.-]\d)")
_STATUS = re.compile(r"[45]\d\d")
# What follows one of these labels is a request's, even where its words are an error's too.
_CONTENT_LABEL = re.compile(
    r"\b(messages|prompt|input|output|content|text|value|body|arguments?|user|got|received"
    r"|given|was)s? ?:",
    re.IGNORECASE,
)
_BODY_MESSAGE = re.compile(r"""["']error["']: ?\{[^{}\[\]]{0,200}?["']message["']: ?["']""")


def short_message(message: str) -> str:
    """Returns the opening words of the message, and of the error body in it if there is one."""
    return _shortened(message[: 5 * _MAX_LENGTH])


@lru_cache(maxsize=256)
def _shortened(message: str) -> str:
    kept = _opening(message)
    if message[len(kept) :] in ("", "."):
        return message
    if body := _BODY_MESSAGE.search(message, len(kept)):
        kept = ": ".join(filter(None, [kept, _opening(message[body.end() :])]))
    return f"{kept[:_MAX_LENGTH]} {_CUT}".lstrip()


def _opening(text: str) -> str:
    label = _CONTENT_LABEL.search(text)
    limit = min(label.end() if label else len(text), _MAX_LENGTH)
    end, has_status = 0, False
    while (piece := _PIECE.match(text, end)) and piece.end() <= limit:
        words = snake_case(piece[0].replace("'", "")).split("_")
        if not has_status and _STATUS.fullmatch(words[0]) and len(words) == 1:
            has_status = True
        elif not ERROR_WORDS.issuperset(words):
            break
        end = piece.end()
    return text[:end]
