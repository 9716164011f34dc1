"""The conditions and collections of `on input`, as far as the scenario's input decides them."""

import json
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.simulation.expression_functions import Function, call, call_length
from intentlang_ls.syntax.tree import FLOAT, INT, STRING, WORD, Token

# `input` and the variables of loops. None stands for a value that a dry run cannot know.
Variables = Mapping[str, Any]

_DEEPEST = 50
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": lambda left, right: _equal(left, right),
    "!=": lambda left, right: not _equal(left, right),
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


def evaluate(tokens: Sequence[Token], request: str, items: Variables) -> bool | None:
    """Returns whether a condition holds, or None where the input and the items do not decide it.

    Outside a loop it knows only `len`, since stored scenarios pin the branches that this gives.
    """
    value = _value_of(tokens, {"input": request, **items}, call if items else call_length)
    return value if isinstance(value, bool) else None


def items_of(tokens: Sequence[Token], variables: Variables) -> list[Any] | None:
    """Returns the items of a collection, or None where not even their number is known."""
    value = _value_of(tokens, variables, call)
    return value if isinstance(value, list) else None


def _value_of(tokens: Sequence[Token], variables: Variables, function: Function) -> Any:
    reader = _Evaluator(tokens, variables, function)
    try:
        value = reader.either()
    except _UnreadableError:
        return None
    return value if reader.is_done else None


def _equal(left: Any, right: Any) -> bool:
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _is_known(value: Any) -> bool:
    return value is not None and not (isinstance(value, list) and None in value)


def _text_of(literal: Token) -> str | None:
    """Returns a string as AgentSpec's evaluator sees it, which reads its escapes a second time."""
    if "\\" not in literal.value:
        return literal.value
    try:
        return str(json.loads(f'"{literal.value}"'))
    except ValueError:
        return None


def _range(first: Any, last: Any) -> list[int] | None:
    is_known = type(first) is int and type(last) is int and last - first < 100 * MAX_ITEMS
    return list(range(first, last + 1)) if is_known else None


def _member(whole: Any, key: Any) -> Any:
    match whole, key:
        case dict(), str():
            return whole.get(key)
        case list(), int() if key < len(whole):
            return whole[key]
    return None


class _Evaluator:
    """Evaluates an expression while it parses. None is a value that a dry run cannot know."""

    def __init__(self, tokens: Sequence[Token], variables: Variables, function: Function) -> None:
        self._pending = [token for token in reversed(tokens) if token.text.strip()]
        self._constants = {**variables, "true": True, "false": False}
        self._function = function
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
        if not (_is_known(left) and _is_known(right)):
            return None
        try:
            holds = _COMPARISONS[word](left, right)
        except TypeError:
            return None
        return holds != negated if isinstance(holds, bool) else None

    def _operand(self) -> Any:
        value = self._atom()
        while mark := self._take(".", "["):
            if mark == "[":
                value = self._subscript(value)
            elif self._take("."):
                value = _range(value, self._atom())
            else:
                name = self._pending[-1].text if self._pending else ""
                self._atom()
                value = _member(value, name)
        return value

    def _subscript(self, whole: Any) -> Any:
        """Reads an index or a slice, after its opening bracket."""
        start = 0 if self._comes(":") else self.either()
        if not self._take(":"):
            self._expect("]")
            return _member(whole, start)
        is_list = isinstance(whole, list)
        end = (len(whole) if is_list else None) if self._comes("]") else self.either()
        self._expect("]")
        return whole[start:end] if is_list and type(start) is type(end) is int else None

    def _atom(self) -> Any:
        if not self._pending:
            raise _UnreadableError
        token = self._pending.pop()
        if token.kind == STRING:
            return _text_of(token)
        if token.kind in (INT, FLOAT):
            return int(token.text) if re.fullmatch(r"\d{1,18}", token.text) else float(token.text)
        if ends := re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", token.text):
            return _range(int(ends[1]), int(ends[2]))
        if token.text == "[":
            return self._items("]")
        if token.text == "(":
            items = self._items(")")
            return items[0] if len(items) == 1 else None
        if token.kind != WORD:
            raise _UnreadableError
        if not self._take("("):
            return self._constants.get(token.text)
        return self._function(token.text, self._items(")"))

    def _items(self, closing: str) -> list[Any]:
        items = []
        while not self._take(closing):
            items.append(self.either())
            if not self._comes(closing):
                self._expect(",")
        return items

    def _comes(self, text: str) -> bool:
        return bool(self._pending) and self._pending[-1].text == text

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise _UnreadableError
