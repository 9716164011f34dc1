"""Runs stored scenarios as tests."""

from dataclasses import dataclass, replace

from intentlang_ls.commands.dry_run import DryRun, prepare
from intentlang_ls.common.config.origin import InvalidInput, Mistake
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.reports.judgements import mismatch_reports, warnings
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.simulation.judgement import judge
from intentlang_ls.simulation.sampling import example_run
from intentlang_ls.workspace.sources import SourceStore


@dataclass(frozen=True)
class ScenarioTest:
    """A stored scenario that is ready to run, in any thread."""

    entry: ScenarioEntry
    dry_run: DryRun
    expected: Expectations

    def run(self, progress: Progress) -> ScenarioReport:
        try:
            return self._judge(progress)
        except InvalidInput as error:
            return refusal(self.entry, error)
        except UserError as error:
            return refusal(self.entry, InvalidInput([Mistake(self.entry.origin, str(error))]))

    def _judge(self, progress: Progress) -> ScenarioReport:
        simulator, reporter = self.dry_run.simulator, self.dry_run.reporter
        judgement = judge(simulator, self.expected, progress)
        sample = judgement.sample
        passed = ScenarioReport(
            name=self.entry.name,
            line=self.entry.line,
            status=ScenarioStatus.PASSED,
            warnings=list(warnings(judgement)) or None,
            degraded=bool(sample.degraded) or None,
            forecast=reporter.sample(sample) if simulator.scenario.is_forecast else None,
            notes=reporter.notes if simulator.plan.profile else None,
        )
        if judgement.passes:
            return passed
        run = example_run(simulator, sample, progress)
        return replace(
            passed,
            status=ScenarioStatus.FAILED,
            mismatches=mismatch_reports(judgement),
            seed=run.seed,
            result=reporter.trace(run),
        )


def prepare_test(sources: SourceStore, file: ScenarioFile, entry: ScenarioEntry) -> ScenarioTest:
    scenario = entry.read()
    try:
        program = sources.add(file.source)
    except UserError as error:
        raise InvalidInput([Mistake(entry.origin, f"cannot read its `source`: {error}")]) from None
    return ScenarioTest(
        entry, prepare(sources, program, scenario, file.path.parent), scenario.expect
    )


def refusal(entry: ScenarioEntry, error: UserError) -> ScenarioReport:
    return ScenarioReport(
        name=entry.name, line=entry.line, status=ScenarioStatus.ERROR, message=str(error)
    )
