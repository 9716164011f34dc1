"""Sorts the raw message of a provider or a tool into a class of error.

The evidence counts in this order: a phrase that names the cause, the HTTP status, and a phrase
that names a symptom. Every repetition that a search could restart in is bounded, so the time is
linear in the length of the message.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.scenario.error_phrases import (
    CAUSES,
    LIMITS,
    MODEL_SYMPTOMS,
    SYMPTOMS,
    TOOL_SYMPTOMS,
    Phrases,
)


class Classification(NamedTuple):
    """The class of a message, which is a guess where nothing in it was recognised."""

    error: str
    is_guess: bool


# Any other 4xx is an invalid request, and any other 5xx is an outage.
_STATUSES = {
    401: "auth",
    402: "quota",
    403: "permission_denied",
    408: "timeout",
    413: "payload_too_large",
    424: "unavailable",
    429: "rate_limit",
    451: "permission_denied",
    499: "cancelled",
    504: "timeout",
    524: "timeout",
}
# The symptoms that may narrow down the class of a broad status.
_NARROWER = {
    "invalid_request": {
        "rate_limit",
        "auth",
        "payload_too_large",
        "prompt_too_long",
        "invalid_arguments",
    },
    "permission_denied": {"rate_limit", "auth"},
    "unavailable": {"rate_limit", "timeout"},
}

_URL = re.compile(r"""https?://[^\s"'<>\\]+""")
# LiteLLM and others append the request, whose words say nothing of the error.
_ECHOED_REQUEST = re.compile(r"""\bmessages\\?["']?[:=] ?`?\[""")
_CODE = r"([45]\d\d)(?![\w%/]|[.,:-]\d)"
_LABELLED_STATUS = re.compile(
    rf"(?:status|(?<!exit )code|http(?:/[\d.]{{1,3}})?|error)(?<!exit status)\W{{0,6}}{_CODE}"
)
_BARE_STATUS = re.compile(rf"(?<![\w./#$-])(?<!\d,)(?<![\w\]]:){_CODE}")
_COUNTED_BEFORE = re.compile(
    r"(\b|_)(after|in|of|at|than|took|line|column|char|position|offset|port|id|pid|turn|step|chunk"
    r"|limit|used|requested|budget|max|maximum|length|size|tokens|ms|exit code|exit status)"
    r"""(["']?[:=] ?| )$"""
    # Python prints an address as ('example.com', 443).
    r"|[.:]\w+', $"
)
_UNIT_AFTER = re.compile(
    r" (m?s|[kmg]i?b|(milli)?seconds|minutes|tokens|bytes|char\w*|requests|items)\b"
)


def classify(message: str, *, is_tool: bool = False) -> Classification:
    """Returns the class of error that a message reports.

    Only a tool's message can be a `tool_error` or `invalid_arguments`.
    """
    # A body that is quoted inside a message has its line breaks escaped.
    text = " ".join(_URL.sub(" ", message.lower()).replace("\\n", " ").split())
    text = _ECHOED_REQUEST.split(text, maxsplit=1)[0]
    words = re.sub(r"[ _-]+", " ", text)
    error = next(_matches(CAUSES, words), None) or _by_status_and_symptom(text, words, is_tool)
    if error == "rate_limit":
        error = next(_matches(LIMITS, words), error)
    return Classification(error or "unavailable", is_guess=error is None)


def _by_status_and_symptom(text: str, words: str, is_tool: bool) -> str | None:
    symptoms = _matches(SYMPTOMS + (TOOL_SYMPTOMS if is_tool else MODEL_SYMPTOMS), words)
    status = _status(text)
    if status is None:
        return next(symptoms, None)
    error = _STATUSES.get(status, "invalid_request" if status < 500 else "unavailable")
    return next((each for each in symptoms if each in _NARROWER.get(error, ())), error)


def _matches(table: tuple[Phrases, ...], words: str) -> Iterator[str]:
    return (phrases.error for phrases in table if phrases.pattern.search(words))


def _status(text: str) -> int | None:
    """Finds the HTTP status: a number that is called one, or else one that measures nothing."""
    for match in _LABELLED_STATUS.finditer(text):
        if not _UNIT_AFTER.match(text, match.end()):
            return int(match[1])
    for match in _BARE_STATUS.finditer(text):
        before = text[max(match.start() - 20, 0) : match.start()]
        if not _COUNTED_BEFORE.search(before) and not _UNIT_AFTER.match(text, match.end()):
            return int(match[1])
    return None
