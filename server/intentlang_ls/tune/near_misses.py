"""Spares the runs of a close call that can only repeat an earlier one.

A candidate on the very edge of an objective takes all the runs that a close call may have. A search
meets dozens of those, which differ only in what does not matter to that objective.
"""

from intentlang_ls.tune.trials import Score

# Fewer misses than this do not tell which of two candidates is better.
_ENOUGH_TO_COMPARE = 10


class NearMisses:
    """Remembers the candidates that took all those runs, and then failed."""

    def __init__(self) -> None:
        # The least burden of such a candidate, by the number of the scenario and the objective.
        self._bars: dict[tuple[int, str], int] = {}

    def note(self, number: int, own: Score, failed: Score) -> None:
        """Notes a candidate's score on the scenario's `own` seeds, and the one that failed it."""
        for key in failed.narrowly_missed:
            if (burden := own.burdens.get(key, 0)) >= _ENOUGH_TO_COMPARE:
                self._bars[number, key] = min(burden, self._bars.get((number, key), burden))

    def rule_out(self, number: int, score: Score) -> bool:
        """Returns whether a score is no better than one of them, on the same seeds."""
        return any(
            burden >= self._bars.get((number, key), burden + 1)
            for key, burden in score.burdens.items()
        )
