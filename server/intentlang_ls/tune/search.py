"""Tries candidates on all cores: the given combinations, or what the failures suggest.

The free search is best-first. It starts with the single moves for the agents where failures begin,
and builds on each candidate that comes nearer to passing. Candidates run in rounds of a fixed size,
so the result is the same on any number of cores.

Runs go where they can change the result. A candidate stops at its first failure, unless the search
may build on it, and pauses after its first runs. `Selection` takes the leaders from there.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from heapq import heappop, heappush
from itertools import count, islice
from math import inf
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.cores import usable_cores
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.parallel import Workers
from intentlang_ls.common.progress import Progress
from intentlang_ls.simulation.analysis.bounds import Figure
from intentlang_ls.simulation.analysis.subjects import bounds_of
from intentlang_ls.tune.candidates import Candidate, Criterion, SearchResult, choose_yardstick
from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.moves import Move, moves_for, suspects
from intentlang_ls.tune.other_scenarios import OtherScenarios
from intentlang_ls.tune.safeguards import require_no_new_weak_point
from intentlang_ls.tune.scores import Score
from intentlang_ls.tune.selection import Selection
from intentlang_ls.tune.trials import Depth, Trial, measure, run_trials, score
from intentlang_ls.tune.workbench import Workbench

_ROUND_SIZE = 16
# The search builds on a candidate whose distance is at most this share of its origin's.
_IMPROVEMENT = 0.9
_REQUESTS_WORTH_WORKERS = 1000


class _Planned(NamedTuple):
    """A candidate that is ready to run. It has trials for the scenarios that its changes reach."""

    candidate: Candidate
    trials: dict[int, Trial]


class _QueueEntry(NamedTuple):
    """Changes that wait to be tried, in a priority queue that gives the least entry first."""

    # How far from passing the candidate is that these changes build on.
    distance: float
    # It grows with the number of changes, and with the hops from where the failures begin.
    priority: int
    number: int
    changes: ChangeSet


def worker_pool(bench: Workbench) -> AbstractContextManager[Workers | None]:
    """Returns the processes for a search, if its scenarios are large enough to need any."""
    cores, requests = usable_cores(), sum(each.scenario.expected_requests for each in bench.today)
    return Workers(cores) if cores > 1 and requests > _REQUESTS_WORTH_WORKERS else nullcontext()


class Search:
    """One search. `result` is whole at any moment, so an interrupted search has one too."""

    def __init__(
        self,
        bench: Workbench,
        criterion: Criterion,
        limit: int,
        progress: Progress,
        workers: Workers | None,
    ) -> None:
        self._bench = bench
        self._limit = limit
        self._progress = progress
        self._candidates: list[Candidate] = []
        self._seen = {ChangeSet()}
        self._workers = workers
        self._others = OtherScenarios(bench.suite, self._report_progress, workers)
        self._today = [
            measure(Trial.of(each), self._report_progress, workers) for each in bench.today
        ]
        scores = [each.score for each in self._today]
        if problems := [each.problem for each in scores if each.problem]:
            raise UserError(*problems)
        self._failing = [number for number, each in enumerate(scores) if not each.passes]
        self._yardstick = choose_yardstick(scores)
        bench.guiding = self._failing or bench.guiding
        self.result = SearchResult(
            Candidate(ChangeSet(), list(scores), _worst_case(bench.today), self._yardstick),
            criterion,
            self._candidates,
        )
        self.selection = Selection(self.result, bench, self._today, self._others, self._score)

    def try_all(self, combinations: Iterable[ChangeSet]) -> None:
        fresh = [each for each in map(self._bench.effective, combinations) if self._is_new(each)]
        self._limit = max(len(fresh), 1)
        self._try(fresh, is_given=True)
        self.selection.choose_best()

    def explore(self) -> None:
        result, numbers = self.result, count()
        if result.current.passes and result.criterion is Criterion.CHANGES:
            return
        if result.current.is_undecided and any(x.score.lacks_figure for x in self._today):
            return  # No change to the program supplies a figure.
        queue: list[_QueueEntry] = []
        self._enqueue_moves(queue, result.current, numbers)
        while queue and (room := self._limit - len(result.candidates)) > 0:
            taken = [heappop(queue) for _ in range(min(_ROUND_SIZE, room, len(queue)))]
            origins = {each.changes: each.distance for each in taken}
            tried = self._try(list(origins), is_given=False)
            self.selection.choose_best()
            self._measure([each for each in tried if self._can_grow(each.candidate)])
            for candidate, _ in tried:
                is_nearer = candidate.distance <= _IMPROVEMENT * origins[candidate.changes]
                if is_nearer and not _seems_to_pass(candidate):
                    self._enqueue_moves(queue, candidate, numbers)
            if (best := result.best) and result.criterion is Criterion.CHANGES:
                # Only fewer changes can still win, and some of the best's own may be needless.
                for part in filter(
                    self._is_new, map(best.changes.without, sorted(best.changes.agents))
                ):
                    queue.append(_QueueEntry(0, part.size, next(numbers), part))
                queue = sorted(each for each in queue if each.changes.size < best.changes.size)
        if result.best is None:
            self.selection.reconsider()
        result.untried = len(queue)

    def _can_grow(self, candidate: Candidate) -> bool:
        """Returns whether it could still win with one more change."""
        best = self.result.best
        if best is None or self.result.criterion is not Criterion.CHANGES:
            return True
        return candidate.changes.size + 1 < best.changes.size

    def _enqueue_moves(
        self, queue: list[_QueueEntry], origin: Candidate, numbers: Iterator[int]
    ) -> None:
        bench, judged = self._bench, [(n, each) for n, each in enumerate(origin.scores) if each]
        guides = [(n, each) for n, each in judged if not each.passes or each.losses] or judged
        subjects = {each.scenario.agent for each in bench.today}
        moves: list[tuple[int, Move]] = []
        existing = set(bench.program.names("agent"))
        stop_gaps = bench.suite.stop_gaps(bench.program)
        with bench.changed(origin.changes):
            for number, result in guides:
                dry_run = bench.dry_run(number)
                # A gateway that the search has added is not there to be changed.
                names = (each for each in suspects(dry_run, result) if each in existing)
                for suspicion, name in enumerate(islice(names, self._limit)):
                    moves += (
                        (suspicion, each)
                        for each in moves_for(bench.program, name, dry_run, subjects, stop_gaps)
                    )
        for suspicion, move in sorted(moves, key=lambda each: each[0]):
            if self._is_new(changes := bench.effective(origin.changes.plus(move))):
                heappush(
                    queue,
                    _QueueEntry(origin.distance, suspicion + changes.size, next(numbers), changes),
                )

    def _is_new(self, changes: ChangeSet) -> bool:
        is_new = changes not in self._seen
        self._seen.add(changes)
        return is_new

    def _try(self, batch: Sequence[ChangeSet], *, is_given: bool) -> list[_Planned]:
        """Runs new candidates. One that `is_given` by the user is judged even if it cannot win."""
        planned: list[_Planned] = []

        def trials() -> Iterator[list[Trial]]:
            for changes in batch:
                try:
                    planned.append(self._plan(changes, is_given=is_given))
                except UserError as error:
                    self.result.left_out[error.messages[0]] += 1
                else:
                    yield list(planned[-1].trials.values())

        for number, outcome in enumerate(self._run(trials())):
            candidate, own = planned[number]
            self._record(candidate, dict(zip(own, outcome, strict=True)))
            self._candidates.append(candidate)
        return planned

    def _measure(self, tried: Sequence[_Planned]) -> None:
        """Runs the scenarios that fail today and that these skipped, to see how near each comes."""
        skipped = [
            (candidate, number, trial)
            for candidate, trials in tried
            for number, trial in trials.items()
            if number in self._failing and candidate.scores[number] is None
        ]
        outcomes = self._run([trial] for _, _, trial in skipped)
        for (candidate, number, _), (outcome,) in zip(skipped, outcomes, strict=True):
            self._record(candidate, {number: outcome})

    def _run(self, batches: Iterable[list[Trial]]) -> Iterator[list[Score | None]]:
        if self._workers:
            return self._workers.map(run_trials, batches, self._report_progress)
        return (run_trials(each, self._report_progress) for each in batches)

    def _record(self, candidate: Candidate, scores: Mapping[int, Score | None]) -> None:
        for number, each in scores.items():
            candidate.scores[number] = each
            if each and each.is_paused and number == self._yardstick:
                candidate.first_score = each
        skipped = (number for number in self._failing if candidate.scores[number] is None)
        candidate.assumed_distance = sum(self._today[number].score.distance for number in skipped)

    def _plan(self, changes: ChangeSet, *, is_given: bool) -> _Planned:
        """Plans a candidate's trials, in the order in which they run.

        The small scenarios and those that fail today go first. Short runs go before long ones, as
        they can be stopped sooner.
        """
        with self._bench.changed(changes):
            outdated = self._others.check(changes, settles=False)
            reached = self._bench.reached_by(changes)
        if not is_given:
            for number, dry_run in reached.items():
                require_no_new_weak_point(self._bench.today[number], dry_run)
        trials = {number: self._today[number].trial_for(each) for number, each in reached.items()}

        def cost(number: int) -> tuple[bool, bool, float]:
            trial = trials[number]
            requests_a_run = trial.scenario.expected_requests / trial.scenario.runs
            return trial.is_large and number not in self._failing, trial.is_large, requests_a_run

        wanted = self._failing if is_given else {self._yardstick}.intersection(self._failing)
        # A figure that is to be minimised is measured on all runs.
        may_pause = not is_given and self.result.criterion is Criterion.CHANGES
        depth = Depth.FIRST_RUNS if may_pause else Depth.OWN_RUNS
        guiding = {self._yardstick, *self._failing}
        in_order = {
            number: trials[number]._replace(
                is_always_run=not trials[number].is_large or number in wanted,
                depth=Depth.SETTLED if is_given else depth,
                may_wait=may_pause and trials[number].is_large and number not in guiding,
            )
            for number in sorted(trials, key=cost)
        }
        worst_case = _worst_case((dict(enumerate(self._bench.today)) | reached).values())
        scores = list(self.result.current.scores)
        candidate = Candidate(changes, scores, worst_case, self._yardstick, outdated=outdated)
        return _Planned(candidate, in_order)

    def _score(self, trial: Trial, earlier: Score | None) -> Score:
        """Scores one trial, whose runs are shared among the workers unless they are its first.

        Those may stop early, at a point that must not depend on the cores.
        """
        cores = 1 if trial.depth is Depth.FIRST_RUNS else self._workers
        return score(trial, self._report_progress, cores, earlier=earlier)

    def _report_progress(self, done: int = 0, total: int = 1) -> None:
        self._progress(min(len(self._candidates), self._limit), self._limit)


def _seems_to_pass(candidate: Candidate) -> bool:
    """Returns whether it passes, going by the estimate where a score is open or to come."""
    is_passing = all(each.passes and not each.losses for each in candidate.scores if each)
    return is_passing and not candidate.is_passed_over


def _worst_case(dry_runs: Iterable[DryRun]) -> float:
    """Returns the longest bound on time of these plans, without what an `Invocation` adds."""
    found = (bounds_of(x.plan, x.scenario, x.scenario.require_subject()) for x in dry_runs)
    times = (each and each.in_all(Figure.ELAPSED_MS) for each in found)
    return max(inf if each is None else each for each in times)
