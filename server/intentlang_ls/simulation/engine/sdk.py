"""The retries inside a provider's SDK, as Anthropic's and OpenAI's make them."""

from intentlang_ls.scenario.profile import Sdk
from intentlang_ls.simulation.outcomes import Failure

RETRIED_ERRORS = ("rate_limit", "unavailable", "network")
_LONGEST_BACKOFF_MS = 8000
_LONGEST_HINT_MS = 60_000
_JITTER = 0.25


def sdk_wait(sdk: Sdk, retry: int, failure: Failure, uniform: float) -> int:
    """Returns the wait before a retry, from 1: the server's hint, or else the backoff."""
    if 0 < failure.retry_after <= _LONGEST_HINT_MS:
        return failure.retry_after
    backoff = min(sdk.backoff << (retry - 1), max(_LONGEST_BACKOFF_MS, sdk.backoff))
    return round(backoff * (1 - _JITTER * uniform))
