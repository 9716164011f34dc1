"""What a dry run needs of a program, as frozen plain values with their locations.

No edit changes a plan, so a thread may run it while the user types. It can be pickled for another
process, and a runtime may make a changed copy of it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from intentlang_ls.common.graphs import reachable
from intentlang_ls.model.agent import is_provider_guessed
from intentlang_ls.model.agentspec import Client
from intentlang_ls.model.behaviour import AgentBehaviour, Loop, walk_script
from intentlang_ls.model.idempotence import Idempotence
from intentlang_ls.scenario.breaker_limits import BreakerLimits
from intentlang_ls.scenario.profile import Profile, Sdk
from intentlang_ls.scenario.scenario import Subject
from intentlang_ls.scenario.targets import Target, TargetKind, model_call_targets
from intentlang_ls.syntax.tree import Token

T = TypeVar("T")


class Location(NamedTuple):
    """A place in a file, counted from 1. `path` is None for a buffer that was never saved."""

    path: Path | None
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Located(Generic[T]):
    """An attribute's value and where it is written. A default is located at its agent's name."""

    value: T
    location: Location
    is_written: bool = True


class DepartureKind(Enum):
    """A way in which AgentSpec's server departs from the manual."""

    ENVIRONMENT = auto()
    # An agent's `on input`, where another agent or a pipeline asks it.
    BLOCK = auto()
    DELEGATE_RULES = auto()
    STRATEGY = auto()
    TOKEN_BUDGET = auto()
    PROVIDER = auto()
    MODEL_LIST = auto()
    VALIDATE = auto()
    RETRIES = auto()
    FALLBACK = auto()
    TIMEOUT = auto()
    TOOL_TIMEOUT = auto()
    COMMAND = auto()
    EXECUTION = auto()
    STEP_ORDER = auto()
    # The model answers in place of a `use skill` that has failed.
    SKILL_REPLACED = auto()
    # The model is told of the error of a skill that it asked for.
    SKILL_ERROR_READ = auto()
    CLIENT_RETRIES = auto()
    CUT_ANSWER = auto()


class Departure(NamedTuple):
    """A departure from the manual, at the attribute that is passed over."""

    kind: DepartureKind
    location: Location
    # The model, skill or step that it concerns.
    name: str = ""
    # The timeout that is not applied.
    timeout_ms: int = 0
    # The client that a model is sent to.
    client: Client | None = None
    # The error with which each call then fails, if any.
    refusal: str = ""


class Condition(NamedTuple):
    """The condition of an `if`. Its text has single spaces."""

    text: str
    tokens: tuple[Token, ...]


class BranchPlan(NamedTuple):
    """A branch of an `if` or the body of a `for`. An `else` and a `for` have no condition."""

    condition: Condition | None
    body: tuple["StatementPlan", ...]
    location: Location


class StatementPlan(NamedTuple):
    """A statement of `on input`. `name` is the skill or agent of a "use" or "delegate"."""

    kind: str
    name: str
    branches: tuple[BranchPlan, ...]
    location: Location
    loop: Loop | None = None

    @property
    def bodies(self) -> list[tuple["StatementPlan", ...]]:
        return [branch.body for branch in self.branches]


@dataclass(frozen=True, slots=True)
class AgentPlan(AgentBehaviour):
    """An agent under the scenario's environment. Times are in milliseconds."""

    name: str
    location: Location
    on_error: Located[str]
    max_retries: Located[int]
    fallback: Located[str]
    # None where the runtime applies none.
    timeout: Located[int] | None
    max_turns: Located[int]
    token_budget: Located[int]
    strategy: Located[str]
    models: Located[tuple[str, ...]]
    # How often a rejected answer is regenerated, or None where answers are not checked.
    regenerations: Located[int] | None
    skills: tuple[Located[str], ...]
    delegates: tuple[Located[str], ...]
    script: tuple[StatementPlan, ...] | None
    # In US dollars, or 0 where there is none.
    daily_budget: float = 0
    # Whether its models are written as `models [...]`, if only one.
    lists_models: bool = False
    # The agent without the environment's overrides, where it has some.
    base: "AgentPlan | None" = None
    # Whether the runtime calls its model although it has `on input`.
    converses_too: bool = False
    departures: tuple[Departure, ...] = ()

    def departure(self, *kinds: DepartureKind) -> Departure | None:
        return next((each for each in self.departures if each.kind in kinds), None)

    @property
    def stated_timeout(self) -> Located[int]:
        """The `timeout` that the program gives it, whether or not the runtime applies it."""
        if self.timeout:
            return self.timeout
        ignored = self.departure(DepartureKind.TIMEOUT)
        assert ignored
        return Located(ignored.timeout_ms, ignored.location)

    @property
    def called_models(self) -> tuple[str, ...]:
        """The models that it calls. By the manual, an agent with `on input` calls none."""
        return self.models.value if self.script is None or self.converses_too else ()

    @property
    def called_skills(self) -> list[str]:
        used = [each.name for each in walk_script(self.script, "use")] if self.script else []
        is_offered = not self.delegates and (self.script is None or self.converses_too)
        return [*used, *(skill.value for skill in self.skills)] if is_offered else used

    @property
    def model_aliases(self) -> list[Target]:
        """Its model as written, where that names no provider and the runtime has chosen one."""
        sent = self.departure(DepartureKind.PROVIDER) if self.called_models else None
        is_same = sent and not sent.refusal and is_provider_guessed(sent.name)
        return [Target(TargetKind.MODEL, sent.name)] if sent and is_same else []

    def targets(self) -> Iterator[Target]:
        """Yields the targets that can hit this agent's own work, apart from its compactions."""
        for model in self.called_models:
            yield from model_call_targets(self.name, model)
        yield from self.model_aliases
        yield from (Target(TargetKind.SKILL, skill) for skill in self.called_skills)
        if self.regenerations:
            yield Target(TargetKind.OUTPUT, self.name)


class StepPlan(NamedTuple):
    """A step of a pipeline."""

    name: str
    agent: str
    has_condition: bool
    location: Location
    # The names of the steps that it waits for.
    depends_on: tuple[str, ...]
    # Whether its agent gets the pipeline's request, and not its own `input` or another's output.
    gets_request: bool
    depends_on_location: Location | None = None
    departure: Departure | None = None


class PipelinePlan(NamedTuple):
    """A pipeline, as the layers in which its steps run."""

    name: str
    location: Location
    layers: tuple[tuple[StepPlan, ...], ...]

    @property
    def agents(self) -> list[str]:
        return [step.agent for layer in self.layers for step in layer]


class SkillFacts(NamedTuple):
    """What a runtime may need of a skill that an agent names, and by the manual never calls."""

    timeout: Located[int] | None
    idempotence: Idempotence
    # "tool_command" or "execution", where AgentSpec cannot run its tool.
    unusable_tool: Located[str] | None
    is_mcp: bool


class ProgramFacts(NamedTuple):
    """What a rewrite needs beyond the agents in reach."""

    client: Client | None
    # The models of all agents. They are left out where those in reach are all the client's own.
    models: tuple[str, ...]
    # Each skill that an agent in reach names.
    skills: Mapping[str, SkillFacts]


@dataclass(frozen=True)
class Plan:
    """Some subjects, with every agent and skill that a request to them can reach."""

    subjects: tuple[Subject, ...]
    agents: Mapping[str, AgentPlan]
    pipelines: Mapping[str, PipelinePlan]
    # For each skill that is called, its tool's own timeout if it has one.
    tool_timeouts: Mapping[str, Located[int] | None]
    breakers: BreakerLimits = field(default_factory=BreakerLimits)
    profile: Profile | None = None
    # For each skill that is called, whether it may run twice.
    idempotence: Mapping[str, Idempotence] = field(default_factory=dict)
    program: ProgramFacts = field(default_factory=lambda: ProgramFacts(None, (), {}))
    # The SDK of each provider that retries, or None where the runtime leaves that to the profile.
    sdks: Mapping[str, Sdk] | None = None
    skill_departures: Mapping[str, Departure] = field(default_factory=dict)

    def entry_agents(self, subject: Subject) -> list[str]:
        """Returns the agents that a request to this subject is sent to."""
        return self.pipelines[subject.name].agents if subject.kind == "pipeline" else [subject.name]

    def pruned(self) -> "Plan":
        """Returns a copy without the agents and skills that no subject leads to."""
        starts = [name for subject in self.subjects for name in self.entry_agents(subject)]
        reached = reachable(starts, lambda name: self.agents[name].successors)
        agents = {name: self.agents[name] for name in reached}
        skills = (skill for agent in agents.values() for skill in agent.called_skills)
        timeouts = {skill: self.tool_timeouts[skill] for skill in skills}
        return replace(self, agents=agents, tool_timeouts=timeouts)
