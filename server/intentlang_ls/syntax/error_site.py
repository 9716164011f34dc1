"""Describes the place of a syntax error, with the parser's state there."""

from typing import NamedTuple

from intentlang_ls.syntax.stack import Stack
from intentlang_ls.syntax.tree import NEWLINE, ParseError, Repair, Token


class ErrorSite(NamedTuple):
    """A token that the grammar does not allow, and what surrounds it."""

    text: str
    tokens: list[Token]
    # The index of the offending token in `tokens`.
    at: int
    stack: Stack
    # The tokens of the attribute or header so far.
    item: list[Token]
    # The first word of the enclosing block; empty at the top level.
    block: str

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    @property
    def in_expression(self) -> bool:
        return self.stack.allows("==")

    def error(self, message: str, advice: str, repair: Repair | None = None) -> ParseError:
        """Returns an error on this token or, at the end of a line, on the token before it."""
        token = self.token if self.token.kind != NEWLINE or not self.item else self.item[-1]
        return ParseError(token.start, token.end, message, advice, repair)

    def replacing(self, title: str, text: str, *, safe: bool) -> Repair:
        """Returns the repair that writes `text` in place of this token."""
        return Repair(title, self.token.start, self.token.end, text, safe)
