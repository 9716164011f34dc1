"""Spares the runs of a candidate that can only repeat an earlier failure.

A candidate that just misses an objective takes many runs to fail. A search meets dozens of those,
which differ only in what does not matter to that objective.
"""

from collections.abc import Iterator

from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.misses import Misses
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.significance import Rate
from intentlang_ls.tune.trials import Score, Trial

# Fewer misses than this do not tell which of two candidates is better.
_ENOUGH_TO_COMPARE = 10
# The runs with a miss are tried first where they are at most this share of all.
_FEW_RUNS = 0.1


class NearMisses:
    """Remembers how the candidates fared that failed in one scenario, after all their runs."""

    def __init__(self) -> None:
        # For each objective that one of them narrowly missed, the least burden.
        self._bars: dict[str, int] = {}
        # For each rate that one of them missed, the requests that the latest lacked for it.
        self._misses: dict[Rate, Misses] = {}

    def note(self, own: Score, failed: Score) -> None:
        """Notes a candidate's score on the scenario's `own` seeds, and the one that failed it."""
        self._misses |= own.misses
        for key in failed.narrowly_missed:
            if (burden := own.burdens.get(key, 0)) >= _ENOUGH_TO_COMPARE:
                self._bars[key] = min(burden, self._bars.get(key, burden))

    def rule_out(self, score: Score, trial: Trial) -> bool:
        """Returns whether an open score is no better than one of them, on the same seeds."""
        if score.is_paused:
            return any(self._repeats_misses(trial))
        return any(x >= self._bars[key] for key, x in score.burdens.items() if key in self._bars)

    def _repeats_misses(self, trial: Trial) -> Iterator[bool]:
        """Yields for each rate whether the runs with a miss alone give this trial as many."""
        simulator, scenario = Simulator(trial.plan, trial.scenario), trial.scenario
        for rate, misses in self._misses.items():
            seeds = misses.seeds_among(range(scenario.seed, scenario.seed + scenario.runs))
            if misses.count >= _ENOUGH_TO_COMPARE and len(seeds) <= _FEW_RUNS * scenario.runs:
                sample = Sample()
                for seed in seeds:
                    simulator.run(seed, sample.add_request)
                yield rate.misses(sample).count >= misses.count
