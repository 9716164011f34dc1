"""A dry run that is judged against an objective, under one runtime or under each."""

from dataclasses import replace

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.progress import Progress
from intentlang_ls.reports.assumptions import assumption_reports
from intentlang_ls.reports.objective import objective_report
from intentlang_ls.reports.types.forecasts import SampleReport
from intentlang_ls.reports.types.objectives import JudgedRun
from intentlang_ls.reports.types.runs import TraceReport
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.judgement import judge
from intentlang_ls.simulation.sampling import traced_run


def judged_run(dry_run: DryRun, expected: Expectations, progress: Progress) -> JudgedRun:
    if not given_keys(expected):
        return JudgedRun(dry_run.result(progress), None)
    judgement = judge(dry_run.simulator, expected, progress)
    worst, scenario = judgement.worst, dry_run.scenario
    reporter = dry_run.reporter_for(worst.simulator)
    result: TraceReport | SampleReport
    if worst.is_forecast:
        result = reporter.sample(worst.sample)
    else:
        breach = worst.sample.first_breach
        seed = breach.request.seed if breach else scenario.seed
        result = reporter.trace(traced_run(worst.simulator, seed, scenario.trace, progress))
    result = replace(
        result,
        assumptions=assumption_reports(judgement.assumptions),
        on_agentspec=dry_run.contrast.of_judgement(judgement) if dry_run.contrast else None,
    )
    return JudgedRun(result, objective_report(judgement))


def under_each_runtime(
    dry_run: DryRun, expected: Expectations, progress: Progress
) -> dict[RuntimeName, JudgedRun]:
    dry_runs = dry_run.under_each_runtime()
    return {name: judged_run(each, expected, progress) for name, each in dry_runs.items()}
