"""Completes the header, key or value at the cursor.

The text is read with a letter added at the cursor, so that there is always a word to look at, and
its path says what is wanted.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from intentlang_ls.common.config.key_paths import header_for, table_at, type_at
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import KeyPath
from intentlang_ls.common.config.toml_layout import Extent, Part, PartKind, Replacement
from intentlang_ls.common.config.toml_writer import toml_key, toml_string
from intentlang_ls.common.config.value_types import Boolean, ListOf, MapOf
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind
from intentlang_ls.ide.scenario_files import snippets
from intentlang_ls.ide.scenario_files.choices import Choice, key_choices, value_choices
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.section import Section
from intentlang_ls.ide.scenario_files.surroundings import Surroundings
from intentlang_ls.scenario.name_checks import is_among

_PROBE = "x"


class ScenarioCompletions(NamedTuple):
    """What may replace an extent, which lies on the cursor's line."""

    replaced: Extent
    suggestions: list[CompletionItem]


def complete(document: ScenarioDocument, around: Surroundings, offset: int) -> ScenarioCompletions:
    section, start = document.section_at(offset)
    probed_text = Replacement(offset - start, offset - start, _PROBE).applied_to(section.text)
    probed = Section(section.path, probed_text, section.head if start else None)
    replaced, suggestions = _complete(probed, around, offset - start)
    return ScenarioCompletions(replaced.shifted(start), suggestions)


def _complete(probed: Section, around: Surroundings, offset: int) -> ScenarioCompletions:
    word = probed.layout.word_at(offset)
    if word is None or word.extent.end == offset or "\n" in probed.text[slice(*word.extent)]:
        return ScenarioCompletions(Extent(offset, offset), [])
    completer = _Completer(probed, around, word, offset)
    by_kind = {PartKind.HEADER_KEY: completer.headers, PartKind.KEY: completer.keys}
    (start, end), suggestions = by_kind.get(word.kind, completer.values)()
    return ScenarioCompletions(Extent(start, end - len(_PROBE)), suggestions)


@dataclass
class _Completer:
    section: Section
    around: Surroundings
    word: Part
    offset: int

    def headers(self) -> ScenarioCompletions:
        """Offers whole headers, since the brackets depend on the name."""
        parts = (each for each in self.section.layout.parts if each.kind is PartKind.HEADER)
        header = next(each.extent for each in parts if each.extent.end > self.offset)
        return ScenarioCompletions(header, list(self._headers()))

    def keys(self) -> ScenarioCompletions:
        text, (start, end) = self.section.text, self.word.extent
        table = self.word.path[:-1]
        before = text[text.rfind("\n", 0, start) + 1 : start].strip()
        after = text[end:].partition("\n")[0].strip()
        is_followed = after.startswith(("=", "."))
        given = {name for name, _ in self.section.at(table).entries()} - {self.word.path[-1]}
        suggestions = [
            self._key(each, table, is_followed=is_followed)
            for each in key_choices(self.section, self.around, table)
            if each.text not in given and (before or not self._has_own_header(table, each.text))
        ]
        if not before and not after:
            suggestions += [] if self.section.is_profile else snippets.whole_scenarios()
            suggestions += (each._replace(kind=CompletionKind.KEYWORD) for each in self._headers())
        return ScenarioCompletions(self.word.extent, suggestions)

    def values(self) -> ScenarioCompletions:
        path, (start, end) = self.word.path, self.word.extent
        written = self.section.text[start:end]
        quote = written[0] if written[0] in "\"'" else ""
        wanted = type_at(self.section.schema, path)
        if isinstance(wanted, ListOf | TableOf) and not quote:
            return ScenarioCompletions(self.word.extent, self._bracketed(wanted))
        if isinstance(wanted, Boolean):
            truths = [
                CompletionItem(each, CompletionKind.VALUE, each) for each in ("true", "false")
            ]
            return ScenarioCompletions(self.word.extent, truths)
        is_closed = bool(quote) and written.endswith(quote)
        if quote:
            # Editors match what was typed against the label, so the quotes stay where they are.
            start, end = start + 1, end - 1 if is_closed else self.offset + len(_PROBE)
        suggestions = []
        listed = [each.value for each in self.section.at(path[:-1]).items()]
        for each in value_choices(self.section, self.around, path):
            if each.text in listed:
                continue
            text, is_folder = toml_string(each.text), each.kind is CompletionKind.FOLDER
            if quote:
                text = each.text if quote == "'" else snippets.inside_quotes(each.text)
                text += "" if is_closed or is_folder else quote
            suggestions.append(
                CompletionItem(each.text, each.kind, text, "", each.detail, each.doc, is_folder)
            )
        return ScenarioCompletions(Extent(start, end), suggestions)

    def _bracketed(self, wanted: ListOf[Any] | TableOf[Any]) -> list[CompletionItem]:
        """Offers a list with its first item, or else the brackets and keys of the value."""
        first = value_choices(self.section, self.around, (*self.word.path, 0))
        lists = ((each, f"[{toml_string(each.text)}]") for each in first)
        items = [CompletionItem(x.text, x.kind, text, "", x.detail, x.doc) for x, text in lists]
        return items or [snippets.whole_value(wanted)]

    def _key(self, choice: Choice, table: KeyPath, *, is_followed: bool) -> CompletionItem:
        is_quoted = self.section.text[self.word.extent.start] in "\"'"
        name = toml_string(choice.text) if is_quoted else toml_key(choice.text)
        suggestion = CompletionItem(name, choice.kind, name, "", choice.detail, choice.doc)
        wanted = type_at(self.section.schema, (*table, choice.text))
        if is_followed or wanted is None:
            return suggestion
        snippet = f"{snippets.escaped(name)} = {snippets.value_snippet(wanted)}"
        return suggestion._replace(text=f"{name} = ", snippet=snippet, retriggers=True)

    def _has_own_header(self, table: KeyPath, name: str) -> bool:
        """Returns whether a key is usually written as a header, and so is offered only as one."""
        is_outermost = not table and bool(header_for(self.section.schema, (name,)))
        return is_outermost or (len(table) == 2 and name in ("fault", "expect"))

    def _headers(self) -> Iterator[CompletionItem]:
        schema = self.section.schema
        for outer in key_choices(self.section, self.around, ()):
            path: KeyPath = (outer.text,)
            if not (header := header_for(schema, (outer.text,))):
                continue
            wanted = type_at(schema, path)
            if not isinstance(wanted, MapOf) and self._may_open(path):
                yield self._header(header, (outer.text,), outer)
            if isinstance(wanted, ListOf):
                # A header inside a list of tables belongs to the last of them above it.
                headers = self.section.layout.headers.items()
                above = [x for x, at in headers if x[:-1] == path and at.start < self.offset]
                if not above:
                    continue
                path = above[-1]
            for inner in key_choices(self.section, self.around, path):
                header = header_for(schema, (outer.text, toml_key(inner.text)))
                if header and self._may_open((*path, inner.text)):
                    yield self._header(header, (outer.text, inner.text), inner)

    def _may_open(self, path: KeyPath) -> bool:
        """Returns whether a header with this path would open a table that is not given yet."""
        kinds = PartKind.KEY, PartKind.HEADER
        parts = (each for each in self.section.layout.parts if each is not self.word)
        given = [x.path[-1] for x in parts if x.kind in kinds and x.path[:-1] == path[:-1]]
        return not is_among(str(path[0]), str(path[-1]), list(map(str, given)))

    def _header(self, header: str, names: tuple[str, ...], choice: Choice) -> CompletionItem:
        lines = snippets.required_lines(table_at(self.section.schema, names))
        # A header that is being changed has its keys already.
        following = self.section.text[self.offset :].partition("\n")[2]
        has_keys = self.word.kind is PartKind.HEADER_KEY and re.match(r"[ \t]*[\w\"']", following)
        snippet = snippets.escaped(header) + lines if lines and not has_keys else ""
        return CompletionItem(
            header, CompletionKind.VALUE, header, snippet, doc=choice.doc, retriggers=bool(snippet)
        )
