"""Tunes one scenario file: runs the search, and gives its report and its rewrites."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.common.text import listed, quoted
from intentlang_ls.reports.assumptions import assumed, assumption_reports, without_cost
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.name_checks import known_names
from intentlang_ls.tune.agentspec import on_agentspec
from intentlang_ls.tune.candidates import Criterion, SearchResult
from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.report import tuning_report
from intentlang_ls.tune.report_types import TuningReport
from intentlang_ls.tune.search import Search, worker_pool
from intentlang_ls.tune.trials import Trial
from intentlang_ls.tune.variations import KnownNames, combinations
from intentlang_ls.tune.workbench import Workbench
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.writer import Rewrite

MOST_COMBINATIONS = 1000
MOST_EXPLORED = 100
_MOST_SUGGESTIONS = 8
_ONLY_THE_BEST = (
    "The saved scenarios that take many requests were run for the best candidate alone. "
    "Run them again if you apply another."
)


class SearchOptions(NamedTuple):
    """What the user asks of a search."""

    # The values of `--vary`. Without any, the search chooses what to try.
    vary: Sequence[str]
    criterion: Criterion
    # The most candidates to try, or None for the default.
    limit: int | None


class Suggestions(NamedTuple):
    """A report, and the rewrites of each of its leading candidates that pass, in its order."""

    report: TuningReport
    rewrites: list[list[Rewrite]]


class Tuner:
    """Tunes the program of one scenario file. It writes nothing itself.

    `freeze` holds the values of `--freeze`. A file that is not `is_saved` stands for a dry run.
    """

    def __init__(
        self,
        file: ScenarioFile,
        file_system: FileSystem,
        freeze: Sequence[str],
        *,
        is_saved: bool = True,
    ) -> None:
        self._bench = Workbench(file, file_system, freeze, is_saved=is_saved)
        # It is None until today's program has been judged.
        self.result: SearchResult | None = None

    def search(self, options: SearchOptions, progress: Progress, wanted: int = 1) -> SearchResult:
        """Tries candidates and ranks them. `result` holds what was found if it is interrupted.

        Open scores are settled until the `wanted` number of leading candidates is known to pass.
        """
        bench, (vary, criterion, limit) = self._bench, options
        limit = limit or (MOST_COMBINATIONS if vary else MOST_EXPLORED)
        given = combinations(vary, self._names(), limit) if vary else None
        with worker_pool(bench) as workers:
            search = Search(bench, criterion, limit, progress, workers)
            self.result = search.result
            if criterion is Criterion.COST and search.result.current.mean_cost is None:
                raise UserError(
                    "--minimize cost needs a profile with a price for everything that is called"
                )
            if given is None:
                search.explore()
            else:
                search.try_all(given)
            search.selection.settle_leading(wanted)
        return search.result

    def suggest(self, options: SearchOptions, progress: Progress) -> Suggestions:
        """Searches, and offers the user a choice among the leading candidates."""
        result = self.search(options, progress, _MOST_SUGGESTIONS)
        leading = [
            each
            for each in result.ranked[:_MOST_SUGGESTIONS]
            if each.passes and each.is_confirmed is not False
        ]
        report = self.report(result)
        if len(leading) > 1 and result.has_put_off_others:
            report = replace(report, notes=[*report.notes, _ONLY_THE_BEST])
        return Suggestions(report, [self.rewrites(each.changes) for each in leading])

    def rewrites(self, changes: ChangeSet) -> list[Rewrite]:
        with self._bench.changed(changes) as rewrites:
            return rewrites

    def report(self, result: SearchResult) -> TuningReport:
        bench = self._bench
        with bench.changed(result.best.changes if result.best else ChangeSet()):
            dry_runs = list(map(bench.dry_run, range(len(bench.today))))
        notes = dict.fromkeys(
            note for each in dry_runs if each.plan.profile for note in each.reporter.notes
        )
        for score in filter(None, (result.best or result.current).scores):
            used = without_cost(score.assumptions) if score.mean_cost is None else score.assumptions
            notes |= dict.fromkeys(map(assumed, assumption_reports(used)))
        if borrowed := [x for x in bench.suite.borrowed_stop_gaps if x in dry_runs[0].plan.agents]:
            names = listed(map(quoted, borrowed), "and")
            notes[f"The answers of {names} count as degraded, as in the saved scenarios."] = None
        scenarios = [each.name for each in bench.suite.file.entries]
        objective = (
            [] if bench.suite.is_saved else given_keys(Trial.of(dry_runs[0]).scenario.expect)
        )
        report = tuning_report(result, scenarios, list(notes), list(objective))
        if (chosen := result.best or result.current).passes:
            return replace(report, on_agentspec=on_agentspec(chosen.changes, dry_runs))
        return report

    def _names(self) -> KnownNames:
        program = self._bench.program
        profiled = (
            model
            for each in self._bench.today
            if each.plan.profile
            for model in each.plan.profile.model
        )
        return KnownNames(program.names("agent"), {*known_names(program, "model"), *profiled})
