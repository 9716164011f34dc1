"""Tries candidates on all cores: the given combinations, or what the failures suggest.

The free search is best-first. It starts with the single moves for the agents where failures begin,
and builds on each candidate that comes nearer to passing. Candidates run in rounds of a fixed size,
so the result is the same on any number of cores.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, islice
from math import inf
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.common.cores import usable_cores
from intentlang_ls.common.errors import UserError
from intentlang_ls.common.parallel import Workers
from intentlang_ls.common.progress import Progress
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.limits import MAX_REQUESTS_TO_DECIDE
from intentlang_ls.simulation.analysis.bounds import Figure
from intentlang_ls.simulation.analysis.subjects import analyze
from intentlang_ls.simulation.judgement import FIGURES
from intentlang_ls.tune.candidates import Candidate, Criterion, SearchResult, choose_yardstick
from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.moves import Move, moves_for, suspects
from intentlang_ls.tune.other_scenarios import OtherScenarios
from intentlang_ls.tune.trials import Trial, measure, run_trials, score
from intentlang_ls.tune.workbench import Workbench

_ROUND_SIZE = 16
# The search builds on a candidate whose distance is at most this share of its origin's.
_IMPROVEMENT = 0.9
_REQUESTS_WORTH_WORKERS = 1000


class _Planned(NamedTuple):
    """A candidate that is ready to run. It has trials for the scenarios that its changes reach."""

    changes: ChangeSet
    trials: dict[int, Trial]
    worst_case_ms: float
    outdated: list[str]


class _QueueEntry(NamedTuple):
    """Changes that wait to be tried, in a priority queue that gives the least entry first."""

    # How far from passing the candidate is that these changes build on.
    distance: float
    # It grows with the number of changes, and with the hops from where the failures begin.
    priority: int
    number: int
    changes: ChangeSet


class Search:
    """One search. `result` is whole at any moment, so an interrupted search has one too."""

    def __init__(
        self, bench: Workbench, criterion: Criterion, limit: int, progress: Progress
    ) -> None:
        self._bench = bench
        self._limit = limit
        self._progress = progress
        self._candidates: list[Candidate] = []
        self._seen = {ChangeSet()}
        self._workers: Workers | None = None
        self._others = OtherScenarios(bench.suite, self._report_progress)
        self._today = [measure(Trial.of(each), self._report_progress) for each in bench.today]
        scores = [each.score for each in self._today]
        if problems := [each.problem for each in scores if each.problem]:
            raise UserError(*problems)
        self._failing = [number for number, each in enumerate(scores) if not each.passes]
        bench.guiding = self._failing or bench.guiding
        self.result = SearchResult(
            Candidate(
                ChangeSet(), list(scores), _worst_case(bench.today), choose_yardstick(scores)
            ),
            criterion,
            self._candidates,
        )

    def try_all(self, combinations: Iterable[ChangeSet]) -> None:
        fresh = [each for each in map(self._bench.effective, combinations) if self._is_new(each)]
        self._limit = max(len(fresh), 1)
        with self._worker_pool():
            self._try(fresh)
        self._confirm()

    def explore(self) -> None:
        result, numbers = self.result, count()
        if result.current.passes and result.criterion is Criterion.CHANGES:
            return
        if result.current.is_undecided:
            return  # What it lacks is a figure, which no change to the program supplies.
        queue: list[_QueueEntry] = []
        self._enqueue_moves(queue, result.current, numbers)
        with self._worker_pool():
            while queue and (room := self._limit - len(result.candidates)) > 0:
                taken = [heappop(queue) for _ in range(min(_ROUND_SIZE, room, len(queue)))]
                origins = {each.changes: each.distance for each in taken}
                for candidate in self._try(list(origins)):
                    if (
                        not candidate.passes
                        and candidate.distance <= _IMPROVEMENT * origins[candidate.changes]
                    ):
                        self._enqueue_moves(queue, candidate, numbers)
                self._confirm()
                if (best := result.best) and result.criterion is Criterion.CHANGES:
                    # Only fewer changes can still win, and some of the best's own may be needless.
                    for part in filter(
                        self._is_new, map(best.changes.without, sorted(best.changes.agents))
                    ):
                        queue.append(_QueueEntry(0, part.size, next(numbers), part))
                    queue = sorted(each for each in queue if each.changes.size < best.changes.size)
        result.untried = len(queue)

    def _enqueue_moves(
        self, queue: list[_QueueEntry], origin: Candidate, numbers: Iterator[int]
    ) -> None:
        bench, judged = self._bench, [(n, each) for n, each in enumerate(origin.scores) if each]
        guides = [(n, each) for n, each in judged if not each.qualifies] or judged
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

    def _worker_pool(self) -> ExitStack:
        """Starts worker processes for the `with` block, if the scenarios are large enough."""
        stack, cores = ExitStack(), usable_cores()
        if (
            cores > 1
            and sum(each.scenario.expected_requests for each in self._bench.today)
            > _REQUESTS_WORTH_WORKERS
        ):
            self._workers = stack.enter_context(Workers(cores))
        return stack

    def _try(self, batch: Sequence[ChangeSet]) -> list[Candidate]:
        waiting: deque[_Planned] = deque()

        def trials() -> Iterator[list[Trial]]:
            for changes in batch:
                try:
                    waiting.append(self._plan(changes))
                except UserError as error:
                    self.result.left_out[error.messages[0]] += 1
                else:
                    yield list(waiting[-1].trials.values())

        if self._workers:
            outcomes = self._workers.map(run_trials, trials(), self._report_progress)
        else:
            outcomes = (run_trials(each, self._report_progress) for each in trials())
        start = len(self._candidates)
        for outcome in outcomes:
            planned = waiting.popleft()
            own = dict(zip(planned.trials, outcome, strict=True))
            scores = [
                own.get(number, today) for number, today in enumerate(self.result.current.scores)
            ]
            yardstick = self.result.current.yardstick
            candidate = Candidate(planned.changes, scores, planned.worst_case_ms, yardstick)
            self._candidates.append(replace(candidate, outdated=planned.outdated))
        return self._candidates[start:]

    def _plan(self, changes: ChangeSet) -> _Planned:
        """Plans a candidate's trials, in the order in which they run.

        The small scenarios and those that fail today always run, and go first. Short runs go
        before long ones, as they can be stopped sooner.
        """
        dry_runs, trials = list(self._bench.today), {}
        reached = [n for n, each in enumerate(dry_runs) if changes.agents & each.plan.agents.keys()]
        with self._bench.changed(changes):
            outdated = self._others.check(changes, large=False)
            for number in reached:
                dry_runs[number] = self._bench.dry_run(number)
                trial = Trial.of(dry_runs[number])
                trials[number] = trial._replace(
                    is_always_run=not trial.is_large or number in self._failing,
                    baseline=self._today[number].baseline,
                )

        def cost(number: int) -> tuple[bool, bool, float]:
            trial = trials[number]
            requests_a_run = trial.scenario.expected_requests / trial.scenario.runs
            return not trial.is_always_run, trial.is_large, requests_a_run

        order = sorted(trials, key=cost)
        return _Planned(
            changes, {number: trials[number] for number in order}, _worst_case(dry_runs), outdated
        )

    def _confirm(self) -> None:
        """Runs the best candidate again on fresh seeds, and the next best if it fails there.

        Of many candidates, one may pass by chance.
        """
        while (best := self.result.best) and best.is_confirmed is None:
            if self._is_left_out(best):
                continue
            trials = self._plan(best.changes).trials.values()
            again = (
                Trial(each.plan, replace(each.scenario, seed=_fresh_seed(each.scenario)))
                for each in trials
                if each.scenario.has_chance and not _is_replay(each.scenario)
            )
            best.is_confirmed = all(score(each, self._report_progress).passes for each in again)

    def _is_left_out(self, best: Candidate) -> bool:
        """Drops the best candidate if it harms a large scenario of another file, and says so.

        Those scenarios cost too much to run for every candidate.
        """
        try:
            with self._bench.changed(best.changes):
                best.outdated += self._others.check(best.changes, large=True)
        except UserError as error:
            self._candidates.remove(best)
            self.result.left_out[error.messages[0]] += 1
            return True
        return False

    def _report_progress(self, done: int = 0, total: int = 1) -> None:
        self._progress(min(len(self._candidates), self._limit), self._limit)


def _fresh_seed(scenario: StoredScenario) -> int:
    """Returns a seed past those of the scenario's runs, and of any that a close call adds."""
    return scenario.seed + max(scenario.runs, MAX_REQUESTS_TO_DECIDE)


def _is_replay(scenario: StoredScenario) -> bool:
    """Returns whether the scenario expects exact figures, which no other seed would repeat."""
    has_objective = any(getattr(scenario.expect, name) is not None for name in FIGURES)
    return not scenario.is_forecast and not (has_objective and scenario.requests > 1)


def _worst_case(dry_runs: Iterable[DryRun]) -> float:
    """Returns the longest bound on time of these plans, without what an `Invocation` adds."""
    found = (analysis.bounds for each in dry_runs for analysis in analyze(each.plan, each.scenario))
    times = (each and each.in_all(Figure.ELAPSED_MS) for each in found)
    return max(inf if each is None else each for each in times)
