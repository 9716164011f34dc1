"""Times and counts of which some are only known as "at least this"."""

from math import exp
from random import Random

import pytest

from intentlang_ls.profiling.statistics.survival import Times, at_one_pace
from intentlang_ls.simulation.latency_curve import LatencyCurve


def test_calls_that_deadlines_cut_off_keep_their_place_in_the_tail():
    dice, times = Random(3), Times()
    for _ in range(20_000):
        time, deadline = dice.expovariate(1 / 1000), dice.choice([800, 2000, 4000])
        times.add(min(time, deadline), 1, is_cut=time > deadline)
    latency = times.latency(0.025)
    assert latency.cut.at == 4000
    assert latency.cut.share == pytest.approx(exp(-4), rel=0.2)
    for time in 500, 1500, 3000:
        assert LatencyCurve(latency).at(1 - exp(-time / 1000)) == pytest.approx(time, rel=0.06)


def test_a_stray_answer_at_the_deadline_does_not_stand_for_the_hangs():
    times = Times()
    for time, count, is_cut in (900, 950, False), (30_000, 49, True), (30_100, 1, False):
        for _ in range(count):
            times.add(time, 1, is_cut=is_cut)
    assert times.latency(0.025).cut.share == 0.05


def test_turns_of_two_paces_give_one_curve():
    dice, last, others = Random(4), Times(), Times()
    for _ in range(20_000):
        pace = dice.choice([1, 0.5])
        time = pace * 1000 * dice.paretovariate(1.5)
        (others if pace < 1 and time < 8000 else last).add(min(time, 8000), 1, is_cut=time >= 8000)
    paced = at_one_pace(last, others, 0.5)
    for time in 4000, 12_000:
        assert paced.share_beyond(time) == pytest.approx((time / 1000) ** -1.5, rel=0.15)
