"""Completes the header, key or value at the cursor.

The text is read with a letter added at the cursor, so that there is always a word to look at, and
its path says what is wanted.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from intentlang_ls.common.config.key_paths import header_for, table_at, type_at
from intentlang_ls.common.config.origin import KeyPath
from intentlang_ls.common.config.toml_layout import Extent, Part, PartKind
from intentlang_ls.common.config.toml_writer import toml_key, toml_string
from intentlang_ls.common.config.value_types import Boolean, ListOf
from intentlang_ls.ide.completion_item import CompletionItem, CompletionKind
from intentlang_ls.ide.scenario_files import snippets
from intentlang_ls.ide.scenario_files.choices import Choice, key_choices, value_choices
from intentlang_ls.ide.scenario_files.document import ScenarioDocument
from intentlang_ls.ide.scenario_files.surroundings import Surroundings

_PROBE = "x"


class ScenarioCompletions(NamedTuple):
    """What may replace an extent, which lies on the cursor's line."""

    replaced: Extent
    suggestions: list[CompletionItem]


def complete(document: ScenarioDocument, around: Surroundings, offset: int) -> ScenarioCompletions:
    text = document.text
    probed = ScenarioDocument(document.path, text[:offset] + _PROBE + text[offset:])
    word = probed.layout.word_at(offset)
    if word is None or word.extent.end == offset or "\n" in probed.text[slice(*word.extent)]:
        return ScenarioCompletions(Extent(offset, offset), [])
    completer = _Completer(probed, around, word, offset)
    by_kind = {PartKind.HEADER_KEY: completer.headers, PartKind.KEY: completer.keys}
    (start, end), suggestions = by_kind.get(word.kind, completer.values)()
    return ScenarioCompletions(Extent(start, end - len(_PROBE)), suggestions)


@dataclass
class _Completer:
    document: ScenarioDocument
    around: Surroundings
    word: Part
    offset: int

    def headers(self) -> ScenarioCompletions:
        """Offers whole headers, since the brackets depend on the name."""
        parts = (each for each in self.document.layout.parts if each.kind is PartKind.HEADER)
        header = next(each.extent for each in parts if each.extent.end > self.offset)
        return ScenarioCompletions(header, list(self._headers()))

    def keys(self) -> ScenarioCompletions:
        text, (start, end) = self.document.text, self.word.extent
        table = self.word.path[:-1]
        before = text[text.rfind("\n", 0, start) + 1 : start].strip()
        after = text[end:].partition("\n")[0].strip()
        is_followed = after.startswith(("=", "."))
        given = {name for name, _ in self.document.at(table).entries()} - {self.word.path[-1]}
        suggestions = [
            self._key(each, table, is_followed=is_followed)
            for each in key_choices(self.document, self.around, table)
            if each.text not in given and (before or not self._has_own_header(table, each.text))
        ]
        if not before and not after:
            suggestions += [] if self.document.is_profile else snippets.whole_scenarios()
            suggestions += (each._replace(kind=CompletionKind.KEYWORD) for each in self._headers())
        return ScenarioCompletions(self.word.extent, suggestions)

    def values(self) -> ScenarioCompletions:
        path, (start, end) = self.word.path, self.word.extent
        written = self.document.text[start:end]
        quote = written[0] if written[0] in "\"'" else ""
        if isinstance(type_at(self.document.schema, path), Boolean):
            truths = [
                CompletionItem(each, CompletionKind.VALUE, each) for each in ("true", "false")
            ]
            return ScenarioCompletions(self.word.extent, truths)
        is_closed = bool(quote) and written.endswith(quote)
        if quote:
            # Editors match what was typed against the label, so the quotes stay where they are.
            start, end = start + 1, end - 1 if is_closed else self.offset + len(_PROBE)
        suggestions = []
        for each in value_choices(self.document, self.around, path):
            text, is_folder = toml_string(each.text), each.kind is CompletionKind.FOLDER
            if quote:
                text = each.text if quote == "'" else snippets.inside_quotes(each.text)
                text += "" if is_closed or is_folder else quote
            suggestions.append(
                CompletionItem(each.text, each.kind, text, "", each.detail, each.doc, is_folder)
            )
        return ScenarioCompletions(Extent(start, end), suggestions)

    def _key(self, choice: Choice, table: KeyPath, *, is_followed: bool) -> CompletionItem:
        is_quoted = self.document.text[self.word.extent.start] in "\"'"
        name = toml_string(choice.text) if is_quoted else toml_key(choice.text)
        suggestion = CompletionItem(name, choice.kind, name, "", choice.detail, choice.doc)
        wanted = type_at(self.document.schema, (*table, choice.text))
        if is_followed or wanted is None:
            return suggestion
        snippet = f"{snippets.escaped(name)} = {snippets.value_snippet(wanted)}"
        return suggestion._replace(text=f"{name} = ", snippet=snippet, retriggers=True)

    def _has_own_header(self, table: KeyPath, name: str) -> bool:
        """Returns whether a key is usually written as a header, and so is offered only as one."""
        is_outermost = not table and bool(header_for(self.document.schema, (name,)))
        return is_outermost or (len(table) == 2 and name in ("fault", "expect"))

    def _headers(self) -> Iterator[CompletionItem]:
        schema = self.document.schema
        for outer in key_choices(self.document, self.around, ()):
            header = header_for(schema, (outer.text,))
            if header and isinstance(type_at(schema, (outer.text,)), ListOf):
                yield self._header(header, (outer.text,), outer)
            for inner in key_choices(self.document, self.around, (outer.text,)) if header else ():
                names = outer.text, inner.text
                is_new = names not in self.document.layout.headers
                if is_new and (header := header_for(schema, (outer.text, toml_key(inner.text)))):
                    yield self._header(header, names, inner)

    def _header(self, header: str, names: tuple[str, ...], choice: Choice) -> CompletionItem:
        lines = snippets.required_lines(table_at(self.document.schema, names))
        # A header that is being changed has its keys already.
        following = self.document.text[self.offset :].partition("\n")[2]
        has_keys = self.word.kind is PartKind.HEADER_KEY and re.match(r"[ \t]*[\w\"']", following)
        snippet = snippets.escaped(header) + lines if lines and not has_keys else ""
        return CompletionItem(
            header, CompletionKind.VALUE, header, snippet, doc=choice.doc, retriggers=bool(snippet)
        )
