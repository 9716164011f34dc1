"""Finds the text that a mistake is about."""

from intentlang_ls.common.config.key_paths import type_at
from intentlang_ls.common.config.origin import Mistake
from intentlang_ls.common.config.toml_layout import Extent
from intentlang_ls.common.config.value_types import MapOf
from intentlang_ls.ide.scenario_files.section import Section


def is_about_key(section: Section, mistake: Mistake) -> bool:
    path = mistake.origin.path
    is_chosen_key = isinstance(type_at(section.schema, path[:-1]), MapOf)
    return not type_at(section.schema, path) or (
        bool(path) and is_chosen_key and mistake.origin.value == path[-1] != section.at(path).value
    )


def extents_of(section: Section, mistake: Mistake) -> list[Extent]:
    path, layout = mistake.origin.path, section.layout
    if path in layout.keys and is_about_key(section, mistake):
        # A header may be repeated, or continued by other headers.
        return layout.keys[path]
    value = layout.values.get(path)
    if value and value.start < value.end and "\n" not in section.text[value.start : value.end]:
        return [value]
    return [section.extent_of(path)]
