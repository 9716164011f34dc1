"""The fixes for keys and values that are TOML, and still wrong."""

import re
from typing import Any

from intentlang_ls.common.config.key_paths import header_for, home_of, table_at, type_at
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import KeyPath, Mistake
from intentlang_ls.common.config.toml_draft import TomlDraft
from intentlang_ls.common.config.toml_layout import Extent, PartKind, Replacement
from intentlang_ls.common.config.toml_values import is_value_of, respelling
from intentlang_ls.common.config.toml_writer import toml_key, toml_string
from intentlang_ls.common.config.value_types import ListOf, MapOf, OneOf, ValueType
from intentlang_ls.common.paths import relative
from intentlang_ls.common.spelling import nearest
from intentlang_ls.ide.scenario_files.choices import Choice, key_choices, value_choices
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.edits import source_line
from intentlang_ls.ide.scenario_files.marks import is_about_key
from intentlang_ls.ide.scenario_files.section import Section, text_of
from intentlang_ls.ide.scenario_files.surroundings import Surroundings


def fix_for(
    section: Section, around: Surroundings, mistake: Mistake, extent: Extent
) -> Replacement | None:
    """Returns the fix for a mistake at this extent, unless it would give a key twice."""
    fix = _likely_fix(section, around, mistake, extent)
    if fix is None:
        return None
    before, after = section.draft, TomlDraft(fix.applied_to(section.draft.text))
    is_worse = len(after.repeats) > len(before.repeats) or (after.error and not before.error)
    return None if is_worse else fix


def source_fix(document: ScenarioDocument, around: Surroundings) -> Replacement | None:
    """Names the nearest program that has the most of the agents and pipelines that are tested."""
    subjects = {each.subject for each in document.needs if each.subject}
    programs = around.programs_near(document.path.parent)
    counts = {p.root.path: sum(p.declares(*x) for x in subjects) for p in programs if p.root.path}
    best = max(counts, key=counts.__getitem__, default=None)
    if best is None or (subjects and not counts[best]):
        return None
    written = relative(best, document.path.parent)
    if extent := document.head.layout.values.get(("source",)):
        return Replacement(*extent, toml_string(written))
    return None if document.head.top.has("source") else source_line(document, written)


def _likely_fix(
    section: Section, around: Surroundings, mistake: Mistake, extent: Extent
) -> Replacement | None:
    path, layout = mistake.origin.path, section.layout
    if header := _right_header(section, path):
        headers = (each.extent for each in layout.parts if each.kind is PartKind.HEADER)
        whole = next((each for each in headers if each.start <= extent.start < each.end), None)
        is_own = whole and not section.text[extent.end : whole.end].strip("] \t")
        return Replacement(*whole, header) if whole and is_own else None
    spelling = None
    if extent in layout.keys.get(path, ()) and is_about_key(section, mistake):
        spelling = _right_key(section, around, path)
    elif extent == layout.values.get(path):
        spelling = _right_value(section, around, path, section.text[slice(*extent)])
    return Replacement(*extent, spelling) if spelling else None


def _right_key(section: Section, around: Surroundings, path: KeyPath) -> str | None:
    if not type_at(section.schema, path) and home_of(section.schema, path):
        return None  # The key is right, and its place is wrong.
    table = type_at(section.schema, path[:-1])
    wanted = table.key if isinstance(table, MapOf) else None
    meant = _meant(str(path[-1]), wanted, key_choices(section, around, path[:-1]))
    return meant and toml_key(meant)


def _right_value(section: Section, around: Surroundings, path: KeyPath, text: str) -> str | None:
    wanted, written = type_at(section.schema, path), text_of(section.at(path))
    if written and (meant := _meant(written, wanted, value_choices(section, around, path))):
        return toml_string(meant)
    if is_value_of(text, wanted):
        return None
    if written and isinstance(wanted, ListOf):
        items = f"[{', '.join(map(toml_string, re.split(' *, *', written)))}]"
        return items if is_value_of(items, wanted) else None
    return respelling(text, wanted)


def _meant(word: str, wanted: ValueType[Any] | None, choices: list[Choice]) -> str | None:
    names = [each.text for each in choices]
    meant = wanted.meant_by(word) if isinstance(wanted, OneOf) else nearest(word, names)
    return meant if meant in names and word not in names else None


def _right_header(section: Section, path: KeyPath) -> str:
    """Returns what to write in place of a header with the wrong names or brackets, if it is one."""
    schema, headers = section.schema, section.layout.headers
    if path not in headers and (*path, 0) not in headers:
        return ""
    if not type_at(schema, path):
        home = home_of(schema, path) if isinstance(table_at(schema, path[:-1]), TableOf) else None
        return home.own_header if home and not section.is_profile else ""
    has_wrong_brackets = isinstance(type_at(schema, path), ListOf) == (path in headers)
    names = tuple(toml_key(step) for step in path if isinstance(step, str))
    return header_for(schema, names) if has_wrong_brackets else ""
