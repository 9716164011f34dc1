"""Reads the constraints that a client has moved from a JSON Schema into its `description`.

Anthropic's API takes no bounds or patterns. Its SDK, LiteLLM and Vercel's AI SDK tell the model of
them in words, and then hold the answer to the original schema.
"""

import re
from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_LITELLM_LABELS = {
    "minimum value:": "minimum",
    "maximum value:": "maximum",
    "exclusive minimum value:": "exclusiveMinimum",
    "exclusive maximum value:": "exclusiveMaximum",
    "must be a multiple of": "multipleOf",
    "minimum length:": "minLength",
    "maximum length:": "maxLength",
    "minimum number of items:": "minItems",
    "maximum number of items:": "maxItems",
    "minimum number of properties:": "minProperties",
}
_LITELLM_NOTE = re.compile(rf"(?:Note:|,) ({'|'.join(_LITELLM_LABELS)}) (-?\d+(?:\.\d+)?)")
_KEYWORDS = {*_LITELLM_LABELS.values(), "const", "format", "pattern", "prefixItems", "uniqueItems"}
_ANTHROPIC_NOTE = re.compile(r"^\{(\w+: .*)\}\Z", re.MULTILINE)
_VERCEL_NOTE = re.compile(r"^([a-z ]+: .*)\.\Z", re.MULTILINE)


def described_constraints(description: object, *, is_string: bool) -> dict[str, Any]:
    """Returns the keywords that the description of a schema stands for."""
    constraints: dict[str, Any] = {}
    for keyword, text in _notes_in(description if isinstance(description, str) else ""):
        if is_string and keyword in ("const", "format", "pattern"):
            constraints[keyword] = text
        elif keyword in _KEYWORDS:
            with suppress(ValueError, SyntaxError):
                constraints[keyword] = True if text == "true" else literal_eval(text)
    return constraints


def _notes_in(description: str) -> Iterator[tuple[str, str]]:
    """Yields each keyword with the text of its value."""
    # LiteLLM writes `Note: minimum value: 3, maximum value: 5.`
    yield from ((_LITELLM_LABELS[x], text) for x, text in _LITELLM_NOTE.findall(description))
    if "all array items must be unique" in description:
        yield "uniqueItems", "true"
    # Anthropic's SDK writes `{minLength: 3, pattern: ^a}`.
    for note in _ANTHROPIC_NOTE.findall(description):
        for part in re.split(r", (?=\w+: )", note):
            keyword, _, text = part.partition(": ")
            yield keyword, text
    # Vercel's writes `min length: 3; pattern: ^a.`
    for note in _VERCEL_NOTE.findall(description):
        for part in re.split(r"; (?=[a-z ]+: )", note):
            words, _, text = part.partition(": ")
            yield re.sub(r" (\w)", lambda match: match[1].upper(), words), text
