"""What follows from an agent's attributes, for a live declaration and for a plan's copy alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

from intentlang_ls.syntax.tree import Token

T_co = TypeVar("T_co", covariant=True)


class HasValue(Protocol[T_co]):
    """An attribute, with whatever its holder knows of where it was written."""

    @property
    def value(self) -> T_co: ...


def normal_expression(text: str) -> str:
    """Returns a condition or a collection with single spaces, which is how a scenario names it."""
    return " ".join(text.split())


class Loop(NamedTuple):
    """The head of a `for each`."""

    variable: str
    # The text of `tokens`, with single spaces.
    collection: str
    tokens: tuple[Token, ...]


class ScriptStatement(Protocol):
    """A statement of `on input`: "use", "delegate", "respond", "if" or "for"."""

    @property
    def kind(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def loop(self) -> Loop | None: ...

    @property
    def bodies(self) -> Sequence[Sequence[Self]]: ...


StatementT = TypeVar("StatementT", bound=ScriptStatement)


def walk_script(statements: Iterable[StatementT], kind: str) -> Iterator[StatementT]:
    """Yields the statements of one kind, in every branch."""
    for statement in statements:
        if statement.kind == kind:
            yield statement
        for body in statement.bodies:
            yield from walk_script(body, kind)


class AgentOutline(NamedTuple):
    """Whom and what an agent calls, and what it does on failure. Most edits leave it as it is."""

    retries: int
    falls_back_to: str
    hand_overs: tuple[str, ...]
    skills: tuple[str, ...]

    @property
    def successors(self) -> tuple[str, ...]:
        return (*self.hand_overs, self.falls_back_to) if self.falls_back_to else self.hand_overs


class AgentBehaviour:
    """The base of both kinds of agent, which hold these attributes as their fields."""

    __slots__ = ()

    name: str
    on_error: HasValue[str]
    max_retries: HasValue[int]
    fallback: HasValue[str]
    # None where a runtime applies none.
    timeout: HasValue[int] | None
    token_budget: HasValue[int]
    regenerations: HasValue[int] | None
    skills: Sequence[HasValue[str]]
    delegates: Sequence[HasValue[str]]
    script: Sequence[ScriptStatement] | None

    @property
    def retries(self) -> int:
        """How many retries are in effect."""
        return max(self.max_retries.value, 0) if self.on_error.value == "retry" else 0

    @property
    def most_regenerations(self) -> int:
        """How often an attempt may write its answer again. A router or a block writes none."""
        writes_answer = self.script is None and not self.delegates
        return max(self.regenerations.value, 0) if self.regenerations and writes_answer else 0

    @property
    def falls_back_to(self) -> str:
        """The fallback that is in effect, or else the empty string."""
        return self.fallback.value if self.on_error.value == "fallback" else ""

    @property
    def is_router(self) -> bool:
        """Whether it hands over by `delegate` rules. An `on input` block runs instead of those."""
        return self.script is None and bool(self.delegates)

    @property
    def hand_overs(self) -> list[str]:
        """The agents that an attempt may hand over to."""
        if self.script is None:
            return [rule.value for rule in self.delegates]
        return [each.name for each in walk_script(self.script, "delegate")]

    @property
    def successors(self) -> list[str]:
        """The agents that a request may pass to from this one."""
        return [*self.hand_overs, self.falls_back_to] if self.falls_back_to else self.hand_overs

    @property
    def loops(self) -> list[Loop]:
        return [each.loop for each in walk_script(self.script or (), "for") if each.loop]

    @property
    def called_skills(self) -> list[str]:
        """The skills that an attempt may call, once for each place that calls one."""
        if self.script is not None:
            return [each.name for each in walk_script(self.script, "use")]
        return [] if self.delegates else [skill.value for skill in self.skills]
