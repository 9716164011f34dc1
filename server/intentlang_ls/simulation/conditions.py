"""The conditions of `on input`, as far as the scenario's input decides them."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from intentlang_ls.syntax.tree import FLOAT, INT, STRING, WORD, Token

_DEEPEST = 50
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "in": lambda item, whole: item in whole,
    "matches": lambda text, pattern: NotImplemented,
}


class _UnreadableError(Exception):
    pass


def evaluate(tokens: Sequence[Token], request: str) -> bool | None:
    """Returns whether a condition holds, or None where the input alone does not decide it."""
    reader = _Evaluator(tokens, request)
    try:
        value = reader.either()
    except _UnreadableError:
        return None
    return value if isinstance(value, bool) and reader.is_done else None


class _Evaluator:
    """Evaluates a condition while it parses. None stands for a value that a dry run cannot know."""

    def __init__(self, tokens: Sequence[Token], request: str) -> None:
        self._pending = [token for token in reversed(tokens) if token.text.strip()]
        self._constants = {"input": request, "true": True, "false": False}
        self._depth = 0

    @property
    def is_done(self) -> bool:
        return not self._pending

    def _take(self, *texts: str) -> str:
        return self._pending.pop().text if self._pending and self._pending[-1].text in texts else ""

    def either(self) -> Any:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _UnreadableError
        value = self._joined("or", lambda: self._joined("and", self._negation))
        self._depth -= 1
        return value

    def _joined(self, word: str, operand: Callable[[], Any]) -> Any:
        values = [operand()]
        while self._take(word):
            values.append(operand())
        if len(values) == 1:
            return values[0]
        decisive = word == "or"
        if any(value is decisive for value in values):
            return decisive
        return not decisive if all(isinstance(value, bool) for value in values) else None

    def _negation(self) -> Any:
        negations = 0
        while self._take("not"):
            negations += 1
        value = self._comparison()
        if not negations:
            return value
        return value != negations % 2 if isinstance(value, bool) else None

    def _comparison(self) -> Any:
        left = self._operand()
        negated = bool(self._take("not"))
        if not (word := self._take(*_COMPARISONS)):
            return None if negated else left
        right = self._operand()
        try:
            holds = None if left is None or right is None else _COMPARISONS[word](left, right)
        except TypeError:
            return None
        return holds != negated if isinstance(holds, bool) else None

    def _operand(self) -> Any:
        value = self._atom()
        while mark := self._take(".", "["):
            _ = self._atom() if mark == "." else self._items("]")
            value = None
        return value

    def _atom(self) -> Any:
        if not self._pending:
            raise _UnreadableError
        token = self._pending.pop()
        if token.kind == STRING:
            return token.value
        if token.kind in (INT, FLOAT):
            return float(token.text)
        if token.text in ("(", "["):
            items = self._items(")" if token.text == "(" else "]")
            if token.text == "(":
                return items[0] if len(items) == 1 else None
            return None if None in items else items
        if token.kind != WORD:
            raise _UnreadableError
        if not self._take("("):
            return self._constants.get(token.text)
        match token.text, self._items(")"):
            case "len", [str(sized) | list(sized)]:
                return len(sized)
        return None

    def _items(self, closing: str) -> list[Any]:
        items = []
        while not self._take(closing):
            items.append(self.either())
            self._take(",")
        return items
