"""Defines what a rule is, and what it finds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import Literal, NamedTuple

from intentlang_ls.model.agent import Agent
from intentlang_ls.model.attribute import Attribute
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, SourceFile, Span
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.syntax.tree import Chunk, Node


class Level(StrEnum):
    """Tells how serious a rule's findings are, or that the rule is off."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    OFF = "off"


class Scope(Enum):
    """Tells under which values of the `runtime` setting a rule applies. Each value says so."""

    EVERYWHERE = ""
    AGENTSPEC = 'Only with `runtime = "agentspec"`.'
    # The rule is about retries and fallbacks, which AgentSpec's server does not have.
    ELSEWHERE = 'Not with `runtime = "agentspec"`.'
    UNNAMED = "Only where the settings name no `runtime`."

    def includes(self, runtime: RuntimeName | None) -> bool:
        if self is Scope.EVERYWHERE:
            return True
        if self is Scope.UNNAMED:
            return runtime is None
        return (runtime is RuntimeName.AGENTSPEC) == (self is Scope.AGENTSPEC)


class Edit(NamedTuple):
    """Replaces a span with `text`. An empty span makes it an insertion."""

    span: Span
    text: str


class Fix(NamedTuple):
    """Edits that clear a finding. Their text ends lines with LF.

    It is `safe` where the author can have meant nothing else.
    """

    title: str
    edits: list[Edit]
    safe: bool = False
    # The fix also takes the byte-order mark off the file of its first edit.
    removes_bom: bool = False
    # The fix can do harm that its title names. An editor lists it, and only the user may pick it.
    is_listed_only: bool = False

    def with_caveat(self, caveat: str) -> "Fix":
        """Returns the fix marked with the harm that it can do, if `caveat` names any."""
        if not caveat:
            return self
        return self._replace(title=f"{self.title} ({caveat})", safe=False, is_listed_only=True)


class Related(NamedTuple):
    """Another span that helps to explain a finding."""

    span: Span
    message: str


class Finding(NamedTuple):
    """One breach of a rule.

    It outlives edits elsewhere in its file, so its words hold no line number.
    """

    span: Span
    message: str
    help: str = ""
    related: tuple[Related, ...] = ()
    # This returns the fixes, best first. It is called only when somebody wants them.
    fixes: Callable[[], Iterable[Fix]] = tuple
    # An editor offers the fixes on this span's line too, since the user would look for them there.
    also_fixed_at: Span | None = None
    # This takes the place of the rule's default level, for a case that is more serious.
    level: Level | None = None
    # A file's findings of one rule with the same cause, such as a model, are shown as one.
    cause: str = ""

    @property
    def text(self) -> str:
        return f"{self.message}. {self.help}".rstrip()


DeclarationCheck = Callable[[Program, Declaration], Iterable[Finding]]
FileCheck = Callable[[Program, SourceFile], Iterable[Finding]]
ChunkCheck = Callable[[SourceFile, Chunk], Iterable[Finding]]
Suspects = Callable[[Program], Iterable[Declaration]]
AttributeCheck = Callable[[Program, Declaration, Node, Attribute], Iterable[Finding]]
AttributeFilter = Callable[[Attribute], object]
AgentCheck = Callable[[Program, Agent], Finding | None]


class StrategyCheck(NamedTuple):
    """Looks at one agent, in the base program and under each environment."""

    rule: "Rule"
    run: AgentCheck
    # Whether it also reads the agent's fallback, and so must run in that one's environments too.
    with_fallback: bool


@dataclass(frozen=True, eq=False)
class SuspectCheck:
    """Looks only at the declarations that a search of the program's indexes points to."""

    rule: "Rule"
    suspects: Suspects
    run: DeclarationCheck


@dataclass(eq=False)
class Rule:
    """One rule: its checks, default level, properties and documentation.

    `finds` and `consequence` say what it reports and what goes wrong in production. `bad` and
    `good` are example programs, which the tests run.
    """

    name: str
    level: Level
    finds: str
    consequence: str
    bad: str
    good: str
    # What its fixes do, and whether any of them is safe.
    fixes: str = ""
    has_safe_fixes: bool = False
    tag: Literal["faded", "deprecated"] | None = None
    # Whether a file that imports this one can clear a finding, for example by declaring a name.
    # An editor must then find the file's importers before it shows the finding.
    depends_on_importers: bool = False
    # Whether a program that breaks the rule may fail to deploy. That is so for every error of
    # the language, and for none of one runtime.
    stops_deployment: bool = False
    scope: Scope = Scope.EVERYWHERE
    # This replaces the help and the fixes on AgentSpec, where they would add what it ignores.
    help_on_agentspec: str = ""
    declaration_checks: list[tuple[tuple[str, ...], DeclarationCheck]] = field(default_factory=list)
    attribute_checks: list[tuple[AttributeFilter, AttributeCheck]] = field(default_factory=list)
    strategy_checks: list[StrategyCheck] = field(default_factory=list)
    file_checks: list[FileCheck] = field(default_factory=list)
    chunk_checks: list[ChunkCheck] = field(default_factory=list)
    suspect_checks: list[SuspectCheck] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.level is Level.ERROR and self.scope is Scope.EVERYWHERE:
            self.stops_deployment = True

    def checks(self, *kinds: str) -> Callable[[DeclarationCheck], DeclarationCheck]:
        """Registers a check of declarations of these kinds, or of all.

        It runs again only when its declaration changes, or something that it asked the program.
        """

        def register(check: DeclarationCheck) -> DeclarationCheck:
            self.declaration_checks.append((kinds, check))
            return check

        return register

    def checks_attributes(
        self, wanted: AttributeFilter
    ) -> Callable[[AttributeCheck], AttributeCheck]:
        """Registers a check of each node in effect whose row of the schema is `wanted`."""

        def register(check: AttributeCheck) -> AttributeCheck:
            self.attribute_checks.append((wanted, check))
            return check

        return register

    def checks_strategy(self, *, with_fallback: bool = False) -> Callable[[AgentCheck], AgentCheck]:
        """Registers a check of one agent's strategy, which is skipped if `on_error` is invalid.

        A check `with_fallback` compares the agent with its fallback, and is skipped without one.
        """

        def register(check: AgentCheck) -> AgentCheck:
            self.strategy_checks.append(StrategyCheck(self, check, with_fallback))
            return check

        return register

    def checks_among(self, suspects: Suspects) -> Callable[[DeclarationCheck], DeclarationCheck]:
        """Registers a check that depends on the whole program, and so is not shared by a library.

        `suspects` runs after every edit while the rule applies, and so must not walk the program.
        The check of each runs again only when something that it asked changes.
        """

        def register(check: DeclarationCheck) -> DeclarationCheck:
            self.suspect_checks.append(SuspectCheck(self, suspects, check))
            return check

        return register

    def checks_chunk(self, check: ChunkCheck) -> ChunkCheck:
        """Registers a check of each chunk with a syntax error or a bare CR, by its text alone."""
        self.chunk_checks.append(check)
        return check

    def checks_file(self, check: FileCheck) -> FileCheck:
        """Registers a check that runs after every edit, and so must not walk the whole file.

        It runs in only one of the file's programs, so only its fixes may depend on which.
        """
        self.file_checks.append(check)
        return check
