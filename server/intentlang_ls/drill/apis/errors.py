"""The status, type and message with which each provider sends a class of error."""

from types import MappingProxyType
from typing import NamedTuple

# A provider sends these as no error: it drops the connection, stays silent, sends a body that is
# no JSON, or cuts its answer short.
SENT_WITHOUT_A_STATUS = ("network", "timeout", "bad_format", "max_output_tokens")


class WireError(NamedTuple):
    """How a provider sends one class of error."""

    status: int
    type: str
    message: str
    code: str | None = None


OPENAI_ERRORS = MappingProxyType(
    {
        "rate_limit": WireError(
            429, "requests", "Rate limit reached for requests.", "rate_limit_exceeded"
        ),
        "quota": WireError(
            429, "insufficient_quota", "You exceeded your current quota.", "insufficient_quota"
        ),
        "unavailable": WireError(503, "server_error", "The engine is currently overloaded."),
        "auth": WireError(
            401, "invalid_request_error", "Incorrect API key provided.", "invalid_api_key"
        ),
        "permission_denied": WireError(
            403, "request_forbidden", "This project may not use this model."
        ),
        "invalid_request": WireError(400, "invalid_request_error", "The request is not valid."),
        "payload_too_large": WireError(413, "invalid_request_error", "Request entity too large."),
        "cancelled": WireError(499, "request_cancelled", "The request was cancelled."),
        "prompt_too_long": WireError(
            400,
            "invalid_request_error",
            "The messages exceed this model's maximum context length.",
            "context_length_exceeded",
        ),
        "media_size": WireError(
            400, "invalid_request_error", "The image is too large.", "image_too_large"
        ),
    }
)
ANTHROPIC_ERRORS = MappingProxyType(
    {
        "rate_limit": WireError(
            429, "rate_limit_error", "This request would exceed your rate limit."
        ),
        "quota": WireError(400, "invalid_request_error", "Your credit balance is too low."),
        "unavailable": WireError(529, "overloaded_error", "Overloaded"),
        "auth": WireError(401, "authentication_error", "invalid x-api-key"),
        "permission_denied": WireError(
            403, "permission_error", "This key may not use this resource."
        ),
        "invalid_request": WireError(400, "invalid_request_error", "The request is not valid."),
        "payload_too_large": WireError(
            413, "request_too_large", "Request exceeds the maximum size."
        ),
        "cancelled": WireError(499, "api_error", "The request was cancelled."),
        "prompt_too_long": WireError(400, "invalid_request_error", "prompt is too long"),
        "media_size": WireError(400, "invalid_request_error", "image exceeds 5 MB maximum"),
    }
)


def unknown_model(provider: str, model: str) -> WireError:
    """Returns how a provider refuses a model that it does not have, or an empty name."""
    if not model:
        messages = {"anthropic": "model: Field required", "ollama": "model is required"}
        message = messages.get(provider, "you must provide a model parameter")
        return WireError(400, "invalid_request_error", message)
    if provider == "anthropic":
        return WireError(404, "not_found_error", f"model: {model}")
    if provider == "ollama":
        return WireError(404, "not_found_error", f"model '{model}' not found")
    message = f"The model `{model}` does not exist or you do not have access to it."
    return WireError(404, "invalid_request_error", message, "model_not_found")


def is_sendable(error: str) -> bool:
    return error in SENT_WITHOUT_A_STATUS or (error in OPENAI_ERRORS and error in ANTHROPIC_ERRORS)
