"""Failures that keep coming back: the same class of error at the same place."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from intentlang_ls.common.text import counted, listed, quoted
from intentlang_ls.history.records import NO_RUN
from intentlang_ls.logs.json_lines import JsonObject
from intentlang_ls.model.agent import provider_of
from intentlang_ls.scenario.errors import ALL_ERRORS
from intentlang_ls.scenario.targets import Target, TargetKind
from intentlang_ls.simulation.plan import Plan

NOTEWORTHY_CONFIDENCE = 0.6


class FailureKind(NamedTuple):
    """What a stored failure counts as."""

    place: Target
    error: str
    is_simulated: bool
    # Whether its message fits no class, so that `error` is assumed.
    is_guess: bool


class AntiPattern(NamedTuple):
    """How often one class of error has come at one place."""

    place: Target
    error: str
    real: int
    simulated: int
    # The most failures of one simulated run or one real request, guesses aside.
    most_in_one_run: int
    # How many of the real failures are only assumed to be of this class.
    guessed: int = 0

    @property
    def occurrences(self) -> int:
        return self.real + self.simulated

    @property
    def confidence(self) -> float:
        return min(self.occurrences / 3, 1)

    @property
    def advice(self) -> str:
        return ALL_ERRORS[self.error].advice

    @property
    def evidence(self) -> str:
        counts = {"real failure": self.real, "simulated run": self.simulated}
        return listed((counted(count, noun) for noun, count in counts.items() if count), "and")

    @property
    def sentence(self) -> str:
        kind, name = self.place.kind, self.place.name
        return f"The {kind} {quoted(name)} has met {self.error} in {self.evidence}. {self.advice}"


@dataclass
class _Evidence:
    """The failures of one class at one place."""

    real: int = 0
    guessed: int = 0
    # For each failure that is no guess and is tied to a request, the key of that.
    requests: "array[int]" = field(default_factory=lambda: array("Q"))
    simulated_runs: list[int] = field(default_factory=list)


class PatternCounter:
    """Counts failures into patterns. A simulated run counts once, however often it retried."""

    def __init__(self) -> None:
        self._evidence: defaultdict[tuple[Target, str], _Evidence] = defaultdict(_Evidence)

    def add(self, kind: FailureKind, runs: Sequence[int]) -> None:
        """Counts failures of one kind, given as the key of each one's run."""
        evidence = self._evidence[kind.place, kind.error]
        if kind.is_simulated:
            evidence.simulated_runs += runs
            return
        evidence.real += len(runs)
        if kind.is_guess:
            evidence.guessed += len(runs)
        else:
            evidence.requests.extend(run for run in runs if run != NO_RUN)

    def patterns(self) -> list[AntiPattern]:
        """Returns the patterns, the most frequent first."""
        patterns = [
            AntiPattern(
                place,
                error,
                real=each.real,
                simulated=len(set(each.simulated_runs)),
                most_in_one_run=max(
                    _most_in_one_run(each.requests), _most_in_one_run(each.simulated_runs)
                ),
                guessed=each.guessed,
            )
            for (place, error), each in self._evidence.items()
        ]
        return sorted(patterns, key=lambda each: (-each.occurrences, str(each.place), each.error))


def _most_in_one_run(runs: Iterable[int]) -> int:
    """Returns how often the most frequent run occurs, and at least 1.

    Sorting a million runs takes half the memory of counting them.
    """
    return max((len(list(alike)) for _, alike in groupby(sorted(runs))), default=1)


def within(plan: Plan, patterns: Sequence[AntiPattern]) -> list[AntiPattern]:
    """Returns the patterns at places that the plan uses."""
    if not patterns:
        return []
    places = {Target(TargetKind.SKILL, name) for name in plan.tool_timeouts}
    for name, agent in plan.agents.items():
        places.add(Target(TargetKind.AGENT, name))
        for model in agent.models.value:
            places.add(Target(TargetKind.MODEL, model))
            places.add(Target(TargetKind.PROVIDER, provider_of(model)))
    return [each for each in patterns if each.place in places]


def pattern_json(pattern: AntiPattern) -> JsonObject:
    derived = {key: getattr(pattern, key) for key in ("occurrences", "confidence", "advice")}
    return pattern._asdict() | {"place": str(pattern.place)} | derived
