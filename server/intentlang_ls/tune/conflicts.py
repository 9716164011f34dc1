"""Explains a search without a result: which demands no candidate meets, and which conflict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from intentlang_ls.common.text import code, quoted
from intentlang_ls.simulation.expectation_checks import TooFewAnswers
from intentlang_ls.tune.candidates import Candidate, SearchResult


class Demand(NamedTuple):
    """One expectation of a scenario, or with no `key` that it keeps today's answers."""

    scenario: int
    key: str | None

    def words(self, names: Sequence[str]) -> str:
        what = code(self.key) if self.key else "keeping today's answers"
        return f"{what} in {quoted(names[self.scenario])}" if len(names) > 1 else what


class Conflict(NamedTuple):
    """A demand that today's program misses, and what the nearest candidate gives up to meet it."""

    demand: Demand
    candidate: Candidate
    given_up: list[Demand]


def conflicts(result: SearchResult) -> Iterator[Conflict]:
    """Yields a conflict for each demand that is met only at the price of others."""
    for demand in _missed(result.current):
        for candidate in result.ranked:
            if given_up := _price(demand, candidate, result.current):
                yield Conflict(demand, candidate, given_up)
                break


def _price(demand: Demand, candidate: Candidate, current: Candidate) -> list[Demand]:
    """Returns what a candidate gives up for a demand: nothing if it does not meet that."""
    score, missed = candidate.scores[demand.scenario], _missed(candidate)
    if score is None or score.problem or score.is_open:
        return []
    if demand in missed:
        # A timeout can end the slow requests in time only by leaving them without an answer.
        drops = _drops_answers(demand, candidate) and not _drops_answers(demand, current)
        return [Demand(demand.scenario, None)] if drops else []
    return [each for each in missed if each not in _missed(current)]


def _drops_answers(demand: Demand, candidate: Candidate) -> bool:
    score = candidate.scores[demand.scenario]
    mismatches = score.mismatches if score else ()
    return any(x.key == demand.key and isinstance(x.actual, TooFewAnswers) for x in mismatches)


def _missed(candidate: Candidate) -> list[Demand]:
    found: list[Demand] = []
    for number, score in enumerate(candidate.scores):
        if score and not score.is_open:
            found += (Demand(number, each.key) for each in score.mismatches)
            found += (Demand(number, None) for _ in score.losses)
    return list(dict.fromkeys(found))
