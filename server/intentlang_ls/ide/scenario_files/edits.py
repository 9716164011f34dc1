"""Keeps scenario files and profiles right when what they name is renamed or moved."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from intentlang_ls.common.config.toml_layout import Replacement
from intentlang_ls.common.config.toml_writer import toml_key, toml_string
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.ide.moves import Moves, moved
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.section import Section, text_of
from intentlang_ls.scenario.paths import scenario_path

# A byte-order mark and the line that names a schema must stay first.
_PREAMBLE = re.compile(r"\A\ufeff?(?:#:schema.*\n)?")


def documents_serving(
    documents: list[ScenarioDocument], is_renamed_in: Callable[[Path], bool]
) -> list[ScenarioDocument]:
    """Returns the scenario files of some programs, and the profiles that only those files name."""
    files = [each for each in documents if not each.is_profile]
    ours = [each for each in files if is_renamed_in(each.source)]

    def profiles_of(users: Iterable[ScenarioDocument]) -> set[Path]:
        return {path for each in users for path in each.profiles}

    profiles = profiles_of(ours) - profiles_of(each for each in files if each not in ours)
    return ours + [each for each in documents if each.is_profile and each.path in profiles]


def name_edits(document: ScenarioDocument, kind: str, old: str, new: str) -> Iterator[Replacement]:
    for section, start in document.sections():
        yield from (each.shifted(start) for each in _name_edits(section, kind, old, new))


def _name_edits(section: Section, kind: str, old: str, new: str) -> Iterator[Replacement]:
    layout = section.layout
    for mention in section.mentions():
        if (mention.kind, mention.name) != (kind, old):
            continue
        path, spelling = mention.origin.path, mention.prefix + new
        if not mention.is_key:
            yield Replacement(*layout.values[path], toml_string(spelling))
            continue
        for start, end in layout.keys[path]:
            is_bare = section.text[start] not in "\"'"
            yield Replacement(start, end, toml_key(spelling) if is_bare else toml_string(spelling))


def path_edits(document: ScenarioDocument, moves: Moves) -> Iterator[Replacement]:
    """Keeps a scenario file's `source` and each `profile` leading to the same files."""
    if document.is_profile:
        return
    new_path = moved(document.path, moves)
    for section, start in document.sections():
        for key in section.top.child("source"), *section.profile_keys:
            written, target = text_of(key), moved(section.file_named_by(key), moves)
            if written and absolute(new_path.parent / written) != target:
                spelling = toml_string(relative(target, new_path.parent))
                yield Replacement(*section.layout.values[key.path].shifted(start), spelling)
    new_source = moved(document.source, moves)
    if not document.head.top.has("source") and scenario_path(new_source) != new_path:
        yield source_line(document, relative(new_source, new_path.parent))


def source_line(document: ScenarioDocument, written: str) -> Replacement:
    """Returns the edit that gives a scenario file the key `source`, which it lacks."""
    newline = "\r\n" if "\r\n" in document.text else "\n"
    start = len(_PREAMBLE.findall(document.text)[0])
    return Replacement(start, start, f"source = {toml_string(written)}{newline}")
