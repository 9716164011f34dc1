"""One call of a server command, and what its argument asks for."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from intentlang_ls.commands.dry_run import DryRun, prepare
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import Input, InvalidInput, Origin
from intentlang_ls.common.config.value_types import Boolean, Text, ValueType
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.lsp.background import in_background
from intentlang_ls.lsp.documents import path_of
from intentlang_ls.lsp.session import Session
from intentlang_ls.model.source import SourceFile
from intentlang_ls.reports.types.forms import FieldMistake
from intentlang_ls.scenario.expectations import Expectations, ExpectationsType
from intentlang_ls.scenario.faults import FaultType
from intentlang_ls.scenario.files import ScenarioFile, StoredScenario
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.scenario.traffic import TrafficType

T = TypeVar("T")


@dataclass
class CommandCall:
    """One call of a command, with the object that is its argument."""

    session: Session
    argument: Origin
    token: types.ProgressToken | None

    def option(self, name: str, value_type: ValueType[T], default: T) -> T:
        return value_type.read(self.argument.child(name)) if self.argument.has(name) else default

    @property
    def uri(self) -> str:
        return self.option("uri", Text(), "")

    @property
    def file(self) -> SourceFile:
        return self.session.documents.require(self.uri)

    def saved_path(self, reason: str) -> Path:
        if self.file.path is None:
            raise UserError(f"save the program first: {reason}")
        return self.file.path

    @property
    def expectations(self) -> Expectations:
        return self.option("expect", ExpectationsType(), Expectations())

    def scenario(self, *own_keys: str) -> Scenario:
        """Reads all keys but `own_keys`. Faults and traffic may be spelt as their flags are."""
        skipped = "uri", "as_judged", *own_keys
        values = {key: each.value for key, each in self.argument.entries() if key not in skipped}
        if isinstance(faults := values.pop("faults", values.get("fault")), list):
            faults = [FaultType().from_text(f) if isinstance(f, str) else f for f in faults]
        if isinstance(traffic := values.get("traffic"), str):
            try:
                values["traffic"] = TrafficType().from_text(traffic)
            except UserError as error:
                raise self.argument.child("traffic").error(str(error)) from None
        is_stored = "expect" in values and "name" in values
        return TableOf(StoredScenario if is_stored else Scenario).read(
            Input(values | {"fault": faults}).top
        )

    def prepare(self, scenario: Scenario) -> DryRun:
        file, workspace = self.file, self.session.workspace
        workspace.indexer.load_importers(file)
        dry_run = prepare(workspace.sources, file, scenario)
        is_as_judged = self.option("as_judged", Boolean(), False)
        return dry_run.without_placeholders() if is_as_judged else dry_run

    def scenario_file(self) -> ScenarioFile:
        """Reads the argument's `text` if it has one, and else the file."""
        path = path_of(self.uri)
        if path is None:
            raise self.argument.child("uri").error("must name a file")
        if self.argument.has("text"):
            return ScenarioFile(path, self.option("text", Text(), ""))
        return ScenarioFile(path, self.session.workspace.sources.file_system.read_text(path))

    def run(self, work: Callable[[Progress], T]) -> Awaitable[T]:
        return in_background(self.session, work, self.token)


def field_mistakes(error: InvalidInput) -> list[FieldMistake]:
    """Returns the mistakes in a command's own keys, so that a form can mark their fields."""
    return [
        FieldMistake(path=list(origin.path), problem=message.removeprefix(origin.spelling).lstrip())
        for origin, message in error.mistakes
        if origin.path and not origin.input.name
    ]
