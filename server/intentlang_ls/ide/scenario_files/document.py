"""One version of a scenario file or a profile, cut into sections that are read one by one.

A scenario file is cut before each `[[scenario]]`, and a profile is one section. A version takes
over the summary of each section whose text is the same, so an edit reads only what it has changed.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from intentlang_ls.common.config.toml_layout import ends_in_string
from intentlang_ls.common.paths import absolute
from intentlang_ls.ide.scenario_files.needs import Need, needs_of
from intentlang_ls.ide.scenario_files.own_checks import own_mistakes
from intentlang_ls.ide.scenario_files.section import Section, text_of
from intentlang_ls.scenario.paths import PROFILE_SUFFIX
from intentlang_ls.syntax.tree import count_line_breaks

# An indented header starts no section, and is read with the scenario before it.
_SCENARIO_HEADER = re.compile(r"\[\[(?<=\n\[\[) *+scenario *+\]\]")


@lru_cache(maxsize=2**14)
def _interned(need: Need) -> Need:
    """Returns one object for equal needs, so that sets of them are joined without comparing."""
    return need


class Summary(NamedTuple):
    """What is kept of a section. It depends on nothing but the section's text."""

    # The name of each scenario, with its line in the section, from 1.
    scenarios: tuple[tuple[str, int], ...] = ()
    needs: frozenset[Need] = frozenset()
    line_breaks: int = 0
    has_own_mistakes: bool = False
    # Whether the next `[[scenario]]` may mean something else by it, as inside an open string.
    reaches_on: bool = False

    @staticmethod
    def of(section: Section) -> "Summary":
        is_toml = section.draft.error is None
        named = ((text_of(each.child("name")), each.line or 1) for each in section.scenarios)
        return Summary(
            tuple((name, line) for name, line in named if name),
            frozenset(_interned(need) for each in section.scenarios for need in needs_of(each)),
            count_line_breaks(section.text, 0, len(section.text)),
            has_own_mistakes=not is_toml or bool(own_mistakes(section)),
            reaches_on=("scenario",) in section.layout.values
            or (not is_toml and ends_in_string(section.text)),
        )


class ScenarioDocument:
    """One version of a scenario file or a profile. The end of its name says which it is."""

    def __init__(self, path: Path, text: str, earlier: "ScenarioDocument | None" = None) -> None:
        self.path = path
        self.text = text
        self.is_profile = path.name.endswith(PROFILE_SUFFIX)
        # The summaries by the text of their sections, for the next version.
        self.known: dict[str, Summary] = {}
        self._sections: dict[int, Section] = {}
        # These three have an entry for each section.
        self.starts, self.texts, self.summaries = [0], [text], [Summary()]
        if not self.is_profile:
            self._cut(earlier.known if earlier else {})

    def _cut(self, known: dict[str, Summary]) -> None:
        text = self.text
        self.starts += [each.start() for each in _SCENARIO_HEADER.finditer(text)]
        self.texts = [text[start:end] for start, end in pairwise([*self.starts, len(text)])]
        self.summaries = [known.get(each) or self._summarise(each) for each in self.texts]
        self.known = dict(zip(self.texts, self.summaries, strict=True))
        last = next((i for i, each in enumerate(self.summaries[:-1]) if each.reaches_on), None)
        if last is not None:
            del self.starts[last + 1 :]
            self.texts[last:] = [text[self.starts[last] :]]
            self.summaries[last:] = [self._summarise(self.texts[last])]

    def _summarise(self, text: str) -> Summary:
        return Summary.of(Section(self.path, text))

    @cached_property
    def head(self) -> Section:
        return Section(self.path, self.texts[0])

    def section(self, index: int) -> Section:
        """Returns a section, which is kept for the checks that follow edits of the program."""
        if index and index not in self._sections:
            self._sections[index] = Section(self.path, self.texts[index], self.head)
        return self._sections[index] if index else self.head

    def sections(self) -> Iterator[tuple[Section, int]]:
        """Yields each section with its offset."""
        return (
            (Section(self.path, text, self.head), start)
            for text, start in zip(self.texts, self.starts, strict=True)
        )

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def section_at(self, offset: int) -> tuple[Section, int]:
        index = self.index_at(offset)
        return self.section(index), self.starts[index]

    @cached_property
    def first_lines(self) -> list[int]:
        """The line, from 1, on which each section starts."""
        return list(accumulate([each.line_breaks for each in self.summaries[:-1]], initial=1))

    @cached_property
    def scenario_lines(self) -> dict[str, int]:
        """The line, from 1, of the first scenario of each name."""
        lines: dict[str, int] = {}
        for first, summary in zip(self.first_lines, self.summaries, strict=True):
            for name, line in summary.scenarios:
                lines.setdefault(name, first + line - 1)
        return lines

    @cached_property
    def repeated_names(self) -> dict[int, list[str]]:
        """The names that an earlier section has too, by the index of each later one."""
        first: dict[str, int] = {}
        repeated: dict[int, list[str]] = {}
        for index, summary in enumerate(self.summaries):
            for name, _ in summary.scenarios:
                if first.setdefault(name, index) != index:
                    repeated.setdefault(index, []).append(name)
        return repeated

    @property
    def doubtful_text(self) -> str:
        """The text with empty lines in place of the scenarios that no reader would refuse."""
        if self.repeated_names:
            return self.text
        if not any(each.has_own_mistakes for each in self.summaries):
            return ""
        rest = zip(self.texts[1:], self.summaries[1:], strict=True)
        kept = (text if each.has_own_mistakes else "\n" * each.line_breaks for text, each in rest)
        return self.texts[0] + "".join(kept)

    @cached_property
    def needs(self) -> frozenset[Need]:
        return frozenset().union(*[each.needs for each in self.summaries])

    @cached_property
    def source(self) -> Path:
        return self.head.source

    @cached_property
    def profiles(self) -> set[Path]:
        """The profiles that a scenario file names."""
        named = set(map(self.head.file_named_by, self.head.profile_keys))
        return named | self.profiles_of(self.needs)

    def profiles_of(self, needs: Iterable[Need]) -> set[Path]:
        written = map(self.head.profile_or_default, {each.profile for each in needs})
        return {absolute(self.path.parent / each) for each in written if each}
