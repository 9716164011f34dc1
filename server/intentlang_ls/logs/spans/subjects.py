"""Tells what a span is about: its role, and the agent, model or skill that it names."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.logs.spans import langfuse, phoenix
from intentlang_ls.logs.spans.model import ChainedModel, SpanRecord, SpanRole
from intentlang_ls.logs.usage import decoded
from intentlang_ls.logs.values import as_text

_OPERATION = "gen_ai.operation.name"
_AGENT = "gen_ai.agent.name", "agent.name"
_SKILL = "gen_ai.tool.name", "ai.toolCall.name"
_PROVIDER = "gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system"
_ASKED_MODEL = "gen_ai.request.model", "llm.request.model_name"
_ANSWERING_MODEL = "gen_ai.response.model"
_ANY_MODEL = _ANSWERING_MODEL, "llm.model_name", "embedding.model_name", langfuse.MODEL
# OpenInference keeps the request's parameters as JSON, and only there is a failed call's model.
_PARAMETERS = "llm.invocation_parameters", "embedding.invocation_parameters"
# The kinds of OpenInference and of Langfuse.
_KIND = phoenix.KIND, langfuse.TYPE
_TOOL_NAME = "tool.name"
# Pydantic AI puts this on an agent's span.
_AGENTS_MODEL = "model_name"
_NAMING_KEYS = frozenset(
    (_OPERATION, _TOOL_NAME, _AGENTS_MODEL, *_AGENT, *_SKILL, *_PROVIDER, *_KIND)
).union(_ASKED_MODEL, _ANY_MODEL, _PARAMETERS)

_ROLE_BY_OPERATION = {
    "execute_tool": SpanRole.TOOL_CALL,
    "invoke_agent": SpanRole.AGENT,
    "create_agent": SpanRole.OTHER,
    "invoke_workflow": SpanRole.OTHER,
}
_MODEL_OPERATIONS = "chat", "text_completion", "generate_content", "embeddings"
_ROLE_BY_KIND = {
    "llm": SpanRole.MODEL_CALL,
    "generation": SpanRole.MODEL_CALL,
    "embedding": SpanRole.MODEL_CALL,
    "tool": SpanRole.TOOL_CALL,
    "agent": SpanRole.AGENT,
}
# Pydantic AI names a `FallbackModel` by this and the models that it tries, and its provider alike.
_CHAIN_PREFIX = "fallback:"
# These frameworks give their own name as the provider's.
_FRAMEWORKS = "langchain", "strands-agents", "crewai", "gcp.vertex.agent"
# Vercel's AI SDK adds the API to the provider's name, as in `openai.chat`.
_API_SUFFIX = re.compile(r"\.(?:chat|responses|messages|completion|embedding)$")

_Names = tuple[tuple[str, str], ...]


class Subject(NamedTuple):
    """What a span is about."""

    role: SpanRole
    agent: str | None
    model: str | None
    provider: str | None
    skill: str | None
    fallback_chain: tuple[ChainedModel, ...]


def naming_keys(keys: Iterable[str]) -> tuple[str, ...]:
    """Returns those of a span's keys that bear on its subject."""
    return tuple(key for key in keys if key in _NAMING_KEYS)


def subject_of(span: SpanRecord, keys: tuple[str, ...], chosen: JsonObject | None) -> Subject:
    """Returns a span's subject, from the attributes that `naming_keys` picked.

    `chosen` has the values that `--field` found, which come first.
    """
    attributes = span.attributes
    texts = tuple([text if type(text := attributes[key]) is str else None for key in keys])
    return _subject(span.name, keys, texts, _chosen_names(chosen) if chosen else ())


def _chosen_names(chosen: JsonObject) -> _Names:
    return tuple((key, x) for key, x in chosen.items() if key in Subject._fields and type(x) is str)


# A log repeats a few subjects many times.
@lru_cache(maxsize=512)
def _subject(
    name: str | None, keys: tuple[str, ...], texts: tuple[str | None, ...], chosen_names: _Names
) -> Subject:
    attributes = {key: text for key, text in zip(keys, texts, strict=True) if text is not None}
    chosen = dict(chosen_names)
    role, named = _stated_role(name, attributes)
    agent = chosen.get("agent") or _first(attributes, _AGENT)
    skill = chosen.get("skill") or _first(attributes, _SKILL)
    if role is SpanRole.TOOL_CALL:
        return Subject(role, agent, None, None, skill or named, ())
    if role is SpanRole.AGENT:
        agent = agent or named
    model = chosen.get("model") or _model(attributes)
    provider = chosen.get("provider") or _provider(attributes)
    role = role or _implied_role(model, skill, attributes)
    chain = _chain(model or attributes.get(_AGENTS_MODEL), provider)
    if chain and model:
        model, provider = attributes.get(_ANSWERING_MODEL) or None, None
    return Subject(role, agent, model, provider, skill, chain)


def _first(attributes: JsonObject, keys: Iterable[str]) -> str | None:
    return next(filter(None, map(as_text, map(attributes.get, keys))), None)


def _stated_role(
    name: str | None, attributes: Mapping[str, str]
) -> tuple[SpanRole | None, str | None]:
    """Returns the role that a span says that it has, and the tool or agent in its name."""
    # The conventions name a span by its operation and its subject, as in "execute_tool search".
    operation, _, named = (name or "").partition(" ")
    if role := _ROLE_BY_OPERATION.get(attributes.get(_OPERATION) or operation):
        return role, named or None
    if kind := _first(attributes, _KIND):
        return _ROLE_BY_KIND.get(kind.lower()), attributes.get(_TOOL_NAME) or name
    return None, None


def _implied_role(model: str | None, skill: str | None, attributes: JsonObject) -> SpanRole:
    if skill:
        return SpanRole.TOOL_CALL
    # An agent's or a provider's name alone makes no call: spans of any kind may inherit those.
    is_model_call = model or attributes.get(_OPERATION) in _MODEL_OPERATIONS
    return SpanRole.MODEL_CALL if is_model_call else SpanRole.OTHER


def _model(attributes: JsonObject) -> str | None:
    if model := _first(attributes, _ASKED_MODEL):
        return model
    if parameters := _first(attributes, _PARAMETERS):
        model = _first(decoded(parameters), ["model", "model_name", "model_id"])
    return model or _first(attributes, _ANY_MODEL)


def _provider(attributes: Mapping[str, str]) -> str | None:
    names = filter(None, map(attributes.get, _PROVIDER))
    provider = next((each for each in names if each.lower() not in _FRAMEWORKS), None)
    return provider and _API_SUFFIX.sub("", provider)


def _chain(model: str | None, provider: str | None) -> tuple[ChainedModel, ...]:
    if not (model and model.startswith(_CHAIN_PREFIX)):
        return ()
    names = model.replace(_CHAIN_PREFIX, "").split(",")
    providers = (provider or "").replace(_CHAIN_PREFIX, "").split(",")
    pairs = zip_longest(names, providers)
    return tuple(ChainedModel(name, provider or None) for name, provider in pairs if name)
