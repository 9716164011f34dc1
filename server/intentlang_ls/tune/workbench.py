"""A private copy of a program in memory, on which changes are tried and taken back.

A candidate's plans come from the very edits that `--apply` would write, and the linter sees those
too. So what was simulated is what gets written.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.fix import apply_edits
from intentlang_ls.commands.test import prepare_test
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.rule import Level
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.tune.attribute_edits import change_edits, is_in_effect
from intentlang_ls.tune.changes import AttributeChange, ChangeSet, Knob
from intentlang_ls.tune.other_scenarios import OtherScenarios
from intentlang_ls.workspace.file_set import load_programs
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.subjects import program_for
from intentlang_ls.workspace.writer import Rewrite


class Workbench:
    """The program of one scenario file. Raises `UserError` where a scenario cannot run on it."""

    def __init__(self, file: ScenarioFile, file_system: FileSystem) -> None:
        self.file = file
        self._sources = load_programs([file.source], file_system)
        problems = []
        self.today: list[DryRun] = []
        for number in range(len(file.entries)):
            try:
                self.today.append(self.dry_run(number))
            except UserError as error:
                problems += error.messages
        if problems or not self.today:
            raise UserError(*problems or [f"{relative(file.path)}: holds no [[scenario]]"])
        # An imported file may serve other programs too, which a change must not break.
        paths = [each.path for each in self._sources.project.files if each.path]
        self._sources = load_programs(paths, file_system)
        self._texts = {each: each.document.text for each in self._sources.project.files}
        self._findings = self._lint()
        self.other_scenarios = OtherScenarios(self._sources, file)
        # The numbers of the scenarios whose environments decide where a change is written.
        self.guiding: Collection[int] = range(len(self.today))

    @property
    def program(self) -> Program:
        source = self._sources.add(self.file.source)
        return program_for(self._sources, source, self.today[0].scenario.subject)

    def dry_run(self, number: int) -> DryRun:
        """Plans a scenario on the program as it is now."""
        return prepare_test(self._sources, self.file, self.file.entries[number]).dry_run

    def variants(self, name: str) -> list[Agent]:
        """Returns an agent as it is in each environment in which a guiding scenario meets it."""
        meeting = [number for number, each in enumerate(self.today) if name in each.plan.agents]
        numbers = (
            [number for number in meeting if number in self.guiding] or meeting or self.guiding
        )
        environments = dict.fromkeys(self.today[number].scenario.environment for number in numbers)
        program = self.program
        agents = (
            program.agent(name, program.resolve("environment", each)) for each in environments
        )
        return [each for each in agents if each]

    def effective(self, changes: ChangeSet) -> ChangeSet:
        """Leaves out the changes that would change nothing."""
        return ChangeSet(
            tuple(
                each
                for each in changes
                if not all(is_in_effect(agent, each) for agent in self.variants(each.agent))
            )
        )

    @contextmanager
    def changed(self, changes: ChangeSet) -> Iterator[None]:
        """Applies the changes for the `with` block, and takes them back after it.

        Raises `UserError` for changes that cannot be written, or add an error or a warning.
        """
        try:
            for change in changes:
                self._write(change)
            self._require_acceptable()
            yield
        finally:
            for file in self._edited():
                self._sources.set_text(file, self._texts[file])

    def rewrites(self, changes: ChangeSet) -> list[Rewrite]:
        with self.changed(changes):
            return [
                Rewrite(
                    file.path or Path(),
                    Content(self._texts[file], file.has_bom),
                    Content(file.document.text, file.has_bom),
                )
                for file in self._edited()
            ]

    def _write(self, change: AttributeChange) -> None:
        # Each edit makes the agents anew, and may settle the next environment too.
        for number in range(1 if change.knob is Knob.GATEWAY else len(self.variants(change.agent))):
            agent = self.variants(change.agent)[number]
            if not is_in_effect(agent, change):
                apply_edits(self._sources, change_edits(self.program, agent, change))

    def _edited(self) -> list[SourceFile]:
        return [file for file, text in self._texts.items() if file.document.text != text]

    def _require_acceptable(self) -> None:
        for file in self._edited():
            if file.path and self._sources.settings.is_read_only(file.path):
                raise UserError(f"it would rewrite {relative(file.path)}, which is excluded")
        for rule, _ in self._lint() - self._findings:
            raise UserError(f"it would add the finding {rule}")

    def _lint(self) -> Counter[tuple[str, str]]:
        """Counts the errors and warnings by their rule and declaration."""
        found: Counter[tuple[str, str]] = Counter()
        for file in self._texts:
            for each in self._sources.diagnostics(file):
                if each.level is not Level.INFO or each.rule.level is Level.ERROR:
                    span = each.finding.span
                    owner = file.declaration_at(span.chunk, span.start)
                    found[each.rule.name, owner.label if owner else ""] += 1
        return found
