"""Explains a list in an environment, which the grammar rejects though an agent takes one."""

from collections.abc import Iterator
from itertools import takewhile

from intentlang_ls.common.text import quoted
from intentlang_ls.model.source import Span
from intentlang_ls.rules.rule import Edit, Finding, Fix
from intentlang_ls.syntax.tree import NEWLINE, STRING


def list_in_environment(error: Span) -> Finding | None:
    """Returns a finding on the whole list, if this syntax error is the `[` of an override."""
    owner = error.file.declaration_at(error.chunk, error.start) if error.text == "[" else None
    if owner is None or owner.kind != "environment":
        return None
    tokens = error.chunk.tokens
    index = next(number for number, each in enumerate(tokens) if each.start == error.start)
    key = tokens[index - 1]
    if not key.text.isidentifier() or key.start == owner.node.start:
        return None
    items = list(takewhile(lambda each: each.kind in (STRING, ",", NEWLINE), tokens[index + 1 :]))
    after = index + 1 + len(items)
    is_closed = after < len(tokens) and tokens[after].text == "]"
    span = error.between(error.start, tokens[after].end) if is_closed else error
    is_models = key.text in ("model", "models")

    def fixes() -> Iterator[Fix]:
        first = next((each for each in items if each.kind == STRING), None)
        if is_models and is_closed and first:
            edit = Edit(error.between(key.start, span.end), f"model {first.text}")
            yield Fix(f"Use only {quoted(first.value)} in this environment", [edit])

    advice = (
        'Write `model "NAME"` here. To try several models, list them in the agent itself.'
        if is_models
        else "An override is one value in double quotes. Put the list in the declaration itself."
    )
    return Finding(span, f"An environment cannot set `{key.text}` to a list", advice, fixes=fixes)
