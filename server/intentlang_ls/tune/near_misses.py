"""Spares the runs of a candidate that would only repeat an earlier failure.

A candidate that just misses an objective takes many runs to fail. A search meets dozens of those,
which differ only in what does not matter to that objective.
"""

from collections.abc import Iterable

from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.significance import Rate
from intentlang_ls.tune.losses import fewest_runs_to_compare
from intentlang_ls.tune.scores import Score
from intentlang_ls.tune.trials import Trial

# A candidate that cures a third of the causes repeats this many misses once in 1,000 times.
_ENOUGH_TO_REPEAT = 17
# Two counts of this many misses differ by about a tenth through chance alone.
_ENOUGH_TO_COUNT = 200
# Of a paused candidate, the runs with a miss are tried where they are at most this share of all.
_FEW_RUNS = 0.1


class NearMisses:
    """Remembers how some candidates fared that failed in one scenario, or seemed to."""

    def __init__(self) -> None:
        # For each objective that one of them narrowly missed, the least burden.
        self._bars: dict[str, int] = {}
        # For each rate that one of them failed, the requests that the latest missed.
        self._misses: dict[Rate, Misses] = {}

    def note_burdens(self, own: Score, failed: Score) -> None:
        """Notes a candidate's score on the scenario's `own` seeds, and the one that failed it."""
        for key in failed.narrowly_missed:
            if (burden := own.burdens.get(key, 0)) >= _ENOUGH_TO_COUNT:
                self._bars[key] = min(burden, self._bars.get(key, burden))

    def note(self, failed: Score, trial: Trial) -> None:
        """Notes the burdens of a failure on the own seeds, and which requests it missed."""
        self.note_burdens(failed, failed)
        misses, seeds = failed.misses, _seeds_to_compare(trial)
        if misses and len(seeds) > trial.scenario.runs:
            sample = _sample(trial, seeds)
            misses = {rate: rate.misses(sample) for rate in misses}
        self._misses |= {x: each for x, each in misses.items() if each.count >= _ENOUGH_TO_REPEAT}

    def is_no_better(self, score: Score) -> bool:
        """Returns whether an open score misses as often as one of them. That may be bad luck."""
        burdens = {} if score.is_paused else score.burdens
        return any(each >= self._bars[key] for key, each in burdens.items() if key in self._bars)

    def is_twin(self, score: Score, trial: Trial) -> bool:
        """Returns whether an open score misses all the very requests that one of them did."""
        compared = _seeds_to_compare(trial)
        drawn = score.drawn.get(()) if len(compared) == trial.scenario.runs else None
        for rate, misses in self._misses.items():
            seeds = misses.seeds_among(compared)
            if not score.is_paused or len(seeds) <= _FEW_RUNS * len(compared):
                own = rate.misses(drawn or _sample(trial, seeds))
                if misses.by_request <= own.by_request:
                    return True
        return False


def _seeds_to_compare(trial: Trial) -> range:
    first = trial.scenario.seed
    return range(first, first + fewest_runs_to_compare(trial.scenario))


def _sample(trial: Trial, seeds: Iterable[int]) -> Sample:
    simulator, sample = Simulator(trial.plan, trial.scenario), Sample()
    for seed in seeds:
        simulator.run(seed, sample.add_request)
    return sample
