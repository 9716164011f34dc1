"""Scenario files: `NAME.sim.toml` holds the stored scenarios of `NAME.ias`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from intentlang_ls.common.config.keys import Table, TableOf, given_keys, key
from intentlang_ls.common.config.origin import KeyPath, Mistake, Mistakes, Origin
from intentlang_ls.common.config.toml_reader import TomlInput
from intentlang_ls.common.config.value_types import (
    FilePath,
    JsonSchema,
    ListOf,
    Mention,
    Text,
    ValueType,
    wrong_type,
)
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.text import quoted
from intentlang_ls.scenario.expectations import Expectations, ExpectationsType
from intentlang_ls.scenario.paths import PROFILE_SUFFIX, source_path
from intentlang_ls.scenario.scenario import Scenario


@dataclass(frozen=True, kw_only=True)
class StoredScenario(Scenario):
    """A scenario in a file, which has a name and expectations, and so is a test."""

    name: str = key(Text(), doc="What the scenario shows.")
    expect: Expectations = key(
        ExpectationsType(), Expectations(), doc="What must be true afterwards."
    )

    def check(self) -> Iterator[Mistake]:
        yield from super().check()
        if self.subject is None:
            yield self.mistake("agent", "is missing: name an agent or a pipeline")
        if not given_keys(self.expect):
            yield self.mistake("expect", "is missing or empty, so the scenario could never fail")
        if (
            self.expect.min_success_rate is not None
            and self.runs == self.requests == 1
            and not self.traffic
        ):
            yield self.expect.mistake(
                "min_success_rate", "needs `runs` above 1, or several `requests`"
            )
        if self.expect.outcomes is not None and self.traffic:
            yield self.expect.mistake(
                "outcomes", "cannot count traffic, whose size is random; expect a rate"
            )
        if self.trace:
            yield self.mistake("trace", "is for `simulate`: a test judges every request")


STORED_SCENARIO = TableOf(StoredScenario)


@dataclass(frozen=True)
class ScenarioEntry:
    """One `[[scenario]]`. It is read when it is run, so its mistakes stop no other."""

    name: str
    origin: Origin
    # The profile at the top of the file.
    default_profile: str | None = None

    @property
    def line(self) -> int:
        return self.origin.line or 1

    def read(self) -> StoredScenario:
        scenario = STORED_SCENARIO.read(self.origin)
        return (
            replace(scenario, profile=self.default_profile)
            if scenario.profile is None
            else scenario
        )


class _EntryType(ValueType[ScenarioEntry]):
    @property
    def shape(self) -> TableOf[StoredScenario]:
        return STORED_SCENARIO

    def read(self, origin: Origin) -> ScenarioEntry:
        if not isinstance(origin.value, dict):
            raise wrong_type(origin, "a table")
        name = origin.child("name")
        if name.value in (None, ""):
            raise name.error("is missing")
        return ScenarioEntry(Text().read(name), origin)

    def mentions(self, origin: Origin) -> Iterator[Mention]:
        return STORED_SCENARIO.mentions(origin)

    def json_schema(self) -> JsonSchema:
        schema = STORED_SCENARIO.json_schema()
        schema["required"].append("expect")
        schema["properties"]["expect"]["minProperties"] = 1
        del schema["properties"]["expect"]["default"]
        return schema | {"oneOf": [{"required": ["agent"]}, {"required": ["pipeline"]}]}


@dataclass(frozen=True, kw_only=True)
class _ScenarioFileKeys(Table):
    source: str | None = key(
        FilePath(".ias"),
        None,
        doc="The .ias file, relative to this one. By default it has this file's name.",
    )
    profile: str | None = key(
        FilePath(PROFILE_SUFFIX), None, doc="The profile of each scenario that names none."
    )
    entries: tuple[ScenarioEntry, ...] = key(
        ListOf(_EntryType()), (), name="scenario", doc="One dry run and what it should end in."
    )

    def check(self) -> Iterator[Mistake]:
        return repeated_names(self.origin)


def repeated_names(top: Origin, earlier: Iterable[str] = ()) -> Iterator[Mistake]:
    names = set(earlier)
    for scenario in top.child("scenario").items():
        name = scenario.child("name")
        if isinstance(name.value, str):
            if name.value in names:
                problem = f"is that of an earlier scenario: {quoted(name.value)}. Choose another."
                yield name.mistake(problem)
            names.add(name.value)


CONTENTS = TableOf(_ScenarioFileKeys)


class ScenarioInput(TomlInput):
    """The text of a scenario file. Messages name the scenario first, and then the key within it."""

    schema = CONTENTS

    def place(self, path: KeyPath) -> str:
        match path:
            case ["scenario", int(index), *_]:
                name = self.top.child("scenario").child(index).child("name").value
                title = quoted(name) if name and isinstance(name, str) else index + 1
                return f"{super().place(path)}: scenario {title}"
        return super().place(path)

    def spelling(self, path: KeyPath) -> str:
        is_within = len(path) > 2 and path[0] == "scenario"
        return super().spelling(path[2:] if is_within else path)


class ScenarioFile:
    """A scenario file that has been read. Raises `UserError` with all that is wrong with it."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.toml = ScenarioInput(text, relative(path))
        mistakes = Mistakes()
        with mistakes.collected():
            contents = CONTENTS.read(self.toml.top)
        if mistakes:
            # No scenario will be run, so their own mistakes are due now.
            for origin in self.toml.top.child("scenario").items():
                with mistakes.collected():
                    STORED_SCENARIO.read(origin)
            Mistakes({str(each): each for each in mistakes}.values()).refuse()
        self.source = source_path(path, contents.source)
        self.profile = contents.profile
        self.entries = [replace(each, default_profile=self.profile) for each in contents.entries]

    def profile_path(self, entry: ScenarioEntry) -> Path | None:
        """Returns the path of a scenario's profile, or None if it has none or has mistakes."""
        with suppress(UserError):
            if name := entry.read().profile:
                return absolute(self.path.parent / name)
        return None


def scenario_file_schema() -> JsonSchema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "IntentLang scenarios",
        **CONTENTS.json_schema(),
        "required": ["scenario"],
    }
