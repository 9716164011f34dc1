"""Kaplan-Meier estimates of times and counts, of which some are only known as "at least this"."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import fsum, log
from typing import Any, NamedTuple

from intentlang_ls.scenario.latency import PERCENTILES, Cut, Latency
from intentlang_ls.simulation.latency_curve import LatencyCurve

# A percentile is written where this many calls lie beyond it.
_ENOUGH_BEYOND = 5
_MOST_CUT = 0.499
_ROUNDING = 1e-9
_ROUNDS_OF_PACING = 8


def _weights() -> defaultdict[int, float]:
    return defaultdict(float)


def rounded(time: float) -> int:
    """Returns milliseconds to three digits, which keeps the different times few."""
    whole = round(time)
    return whole if whole < 1000 else round(whole, 3 - len(str(whole)))


class Step(NamedTuple):
    """A time, and the share of the calls that take no longer."""

    share: float
    time: int


@dataclass(slots=True)
class Times:
    """The weight of the calls that took each time, and of those that were cut off after it."""

    whole: defaultdict[int, float] = field(default_factory=_weights)
    cut: defaultdict[int, float] = field(default_factory=_weights)
    count: int = 0

    def add(self, time: float, weight: float, *, is_cut: bool = False) -> None:
        (self.cut if is_cut else self.whole)[rounded(time)] += weight
        self.count += 1

    def merge(self, other: "Times", factor: float = 1) -> None:
        """Adds other calls, with their times multiplied by `factor`."""
        for own, others in (self.whole, other.whole), (self.cut, other.cut):
            for time, weight in others.items():
                own[rounded(time * factor)] += weight
        self.count += other.count

    @property
    def mean_log(self) -> float:
        """The mean logarithm of the whole times."""
        logs = (log(max(time, 1)) * weight for time, weight in self.whole.items())
        return fsum(logs) / fsum(self.whole.values())

    def steps(self) -> list[Step]:
        """Returns the distribution. Its last share is below 1 where the longest calls were cut."""
        left = total = fsum(self.whole.values()) + fsum(self.cut.values())
        few, running, cut_so_far = _ENOUGH_BEYOND * total / max(self.count, 1), 1.0, 0.0
        steps = []
        for time in sorted(self.whole.keys() | self.cut.keys()):
            ended, cut = self.whole.get(time, 0), self.cut.get(time, 0)
            running *= max(1 - ended / left, 0) if ended else 1
            steps.append(Step(1 - running, time))
            left, cut_so_far = left - ended - cut, cut_so_far + cut
            # A stray answer after a deadline must not stand for all the calls that were cut.
            if cut and left < min(few, cut_so_far):
                break
        return steps

    def quantile(self, share: float) -> int:
        """Returns the time that this share of the calls do not exceed, as far as it is known."""
        return _time_at(self.steps(), share)

    def share_beyond(self, time: float) -> float:
        return 1 - max((share for share, each in self.steps() if each <= time), default=0)

    @property
    def is_mostly_cut(self) -> bool:
        return bool(self.cut) and 1 - self.steps()[-1].share > _MOST_CUT

    def latency(self, tolerance: float) -> Latency:
        """Returns the fewest percentiles from which the others follow, within this share."""
        steps = self.steps()
        seen, longest = steps[-1]
        known = {
            name: max(_time_at(steps, share), min(longest, 1))
            for name, share in PERCENTILES.items()
            if share < seen - _ROUNDING or name == "p50"
            if min(share, 1 - share) * self.count >= _ENOUGH_BEYOND or name in ("p50", "p99")
        }
        cut = None
        if self.cut and seen < 1 - _ROUNDING:
            share = float(f"{min(1 - seen, _MOST_CUT):.3g}")
            cut = Cut(at=max(longest, 1), share=share)
            known = {x: time for x, time in known.items() if PERCENTILES[x] < 1 - share - _ROUNDING}
        return _simplest(known, cut, tolerance)


def _time_at(steps: list[Step], share: float) -> int:
    return steps[min(bisect_left(steps, (share - _ROUNDING,)), len(steps) - 1)].time


def _simplest(known: Mapping[str, int], cut: Cut | None, tolerance: float) -> Latency:
    kept: dict[str, Any] = dict(known)
    for name in [each for each in known if each not in ("p50", "p99")]:
        fewer = {each: time for each, time in kept.items() if each != name}
        curve = LatencyCurve(Latency(**fewer, cut=cut))
        if all(abs(curve.at(PERCENTILES[x]) - t) <= tolerance * t for x, t in known.items()):
            kept = fewer
    return Latency(**kept, cut=cut)


def at_one_pace(last_turns: Times, other_turns: Times, pace: float) -> Times:
    """Returns the times of all turns, as last ones. The others take `pace` times as long.

    No log tells which kind a call was that was cut off. Those stand among `last_turns`, and are
    shared out by how likely each kind is to last so long.
    """
    others, lasts = fsum(other_turns.whole.values()), fsum(last_turns.whole.values())
    answers = Times(last_turns.whole.copy(), count=last_turns.count)
    answers.merge(other_turns, 1 / pace)
    # The first round takes them all for hangs, which meet both kinds alike.
    result, steps = answers, [Step(0, 0)]
    for _ in range(_ROUNDS_OF_PACING if last_turns.cut else 0):
        times, cut = [each.time for each in steps], _weights()
        for time, weight in last_turns.cut.items():
            as_last, as_other = (
                prior * (1 - steps[max(bisect_left(times, each) - 1, 0)].share + _ROUNDING)
                for prior, each in ((lasts, time), (others, time / pace))
            )
            cut[time] += weight * as_last / (as_last + as_other)
            cut[rounded(time / pace)] += weight * as_other / (as_last + as_other)
        result = Times(answers.whole, cut, answers.count)
        steps = result.steps()
    return result


@dataclass(slots=True)
class Counts:
    """The weight of each number of turns or items, and of those that a failure ended there."""

    complete: defaultdict[int, float] = field(default_factory=_weights)
    at_least: defaultdict[int, float] = field(default_factory=_weights)
    count: int = 0

    def add(self, number: int, weight: float, *, is_complete: bool) -> None:
        (self.complete if is_complete else self.at_least)[number] += weight
        self.count += 1

    def shares(self) -> Iterator[tuple[int, float]]:
        """Yields each number with its share. Long runs fail more often, which this makes up for."""
        running, most = 1.0, max(self.complete, default=0)
        for number in sorted(self.complete):
            longer = fsum(weight for each, weight in self.complete.items() if each > number)
            longer += fsum(x for each, x in self.at_least.items() if min(each, most) > number)
            share = running * self.complete[number] / (self.complete[number] + longer)
            running -= share
            yield number, share
