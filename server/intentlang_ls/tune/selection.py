"""Finds the best of the candidates that were tried.

Only one that could win gets the rest of its runs, has its close calls settled, and is confirmed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from intentlang_ls.common.errors import UserError
from intentlang_ls.scenario.files import StoredScenario
from intentlang_ls.scenario.limits import MAX_REQUESTS_TO_DECIDE
from intentlang_ls.simulation.judgement import FIGURES
from intentlang_ls.tune.candidates import Candidate, SearchResult
from intentlang_ls.tune.near_misses import NearMisses
from intentlang_ls.tune.other_scenarios import OtherScenarios
from intentlang_ls.tune.scores import Score
from intentlang_ls.tune.trials import Depth, Today, Trial
from intentlang_ls.tune.workbench import Workbench


class Selection:
    """Settles the leaders of a search. `score` runs a trial on from any earlier score of it."""

    def __init__(
        self,
        result: SearchResult,
        bench: Workbench,
        today: Sequence[Today],
        others: OtherScenarios,
        score: Callable[[Trial, Score | None], Score],
    ) -> None:
        self._result = result
        self._bench = bench
        self._today = today
        self._others = others
        self._score = score
        # For each scenario, the candidates that failed it, and those that were given up.
        self._failed = [NearMisses() for _ in today]
        self._given_up = [NearMisses() for _ in today]
        # Whether only a twin of a failed candidate is still passed over.
        self._is_thorough = False

    def choose_best(self) -> None:
        """Settles and confirms the leading contender, and the next one for as long as they fail."""
        while leader := next((x for x in self._result.contenders[:1] if not x.is_confirmed), None):
            if not leader.passes:
                self._settle(leader)
            # What it outdates in other files may cost it the lead.
            elif not self._is_left_out(leader) and leader in self._result.contenders[:1]:
                self._confirm(leader)

    def settle_leading(self, count: int) -> None:
        """Settles open scores until the first `count` contenders are known to pass."""
        while unsettled := [x for x in self._result.contenders[:count] if not x.passes]:
            self._settle(unsettled[0])
        self._result.has_put_off_others = self._others.has_put_off

    def reconsider(self) -> None:
        """Settles those that were passed over on an estimate, before saying that none passes."""
        self._is_thorough = True
        for candidate in self._result.candidates:
            candidate.is_passed_over = False
        self.choose_best()

    def _settle(self, candidate: Candidate) -> None:
        """Takes it a step further: a scenario that waited, else a paused one, else a close call."""
        waiting = [n for n, each in enumerate(candidate.scores) if each is None][:1]
        unsettled = {n: each for n, each in enumerate(candidate.scores) if each and each.is_open}
        with self._bench.changed(candidate.changes):
            numbers = *waiting, *unsettled
            trials = {n: self._today[n].trial_for(self._bench.dry_run(n)) for n in numbers}
        if any(self._repeats_failure(n, each, trials[n]) for n, each in unsettled.items()):
            candidate.is_passed_over = True
            return
        number = waiting[0] if waiting else max(unsettled, key=lambda n: unsettled[n].is_paused)
        earlier = candidate.scores[number]
        depth = self._depth_after(earlier)
        later = self._score(trials[number]._replace(depth=depth), earlier)
        candidate.scores[number] = later
        if later.is_lost:
            self._failed[number].note(later, trials[number])
        elif later.is_open and depth is Depth.WHILE_PROMISING:
            self._given_up[number].note(later, trials[number])
            candidate.is_passed_over = True

    def _depth_after(self, earlier: Score | None) -> Depth:
        if earlier is None:
            return Depth.FIRST_RUNS
        if earlier.is_paused:
            return Depth.OWN_RUNS
        return Depth.SETTLED if self._is_thorough else Depth.WHILE_PROMISING

    def _repeats_failure(self, number: int, score: Score, trial: Trial) -> bool:
        if self._is_thorough:
            return self._failed[number].is_twin(score, trial)
        known = self._failed[number], self._given_up[number]
        return any(each.is_no_better(score) or each.is_twin(score, trial) for each in known)

    def _confirm(self, best: Candidate) -> None:
        """Runs a candidate again on fresh seeds. Of many candidates, one may pass by chance."""
        with self._bench.changed(best.changes):
            trials = {n: Trial.of(each) for n, each in self._bench.reached_by(best.changes).items()}
        for number, (plan, scenario, *_) in trials.items():
            if scenario.has_chance and not _is_replay(scenario):
                fresh = replace(scenario, seed=_fresh_seed(scenario))
                again = self._score(Trial(plan, fresh), None)
                if not again.passes:
                    self._failed[number].note_burdens(best.scores[number] or again, again)
                    best.is_confirmed = False
                    return
        best.is_confirmed = True

    def _is_left_out(self, best: Candidate) -> bool:
        """Drops a candidate if it harms a scenario of another file, and says so.

        The large scenarios and the close calls there cost too much to run for every candidate.
        """
        try:
            with self._bench.changed(best.changes):
                best.outdated = self._others.check(best.changes, settles=True)
        except UserError as error:
            self._result.candidates.remove(best)
            self._result.left_out[error.messages[0]] += 1
            return True
        return False


def _fresh_seed(scenario: StoredScenario) -> int:
    """Returns a seed past those of the scenario's runs, and of any that a close call adds."""
    return scenario.seed + max(scenario.runs, MAX_REQUESTS_TO_DECIDE)


def _is_replay(scenario: StoredScenario) -> bool:
    """Returns whether the scenario expects exact figures, which no other seed would repeat."""
    has_objective = any(getattr(scenario.expect, name) is not None for name in FIGURES)
    return not scenario.is_forecast and not (has_objective and scenario.requests > 1)
