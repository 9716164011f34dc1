"""Checks the names in a scenario against the program."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache

from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import Mistake, Origin
from intentlang_ls.common.config.value_types import Mention
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import quoted, with_article
from intentlang_ls.model.agent import PROVIDERS, model_id
from intentlang_ls.model.behaviour import normal_expression, walk_script
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Span
from intentlang_ls.scenario.scenario import Scenario

# Several spellings of these kinds of name mean the same.
_NORMAL_FORMS: dict[str, Callable[[str], str]] = {
    "model": model_id,
    "condition": normal_expression,
    "collection": normal_expression,
}
# The statement of `on input` that holds each kind of expression.
EXPRESSION_KINDS = {"condition": "if", "collection": "for"}
# Once an agent has another name, many scenarios need the same hint.
_hint = lru_cache(maxsize=32)(did_you_mean)


def unknown_names(program: Program, scenario: Scenario) -> Iterator[Mistake]:
    mentions = TableOf(type(scenario)).mentions(scenario.origin)
    yield from unknown_mentions(program, scenario.origin, mentions, scenario.environment)
    yield from wrong_routes(program, scenario.origin, scenario.route)


def unknown_mentions(
    program: Program, scenario: Origin, mentions: Iterable[Mention], environment: str
) -> Iterator[Mistake]:
    """Checks the names of a scenario, which may have other mistakes."""

    @cache
    def known(kind: str) -> Collection[str]:
        return known_names(program, kind, environment)

    for mention in mentions:
        names = known(mention.kind)
        if is_among(mention.kind, mention.name, names):
            continue
        hint = _hint(mention.name, frozenset(names))
        yield _wrong_kind(program, scenario, mention) or mention.origin.mistake(
            f"names no {mention.kind}: {quoted(mention.name)}. {hint}"
        )


def is_among(kind: str, name: str, names: Collection[str]) -> bool:
    normal = _NORMAL_FORMS.get(kind)
    return name in names or bool(normal and normal(name) in map(normal, names))


def known_names(program: Program, kind: str, environment: str = "") -> Collection[str]:
    """Returns what a scenario may name as something of this kind."""
    if kind == "provider":
        return PROVIDERS
    if kind == "model":
        return {
            model
            for declaration in program.all("agent")
            for overlay in (None, program.resolve("environment", environment))
            for model in program.agent_of(declaration, overlay).models.value
        }
    if kind in EXPRESSION_KINDS:
        return {normal_expression(span.text) for span in expression_spans(program, kind)}
    return program.names(kind)


def expression_spans(program: Program, kind: str) -> list[Span]:
    return [
        arm.span
        for declaration in program.all("agent")
        for statement in walk_script(
            program.agent_of(declaration).script or (), EXPRESSION_KINDS[kind]
        )
        for arm in statement.arms
        if arm.condition is not None
    ]


def _wrong_kind(program: Program, scenario: Origin, mention: Mention) -> Mistake | None:
    """Finds a pipeline that is given as `agent`, or the reverse."""
    other = {"agent": "pipeline", "pipeline": "agent"}.get(mention.kind)
    is_subject = mention.origin.path == scenario.child(mention.kind).path
    if other and is_subject and program.declares(other, mention.name):
        spelling = scenario.child(other).spelling
        return mention.origin.mistake(f"names {with_article(other)}; use {spelling}")
    return None


def wrong_routes(program: Program, scenario: Origin, route: Mapping[str, str]) -> Iterator[Mistake]:
    for router, delegate in route.items():
        agent, origin = program.agent(router), scenario.child("route").child(router)
        if agent is None or not program.declares("agent", delegate):
            continue  # It has been reported as an unknown name.
        if not agent.is_router:
            yield origin.mistake(
                f"cannot steer {quoted(router)}, which does not hand over by `delegate` rules"
            )
        elif delegate not in agent.hand_overs:
            hint = did_you_mean(delegate, agent.hand_overs)
            yield origin.mistake(
                f"names no delegate of {quoted(router)}: {quoted(delegate)}. {hint}"
            )
