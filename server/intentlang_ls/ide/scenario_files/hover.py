"""Describes the key, error or name under the pointer."""

from intentlang_ls.common.config.key_paths import key_at, type_at
from intentlang_ls.common.config.toml_layout import Extent, Part, PartKind
from intentlang_ls.common.config.value_types import MapOf, OneOf
from intentlang_ls.common.text import listed, markdown_text, quoted
from intentlang_ls.ide.describe import describe_declaration
from intentlang_ls.ide.scenario_files.descriptions import describe_error, describe_key
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.navigation import Meaning, meaning_of
from intentlang_ls.ide.scenario_files.section import Section, text_of
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.scenario.classifier import classify

_MOST_CALLERS = 10


def hover(
    document: ScenarioDocument, around: Surroundings, offset: int
) -> tuple[Extent, str] | None:
    """Returns the word under the pointer and its description in Markdown, if it has one."""
    section, start = document.section_at(offset)
    word = section.layout.word_at(offset - start)
    if word is None:
        return None
    meaning = meaning_of(section, around, word)
    text = (meaning and _describe_name(meaning)) or _describe_word(section, word)
    return (word.extent.shifted(start), text) if text else None


def _describe_name(meaning: Meaning) -> str:
    kind, name = meaning.mention.kind, meaning.mention.name
    if declaration := meaning.program.resolve(kind, name):
        return describe_declaration(meaning.program, declaration)
    if not meaning.callers:
        return ""
    callers = list(map(quoted, meaning.callers[:_MOST_CALLERS]))
    if others := meaning.callers[_MOST_CALLERS:]:
        callers.append(f"{len(others):,} more")
    title = f"**{kind} {markdown_text(quoted(name))}**"
    return f"{title}\n\nIt is called by {markdown_text(listed(callers, 'and'))}."


def _describe_word(section: Section, word: Part) -> str:
    schema, path = section.schema, word.path
    if word.kind is not PartKind.SCALAR:
        if key := key_at(schema, path):
            return f"**`{key.name}`**\n\n{describe_key(key)}"
        table = type_at(schema, path[:-1])
        is_choice = isinstance(table, MapOf) and isinstance(table.key, OneOf)
        return _titled_error(str(path[-1])) if is_choice else ""
    written = text_of(section.at(path)) or ""
    match path:
        case ["scenario", int(), "fault", int(), "message"] if written:
            target = text_of(section.at(path[:-1]).child("on")) or ""
            found = classify(written, is_tool=target.startswith("skill:"))
            verdict = "matches no known text, so it counts" if found.is_guess else "counts"
            return f"This message {verdict} as {_titled_error(found.error)}"
    return _titled_error(written) if isinstance(type_at(schema, path), OneOf) else ""


def _titled_error(name: str) -> str:
    description = describe_error(name)
    return f"**`{name}`**\n\n{description}" if description else ""
