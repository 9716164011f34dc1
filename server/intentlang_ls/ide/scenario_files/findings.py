"""Puts each mistake of a document on the text that causes it, with a fix where one is known."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from intentlang_ls.common.config.key_paths import header_for, home_of, table_at, type_at
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import KeyPath, Mistake, dotted
from intentlang_ls.common.config.toml_layout import Extent, Part, PartKind
from intentlang_ls.common.config.toml_writer import toml_key, toml_string
from intentlang_ls.common.config.value_types import ListOf, MapOf
from intentlang_ls.common.spelling import nearest
from intentlang_ls.common.text import code
from intentlang_ls.ide.scenario_files.choices import key_choices, value_choices
from intentlang_ls.ide.scenario_files.document import Replacement, ScenarioDocument, text_of
from intentlang_ls.ide.scenario_files.profile_checks import (
    profile_mistakes,
    unused_entries,
    unused_tables,
)
from intentlang_ls.ide.scenario_files.scenario_checks import scenario_mistakes
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.rules.rule import Level


class FindingKind(StrEnum):
    """What an editor shows as the code of a finding."""

    TOML = "invalid-toml"
    SCENARIO = "invalid-scenario"
    PROFILE = "invalid-profile"
    UNUSED_TABLE = "unused-profile-table"

    @property
    def level(self) -> Level:
        return Level.WARNING if self is FindingKind.UNUSED_TABLE else Level.ERROR


class ScenarioFinding(NamedTuple):
    """One thing that is wrong, by offsets."""

    extent: Extent
    message: str
    kind: FindingKind
    fix: Replacement | None = None


def findings(document: ScenarioDocument, around: Surroundings) -> list[ScenarioFinding]:
    """Returns a document's findings in the order of the text.

    A line that is not TOML gets that one finding, and a line with an error gets no warning.
    """
    if document.is_profile:
        programs = around.programs(document)
        groups = {
            FindingKind.PROFILE: profile_mistakes(document, programs),
            FindingKind.UNUSED_TABLE: [
                *unused_tables(document, programs),
                *unused_entries(document, programs),
            ],
        }
    else:
        groups = {FindingKind.SCENARIO: scenario_mistakes(document, around)}
    found, line_of = list(_toml_findings(document)), document.layout.line_of
    for kind, mistakes in groups.items():
        taken = {line_of(each.extent.start) for each in found}
        distinct = {(each.origin.path, each.message): each for each in mistakes}.values()
        for mistake in distinct:
            found += (
                ScenarioFinding(
                    extent, mistake.message, kind, _fix(document, around, mistake, extent)
                )
                for extent in _extents(document, mistake)
                if line_of(extent.start) not in taken
            )
    return sorted(found, key=lambda each: each.extent)


def _toml_findings(document: ScenarioDocument) -> Iterator[ScenarioFinding]:
    for extent, message, repair in document.draft.problems:
        fix = None if repair is None else Replacement(*extent, repair)
        yield ScenarioFinding(extent, message, FindingKind.TOML, fix)
    for part in document.draft.repeats:
        # An unknown key is reported as such wherever it is written.
        if type_at(document.schema, part.path):
            yield _repeat_finding(document, part)


def _repeat_finding(document: ScenarioDocument, part: Part) -> ScenarioFinding:
    if part.kind is PartKind.HEADER and isinstance(type_at(document.schema, part.path), ListOf):
        header = f"[[{dotted(part.path)}]]"
        message = f"There may be several of these tables. Write {code(header)} for each."
        return ScenarioFinding(
            part.extent, message, FindingKind.TOML, Replacement(*part.extent, header)
        )
    line = document.layout.line_of(document.extent_of(part.path).start)
    message = f"{document.at(part.path).spelling} is given on line {line} already. Keep only one."
    return ScenarioFinding(part.extent, message, FindingKind.TOML)


def _is_about_key(document: ScenarioDocument, mistake: Mistake) -> bool:
    path = mistake.origin.path
    is_chosen_key = isinstance(type_at(document.schema, path[:-1]), MapOf)
    return not type_at(document.schema, path) or (
        is_chosen_key and mistake.origin.value == path[-1] != document.at(path).value
    )


def _extents(document: ScenarioDocument, mistake: Mistake) -> list[Extent]:
    path, layout = mistake.origin.path, document.layout
    if path in layout.keys and _is_about_key(document, mistake):
        # A header may be repeated, or continued by other headers.
        return layout.keys[path]
    value = layout.values.get(path)
    if value and value.start < value.end and "\n" not in document.text[value.start : value.end]:
        return [value]
    return [document.extent_of(path)]


def _fix(
    document: ScenarioDocument, around: Surroundings, mistake: Mistake, extent: Extent
) -> Replacement | None:
    path, layout = mistake.origin.path, document.layout
    if header := _right_header(document, path):
        headers = (each.extent for each in layout.parts if each.kind is PartKind.HEADER)
        whole = next((each for each in headers if each.start <= extent.start < each.end), None)
        is_own = whole and not document.text[extent.end : whole.end].strip("] \t")
        return Replacement(*whole, header) if whole and is_own else None
    if extent in layout.keys.get(path, ()) and _is_about_key(document, mistake):
        if not type_at(document.schema, path) and home_of(document.schema, path):
            return None  # The key is right, and its place is wrong.
        names = [each.text for each in key_choices(document, around, path[:-1])]
        meant = nearest(str(path[-1]), set(names) - {str(path[-1])})
        return Replacement(*extent, toml_key(meant)) if meant and path[-1] not in names else None
    written = text_of(mistake.origin)
    if written and extent == layout.values.get(path):
        names = [each.text for each in value_choices(document, around, path)]
        if written not in names and (meant := nearest(written, names)):
            return Replacement(*extent, toml_string(meant))
    return None


def _right_header(document: ScenarioDocument, path: KeyPath) -> str:
    """Returns what to write in place of a header with the wrong names or brackets, if it is one."""
    schema, headers = document.schema, document.layout.headers
    if path not in headers and (*path, 0) not in headers:
        return ""
    if not type_at(schema, path):
        home = home_of(schema, path) if isinstance(table_at(schema, path[:-1]), TableOf) else None
        return home.own_header if home and not document.is_profile else ""
    has_wrong_brackets = isinstance(type_at(schema, path), ListOf) == (path in headers)
    names = tuple(toml_key(step) for step in path if isinstance(step, str))
    return header_for(schema, names) if has_wrong_brackets else ""
