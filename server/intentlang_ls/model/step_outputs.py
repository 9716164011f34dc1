"""Finds where an expression reads an earlier result, as `steps.NAME` or `steps["NAME"]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from intentlang_ls.syntax.lexer import is_word
from intentlang_ls.syntax.tree import STRING, Node, Token, unescape

# The kinds of node that hold such a name. All but the first hold it inside a string.
READING_NODES = ("expression", "respond", "when", "input")
# In a string, the evaluator also takes the optional forms `steps?.NAME` and `steps?.["NAME"]`.
_IN_STRING = re.compile(
    r"""(?<![\w.-])steps(?:\??\.([^\W\d][\w-]*)|(?:\?\.)?\[(?:'([^']+)'|\\"(.+?)\\")\])"""
)


class StepName(NamedTuple):
    """The `NAME` of such a read, with its offsets in the chunk."""

    name: str
    start: int
    end: int


def names_in_expression(expression: Node) -> Iterator[StepName]:
    tokens = expression.tokens
    for index, token in enumerate(tokens[:-2]):
        if token.text != "steps" or (index and tokens[index - 1].text == "."):
            continue
        mark, name = tokens[index + 1 : index + 3]
        is_closed = index + 3 < len(tokens) and tokens[index + 3].text == "]"
        if (mark.text == "." and is_word(name.text)) or (
            mark.text == "[" and name.kind == STRING and is_closed
        ):
            yield StepName(name.value, name.start, name.end)


def names_in_string(string: Token) -> Iterator[StepName]:
    for match in _IN_STRING.finditer(string.text):
        start, end = match.span(match.lastindex or 0)
        yield StepName(unescape(string.text[start:end]), string.start + start, string.start + end)
