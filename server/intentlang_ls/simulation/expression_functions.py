"""The functions of AgentSpec's expression language that a dry run evaluates.

Each gives what AgentSpec's evaluator gives, or None for a value that a dry run cannot know. That
includes every call on which the evaluator fails.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

Function = Callable[[str, Sequence[Any]], Any]

# Nested calls of `replace` would otherwise fill the memory.
_LONGEST_TEXT = 1_000_000
# Python's `strip` also takes the four separators from U+001C, and Go's does not.
_SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f")


def call_length(name: str, arguments: Sequence[Any]) -> int | None:
    """Returns the result of `len`, and knows no other function."""
    match name, arguments:
        case "len", [str(sized) | list(sized) | dict(sized)]:
            return len(sized)
    return None


def call(name: str, arguments: Sequence[Any]) -> Any:
    """Returns the result of a function of the language."""
    if name == "len":
        return call_length(name, arguments)
    match arguments:
        case [str(text), *others]:
            return _of_text(name, text, others)
        case [list(items), *others]:
            return _of_list(name, items, others)
        case [dict(members)] if name in ("keys", "values"):
            # Go gives them in any order, so only their number is known.
            return [None] * len(members)
    return None


def _of_text(name: str, text: str, others: Sequence[Any]) -> Any:
    match name, others:
        case (("split" | "splitAfter"), [str(separator)]):
            return _split(text, separator, len(text) + 1, keeps_separator=name != "split")
        case (("split" | "splitAfter"), [str(separator), int(most)]):
            return _split(text, separator, most, keeps_separator=name != "split")
        case "trim", []:
            return text.strip(_SPACES)
        case "trim", [str(characters)]:
            return text.strip(characters)
        case "trimPrefix", [str(prefix)]:
            return text.removeprefix(prefix)
        case "trimSuffix", [str(suffix)]:
            return text.removesuffix(suffix)
        case "hasPrefix", [str(prefix)]:
            return text.startswith(prefix)
        case "hasSuffix", [str(suffix)]:
            return text.endswith(suffix)
        case "lower", []:
            return "".join(each.lower()[0] for each in text)
        case "upper", []:  # Go maps one letter to one, so that ß stays.
            return "".join(each.upper() if len(each.upper()) == 1 else each for each in text)
        case "replace", [str(old), str(new)] if text.count(old) * len(new) <= _LONGEST_TEXT:
            return text.replace(old, new)
        case "int", [] if re.fullmatch(r"[-+]?[0-9]{1,18}", text):
            return int(text)
        case "fromJSON", []:
            with suppress(ValueError, RecursionError):
                return json.loads(text)
    return None


def _split(text: str, separator: str, most: int, *, keeps_separator: bool) -> list[str]:
    if most < 1:
        return []
    if not separator:
        return [*text[: most - 1], *filter(None, [text[most - 1 :]])]
    *heads, last = text.split(separator, min(most - 1, len(text)))
    return [*(head + separator if keeps_separator else head for head in heads), last]


def _of_list(name: str, items: list[Any], others: Sequence[Any]) -> Any:
    is_text = all(isinstance(each, str) for each in items)
    match name, others:
        case "first", [] if items:
            return items[0]
        case "last", [] if items:
            return items[-1]
        case "take", [int(count)]:
            return items[:count]
        case "reverse", []:
            return items[::-1]
        case "sort", []:
            return sorted(items) if is_text else [None] * len(items)
        case "uniq", [] if is_text or all(type(each) in (int, float) for each in items):
            return list(dict.fromkeys(items))
        case "concat", _ if all(isinstance(each, list) for each in others):
            return [item for each in (items, *others) for item in each]
    return None
