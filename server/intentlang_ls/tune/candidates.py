"""The candidates of a search, and which of them is the best."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from math import inf

from intentlang_ls.tune.changes import ChangeSet
from intentlang_ls.tune.scores import Score


class Criterion(StrEnum):
    """What to minimise first among the candidates that pass."""

    CHANGES = auto()
    COST = auto()
    P95 = auto()


def choose_yardstick(todays: Sequence[Score]) -> int:
    """Returns the number of the scenario by whose cost and p95 candidates are compared.

    That is the largest failing scenario, or else the largest. One of a single request comes last,
    since a staged outage says little of a usual request.
    """
    numbers = range(len(todays))
    return max(
        numbers, key=lambda n: (todays[n].requests > 1, not todays[n].passes, todays[n].requests)
    )


@dataclass(eq=False)
class Candidate:
    """Some changes, and how the program fares with them in each scenario of the file."""

    changes: ChangeSet
    # None stands for a scenario that was not run, because another had failed or was open.
    scores: list[Score | None]
    worst_case_ms: float
    # The number of the scenario whose cost and p95 candidates are compared by.
    yardstick: int
    # Whether it passes again on seeds that the search did not use. None until that is tried.
    is_confirmed: bool | None = None
    # The saved scenarios that expect the failure which it cures.
    outdated: list[str] = field(default_factory=list)
    # Today's distance in the scenarios that it has not run, which stands in for its own.
    assumed_distance: float = 0
    # Its paused score in the yardstick. It keeps that rank, as its rivals have had no more runs.
    first_score: Score | None = None
    # Whether it stays unsettled, since it seems to fail, or is no better than one that has.
    is_passed_over: bool = False

    @property
    def passes(self) -> bool:
        """Whether all scenarios pass, and it loses no answers."""
        return all(each and each.qualifies for each in self.scores)

    @property
    def may_pass(self) -> bool:
        """Whether it passes, or could once its open scores are settled."""
        is_lost = any(each and each.is_lost for each in self.scores)
        return not is_lost and self.is_confirmed is not False

    @property
    def is_undecided(self) -> bool:
        """Whether nothing fails, and some scenario rests on an assumption."""
        missed = [each for each in self.scores if each and each.is_lost]
        return bool(missed) and all(each.undecided for each in missed)

    @property
    def distance(self) -> float:
        return sum(each.distance for each in self.scores if each) + self.assumed_distance

    @property
    def mean_cost(self) -> float | None:
        score = self.scores[self.yardstick]
        return score.mean_cost if score else None

    @property
    def p95_ms(self) -> int | None:
        score = self.scores[self.yardstick]
        return score.p95_ms if score and score.requests else None

    def leans_on_stop_gaps(self, current: "Candidate") -> dict[int, Score]:
        """Returns its scores with more degraded answers than today, or that pass thanks to them.

        They are keyed by the scenario's number.
        """
        return {
            number: own
            for number, (own, todays) in enumerate(zip(self.scores, current.scores, strict=True))
            if own and todays
            if own.degraded_rate > todays.degraded_rate
            or (own.relies_on_stop_gaps and not todays.passes)
        }

    def rank(self, criterion: Criterion) -> tuple[float, ...]:
        """Returns a sort key: the best first, then the unsettled, then the nearest to passing."""
        if self.is_passed_over:
            return 3, *self.merit(criterion)
        if not self.may_pass:
            return 2, self.distance, self.changes.size
        return 0 if self.passes else 1, self.distance > 0, *self.merit(criterion)

    def merit(self, criterion: Criterion) -> tuple[float, ...]:
        """Returns the sort key that it has among the candidates that pass."""
        score = self.first_score or self.scores[self.yardstick]
        figures = {
            Criterion.CHANGES: self.changes.size,
            Criterion.COST: inf if score is None or score.mean_cost is None else score.mean_cost,
            Criterion.P95: score.p95_ms if score else 0,
        }
        return len(self.outdated), figures[criterion], *figures.values(), self.worst_case_ms


@dataclass
class SearchResult:
    """All that a search has found so far."""

    current: Candidate
    criterion: Criterion
    candidates: list[Candidate] = field(default_factory=list)
    # How many may not be written, by the reason.
    left_out: Counter[str] = field(default_factory=Counter)
    # How many were still waiting when the search ended.
    untried: int = 0
    # Whether some scenario of another file was run to its end for the best alone.
    has_put_off_others: bool = False

    @property
    def ranked(self) -> list[Candidate]:
        return sorted(self.candidates, key=lambda each: each.rank(self.criterion))

    @property
    def best(self) -> Candidate | None:
        """The best that passes, unless today's program passes and it gains nothing on that."""
        return next((x for x in self.contenders if x.passes), None)

    @property
    def contenders(self) -> list[Candidate]:
        """Those that may pass and would gain on today's program, the would-be best first."""

        def merit(candidate: Candidate) -> tuple[float, ...]:
            return candidate.merit(self.criterion)

        hopeful = [each for each in self.candidates if each.may_pass and not each.is_passed_over]
        hopeful.sort(key=merit)
        if not self.current.passes:
            return hopeful
        return [each for each in hopeful if merit(each)[:2] < merit(self.current)[:2]]

    @property
    def is_solved(self) -> bool:
        """Whether the scenarios pass, today or with the best candidate."""
        return self.best is not None or self.current.passes
