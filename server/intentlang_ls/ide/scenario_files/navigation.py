"""Finds what the word at the cursor names: a piece of the program, or a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.config.key_paths import type_at
from intentlang_ls.common.config.toml_layout import Part, PartKind
from intentlang_ls.common.config.value_types import FilePath, Mention
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.surroundings import Surroundings, environments
from intentlang_ls.model.agent import Agent, model_id, provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Span
from intentlang_ls.scenario.name_checks import EXPRESSION_KINDS, expression_spans, is_among


class Meaning(NamedTuple):
    """A name, with the first program that has it and the places there that give it."""

    mention: Mention
    program: Program
    spans: list[Span]
    # The agents that call it, if it is a model or a provider.
    callers: list[str]


def meaning_of(document: ScenarioDocument, around: Surroundings, word: Part) -> Meaning | None:
    place = word.path, word.kind is not PartKind.SCALAR
    mention = next((m for m in document.mentions() if (m.origin.path, m.is_key) == place), None)
    if mention is None:
        return None
    kind, name = mention.kind, mention.name
    for program in around.programs(document, word.path):
        callers = list(_callers(program, mention, environments(document, word.path, program)))
        if kind in EXPRESSION_KINDS:
            spans = [s for s in expression_spans(program, kind) if is_among(kind, name, [s.text])]
        elif declaration := program.resolve(kind, name):
            spans = [declaration.name_span]
        else:
            spans = list(dict.fromkeys(each.models.span for each in callers))
        if spans:
            return Meaning(mention, program, spans, list(dict.fromkeys(a.name for a in callers)))
    return None


def _callers(program: Program, mention: Mention, environments: list[str]) -> Iterator[Agent]:
    if mention.kind not in ("model", "provider"):
        return
    identify = model_id if mention.kind == "model" else provider_of
    wanted = model_id(mention.name) if mention.kind == "model" else mention.name
    for environment in environments:
        for declaration in program.all("agent"):
            agent = program.agent_of(declaration, program.resolve("environment", environment))
            if wanted in map(identify, agent.models.value):
                yield agent


def definitions(document: ScenarioDocument, around: Surroundings, offset: int) -> list[Span] | Path:
    word = document.layout.word_at(offset)
    if word is None:
        return []
    if word.kind is PartKind.SCALAR and isinstance(type_at(document.schema, word.path), FilePath):
        path = document.file_named_by(document.at(word.path))
        return path if "\0" not in str(path) and around.file_system.is_file(path) else []
    meaning = meaning_of(document, around, word)
    return meaning.spans if meaning else []
