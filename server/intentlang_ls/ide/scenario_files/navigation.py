"""Finds what the word at the cursor names: a piece of the program, or a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.config.key_paths import type_at
from intentlang_ls.common.config.toml_layout import Extent, Part, PartKind
from intentlang_ls.common.config.value_types import FilePath, Mention
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.section import Section
from intentlang_ls.ide.scenario_files.surroundings import Surroundings, environments
from intentlang_ls.model.agent import Agent, model_id, provider_of
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import Declaration, Span
from intentlang_ls.scenario.name_checks import EXPRESSION_KINDS, expression_spans, is_among


class Meaning(NamedTuple):
    """A name, with the first program that has it and the places there that give it."""

    mention: Mention
    program: Program
    spans: list[Span]
    # The agents that call it, if it is a model or a provider.
    callers: list[str]


def meaning_of(section: Section, around: Surroundings, word: Part) -> Meaning | None:
    place = word.path, word.kind is not PartKind.SCALAR
    mention = next((m for m in section.mentions() if (m.origin.path, m.is_key) == place), None)
    if mention is None:
        return None
    kind, name = mention.kind, mention.name
    for program in around.programs(section, word.path):
        callers = list(_callers(program, mention, environments(section, word.path, program)))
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
    section, start = document.section_at(offset)
    word = section.layout.word_at(offset - start)
    if word is None:
        return []
    if word.kind is PartKind.SCALAR and isinstance(type_at(section.schema, word.path), FilePath):
        path = section.file_named_by(section.at(word.path))
        return path if "\0" not in str(path) and around.file_system.is_file(path) else []
    meaning = meaning_of(section, around, word)
    return meaning.spans if meaning else []


def declared_name_at(
    document: ScenarioDocument, around: Surroundings, offset: int
) -> tuple[Extent, Declaration] | None:
    """Returns the name at the cursor, without quotes or prefix, if the program declares it."""
    section, start = document.section_at(offset)
    word = section.layout.word_at(offset - start)
    meaning = word and meaning_of(section, around, word)
    if not word or not meaning:
        return None
    mention, extent = meaning.mention, word.extent
    declaration = meaning.program.resolve(mention.kind, mention.name)
    # A name that is written with escapes is not found, and then the whole word stands for it.
    if (found := section.text.rfind(mention.name, *extent)) >= 0:
        extent = Extent(found, found + len(mention.name))
    return (extent.shifted(start), declaration) if declaration else None
