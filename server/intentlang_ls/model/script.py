"""The statements of an `on input` block."""

from typing import NamedTuple

from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.behaviour import Loop, normal_expression
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.syntax.tree import Node, Token

_KINDS = ("use", "delegate", "respond", "if", "for")


class Arm(NamedTuple):
    """A branch of an `if`, or the body of a `for`. An `else` has no condition."""

    condition: tuple[Token, ...] | None
    body: tuple["Statement", ...]
    span: Span


class Statement(NamedTuple):
    """One statement, with its branches if it is an `if` or a `for`."""

    node: Node
    # The skill or agent, for `use` and `delegate`.
    name: str
    arms: tuple[Arm, ...]
    loop: Loop | None = None

    @property
    def kind(self) -> str:
        return self.node.kind

    @property
    def bodies(self) -> list[tuple["Statement", ...]]:
        return [arm.body for arm in self.arms]


def read_script(declaration: Declaration, block: Node) -> tuple[Statement, ...]:
    return tuple(_read_statement(declaration, node) for node in block.all(*_KINDS))


def _read_statement(declaration: Declaration, node: Node) -> Statement:
    if node.kind not in ("if", "for"):
        return Statement(node, text_of(node), ())
    arms = []
    for branch in node, *node.all("else_if", "else"):
        expression = branch.last("expression")
        condition = (
            None if branch.kind == "else" else tuple(expression.tokens if expression else ())
        )
        span = declaration.span(expression or branch.tokens[0])
        arms.append(Arm(condition, read_script(declaration, branch), span))
    if node.kind == "if":
        return Statement(node, "", tuple(arms))
    loop = Loop(text_of(node), normal_expression(arms[0].span.text), arms[0].condition or ())
    return Statement(node, "", tuple(arms), loop)
