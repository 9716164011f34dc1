"""Reads the constraints that a client has moved from a JSON Schema into its `description`.

Anthropic's API takes no bounds or patterns. Its SDK and LiteLLM tell the model of them in words,
and then hold the answer to the original schema.
"""

import re
from ast import literal_eval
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
# The SDK writes a last paragraph such as `{minimum: 3, pattern: ^a}`, with Python's literals.
_SDK_NOTE = re.compile(r"^\{(\w+: .*)\}\Z", re.MULTILINE)
_SDK_SEPARATOR = re.compile(r", (?=\w+: )")


def described_constraints(description: object, *, is_string: bool) -> dict[str, Any]:
    """Returns the keywords that the description of a schema stands for."""
    if not isinstance(description, str):
        return {}
    texts = {_LITELLM_LABELS[label]: text for label, text in _LITELLM_NOTE.findall(description)}
    if "all array items must be unique" in description:
        texts["uniqueItems"] = "True"
    if note := _SDK_NOTE.search(description):
        pairs = (each.partition(": ") for each in _SDK_SEPARATOR.split(note[1]))
        texts |= {keyword: text for keyword, _, text in pairs if keyword in _KEYWORDS}
    constraints: dict[str, Any] = {}
    for keyword, text in texts.items():
        is_text = is_string and keyword in ("const", "format", "pattern")
        with suppress(ValueError, SyntaxError):
            constraints[keyword] = text if is_text else literal_eval(text)
    return constraints
