"""Makes strings for the `pattern` of a JSON Schema."""

import re
import string

# The standard library has no public parser of regular expressions.
from re import _parser
from typing import Any

_CHARACTERS = "1" + string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_LONGEST = 10_000


def strings_matching(pattern: str, least: int) -> list[str]:
    """Returns guesses at a match of `least` characters or more. The caller has to check them.

    Raises `re.error` for a pattern that Python cannot read.
    """
    parsed = _parser.parse(pattern)
    repeats = dict.fromkeys((0, 1, 2, least // 2, max(least - 1, 0), least))
    return [_spelled(parsed, each) for each in repeats]


def _spelled(parsed: Any, repeats: int) -> str:
    """Spells a parsed pattern out, with each repetition as near to `repeats` as it may be."""
    text = ""
    for operator, operand in parsed:
        match str(operator):
            case "LITERAL":
                text += chr(operand)
            case "NOT_LITERAL" | "ANY":
                text += next(each for each in _CHARACTERS if ord(each) != operand)
            case "IN":
                text += _member(operand)
            case "BRANCH":
                text += _spelled(operand[1][0], repeats)
            case "SUBPATTERN":
                text += _spelled(operand[-1], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, body = operand
                times = min(max(least, repeats), most, _LONGEST)
                text += _spelled(body, repeats) * times
    return text[:_LONGEST]


def _member(members: Any) -> str:
    """Returns a character of a class, such as `[^a-z]`."""
    source = ""
    for operator, operand in members:
        match str(operator):
            case "NEGATE":
                source += "^"
            case "LITERAL":
                source += re.escape(chr(operand))
            case "RANGE":
                source += "-".join(re.escape(chr(each)) for each in operand)
            case "CATEGORY":
                escape = _CATEGORIES[str(operand).rpartition("_")[2]]
                source += escape.upper() if "_NOT_" in str(operand) else escape
    match = re.search(f"[{source}]", _CHARACTERS + source)
    return match[0] if match else ""
