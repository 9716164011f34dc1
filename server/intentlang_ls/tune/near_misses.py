"""Spares the runs of a candidate that would only repeat an earlier failure.

A candidate that just misses an objective takes many runs to fail. A search meets dozens of those,
which differ only in what does not matter to that objective.
"""

from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.significance import Rate
from intentlang_ls.tune.scores import Score
from intentlang_ls.tune.trials import Trial

# A candidate that cures a third of the causes repeats this many misses once in 1,000 times.
_ENOUGH_TO_REPEAT = 17
# Two counts of this many misses differ by about a tenth through chance alone.
_ENOUGH_TO_COUNT = 200
# Of a paused candidate, the runs with a miss are tried where they are at most this share of all.
_FEW_RUNS = 0.1


class NearMisses:
    """Remembers how the candidates fared that failed in one scenario, after all their runs."""

    def __init__(self) -> None:
        # For each objective that one of them narrowly missed, the least burden.
        self._bars: dict[str, int] = {}
        # For each rate that one of them failed, the requests that the latest missed.
        self._misses: dict[Rate, Misses] = {}

    def note(self, own: Score, failed: Score) -> None:
        """Notes a candidate's score on the scenario's `own` seeds, and the one that failed it."""
        self._misses |= {
            x: each for x, each in own.misses.items() if each.count >= _ENOUGH_TO_REPEAT
        }
        self.note_burdens(own, failed)

    def note_burdens(self, own: Score, failed: Score) -> None:
        """Notes only the counts, as of a candidate that seems to fail and may yet pass."""
        for key in failed.narrowly_missed:
            if (burden := own.burdens.get(key, 0)) >= _ENOUGH_TO_COUNT:
                self._bars[key] = min(burden, self._bars.get(key, burden))

    def is_no_better(self, score: Score) -> bool:
        """Returns whether an open score misses as often as one of them. That may be bad luck."""
        burdens = {} if score.is_paused else score.burdens
        return any(each >= self._bars[key] for key, each in burdens.items() if key in self._bars)

    def is_twin(self, score: Score, trial: Trial) -> bool:
        """Returns whether an open score misses all the very requests that one of them did."""
        simulator, scenario = Simulator(trial.plan, trial.scenario), trial.scenario
        for rate, misses in self._misses.items():
            seeds = misses.seeds_among(range(scenario.seed, scenario.seed + scenario.runs))
            sample = score.drawn.get((), Sample())
            if score.is_paused and len(seeds) <= _FEW_RUNS * scenario.runs:
                for seed in seeds:
                    simulator.run(seed, sample.add_request)
            if misses.by_request <= rate.misses(sample).by_request:
                return True
        return False
