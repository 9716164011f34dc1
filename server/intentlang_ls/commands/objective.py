"""A dry run that is judged against an objective, under one runtime or under each."""

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.progress import Progress
from intentlang_ls.reports.objective import objective_report
from intentlang_ls.reports.types.objectives import JudgedRun
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.simulation.judgement import judge


def judged_run(dry_run: DryRun, expected: Expectations, progress: Progress) -> JudgedRun:
    if not given_keys(expected):
        return JudgedRun(dry_run.result(progress), None)
    judgement = judge(dry_run.simulator, expected, progress)
    return JudgedRun(dry_run.report_on(judgement.sample), objective_report(expected, judgement))


def under_each_runtime(
    dry_run: DryRun, expected: Expectations, progress: Progress
) -> dict[RuntimeName, JudgedRun]:
    dry_runs = dry_run.under_each_runtime()
    return {name: judged_run(each, expected, progress) for name, each in dry_runs.items()}
