"""Reads TOML with positions."""

import tomllib
from collections import defaultdict
from functools import cached_property
from itertools import islice
from typing import Any

from intentlang_ls.common.config.key_paths import home_of
from intentlang_ls.common.config.origin import Input, InvalidInput, KeyPath, Mistake
from intentlang_ls.common.config.toml_draft import TomlDraft
from intentlang_ls.common.config.toml_layout import Layout, comments_in
from intentlang_ls.common.config.toml_problems import toml_problems
from intentlang_ls.common.config.value_types import ValueType
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.text import code

# Finding every problem of a longer text would take many seconds.
_LONGEST_EXPLAINED = 2**20
_MOST_PROBLEMS = 20


class TomlInput(Input):
    """A TOML text with its values. Raises `UserError` for one that is not TOML, and no draft."""

    # The type of the whole text, by which a key in the wrong table is recognised.
    schema: ValueType[Any] | None = None

    def __init__(self, source: str | TomlDraft, name: str) -> None:
        if isinstance(source, TomlDraft):
            super().__init__(source.values, name)
            self.text, self.layout = source.text, source.layout
            return
        try:
            super().__init__(tomllib.loads(source), name)
        except (ValueError, RecursionError) as error:
            raise _refusal(source, name, self.schema, error) from None
        self.text = source

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.text)

    def line(self, path: KeyPath) -> int:
        known = (path[:length] for length in range(len(path), 0, -1))
        return next((self.layout.lines[each] for each in known if each in self.layout.lines), 1)

    def comments_on(self, path: KeyPath) -> list[str]:
        """Returns the comments on the lines that a value and the values inside it take up."""
        return self._comments.get(path, [])

    @cached_property
    def _comments(self) -> dict[KeyPath, list[str]]:
        line_of, found = self.layout.line_of, defaultdict(list)
        by_line = {line_of(offset): text for offset, text in comments_in(self.text)}
        for _, path, extent in self.layout.parts:
            for line in by_line.keys() & set(map(line_of, extent)):
                for length in range(1, len(path) + 1):
                    found[path[:length]].append(by_line[line])
        return found

    def where_it_belongs(self, path: KeyPath) -> str:
        home = home_of(self.schema, path) if self.schema else None
        if home is None:
            return ""
        if home.own_header and any(each in self.layout.headers for each in (path, (*path, 0))):
            return f"Write {code(home.own_header)}."
        if home.table_header:
            return f"Move it under {code(home.table_header)}."
        return "Move it to the top of the file, above every header."


class _Line(Input):
    """One line of a text that has no values, since it is not TOML."""

    def __init__(self, name: str, number: int) -> None:
        super().__init__({}, name)
        self._number = number

    def line(self, path: KeyPath) -> int:
        return self._number


def _refusal(text: str, name: str, schema: ValueType[Any] | None, error: Exception) -> UserError:
    if len(text) > _LONGEST_EXPLAINED:
        return UserError(f"{name}: not valid TOML: {error}")
    draft = TomlDraft(text)
    return InvalidInput(
        Mistake(_Line(name, draft.layout.line_of(extent.start)).top, f"not valid TOML: {message}")
        for extent, message, _ in islice(toml_problems(draft, schema), _MOST_PROBLEMS)
    )
