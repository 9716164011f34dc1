"""The classes of error, and how a raw message is sorted into one."""

import re
from typing import NamedTuple


class ErrorClass(NamedTuple):
    retryable: bool
    # What to do where it keeps coming back.
    advice: str


_RETRY = 'Allow enough `max_retries` under `on_error "retry"`'
ERRORS = {
    "network": ErrorClass(True, f"{_RETRY}: these usually pass."),
    "timeout": ErrorClass(True, "Check that `timeout` fits the work, or fall back to less work."),
    "rate_limit": ErrorClass(True, f"{_RETRY}, or list a second provider in `models`."),
    "unavailable": ErrorClass(True, "Fall back to an agent that does not depend on this service."),
    "bad_format": ErrorClass(True, "State the format in the prompt, and add a `validate` rule."),
    "invalid_output": ErrorClass(True, "Make the prompt ask for what the `validate` rules check."),
    "tool_error": ErrorClass(True, "Mend the tool, or fall back to an agent that does without it."),
    "invalid_arguments": ErrorClass(True, "Spell the input out in the skill's `description`."),
    "auth": ErrorClass(False, "Renew the key. No retry can help."),
    "quota": ErrorClass(False, "Raise the quota, or fall back to another provider."),
    "permission_denied": ErrorClass(False, "Grant the permission, or stop making this call."),
    "invalid_request": ErrorClass(False, "Check the model's name and the request's parameters."),
    "payload_too_large": ErrorClass(False, "Send less at once."),
    "cancelled": ErrorClass(False, "Find out who cancels: a caller's deadline may be too short."),
    "prompt_too_long": ErrorClass(False, "Limit `memory`, or shorten the prompt and tool results."),
    "media_size": ErrorClass(False, "Shrink images and documents before they are sent."),
    "max_output_tokens": ErrorClass(False, "Ask for shorter answers, or raise `token_budget`."),
}
# The model answers, and the task is no further.
STALLS = ("no_progress", "test_only")
RUNTIME_ERRORS = {
    "loop": ErrorClass(False, "End the chain of fallbacks and hand-overs before it comes round."),
    "circuit_open": ErrorClass(False, "Mend the error or stall that trips the breaker."),
}
ALL_ERRORS = ERRORS | RUNTIME_ERRORS

# The first match counts, so phrases come before codes and the specific before the general.
_PHRASES = {
    "quota": r"quota|payment required|credit balance|insufficient (funds|credits?)",
    "prompt_too_long": r"(context|prompt|input) (is )?too long|context (length|window)",
    "media_size": r"(image|media|pdf|document) (is )?(too large|exceeds)|media size",
    "max_output_tokens": r"(output|response) (was )?truncated|max output tokens",
    "payload_too_large": r"(payload|request|entity) too large",
    "auth": r"unauthori[sz]ed|access denied|authentication|\bauth( ?(error|fail)|$)"
    r"|(invalid|incorrect|missing) (x )?api key|api key (is )?(missing|invalid|expired|not)",
    "permission_denied": r"blocked by policy|permission denied|forbidden",
    "rate_limit": r"rate ?limit|too many requests",
    "timeout": r"timeout|timed out|etimedout|deadline exceeded",
    "unavailable": r"unavailable|overloaded|bad gateway|internal server error",
    "network": r"econn(reset|refused|aborted)|enotfound|socket hang up|network"
    r"|connection (reset|refused|closed|error)",
    "bad_format": r"unexpected token|(invalid|malformed) json|bad format",
    "invalid_output": r"invalid output",
    "invalid_arguments": r"missing (required )?(parameter|argument)|invalid (argument|parameter)",
    "tool_error": r"exit (code|status)|tool error",
    "cancelled": r"cancell?ed",
    "invalid_request": r"invalid request|bad request",
}
_STATUS_CODES = {
    "quota": "402",
    "auth": "401",
    "permission_denied": "403",
    "payload_too_large": "413",
    "rate_limit": "429",
    "timeout": "408|504",
    "unavailable": "500|502|503|529",
    "invalid_request": "400|404|422",
}
_PATTERNS = [
    *_PHRASES.items(),
    *((error, rf"(?<!\w)(?<!\d\.)({codes})(?!\w|\.\d)") for error, codes in _STATUS_CODES.items()),
]


class Classification(NamedTuple):
    error: str
    is_guess: bool


def classify(message: str) -> Classification:
    words = re.sub(r"[\s_-]+", " ", message.lower())
    found = next((error for error, pattern in _PATTERNS if re.search(pattern, words)), None)
    return Classification(found or "unavailable", found is None)
