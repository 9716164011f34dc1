"""Reads as much as it can of a TOML text that is being typed."""

import tomllib
from typing import Any

from intentlang_ls.common.config.toml_layout import Layout, Part, PartKind, scalar_value

# Word processors and chat programs put the last four in place of the first two.
QUOTES = "\"'“”‘’"


class TomlDraft:
    """The values of any text.

    A malformed value counts as the string that it seems to mean, so that a name in it is found.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.layout = Layout(text)
        self.values: dict[str, Any] = {}
        # Why tomllib refuses the text, if it does.
        self.error: str | None = None
        # The scalars that are not TOML.
        self.malformed: list[Part] = []
        # The headers and values whose path was taken already. They are left out of `values`.
        self.repeats: list[Part] = []
        try:
            self.values = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            self.error = str(error)
            self._recover()

    def _recover(self) -> None:
        headers = set()
        is_in_repeat, repeat_end = False, -1
        for part in self.layout.parts:
            if part.kind is PartKind.HEADER:
                is_in_repeat = part.path in headers or part.path in self.layout.values
                is_in_repeat = is_in_repeat or not self._put(part, {})
                headers.add(part.path)
                if is_in_repeat:
                    self.repeats.append(part)
            elif part.kind not in (PartKind.KEY, PartKind.HEADER_KEY):
                value = self._value_of(part)
                if is_in_repeat or part.extent.start < repeat_end:
                    continue
                if not self._put(part, value):
                    self.repeats.append(part)
                    repeat_end = part.extent.end

    def _value_of(self, part: Part) -> object:
        if part.kind is not PartKind.SCALAR:
            return [] if part.kind is PartKind.ARRAY else {}
        text = self.text[part.extent.start : part.extent.end]
        if (value := scalar_value(text)) is not None:
            return value
        if text:  # The layout has a problem for a value that is missing.
            self.malformed.append(part)
        return text.strip(QUOTES)

    def _put(self, part: Part, value: object) -> bool:
        """Stores a value under its path, and returns False if something else is in the way."""
        holder: Any = self.values
        for depth, step in enumerate(part.path, 1):
            is_last = depth == len(part.path)
            new = value if is_last else [] if isinstance(part.path[depth], int) else {}
            if isinstance(holder, dict) and isinstance(step, str):
                holder = holder.setdefault(step, new) if step not in holder or not is_last else None
            elif isinstance(holder, list) and isinstance(step, int) and step <= len(holder):
                if step == len(holder):
                    holder.append(new)
                holder = holder[step]
            else:
                return False
        return holder is value
