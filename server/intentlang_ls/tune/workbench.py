"""A private copy of a program in memory, on which changes are tried and taken back.

A candidate's plans come from the very edits that `--apply` would write, and the linter sees those
too. So what was simulated is what gets written.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.commands.fix import apply_edits
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import relative
from intentlang_ls.model.agent import Agent
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile
from intentlang_ls.rules.engine import diagnose
from intentlang_ls.rules.gateway import gateway_name
from intentlang_ls.rules.registry import RULES
from intentlang_ls.rules.rule import Level
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.tune.agentspec import require_honoured
from intentlang_ls.tune.attribute_edits import change_edits, is_in_effect
from intentlang_ls.tune.changes import AttributeChange, ChangeSet, Knob
from intentlang_ls.tune.freezes import read_freezes, require_unfrozen
from intentlang_ls.tune.safeguards import Safeguards
from intentlang_ls.tune.suite import ScratchFiles, Suite
from intentlang_ls.workspace.file_set import load_programs
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.files import Content
from intentlang_ls.workspace.subjects import program_for
from intentlang_ls.workspace.writer import Rewrite

# These count whatever level the settings give them, since the result must still deploy.
_DEPLOYMENT_LEVELS = {name: Level.ERROR for name, rule in RULES.items() if rule.stops_deployment}


class Workbench:
    """The program of one scenario file. Raises `UserError` where a scenario cannot run on it.

    `freeze` holds the values of `--freeze`. A file that is not `is_saved` is never rewritten.
    """

    def __init__(
        self, file: ScenarioFile, file_system: FileSystem, freeze: Sequence[str], *, is_saved: bool
    ) -> None:
        scratch = ScratchFiles(file_system)
        # An imported file may serve other programs too, which a change must not break.
        own = load_programs([file.source], scratch).project.files
        self._sources = load_programs([each.path for each in own if each.path], scratch)
        self.suite = Suite(file, self._sources, scratch, is_saved=is_saved)
        self.suite.borrow_stop_gaps(self.program)
        self.today = [self.suite.today[each] for each in self.suite.tuned]
        self._freezes = read_freezes(freeze, self.program, self._sources)
        self._texts = {each: each.document.text for each in self._sources.project.files}
        self._findings = self._lint()
        # The numbers of the scenarios whose environments decide where a change is written.
        self.guiding: Collection[int] = range(len(self.today))

    @property
    def program(self) -> Program:
        source = self._sources.add(self.suite.file.source)
        return program_for(
            self._sources, source, self.suite.today[self.suite.tuned[0]].scenario.subject
        )

    def dry_run(self, number: int) -> DryRun:
        """Plans one of the tuned scenarios on the program as it is now."""
        return self.suite.dry_run(self.suite.tuned[number])

    def reached_by(self, changes: ChangeSet) -> dict[int, DryRun]:
        """Plans the scenarios that the changes reach, which are in effect."""
        return {
            number: self.dry_run(number)
            for number, each in enumerate(self.today)
            if changes.agents & each.plan.agents.keys()
        }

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
    def changed(self, changes: ChangeSet) -> Iterator[list[Rewrite]]:
        """Applies the changes for the `with` block, gives their rewrites, and takes them back.

        Raises `UserError` for changes that cannot be written, or must not be.
        """
        require_honoured(changes, [self.today[number] for number in self.guiding])
        require_unfrozen(self._freezes, self.program, changes)
        safeguards = [Safeguards(each, changes.agents) for each in self._programs_with(changes)]
        gateways: dict[str, str] = {}
        try:
            for change in changes:
                if change.knob is Knob.GATEWAY:
                    gateways[change.agent] = gateway_name(self.program, change.agent)
                self._write(change)
            named = self.suite.stop_gaps(self.program)
            picked = {name for each in safeguards for name in each.check(gateways, named)}
            with self.suite.following(gateways, picked) as route_rewrites:
                rewrites = [*map(self._rewrite, self._edited()), *route_rewrites]
                self._require_acceptable(rewrites)
                yield rewrites
        finally:
            for file in self._edited():
                self._sources.set_text(file, self._texts[file])

    def _programs_with(self, changes: ChangeSet) -> list[Program]:
        agents = filter(None, map(self.program.agent, sorted(changes.agents)))
        files = (each.declaration.file for each in agents)
        return list(
            dict.fromkeys(x for file in files for x in self._sources.project.programs_of(file))
        )

    def _write(self, change: AttributeChange) -> None:
        # Each edit makes the agents anew, and may settle the next environment too.
        for number in range(1 if change.knob is Knob.GATEWAY else len(self.variants(change.agent))):
            agent = self.variants(change.agent)[number]
            if not is_in_effect(agent, change):
                apply_edits(self._sources, change_edits(self.program, agent, change))

    def _edited(self) -> list[SourceFile]:
        return [file for file, text in self._texts.items() if file.document.text != text]

    def _rewrite(self, file: SourceFile) -> Rewrite:
        before = Content(self._texts[file], file.has_bom)
        return Rewrite(file.path or Path(), before, before._replace(text=file.document.text))

    def _require_acceptable(self, rewrites: list[Rewrite]) -> None:
        for each in rewrites:
            if self._sources.settings.is_read_only(each.path):
                raise UserError(f"it would rewrite {relative(each.path)}, which is excluded")
        for rule, _ in self._lint() - self._findings:
            raise UserError(f"it would add the finding {rule}")

    def _lint(self) -> Counter[tuple[str, str]]:
        """Counts the errors and warnings by their rule and declaration."""
        found: Counter[tuple[str, str]] = Counter()
        for file in self._texts:
            levels = {**self._sources.settings.for_file(file.path).levels, **_DEPLOYMENT_LEVELS}
            programs = self._sources.project.programs_of(file)
            for each in diagnose(file, programs, levels, self._sources.runtime_of):
                if each.level is not Level.INFO:
                    span = each.finding.span
                    owner = file.declaration_at(span.chunk, span.start)
                    found[each.rule.name, owner.label if owner else ""] += 1
        return found
