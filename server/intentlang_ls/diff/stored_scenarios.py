"""Finds what became of each stored scenario, through new names and moved files."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from intentlang_ls.commands.test import ScenarioTest, prepare_test, refusal
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.errors import UserError
from intentlang_ls.diff.differences import Place
from intentlang_ls.diff.sides import Side, Sides
from intentlang_ls.reports.types.scenarios import ScenarioReport
from intentlang_ls.scenario.files import (
    STORED_SCENARIO,
    ScenarioEntry,
    ScenarioFile,
    StoredScenario,
)
from intentlang_ls.scenario.scenario import Subject


@dataclass(frozen=True, eq=False)
class FiledScenario:
    """A scenario in its file, in one revision."""

    file: ScenarioFile
    entry: ScenarioEntry

    @property
    def place(self) -> Place:
        return Place(self.file.path, self.entry.line)

    @property
    def subject(self) -> Subject:
        return Subject("scenario", self.entry.name)

    @cached_property
    def profile(self) -> Path | None:
        return self.file.profile_path(self.entry)

    @cached_property
    def scenario(self) -> StoredScenario | None:
        """What it says, or None if it has mistakes."""
        with suppress(UserError):
            return self.entry.read()
        return None

    @cached_property
    def values(self) -> dict[str, object]:
        """Its keys, each spelt in one way, without the name and the path of the profile."""
        values = self.entry.origin.value
        if scenario := self.scenario:
            given = ((each, getattr(scenario, name)) for name, each in given_keys(scenario).items())
            values = {x.name: x.type.write(value) for x, value in given if value != x.default}
        assert isinstance(values, dict)
        return {key: value for key, value in values.items() if key not in ("name", "profile")}

    @cached_property
    def content(self) -> str:
        return _canonical(self.values)

    @cached_property
    def conditions(self) -> str:
        return _canonical(self.values | {"expect": None})

    @cached_property
    def outline(self) -> str:
        """Its conditions without the names in them, which stay the same through a rename."""
        mentions = STORED_SCENARIO.mentions(self.entry.origin)
        blanks = {each.prefix + each.name: each.prefix for each in mentions}
        return _canonical(_replaced(self.values | {"expect": None}, blanks))

    def prepare(self, side: Side) -> ScenarioTest | ScenarioReport:
        try:
            return prepare_test(side.sources, self.file, self.entry)
        except UserError as error:
            return refusal(self.entry, error)


class _WithProfile(ScenarioEntry):
    """An entry whose default profile takes the place of any that it names."""

    def read(self) -> StoredScenario:
        return replace(super().read(), profile=self.default_profile)


def _canonical(values: object) -> str:
    return json.dumps(values, sort_keys=True, default=str)


def _replaced(value: object, texts: dict[str, str]) -> object:
    """Replaces these texts wherever they stand as a key or a value."""
    if isinstance(value, dict):
        return sorted(_canonical(_replaced(list(each), texts)) for each in value.items())
    if isinstance(value, list):
        return [_replaced(each, texts) for each in value]
    return texts.get(value, value) if isinstance(value, str) else value


class ScenarioPairing:
    """Pairs the old scenarios with the new, by the strongest likeness first."""

    def __init__(self, sides: Sides) -> None:
        self.old, self.added = (
            [FiledScenario(file, x) for file in side.scenario_files.values() for x in file.entries]
            for side in (sides.old, sides.new)
        )
        self.successors: dict[FiledScenario, FiledScenario] = {}

        def program(each: FiledScenario) -> Path | None:
            """Returns the source, or None for one that may have been moved."""
            source = each.file.source
            is_kept = all(x.file_system.exists(source) for x in (sides.old, sides.new))
            return source if is_kept else None

        # The text is compared first, so that unchanged scenarios need not be read.
        self._pair(lambda x: (x.file.path, _canonical(x.entry.origin.value)))
        self._pair(lambda x: (x.file.path, x.entry.name, x.content))
        self._pair(lambda x: (x.file.path, x.content))
        self._pair(lambda x: (x.file.path, x.entry.name))
        self._pair(lambda x: (x.file.source, x.entry.name))
        self._pair(lambda x: (program(x), x.file.path.name, x.entry.name, x.content))
        self._pair(lambda x: (x.entry.name, x.content))
        self._pair(lambda x: (program(x), x.file.path.name, x.content))
        self._pair(lambda x: (program(x), x.content))
        self._pair(lambda x: (x.file.path.name, x.entry.name))
        self._pair(lambda x: x.entry.name)
        self._pair(lambda x: (program(x), x.conditions))
        self._pair(lambda x: (program(x), x.outline, _canonical(x.values.get("expect"))))
        self._neighbours = {old.file.path: new for old, new in self.successors.items()}

    def _pair(self, likeness: Callable[[FiledScenario], Hashable]) -> None:
        unpaired = [each for each in self.old if each not in self.successors]
        candidates: defaultdict[Hashable, deque[FiledScenario]] = defaultdict(deque)
        for each in self.added if unpaired else ():
            candidates[likeness(each)].append(each)
        for each in unpaired if candidates else ():
            if alike := candidates[likeness(each)]:
                self.successors[each] = alike.popleft()
        taken = set(self.successors.values())
        self.added = [each for each in self.added if each not in taken]

    def as_it_was(self, old: FiledScenario) -> FiledScenario:
        """Returns the old text where the working tree would hold it, as paths may have changed.

        That is its successor, unless the two differ in more than their names and profiles.
        """
        if new := self.successors.get(old):
            profile = new.profile or old.profile
            if new.content == old.content and profile == new.profile:
                return new
            entry = _WithProfile(
                old.entry.name, old.entry.origin, str(profile) if profile else None
            )
            return FiledScenario(new.file, entry)
        if neighbour := self._neighbours.get(old.file.path):
            moved = replace(old.entry, default_profile=neighbour.entry.default_profile)
            return FiledScenario(neighbour.file, moved)
        return old
