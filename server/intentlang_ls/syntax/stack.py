"""Runs the LALR table. Each stack remembers its moves, so most tokens cost one lookup."""

from sys import intern

from intentlang_ls.syntax.table import KEYWORDS, REDUCTIONS, ROWS, START
from intentlang_ls.syntax.tree import END, WORD, Token

# A move holds the stack after a token, the kind that the token is read as, and the nodes that end
# before it: each one's kind, and the depth of its first symbol. It is a plain tuple because the
# builder's hot loop unpacks those fastest.
Move = tuple["Stack", str, tuple[tuple[str, int], ...]]
# A word that is spelt like a keyword has a symbol of its own, since it may be read as either.
WORD_SYMBOLS = {keyword: f"{WORD}{keyword}" for keyword in KEYWORDS}


class Stack:
    """The whole state of the parser, which never changes. Equal stacks are one object.

    A list leaves one symbol on the stack however long it is, so programs need only a few hundred.
    """

    __slots__ = ("_above", "below", "depth", "is_at_top_level", "moves", "state")

    def __init__(self, state: int, below: "Stack | None") -> None:
        self.state = state
        self.below = below or self
        self._above: dict[int, Stack] = {}
        self.depth: int = below.depth + 1 if below else 0
        # Whether the text may end here.
        self.is_at_top_level = END in ROWS[state]
        # The moves that were made from here, by the token's symbol.
        self.moves: dict[str, Move] = {}

    def move(self, token: Token) -> Move | None:
        """Returns the move for a token, or None where the grammar does not allow it."""
        symbol = WORD_SYMBOLS.get(token.text, WORD) if token.kind == WORD else token.kind
        if symbol not in self.moves and (move := self._find_move(token)):
            self.moves[symbol] = move
        return self.moves.get(symbol)

    def after(self, token: Token) -> "Stack | None":
        move = self.move(token)
        return move[0] if move else None

    def allows(self, kind: str) -> bool:
        return self.move(Token(kind, "", 0)) is not None

    def expected(self) -> list[str]:
        return sorted(kind for kind in ROWS[self.state] if kind != END and self.allows(kind))

    def _find_move(self, token: Token) -> Move | None:
        stack = self
        ended: list[tuple[str, int]] = []
        while True:
            row = ROWS[stack.state]
            kind = token.text if token.kind == WORD and token.text in row else token.kind
            action = row.get(kind)
            if action is None:
                return None
            if action >= 0:
                return stack.push(action), intern(kind), tuple(ended)
            size, gotos, node_kind = REDUCTIONS[~action]
            for _ in range(size):
                stack = stack.below
            stack = stack.push(gotos[stack.state])
            if node_kind:
                ended.append((node_kind, stack.depth))

    def push(self, state: int) -> "Stack":
        if state not in self._above:
            self._above[state] = Stack(state, self)
        return self._above[state]


EMPTY_STACK = Stack(START, None)
