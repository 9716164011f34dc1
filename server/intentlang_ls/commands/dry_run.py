"""Checks a program, plans a scenario on it, and runs that."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from intentlang_ls.commands.contrast import Contrast
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.config.origin import InvalidInput, Mistake, Mistakes
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.paths import absolute, relative
from intentlang_ls.common.progress import Progress, no_progress
from intentlang_ls.common.text import counted, quoted
from intentlang_ls.history.patterns import within
from intentlang_ls.history.store import History
from intentlang_ls.model.program import Program
from intentlang_ls.model.source import SourceFile
from intentlang_ls.reports.links import Linker
from intentlang_ls.reports.reporter import Reporter
from intentlang_ls.reports.types.comparisons import Comparison
from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.runs import CasesReport, TraceReport
from intentlang_ls.rules.rule import Finding, Level
from intentlang_ls.rules.strategy.cycles import DELEGATION_CYCLE, FALLBACK_CYCLE
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.name_checks import unknown_names
from intentlang_ls.scenario.profile import Profile, read_profile, without_placeholders
from intentlang_ls.scenario.profile_fit import unused_table_notes
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario
from intentlang_ls.simulation.assumptions import OBJECTIVES
from intentlang_ls.simulation.engine.runtimes import RUNTIMES, Runtime
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.plan import Plan
from intentlang_ls.simulation.planner import all_subjects, build_plan
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.sampling import take_sample, traced_run
from intentlang_ls.simulation.standard_cases import standard_cases
from intentlang_ls.workspace.sources import SourceStore
from intentlang_ls.workspace.subjects import program_for


@dataclass(frozen=True)
class DryRun:
    """A scenario that is ready to run, in any thread."""

    scenario: Scenario
    # The program as it is written. `plan` is what the scenario's runtime makes of it.
    written_plan: Plan
    # The folder of the file that is run, or None for a buffer that was never saved.
    folder: Path | None
    notes: tuple[str, ...] = ()
    # Whether the scenario or the project's settings name the runtime.
    is_runtime_named: bool = False

    @property
    def runtime(self) -> Runtime:
        return RUNTIMES[self.scenario.runtime]

    @cached_property
    def plan(self) -> Plan:
        return self.runtime.plan_from(self.written_plan)

    @cached_property
    def simulator(self) -> Simulator:
        self.scenario.require_subject()
        return Simulator(self.plan, self.scenario)

    @cached_property
    def contrast(self) -> Contrast | None:
        """What compares its results with AgentSpec. Naming a runtime ends that."""
        return None if self.is_runtime_named else Contrast(self.written_plan, Linker(self.folder))

    @property
    def reporter(self) -> Reporter:
        return Reporter(self.plan, self.scenario, self.folder, self.notes)

    def reporter_for(self, simulator: Simulator) -> Reporter:
        """Returns a reporter for this dry run as a judgement has steered it."""
        return Reporter(simulator.plan, simulator.scenario, self.folder, self.notes, is_judged=True)

    @property
    def title(self) -> str:
        subject = self.scenario.subject
        return f"Dry run of {subject.kind} {quoted(subject.name)}" if subject else "Dry run"

    def sample(self, progress: Progress) -> Sample:
        return take_sample(self.simulator, progress)

    def report_on(self, sample: Sample) -> TraceReport | SampleReport:
        if not self.scenario.is_forecast:
            return self.trace(no_progress)
        other = self.contrast.of_sample(self.scenario, sample) if self.contrast else None
        return replace(self.reporter.sample(sample), on_agentspec=other)

    def trace(self, progress: Progress) -> TraceReport:
        scenario = self.scenario
        run = traced_run(self.simulator, scenario.seed, scenario.trace, progress)
        other = self.contrast.of_run(scenario, run) if self.contrast else None
        return replace(self.reporter.trace(run), on_agentspec=other)

    def result(self, progress: Progress) -> TraceReport | SampleReport:
        if self.scenario.is_forecast:
            return self.report_on(self.sample(progress))
        return self.trace(progress)

    def cases(self, progress: Progress) -> CasesReport:
        cases = standard_cases(self.plan, self.scenario, progress)
        report = self.reporter.cases(cases)
        return self.contrast.with_cases(cases, report) if self.contrast else report

    def report(self, progress: Progress) -> TraceReport | SampleReport | CasesReport:
        if self.scenario.asks_for_standard_cases:
            return self.cases(progress)
        return self.result(progress)

    def without_placeholders(self) -> "DryRun":
        """Returns the dry run with the profile that a judgement uses."""
        plan = self.written_plan
        profile = plan.profile and without_placeholders(plan.profile)
        return replace(self, written_plan=replace(plan, profile=profile))

    def under_each_runtime(self) -> dict[RuntimeName, "DryRun"]:
        return {
            name: replace(
                self, scenario=replace(self.scenario, runtime=name), is_runtime_named=True
            )
            for name in RUNTIMES
        }

    def comparison(self, progress: Progress) -> Comparison:
        return {name: each.result(progress) for name, each in self.under_each_runtime().items()}


def prepare(
    sources: SourceStore, file: SourceFile, scenario: Scenario, base: Path | None = None
) -> DryRun:
    """Plans a scenario on the program of `file`.

    Raises `UserError` where the program has errors, or lacks what the scenario names.
    The path of the profile starts from `base`, which by default is the folder of `file`.
    """
    program = program_for(sources, file, scenario.subject)
    subjects = [scenario.subject] if scenario.subject else all_subjects(program)
    if errors := _program_errors(sources, program):
        raise BrokenProgram(scenario, errors)
    Mistakes(unknown_names(program, scenario)).refuse()
    settings, is_named = sources.settings.for_file(file.path), "runtime" in given_keys(scenario)
    if settings.runtime and not is_named:
        scenario, is_named = replace(scenario, runtime=settings.runtime), True
    try:
        plan = build_plan(program, subjects, scenario.environment, settings.breakers)
    except UserError as error:
        raise _refusal(scenario, f"cannot run: {error}") from None
    folder = file.path.parent if file.path else None
    known = History.near(folder, sources.settings).noteworthy() if folder else []
    notes = [each.sentence for each in within(plan, known)]
    if scenario.profile:
        profile = _load_profile(
            sources, scenario, absolute(Path(base or folder or "", scenario.profile))
        )
        # An objective is undecided without its figures, and then says what to add to the profile.
        notes += unused_table_notes(
            program, profile, scenario.environment, must_apply=not _has_objective(scenario)
        )
        plan = replace(plan, profile=profile)
    return DryRun(scenario, plan, folder, tuple(notes), is_named)


def _has_objective(scenario: Scenario) -> bool:
    expected = given_keys(scenario.expect) if isinstance(scenario, StoredScenario) else ()
    return any(key in OBJECTIVES for key in expected)


def _load_profile(sources: SourceStore, scenario: Scenario, path: Path) -> Profile:
    try:
        text = sources.file_system.read_text(path)
    except UserError as error:
        raise scenario.origin.child("profile").error(f"cannot be read: {error}") from None
    return read_profile(path, text)


def _refusal(scenario: Scenario, problem: str) -> InvalidInput:
    return InvalidInput([Mistake(scenario.origin, problem)])


def _program_errors(sources: SourceStore, program: Program) -> list[Finding]:
    """Returns the errors that stop a run. A cycle is none, so that users can watch the loop."""
    return [
        each.finding
        for file in reversed(program.files)
        for each in sources.diagnostics(file, [program])
        if each.level is each.rule.level is Level.ERROR
        and each.rule.stops_deployment
        and each.rule not in (FALLBACK_CYCLE, DELEGATION_CYCLE)
    ]


class BrokenProgram(InvalidInput):
    """A scenario is refused for the errors of its program."""

    def __init__(self, scenario: Scenario, findings: list[Finding]) -> None:
        self.findings = findings
        span = findings[0].span
        name = relative(span.file.path) if span.file.path else "line"
        line, column = span.range.start
        first = "" if len(findings) == 1 else " the first"
        problem = f"cannot run a program with {counted(len(findings), 'error')},{first}"
        message = f"{problem} at {name}:{line + 1}:{column + 1}: {findings[0].message}"
        super().__init__([Mistake(scenario.origin, message)])
