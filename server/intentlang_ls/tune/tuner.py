"""From a scenario file to the report of a search, and the rewrites of its candidates."""

from collections.abc import Sequence

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.files import ScenarioFile
from intentlang_ls.scenario.name_checks import known_names
from intentlang_ls.tune.candidates import Priority, SearchResult
from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.report import tuning_report
from intentlang_ls.tune.report_types import TuningReport
from intentlang_ls.tune.search import Search
from intentlang_ls.tune.variations import Names, combinations
from intentlang_ls.tune.workbench import Workbench
from intentlang_ls.workspace.file_system import FileSystem
from intentlang_ls.workspace.writer import Rewrite

MOST_COMBINATIONS = 1000
MOST_EXPLORED = 100


class Tuner:
    """Tunes the program of one scenario file. It writes nothing itself."""

    def __init__(self, file: ScenarioFile, file_system: FileSystem) -> None:
        self._bench = Workbench(file, file_system)
        # It is None until today's program has been judged.
        self.result: SearchResult | None = None

    def search(
        self, vary: Sequence[str], priority: Priority, limit: int | None, progress: Progress
    ) -> SearchResult:
        bench = self._bench
        limit = limit or (MOST_COMBINATIONS if vary else MOST_EXPLORED)
        given = combinations(vary, self._names(), limit) if vary else None
        search = Search(bench, priority, limit, progress)
        self.result = search.result
        if priority is Priority.COST and search.result.current.mean_cost is None:
            raise UserError(
                "--minimize cost needs a profile with a price for everything that is called"
            )
        if given is None:
            search.explore()
        else:
            search.try_all(given)
        return search.result

    @property
    def has_large_neighbours(self) -> bool:
        """Whether other files hold scenarios that only the best candidate is held to."""
        return self._bench.neighbours.has_large

    def rewrites(self, changes: ChangeSet) -> list[Rewrite]:
        return self._bench.rewrites(changes)

    def report(self, result: SearchResult) -> TuningReport:
        bench = self._bench
        with bench.changed(result.best.changes if result.best else ChangeSet()):
            dry_runs = list(map(bench.dry_run, range(len(bench.today))))
        notes = dict.fromkeys(
            note for each in dry_runs if each.plan.profile for note in each.reporter.notes
        )
        return tuning_report(result, [each.name for each in bench.file.entries], list(notes))

    def _names(self) -> Names:
        program = self._bench.program
        profiled = (
            model
            for each in self._bench.today
            if each.plan.profile
            for model in each.plan.profile.model
        )
        return Names(program.names("agent"), {*known_names(program, "model"), *profiled})
