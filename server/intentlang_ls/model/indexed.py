"""Indexes the few attributes whose values matter to a program as a whole."""

from collections.abc import Iterator
from enum import StrEnum, auto

from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.source import Declaration
from intentlang_ls.syntax.tree import Node


class Indexed(StrEnum):
    """An attribute by whose value a program can look up its declarations."""

    MODEL = auto()
    # Each name in a list is a value.
    MODELS = auto()
    TOKEN_BUDGET = auto()
    # The value is the kind of the tool's node, such as "tool_http".
    TOOL = auto()


def tool_of(skill: Declaration) -> Node | None:
    """Returns a skill's tool, or else its `execution`."""
    tool = skill.node.last("tool_mcp", "tool_http", "tool_command", "tool_inline")
    return tool or skill.node.last("execution")


def indexed_values(declaration: Declaration) -> Iterator[tuple[Indexed, str]]:
    """Yields each indexed attribute of a declaration with its value, once."""
    node = declaration.node
    if declaration.kind == "skill" and (tool := tool_of(declaration)):
        yield Indexed.TOOL, tool.kind
    elif declaration.kind == "agent":
        if model := text_of(node.last("model")):
            yield Indexed.MODEL, model
        elif models := node.last("models"):
            yield from {(Indexed.MODELS, token.value) for token in models.values}
        if budget := text_of(node.last("token_budget")):
            yield Indexed.TOKEN_BUDGET, budget
