"""Agents as the rules and the simulator see them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from intentlang_ls.common.durations import parse_duration
from intentlang_ls.model.attribute import text_of
from intentlang_ls.model.behaviour import AgentBehaviour, AgentOutline, walk_script
from intentlang_ls.model.schema import BLOCKS
from intentlang_ls.model.script import Statement, read_script
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.syntax.tree import Node

T = TypeVar("T")
STRATEGIES = BLOCKS["agent"]["on_error"].choices
PROVIDERS = ("anthropic", "openai", "ollama")
_INT = re.compile(r"[+-]?[0-9]{1,19}")


@dataclass(slots=True)
class AttributeValue(Generic[T]):
    """A value with the attribute or override that sets it. A default has no node."""

    value: T
    owner: Declaration
    node: Node | None

    @property
    def span(self) -> Span:
        return self.owner.span(self.node) if self.node else self.owner.name_span

    @property
    def value_span(self) -> Span:
        values = self.node.values if self.node else ()
        return self.owner.span(values[-1]) if values else self.span


class AgentEdge(NamedTuple):
    """A way in which a request passes from an agent to `target`."""

    # "fallback", "delegate" for a rule, or "on input" for a statement.
    via: str
    target: str


@dataclass(slots=True, eq=False)
class Agent(AgentBehaviour):
    """An agent's declaration as it is in effect, in the base program or under an environment."""

    declaration: Declaration
    environment: Declaration | None
    name: str
    on_error: AttributeValue[str]
    max_retries: AttributeValue[int]
    fallback: AttributeValue[str]
    timeout: AttributeValue[int]
    max_turns: AttributeValue[int]
    token_budget: AttributeValue[int]
    strategy: AttributeValue[str]
    models: AttributeValue[tuple[str, ...]]
    # How often a rejected answer is regenerated; None where answers are not checked.
    regenerations: AttributeValue[int] | None
    skills: tuple[AttributeValue[str], ...]
    delegates: tuple[AttributeValue[str], ...]
    script: tuple[Statement, ...] | None
    _outline: AgentOutline | None = field(default=None, init=False, repr=False)

    @property
    def damaged(self) -> bool:
        return self.declaration.damaged or bool(self.environment and self.environment.damaged)

    @property
    def edges(self) -> tuple[AgentEdge, ...]:
        edges = [AgentEdge("fallback", name)] if (name := self.falls_back_to) else []
        if self.delegates:
            edges += (AgentEdge("delegate", rule.value) for rule in self.delegates)
        if self.script:
            edges += (AgentEdge("on input", s.name) for s in walk_script(self.script, "delegate"))
        return tuple(edges)

    @property
    def outline(self) -> AgentOutline:
        """Its outline. A router's skills are in it, since the router's model is offered them."""
        if self._outline is None:
            skills = [s.value for s in self.skills] if self.script is None else self.called_skills
            self._outline = AgentOutline(
                self.retries, self.falls_back_to, tuple(self.hand_overs), tuple(skills)
            )
        return self._outline

    def placed_edges(self) -> Iterator[tuple[AgentEdge, Span]]:
        """Yields each edge with the span that names its target."""
        spans = [self.fallback.value_span] if self.falls_back_to else []
        spans += (rule.value_span for rule in self.delegates)
        statements = walk_script(self.script or (), "delegate")
        spans += (self.declaration.span(each.node.values[0]) for each in statements)
        return zip(self.edges, spans, strict=True)


def _split_provider(model: str) -> tuple[str | None, str]:
    """Splits a model's name into the provider that its prefix names, if any, and the rest."""
    prefix, slash, rest = model.partition("/")
    return (prefix.lower(), rest) if slash and prefix.lower() in PROVIDERS else (None, model)


@lru_cache(maxsize=2**16)
def known_provider(model: str) -> str | None:
    """Returns the provider that a model's name tells, if it tells one."""
    if provider := _split_provider(model)[0]:
        return provider
    if model.lower().startswith(("gpt-", "o1", "o3", "o4")):
        return "openai"
    return "anthropic" if model.lower().startswith("claude") else None


def provider_of(model: str) -> str:
    return known_provider(model) or "anthropic"


@lru_cache(maxsize=2**16)
def bare_model(model: str) -> str:
    """Returns the name that a request to the model's provider carries."""
    return _split_provider(model)[1]


def is_provider_guessed(model: str) -> bool:
    """Whether the toolchain picks this model's provider by the deployment's environment."""
    return known_provider(model) is None


@lru_cache(maxsize=1024)
def model_id(model: str) -> str:
    """Returns the name that identifies a model: with a prefix only if that changes its provider."""
    provider, rest = _split_provider(model)
    is_redundant = provider == provider_of(rest) and _split_provider(rest)[0] is None
    return rest if provider is None or is_redundant else f"{provider}/{rest}"


def is_model_name(name: str) -> bool:
    return name.lower().startswith(("gpt-", "claude-", *(f"{each}/" for each in PROVIDERS)))


def is_backup_name(name: str) -> bool:
    return "backup" in name.lower() or "fallback" in name.lower()


def parse_int(text: str) -> int | None:
    return int(text) if _INT.fullmatch(text) else None


def _positive(parse: Callable[[str], int | None]) -> Callable[[str], int | None]:
    return lambda text: value if (value := parse(text)) and value > 0 else None


# A value that these cannot read counts as absent.
_READERS: dict[str, Callable[[str], Any]] = {
    "on_error": lambda text: text or None,
    "strategy": lambda text: text or None,
    "max_retries": parse_int,
    "fallback": str,
    "timeout": _positive(parse_duration),
    "max_turns": _positive(parse_int),
    "token_budget": _positive(parse_int),
}
_DEFAULTS = {key: read(BLOCKS["agent"][key].default) for key, read in _READERS.items()}
DEFAULT_TIMEOUT: int = _DEFAULTS["timeout"]


def read_agent(declaration: Declaration) -> Agent:
    last = {child.kind: child for child in declaration.node.children if not child.broken}
    models: AttributeValue[tuple[str, ...]]
    if model := text_of(last.get("model")):
        models = AttributeValue((model,), declaration, last["model"])
    else:
        listed = last.get("models")
        names = tuple(token.value for token in listed.values) if listed else ()
        models = AttributeValue(names, declaration, listed)
    return Agent(
        declaration=declaration,
        environment=None,
        name=declaration.name,
        on_error=_setting(declaration, last, "on_error"),
        max_retries=_setting(declaration, last, "max_retries"),
        fallback=_setting(declaration, last, "fallback"),
        timeout=_setting(declaration, last, "timeout"),
        max_turns=_setting(declaration, last, "max_turns"),
        token_budget=_setting(declaration, last, "token_budget"),
        strategy=_setting(declaration, last, "strategy"),
        models=models,
        regenerations=_regenerations(declaration, last["validate"]) if "validate" in last else None,
        skills=_repeated(declaration, "skill") if "skill" in last else (),
        delegates=_repeated(declaration, "delegate") if "delegate" in last else (),
        script=read_script(declaration, last["on_input"]) if "on_input" in last else None,
    )


def _setting(declaration: Declaration, last: dict[str, Node], key: str) -> AttributeValue[Any]:
    node = last.get(key)
    value = _READERS[key](text_of(node)) if node else None
    return AttributeValue(_DEFAULTS[key] if value is None else value, declaration, node)


def _repeated(declaration: Declaration, kind: str) -> tuple[AttributeValue[str], ...]:
    return tuple([AttributeValue(text_of(n), declaration, n) for n in declaration.node.all(kind)])


def _regenerations(declaration: Declaration, validate: Node) -> AttributeValue[int] | None:
    default = int(BLOCKS["rule"]["max_retries"].default)
    limits = [
        AttributeValue(
            max(int(text_of(rule.last("max_retries")) or 0), 0) or default, declaration, rule
        )
        for rule in validate.all("rule")
        if text_of(rule) == "error"
    ]
    return max(limits, key=lambda limit: limit.value, default=None)


def apply_overrides(agent: Agent, environment: Declaration, overrides: list[Node]) -> Agent:
    changes: dict[str, Any] = {}
    for node in overrides:
        key, text = node.values[0].text, text_of(node)
        if key in ("model", "models") and text:
            changes["models"] = AttributeValue((text,), environment, node)
        elif key in _READERS:
            value = _READERS[key](text) if text else _DEFAULTS[key]
            if value is not None:
                changes[key] = AttributeValue(value, environment, node)
    return replace(agent, environment=environment, **changes)
