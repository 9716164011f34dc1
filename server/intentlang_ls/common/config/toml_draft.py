"""Reads as much as it can of a TOML text that is being typed."""

import json
import re
import tomllib
from typing import Any

from intentlang_ls.common.config.toml_layout import (
    Extent,
    Layout,
    Part,
    PartKind,
    TomlProblem,
    scalar_value,
)
from intentlang_ls.common.text import code

_ERROR_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


class TomlDraft:
    """The values of any text, and its problems. It has problems exactly when tomllib refuses it.

    A malformed value counts as the string that it seems to mean, so that a name in it is found.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.layout = Layout(text)
        self.values: dict[str, Any] = {}
        # Each line has one at most.
        self.problems: list[TomlProblem] = []
        # The headers and values whose path was taken already. They are left out of `values`.
        self.repeats: list[Part] = []
        try:
            self.values = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            self._recover()
            if not (self.problems or self.repeats):
                self.problems = [self._as_problem(error)]

    def _recover(self) -> None:
        problems = list(self.layout.problems)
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
                value = self._value_of(part, problems)
                if is_in_repeat or part.extent.start < repeat_end:
                    continue
                if not self._put(part, value):
                    self.repeats.append(part)
                    repeat_end = part.extent.end
        # An unclosed string swallows the brackets after it, so the innermost problem is the cause.
        by_line: dict[int, TomlProblem] = {}
        for problem in sorted(problems, key=lambda each: (each.extent.end, -each.extent.start)):
            by_line.setdefault(self.layout.line_of(problem.extent.start), problem)
        self.problems = list(by_line.values())

    def _value_of(self, part: Part, problems: list[TomlProblem]) -> object:
        if part.kind is not PartKind.SCALAR:
            return [] if part.kind is PartKind.ARRAY else {}
        text = self.text[part.extent.start : part.extent.end]
        if (value := scalar_value(text)) is not None:
            return value
        if text:  # The layout has a problem for a value that is missing.
            problems.append(_scalar_problem(part.extent, text))
        return text.strip("\"'“”‘’")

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

    def _as_problem(self, error: Exception) -> TomlProblem:
        """Words a breach of one of TOML's rarer rules as tomllib does."""
        place = _ERROR_PLACE.search(str(error))
        starts = self.layout.line_starts
        start = starts[min(int(place[1]), len(starts)) - 1] if place and place[1] else 0
        line = re.split("[\r\n]", self.text[start:], maxsplit=1)[0]
        reason = _ERROR_PLACE.sub("", str(error))
        advice = ""
        if "{" in line:
            advice = " A table in braces stands on one line, with no comma at its end."
        return TomlProblem(
            Extent(start, start + len(line)), f"This is not valid TOML: {reason}.{advice}"
        )


def _scalar_problem(extent: Extent, text: str) -> TomlProblem:
    if text != text.strip() and scalar_value(text.strip()) is not None:
        return TomlProblem(extent, "A space here is not a plain one. Remove it.", text.strip())
    if text[0] in "\"'":
        if scalar_value(closed := text + text[0]) is not None:
            return TomlProblem(
                extent, f"This string is not closed. Add {code(text[0])} at its end.", closed
            )
        return TomlProblem(extent, "This string is not valid. Write a backslash in it as `\\\\`.")
    if text.lower() in ("true", "false"):
        repair = text.lower()
    elif re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        repair = text.replace(",", "_")
    elif number := re.fullmatch(r"(0|[1-9]\d*)?[.,](\d+)", text):
        repair = f"{number[1] or 0}.{number[2]}"
    elif re.fullmatch(r"\d{1,3}(\.\d+)? ?%", text):
        repair = f"{float(text[:-1]) / 100:.12g}"
    else:
        repair = json.dumps(text.strip("\"'“”‘’"), ensure_ascii=False)
    return TomlProblem(extent, f"{code(text)} is not a TOML value. Write {code(repair)}.", repair)
