"""Sorts the raw message of a provider or a tool into a class of error.

The evidence counts in this order: a phrase that names the cause, the HTTP status, and a phrase
that names a symptom. Every repetition that a search could restart in is bounded, so the time is
linear in the length of the message.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Classification(NamedTuple):
    """The class of a message, which is a guess where nothing in it was recognised."""

    error: str
    is_guess: bool


class _Phrases:
    """Phrases that speak for one class. Spaces are optional, so exception names read as words."""

    def __init__(self, error: str, *phrases: str) -> None:
        self.error = error
        self.pattern = re.compile("|".join(phrases).replace(" ", " ?"))


# A cause says more than any status: providers send a bad key as 400, and an empty account as 429.
_CAUSES = (
    _Phrases(
        "quota",
        r"insufficient (quota|funds|credit|balance)|credit balance|out of credits|payment required",
        r"billing (hard limit|not active)|spend(ing)? (limit|cap)|specified api usage limit",
        r"budget (has been )?exceeded",
    ),
    _Phrases(
        "prompt_too_long",
        r"(context|prompt|input) (is )?too long",
        r"context (length|window|size|limit) (exceeded|overflow)|maximum (context|prompt) length",
        r"(exceed|longer than|larger than).{0,40}context (length|window|size|limit)",
        # Input tokens are rationed too, and that is a limit.
        r"(input|prompt) token((?!\b(per|rate|quota)).){0,40}(exceed|must be less)",
        r"too many (input|prompt) tokens(?! per)",
    ),
    _Phrases(
        "media_size",
        r"\b(image|media|pdf|document)s? (size |dimensions )?(is |are )?(too large|exceed)",
        r"media size|maximum of \d+ pdf pages",
    ),
    _Phrases(
        "auth",
        r"(invalid|incorrect|missing|expired|no) (x )?(api|subscription) key",
        r"api key.{0,40}(missing|invalid|expired|not (valid|set|found)|must be set|required)",
        r"security token.{0,40}(invalid|expired)|expired token|unable to locate credentials",
    ),
    _Phrases(
        "permission_denied",
        r"blocked by.{0,20}policy|content (management )?(policy|filter)|usage policy",
        r"ssrf: private",
    ),
)

_TOOL_SYMPTOMS = (
    _Phrases(
        "invalid_arguments",
        r"(missing|invalid|unknown|unexpected) (required |keyword )?(param|argument)",
        r"required (positional argument|property|parameter)|validation error|marshal input",
    ),
    _Phrases(
        "tool_error",
        r"exit(ed with)? (code|status)|non zero exit|signal: |traceback|command (not found|failed)",
        r"tool (execution )?(error|failed)|tool.{0,80}(returned error|not registered)",
    ),
)

# The first match counts. A wrapper's name, such as `APIConnectionError`, comes after what it wraps.
_SYMPTOMS = (
    _Phrases(
        "rate_limit",
        r"rate limit|too many requests|throttl|quota|resource (has been )?exhausted",
        r"(tokens|requests) per (min|sec|hour|day)|usage limit",
    ),
    _Phrases(
        "auth",
        r"unauthori[sz]ed|unauthenticated|authentication|access denied|\bauth( (error|fail)|$)",
        r"unrecognized client|invalid (signature|credentials)|credentials error",
    ),
    _Phrases("permission_denied", r"permission (denied|error)|forbidden|not authori[sz]ed"),
    _Phrases(
        "payload_too_large", r"(payload|request|entity|body|content) (size )?(too large|exceeds)"
    ),
    _Phrases("prompt_too_long", r"context (length|window)"),
    _Phrases(
        "invalid_request",
        r"(invalid|bad|malformed) request|unprocessable|validation exception|failed precondition",
        r"not found error|resource not found|deployment not found|model.{0,80}\bnot found",
        r"model not found|model.{0,80}(does not exist|not supported)|unsupported param",
        r"method not allowed|(does not|doesn.t) support|isn.t supported",
    ),
    _Phrases("timeout", r"time out|timed out|deadline (exceeded|expired)"),
    _Phrases(
        "max_output_tokens",
        r"(output|response) (was )?truncated|max output tokens|length limit was reached",
        r"length finish reason|(finish|stop) reason\W{0,5}(length|max tokens)",
    ),
    _Phrases(
        "network",
        r"econn(reset|refused|aborted)|\benotfound|e(host|net)unreach|\beai again|\bepipe\b",
        r"no such host|getaddrinfo|(name|dns) resolution|name or service not known",
        r"connection (was )?(reset|refused|closed|aborted)|closed (the )?connection|disconnected",
        r"(failed to|not|unable to) connect|no route to host|dial tcp|fetch failed|network",
        r"failed to establish|connect call failed|incomplete read",
        r"\b(read|write|remote protocol)error",
        r"socket hang up|broken pipe|\beof\b|x509|\b(tls|ssl)",
    ),
    _Phrases(
        "unavailable",
        r"unavailable|overloaded|bad gateway|server (error|exception|had an error|busy)",
        r"internal (error|failure)|model (not ready|(stream )?error)|\Wtype\W{1,6}api error",
        r"runner.{0,20}(terminated|stopped)",
    ),
    _Phrases("network", r"connect(ion)? error"),
    _Phrases(
        "cancelled", r"cancell?ed|(request|operation) was aborted|abort error|client closed request"
    ),
    _Phrases(
        "bad_format",
        r"unexpected (token|end of json)|(invalid|malformed) json|json decode|bad format",
        r"decode response|cannot unmarshal|looking for beginning of value|response validation",
        r"no choices|expecting value",
    ),
    _Phrases("invalid_output", r"invalid output|schema validation"),
)
# A model's API turns down what a tool would call a bad argument, and no retry mends that.
_MODEL_SYMPTOMS = (
    _Phrases("invalid_request", r"(missing|invalid|unknown) (required )?(param|argument)"),
)

# Providers call any limit a quota, so these tell a spent one from one that passes with waiting.
_LIMITS = (
    _Phrases(
        "quota",
        r"quota.{0,120}(per (day|month)|daily|monthly)|(daily|monthly).{0,20}(quota|limit)",
        r"quota.{0,160}limit: 0\b",
    ),
    _Phrases(
        "rate_limit",
        r"per (min|sec|hour)|\b[rt]pm\b|throttl|rate limit (reached|exceeded)|check quota",
        r"exceed.{0,30}rate limit",
        r"(retry|try again) (in|after) \d|retry delay|concurrent|requests per base model",
    ),
    _Phrases("quota", r"quota|usage limit"),
)

# Any other 4xx is an invalid request, and any other 5xx is an outage.
_STATUSES = {
    401: "auth",
    402: "quota",
    403: "permission_denied",
    408: "timeout",
    413: "payload_too_large",
    424: "unavailable",
    429: "rate_limit",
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
    words = re.sub(r"[ _-]+", " ", text)
    error = next(_matches(_CAUSES, words), None) or _by_status_and_symptom(text, words, is_tool)
    if error == "rate_limit":
        error = next(_matches(_LIMITS, words), error)
    return Classification(error or "unavailable", is_guess=error is None)


def _by_status_and_symptom(text: str, words: str, is_tool: bool) -> str | None:
    symptoms = _matches(_SYMPTOMS + (_TOOL_SYMPTOMS if is_tool else _MODEL_SYMPTOMS), words)
    status = _status(text)
    if status is None:
        return next(symptoms, None)
    error = _STATUSES.get(status, "invalid_request" if status < 500 else "unavailable")
    return next((each for each in symptoms if each in _NARROWER.get(error, ())), error)


def _matches(table: tuple[_Phrases, ...], words: str) -> Iterator[str]:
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
