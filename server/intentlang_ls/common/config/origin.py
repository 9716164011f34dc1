"""Where a value was written, so that a mistake can be reported in the user's own terms."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import code

# The keys and list indexes that lead from the top of an input to one value.
KeyPath = tuple[str | int, ...]


def dotted(path: KeyPath) -> str:
    return ".".join(key for key in path if isinstance(key, str))


class Input:
    """One set of values as a user gave it. Subclasses know how files and flags spell a key."""

    def __init__(self, values: Mapping[str, object], name: str = "") -> None:
        self.values = values
        self.name = name

    @property
    def top(self) -> "Origin":
        return Origin(self, (), self.values)

    def line(self, path: KeyPath) -> int | None:
        """Returns the line, from 1, of a value or else of the table that lacks it."""
        return None

    def place(self, path: KeyPath) -> str:
        """Returns what a message about this value starts with."""
        line = self.line(path)
        return self.name if line is None else f"{self.name}:{line}"

    def spelling(self, path: KeyPath) -> str:
        return code(dotted(path))

    def where_it_belongs(self, path: KeyPath) -> str:
        """Returns advice for an unknown key that another table has, or else an empty string."""
        return ""


@dataclass(frozen=True)
class Origin:
    """A place in an input. `value` is what stands there, or None where nothing does."""

    input: Input
    path: KeyPath
    value: object

    def child(self, key: str | int) -> "Origin":
        value = None
        if isinstance(self.value, dict):
            value = self.value.get(key)
        elif isinstance(self.value, list) and isinstance(key, int) and key < len(self.value):
            value = self.value[key]
        return Origin(self.input, (*self.path, key), value)

    def entries(self) -> Iterator[tuple[str, "Origin"]]:
        """Yields a table's keys in written order. JSON has null where TOML leaves a key out."""
        if isinstance(self.value, dict):
            given = (key for key, value in self.value.items() if value is not None)
            yield from ((key, self.child(key)) for key in given)

    def items(self) -> list["Origin"]:
        count = len(self.value) if isinstance(self.value, list) else 0
        return [self.child(index) for index in range(count)]

    def has(self, key: str) -> bool:
        return self.child(key).value is not None

    @property
    def line(self) -> int | None:
        return self.input.line(self.path)

    @property
    def spelling(self) -> str:
        return self.input.spelling(self.path)

    def mistake(self, problem: str) -> "Mistake":
        """Returns a mistake here. `problem` continues a sentence whose subject is this key."""
        return Mistake(self, f"{self.spelling} {problem}")

    def error(self, problem: str) -> "InvalidInput":
        return InvalidInput([self.mistake(problem)])


# The origin of a value that code has made.
NOWHERE = Input({}).top


class Mistake(NamedTuple):
    """One thing that is wrong in an input."""

    origin: Origin
    message: str

    def __str__(self) -> str:
        place = self.origin.input.place(self.origin.path)
        return f"{place}: {self.message}" if place else self.message


class InvalidInput(UserError):
    """All the mistakes that were found in an input."""

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = sorted(mistakes, key=lambda each: each.origin.line or 0)
        super().__init__(*map(str, self.mistakes))

    def __reduce__(self) -> tuple[type[UserError], tuple[str, ...]]:
        """Pickles only the messages, which are all that another process needs."""
        return UserError, self.args


class Mistakes(list[Mistake]):
    """Gathers mistakes, so that the user learns of all of them at once."""

    @contextmanager
    def collected(self) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.extend(error.mistakes)

    def refuse(self) -> None:
        """Raises `InvalidInput` if there are any."""
        if self:
            raise InvalidInput(self)
