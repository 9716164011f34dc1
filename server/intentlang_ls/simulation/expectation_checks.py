"""What each key of `expect` is compared with."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, NamedTuple

from intentlang_ls.common.config.keys import given_keys
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.scenario.targets import Target
from intentlang_ls.simulation.results import RequestResult, RunResult, calls_of


def _elapsed(run: RunResult) -> float:
    return inf if run.is_endless else run.elapsed_ms


# These must hold in every run, or under traffic for every request.
_RUN_MEASURES: dict[str, Callable[[RunResult], object]] = {
    "outcome": lambda run: run.last.outcome,
    "error": lambda run: run.last.error,
    "served_by": lambda run: run.last.served_by,
    "outcomes": lambda run: run.outcomes,
    "attempts": lambda run: run.attempts,
    "model_calls": lambda run: run.model_calls,
    "elapsed": _elapsed,
    "max_attempts": lambda run: run.attempts,
    "max_elapsed": _elapsed,
}


class TooFewAnswers(NamedTuple):
    """Stands in for a percentile of the time that lies among the failed requests."""

    success_rate: float


class Mismatch(NamedTuple):
    """A key of `expect` that does not hold. For `max_calls` it concerns one target."""

    key: str
    expected: Any
    actual: Any
    target: Target | None = None


class ExpectationChecks:
    """Compares runs, requests and figures with one scenario's expectations."""

    def __init__(self, expected: Expectations) -> None:
        self._wanted = {name: getattr(expected, name) for name in given_keys(expected)}
        self._of_runs = [name for name in self._wanted if name in _RUN_MEASURES]
        self._max_calls = expected.max_calls or {}

    @property
    def has_only_figures(self) -> bool:
        """Whether nothing is expected of any one run or request."""
        return not self._of_runs and not self._max_calls

    def of_run(self, run: RunResult) -> list[Mismatch]:
        return list(self.of_figures({name: _RUN_MEASURES[name](run) for name in self._of_runs}))

    def of_request(self, request: RequestResult) -> list[Mismatch]:
        counts = (
            (target, most, calls_of(target, request.calls))
            for target, most in self._max_calls.items()
        )
        return [
            Mismatch("max_calls", most, made, target)
            for target, most, made in counts
            if made > most
        ]

    def of_figures(self, figures: dict[str, object]) -> Iterator[Mismatch]:
        for name, expected in self._wanted.items():
            if name in figures and not _holds(name, expected, figures[name]):
                yield Mismatch(name, expected, figures[name])


def _holds(name: str, expected: Any, actual: Any) -> bool:
    if name.startswith("max_"):
        return not isinstance(actual, TooFewAnswers) and bool(actual <= expected)
    if name.startswith("min_"):
        return bool(actual >= expected)
    if name == "outcomes":
        expected = {outcome: count for outcome, count in expected.items() if count}
    return bool(actual == expected)
