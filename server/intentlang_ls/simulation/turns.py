"""How an attempt goes back and forth between an agent's model and its skills."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, fsum
from typing import NamedTuple, TypeVar

from intentlang_ls.scenario.item_counts import CountDistribution
from intentlang_ls.scenario.limits import MAX_ITEMS
from intentlang_ls.scenario.profile import AgentProfile, Profile, usual_turns
from intentlang_ls.simulation.plan import AgentPlan, Located

T = TypeVar("T")
Skills = tuple[Located[str], ...]

_BISECTIONS = 60
# An expected count is rounded to these digits, so that a whole number never comes out above itself.
_DIGITS = 9


class Course(NamedTuple):
    """The skills that one attempt calls."""

    # Those after each turn but the last, whose results the next turn reads.
    rounds: tuple[Skills, ...] = ()
    # Those after the only turn, where the model never reads a result.
    trailing: Skills = ()

    @property
    def turns(self) -> int:
        return len(self.rounds) + 1

    @property
    def skills(self) -> list[Located[str]]:
        return [*(skill for each in self.rounds for skill in each), *self.trailing]


class Turns:
    """The courses that the attempts of one agent can take.

    Without a profile there is one turn, and then each skill is called once. Under a profile without
    `turns`, a second turn reads their results.
    """

    def __init__(self, agent: AgentPlan, profile: Profile | None) -> None:
        table = (profile.agent.get(agent.name) if profile else None) or AgentProfile()
        self._skills: Skills = agent.skills if agent.called_models and not agent.delegates else ()
        reads_results = profile is not None and self._skills and agent.max_turns.value > 1
        self.counts = table.turns or CountDistribution({2 if reads_results else 1: 1})
        self.is_placeholder = "turns" in table.placeholders
        self.is_given = table.turns is not None and not self.is_placeholder
        self.is_assumed = bool(reads_results) and not self.is_given
        self.skill_turn_time = table.skill_turn_time
        self.reroutes = table.reroutes if table.routes else 0
        self.parallel_skills = table.parallel_skills
        self.reads_skill_errors = (
            table.reads_skill_errors and bool(self._skills) and self.counts.most > 1
        )
        # The turns of a usual attempt that calls skills.
        self.usual = usual_turns(self.counts)
        by_skill = [self._mean_calls(table, skill.value) for skill in self._skills]
        # For each number of turns, the mean calls of each skill.
        self._calls = {turns: [each[turns] for each in by_skill] for turns in self.counts.counts}
        self._calls_up_to = {
            turns: list(accumulate(calls, initial=0.0)) for turns, calls in self._calls.items()
        }
        self._courses: dict[tuple[int, tuple[int, ...]], Course] = {}
        is_fractional = any(calls % 1 for each in self._calls.values() for calls in each)
        # The course of every attempt, or None where it is drawn.
        self.only: Course | None = None
        if not self.counts.varies and not is_fractional:
            self.only = self._course(self.counts.most, 0)

    def drawn(self, length: float, offset: float) -> Course:
        """Returns the course for two numbers that are uniform between 0 and 1."""
        return self._course(self.counts.quantile(length), offset)

    def courses(self) -> Iterator[tuple[Course, float]]:
        """Yields each course that can be drawn, with its chance."""
        total = fsum(self.counts.weights.values())
        for turns, calls in self._calls.items():
            edges = {0.0, 1.0, *(round(-each % 1, _DIGITS) for each in accumulate(calls))}
            for start, end in pairwise(sorted(edges)):
                chance = self.counts.weights[turns] / total * (end - start)
                yield self._course(turns, (start + end) / 2), chance

    @property
    def most_calls(self) -> Counter[str]:
        """The most calls of each skill in one attempt."""
        most = Counter[str]()
        for number, skill in enumerate(self._skills):
            most[skill.value] += max(ceil(each[number]) for each in self._calls.values())
        return most

    def usual_model_time(self, latency: int) -> int:
        """Returns how long a usual attempt waits for a model with this latency, in all turns."""
        return round(latency * self.skill_turn_time) * (self.usual - 1) + latency

    def usual_skill_time(self, latencies: Sequence[int]) -> int:
        """Returns how long a usual attempt waits for calls of skills that take these times."""
        if not self.parallel_skills:
            return sum(latencies)
        return sum(max(each, default=0) for each in _dealt(latencies, max(self.usual - 1, 1)))

    def _course(self, turns: int, offset: float) -> Course:
        """Rounds each skill's mean up or down by systematic sampling, and deals the calls out.

        So each skill keeps its mean, and the number of all calls is as steady as it can be.
        """
        reached = tuple([floor(offset + each) for each in self._calls_up_to[turns]])
        if (course := self._courses.get((turns, reached))) is None:
            calls: list[Located[str]] = []
            for skill, (before, after) in zip(self._skills, pairwise(reached), strict=True):
                calls += [skill] * (after - before)
            course = (
                Course(_dealt(calls, turns - 1)) if turns > 1 else Course(trailing=tuple(calls))
            )
            self._courses[turns, reached] = course
        return course

    def _mean_calls(self, table: AgentProfile, skill: str) -> dict[int, float]:
        """Returns a skill's mean calls for each number of turns. Longer attempts make more."""
        mean, weights = table.skills.get(skill), self.counts.weights
        if self.counts.most == 1:
            return {1: 1 if mean is None else mean}
        if mean is None:
            return {turns: min(turns - 1, 1) for turns in weights}
        most, total = table.most_calls.get(skill, MAX_ITEMS), fsum(weights.values())

        def spread(per_round: float) -> dict[int, float]:
            return {turns: min(per_round * (turns - 1), most) for turns in weights}

        rounds = fsum(weight * (turns - 1) for turns, weight in weights.items())
        low = high = min(mean * total / rounds, most)
        if high * (self.counts.most - 1) > most:
            # What the longest attempts may not call, the shorter ones make up for.
            high = most
            for _ in range(_BISECTIONS):
                middle = (low + high) / 2
                reached = fsum(weights[turns] * each for turns, each in spread(middle).items())
                low, high = (middle, high) if reached < mean * total else (low, middle)
        return {turns: round(each, _DIGITS) for turns, each in spread(high).items()}


def _dealt(calls: Sequence[T], rounds: int) -> tuple[tuple[T, ...], ...]:
    """Splits calls into rounds of nearly equal size, in their order."""
    ends = (ceil(len(calls) * number / rounds) for number in range(rounds + 1))
    return tuple(tuple(calls[start:end]) for start, end in pairwise(ends))
