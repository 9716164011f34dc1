"""Finds the harm that a scenario's expectations let through: lost answers, cost and time."""

from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

from intentlang_ls.commands.dry_run import DryRun
from intentlang_ls.diff.differences import FigureChange, Measure
from intentlang_ls.diff.runner import Runner
from intentlang_ls.scenario.money import dollars
from intentlang_ls.simulation.assumptions import Assumption, Quantity, affecting
from intentlang_ls.simulation.close_calls import runs_to_compare
from intentlang_ls.simulation.gaps import assumptions_of
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.significance import (
    BEYOND_CHANCE,
    ENOUGH_RUNS,
    Rate,
    fall_score,
    fallen_rates,
    has_higher_mean,
    has_higher_percentile,
)
from intentlang_ls.workspace.diff_thresholds import DiffThresholds

# A scenario's own runs were chosen for its objective, and may be too few to tell two rates apart.
_LEAST_REQUESTS = 2_000
# A fall with this z-score is worth a second look, with this many requests.
_SUSPICIOUS_SCORE = 1
_REQUESTS_TO_SETTLE = 20_000
# Between two profiles, a rate may fall by less than both: a share of all requests, and of misses.
_DRIFT = 0.01
_DRIFT_OF_MISSES = 0.25
_QUANTITIES = {
    Measure.SUCCESS_RATE: Quantity.ANSWERS,
    Measure.FULL_RATE: Quantity.ANSWERS | Quantity.FULLNESS,
    Measure.P95_MS: Quantity.TIME,
    Measure.MEAN_COST: Quantity.COST,
}


class Harm(NamedTuple):
    """A figure that has become worse. For cost and time, `threshold` is what it went past."""

    figure: FigureChange
    assumptions: list[Assumption]
    threshold: float | None = None


class ForecastComparison:
    """Samples one scenario on two plans, with the same seeds."""

    def __init__(self, old: DryRun, new: DryRun, runner: Runner) -> None:
        """Raises `UserError` where a side cannot be sampled."""
        self._dry_runs, self._runner = (old, new), runner
        scenario = old.scenario
        self._has_chance = any(x.scenario.has_chance or x.scenario.is_forecast for x in (old, new))
        # The time of a single request without a profile is only that of the assumed latencies.
        self._has_figures = scenario.is_forecast or bool(scenario.profile)
        self._before, self._after = map(runner.sample, (old, new))
        if self._has_chance:
            self._draw_up_to(_LEAST_REQUESTS)
            if self._is_in_doubt():
                self._draw_up_to(_REQUESTS_TO_SETTLE)

    def _draw_up_to(self, requests: int) -> None:
        runs = max(runs_to_compare(self._before, self._after, requests), self._before.runs)
        self._before, self._after = (self._runner.sample(x, runs) for x in self._dry_runs)

    def _is_in_doubt(self) -> bool:
        """Returns whether a fall is neither shown nor absent.

        A few runs do not show one, since their requests may have failed together.
        """
        scores = [fall_score(rate, self._before, self._after) for rate in Rate]
        shown = BEYOND_CHANCE if self._before.runs >= ENOUGH_RUNS else inf
        return any(_SUSPICIOUS_SCORE < each <= shown for each in scores)

    @property
    def figures(self) -> tuple[FigureChange, ...]:
        """The figures that a forecast shows. A single request without a profile has none."""
        return tuple(self._all_figures().values()) if self._has_figures else ()

    @cached_property
    def _assumptions(self) -> list[list[Assumption]]:
        """What the figures of each side rest on."""
        sides = zip(self._dry_runs, (self._before, self._after), strict=True)
        return [assumptions_of(x.plan, x.scenario, sample.footprint) for x, sample in sides]

    def _assumptions_behind(self, measure: Measure) -> list[Assumption]:
        return affecting(_QUANTITIES[measure], self._assumptions[1])

    @property
    def new_assumptions(self) -> list[Assumption]:
        """What only the new side assumes, so that a figure may be kinder than the truth."""
        if not self._dry_runs[0].scenario.profile:
            return []
        known = {(each.kind, name) for each in self._assumptions[0] for name in each.targets}
        behind = (x for measure in self._all_figures() for x in self._assumptions_behind(measure))
        return [
            each
            for each in dict.fromkeys(behind)
            if any((each.kind, name) not in known for name in each.targets)
        ]

    def _all_figures(self) -> dict[Measure, FigureChange]:
        samples = self._before, self._after
        values: dict[Measure, list[float | None]] = {
            Measure.SUCCESS_RATE: [each.success_rate for each in samples],
            Measure.FULL_RATE: [each.full_rate for each in samples],
            Measure.P95_MS: [each.times().percentile(95) for each in samples],
        }
        if any(each.costs.total for each in samples):
            values[Measure.MEAN_COST] = list(map(_mean_cost, samples))
        return {measure: FigureChange(measure, *pair) for measure, pair in values.items()}

    def harms(self, thresholds: DiffThresholds, *, may_drift: bool) -> Iterator[Harm]:
        """Yields each figure that is worse. `may_drift` says that the two profiles differ."""

        def harm(measure: Measure, threshold: float | None = None) -> Harm:
            return Harm(self._all_figures()[measure], self._assumptions_behind(measure), threshold)

        for rate in fallen_rates(self._before, self._after, has_chance=self._has_chance):
            if not (may_drift and self._is_drift(rate)):
                yield harm(Measure(rate))
        # What answered nobody was quick and cheap for that reason.
        if self._has_figures and self._before.answered:
            if self._is_dearer(thresholds.max_cost_rise):
                yield harm(Measure.MEAN_COST, thresholds.max_cost_rise)
            if self._is_slower(thresholds.max_p95_rise):
                yield harm(Measure.P95_MS, thresholds.max_p95_rise)

    def _is_drift(self, rate: Rate) -> bool:
        """Returns whether a fall is as small as measuring the profile again is bound to give."""
        before, after = rate.of(self._before), rate.of(self._after)
        return before - after < min(_DRIFT, _DRIFT_OF_MISSES * (1 - before))

    def _is_dearer(self, threshold: float) -> bool:
        """Returns whether the mean cost is past the threshold. More answers may cost more."""
        before, after = self._before, self._after
        more_answers = max(after.success_rate / before.success_rate, 1)
        return (
            # A price that is only filled in is no rise.
            before.unpriced <= after.unpriced
            and after.costs.mean > before.costs.mean * more_answers * (1 + threshold)
            and has_higher_mean(before.costs, after.costs)
        )

    def _is_slower(self, threshold: float) -> bool:
        before, after = self._before.times(), self._after.times()
        is_past = after.percentile(95) > before.percentile(95) * (1 + threshold)
        return is_past and has_higher_percentile(before, after, 95)


def _mean_cost(sample: Sample) -> float | None:
    return None if sample.unpriced and not sample.costs.total else dollars(sample.costs.mean)
