"""The tests of whether one sample is worse than another: their false alarms and their power."""

from random import Random

import pytest

from intentlang_ls.common.distribution import Distribution
from intentlang_ls.simulation.request_id import RequestId
from intentlang_ls.simulation.sample import Sample
from intentlang_ls.simulation.significance import (
    Rate,
    fallen_rates,
    has_higher_mean,
    has_higher_percentile,
)


def sample(runs):
    """Returns the sample of some runs, each a list of whether its requests were answered."""
    made = Sample(runs=len(runs))
    for seed, run in enumerate(runs):
        for number, is_answered in enumerate(run, 1):
            (made.full_times if is_answered else made.unanswered_times).add(1)
            if not is_answered:
                made.without_answer.add(RequestId(seed, number))
                made.without_full_answer.add(RequestId(seed, number))
    return made


def alarms(trials, before, after, runs, requests=1):
    """Counts the alarms where the sides share no draw, and a run's requests end alike."""
    random = Random(1)

    def drawn(rate):
        return sample([[random.random() < rate] * requests for _ in range(runs)])

    return sum(bool(fallen_rates(drawn(before), drawn(after))) for _ in range(trials))


def test_equal_rates_seldom_raise_an_alarm():
    assert alarms(400, 0.9, 0.9, runs=100) <= 3


def test_requests_that_fail_together_count_once():
    assert alarms(200, 0.8, 0.8, runs=40, requests=10) <= 2


def test_a_real_fall_is_found():
    assert alarms(40, 0.93, 0.83, runs=1000) == 40


@pytest.mark.parametrize("shape", [lambda x: [x], lambda x: [[each] for each in x]])
def test_a_few_losses_with_no_gain_stand_out_among_many_shared_failures(shape):
    before, after = ([number >= lost for number in range(1000)] for lost in (300, 312))
    assert fallen_rates(sample(shape(before)), sample(shape(after))) == list(Rate)
    assert fallen_rates(sample(shape(after)), sample(shape(before))) == []


def test_without_chance_one_request_counts():
    before, after = sample([[True, True]]), sample([[True, False]])
    assert fallen_rates(before, after) == []
    assert fallen_rates(before, after, has_chance=False) == list(Rate)


@pytest.mark.parametrize("is_higher", [has_higher_mean, lambda *x: has_higher_percentile(*x, 95)])
def test_a_rise_is_told_from_noise(is_higher):
    random = Random(2)

    def drawn(scale):
        values = Distribution()
        for _ in range(500):
            values.add(round(scale * random.lognormvariate(0, 0.6)))
        return values

    assert sum(is_higher(drawn(1000), drawn(1000)) for _ in range(150)) <= 3
    assert all(is_higher(drawn(1000), drawn(2000)) for _ in range(10))
