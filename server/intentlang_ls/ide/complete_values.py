"""Finds the values and names that an attribute may take."""

from collections.abc import Collection, Iterator

from intentlang_ls.common.graphs import reachable
from intentlang_ls.ide.completion_context import CompletionContext
from intentlang_ls.model.agent import model_id, provider_of
from intentlang_ls.model.attribute import Attribute, ValueKind, text_of
from intentlang_ls.model.known_models import PROVIDER_PREFIXES, STARTER_MODELS, project_models
from intentlang_ls.model.pipeline import dependencies, read_steps
from intentlang_ls.model.program import Program
from intentlang_ls.model.schema import PRIMITIVE_TYPES
from intentlang_ls.syntax.tree import STRING

# With more names than this, only those that start with what was typed are offered.
MOST_NAMES = 100


def has_values(row: Attribute) -> bool:
    """Tells whether completion has something to offer as this attribute's value."""
    is_listed = row.choices or row.refers or row.value is ValueKind.BOOL
    return bool(is_listed) or row.spelling in ("model", "models", "tool mcp", "import")


def is_prefix(row: Attribute, value: str) -> bool:
    """Tells whether a value is only the start of one: a provider, or the server of a tool."""
    return row.spelling in ("model", "models", "tool mcp") and value.endswith("/")


def values_of(program: Program, context: CompletionContext, row: Attribute) -> list[str]:
    if row.choices or row.value is ValueKind.BOOL:
        return list(row.choices or ("true", "false"))
    if row.spelling in ("model", "models"):
        return _models(program, context)
    if row.spelling == "tool mcp":
        return [f"{name}/" for name in _names(program, "server", context.typed, ())]
    if row.refers == "step":
        return _possible_dependencies(context)
    if not row.refers:
        return []
    found = _names(program, row.refers, context.typed, _excluded(program, context, row))
    return [*PRIMITIVE_TYPES, *found] if row.refers == "type" else found


def _models(program: Program, context: CompletionContext) -> list[str]:
    """Returns the project's models and the providers' prefixes, or the models after a prefix."""
    listed = (token.value for token in context.before if token.kind == STRING)
    taken = set(map(model_id, listed if context.block == "agent" else ()))
    models = [each for each in project_models(program) if each != context.replaced.text]
    provider, slash, _ = context.typed.partition("/")
    prefix = provider + slash
    if prefix in PROVIDER_PREFIXES:
        own = (
            model_id(each) for each in (*models, *STARTER_MODELS) if provider_of(each) == provider
        )
        models = [prefix + each.removeprefix(prefix) for each in own]
    models = [each for each in models if model_id(each) not in taken][:MOST_NAMES]
    # A policy names whole models.
    is_whole = prefix in PROVIDER_PREFIXES or context.block == "policy"
    return models if is_whole else [*models, *PROVIDER_PREFIXES]


def _names(program: Program, kind: str, typed: str, excluded: Collection[str]) -> list[str]:
    names = program.names(kind)
    if len(names) > MOST_NAMES:
        names = program.names_starting_with(kind, typed, MOST_NAMES + len(excluded))
    return sorted(name for name in names if name not in excluded)[:MOST_NAMES]


def _excluded(program: Program, context: CompletionContext, row: Attribute) -> set[str]:
    """Returns the names that would close a cycle here, or that are listed already."""
    owner = context.owner
    if owner and row.spelling.startswith(("fallback", "delegate")):
        is_overlay = owner.kind == "environment"
        name = text_of(context.blocks[-1].node) if is_overlay else owner.name
        return set(reachable([name], lambda each: _predecessors(program, each)))
    if owner and row.spelling in ("uses skill", "uses guardrail"):
        others = (each for each in owner.node.all(row.refers) if each.end < context.replaced.start)
        return set(map(text_of, others))
    return {token.value for token in context.before[1:]} if row.value is ValueKind.LIST else set()


def _predecessors(program: Program, name: str) -> Iterator[str]:
    """Yields the agents with an edge to this one, in the base program or in any environment."""
    candidates = {each.name for each in program.referrers("agent", name, by="agent")}
    for environment in program.referrers("agent", name, by="environment"):
        overlays = program.overlays(environment).items()
        candidates.update(agent for agent, nodes in overlays if name in map(text_of, nodes))
    for candidate in candidates:
        variants = (
            program.agent(candidate, e) for e in (None, *program.environments_of(candidate))
        )
        if any(edge.target == name for agent in variants if agent for edge in agent.edges):
            yield candidate


def _possible_dependencies(context: CompletionContext) -> list[str]:
    steps = read_steps(context.owner) if context.owner else {}
    dependants: dict[str, list[str]] = {}
    for name, needs in dependencies(steps).items():
        for need in needs:
            dependants.setdefault(need, []).append(name)
    own = text_of(context.blocks[-1].node)
    excluded = {*reachable([own], lambda name: dependants.get(name, ()))}
    excluded.update(token.value for token in context.before[1:])
    return [name for name in steps if name not in excluded]
