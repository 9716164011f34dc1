"""Runs stored scenarios as tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from intentlang_ls.commands.dry_run import DryRun, prepare
from intentlang_ls.common.config.origin import InvalidInput, Mistake
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.reports.assumptions import assumption_reports, without_cost
from intentlang_ls.reports.deciding_step import deciding_step, time_limit_of
from intentlang_ls.reports.judgements import (
    mismatch_reports,
    sampling_notes,
    undecided_mistakes,
    warnings,
)
from intentlang_ls.reports.objective import check_reports
from intentlang_ls.reports.types.scenarios import ScenarioReport, ScenarioStatus
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.files import ScenarioEntry, ScenarioFile
from intentlang_ls.simulation.judgement import Decision, Judgement, PathResult, judge
from intentlang_ls.simulation.results import RunResult
from intentlang_ls.simulation.sampling import example_run, first_request_that
from intentlang_ls.workspace.sources import SourceStore


@dataclass(frozen=True)
class ScenarioTest:
    """A stored scenario that is ready to run, in any thread."""

    entry: ScenarioEntry
    dry_run: DryRun
    expected: Expectations
    # Whether the report says how AgentSpec would differ, which takes runs of its own.
    has_contrast: bool = True
    # It is shown the evidence for the report.
    on_judged: Callable[[Judgement], None] | None = None

    def run(self, progress: Progress) -> ScenarioReport:
        try:
            return self.judge(progress)
        except InvalidInput as error:
            return refusal(self.entry, error)

    def judge(self, progress: Progress) -> ScenarioReport:
        """Works like `run`, but raises `InvalidInput` for a scenario that cannot run."""
        try:
            return self._judge(progress)
        except InvalidInput:
            raise
        except UserError as error:
            raise InvalidInput([Mistake(self.entry.origin, str(error))]) from None

    def _judge(self, progress: Progress) -> ScenarioReport:
        judgement = judge(self.dry_run.simulator, self.expected, progress)
        if self.on_judged:
            self.on_judged(judgement)
        worst, contrast = judgement.worst, self.dry_run.contrast if self.has_contrast else None
        reporter, sample = self.dry_run.reporter_for(worst.simulator), worst.sample
        has_figures = worst.is_forecast or judgement.decision is Decision.FAILS
        has_cost = self.expected.max_mean_cost is not None or (reporter.has_prices and has_figures)
        used = judgement.assumptions
        assumptions = assumption_reports(used if has_cost else without_cost(used))
        notes = list(dict.fromkeys([*reporter.notes, *(each.statement for each in assumptions)]))
        passed = ScenarioReport(
            name=self.entry.name,
            line=self.entry.line,
            status=ScenarioStatus.PASSED,
            warnings=list(warnings(judgement)) or None,
            degraded=any(each.sample.degraded for each in judgement.results) or None,
            forecast=reporter.sample(sample) if worst.is_forecast else None,
            notes=notes if self.dry_run.plan.profile else None,
            assumptions=assumptions,
            checks=check_reports(judgement),
            extra_runs=sum(each.extra_runs for each in judgement.results) or None,
            sampling=list(sampling_notes(judgement)) or None,
            runtime=self.dry_run.scenario.runtime if self.dry_run.is_runtime_named else None,
            on_agentspec=contrast.of_judgement(judgement) if contrast else None,
        )
        if judgement.decision is Decision.HOLDS:
            return passed
        if judgement.decision is Decision.UNDECIDED:
            return replace(
                passed,
                status=ScenarioStatus.ERROR,
                message="\n".join(map(str, undecided_mistakes(judgement))),
                undecided=list(judgement.undecided),
            )
        run = _failing_run(worst, progress)
        trace = reporter.trace(run)
        return replace(
            passed,
            status=ScenarioStatus.FAILED,
            mismatches=mismatch_reports(judgement),
            seed=run.seed,
            result=trace,
            deciding_event=deciding_step(run, trace.events, worst.mismatches),
        )


def _failing_run(result: PathResult, progress: Progress) -> RunResult:
    """Traces a run that shows why: the commonest loss of a full answer, or else a late answer."""
    sample, typical = result.sample, None
    if any(each.key == "min_full_rate" for each in result.mismatches):
        typical = sample.most_typical_loss()
    elif result.mismatches and (limit := time_limit_of(result.mismatches[0])) is not None:
        typical = first_request_that(
            lambda each: each.elapsed_ms > limit, result.simulator, sample.runs, progress
        )
    return example_run(result.simulator, sample, progress, typical)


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
