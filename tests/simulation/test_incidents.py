"""Incidents against theory, and the verdicts and intervals that rest on them."""

from math import log
from random import Random

import pytest

from intentlang_ls.reports.judgements import sampling_notes
from intentlang_ls.scenario.incidents import IncidentKind
from intentlang_ls.simulation.analysis.probability import Inexact
from intentlang_ls.simulation.analysis.subjects import analyze
from intentlang_ls.simulation.incident_intervals import rate_interval
from intentlang_ls.simulation.judgement import Decision
from intentlang_ls.simulation.sample import Sample
from tests.support.forecasts import DESK, about, forecast, judged, under

CALM = '[provider.openai]\nlatency = "1s"\n[provider.anthropic]\nlatency = "1s"\n'


def incident(*providers, share=0.1, length="1h", chance=1, more=""):
    on = ", ".join(f'"provider:{each}" = {{ unavailable = {chance} }}' for each in providers)
    return f'[[incident]]\non = {{ {on} }}\nshare = {share}\nlength = "{length}"\n{more}\n'


def test_retries_do_not_outlast_an_incident():
    result = forecast(CALM + incident("openai", chance=0.8), DESK, agent="stubborn", runs=4000)
    assert 1 - result.success_rate == about(0.1 * 0.8**3, 4000)


def test_retries_outlast_a_short_one():
    """The last call is 5s after the first, so half of the 10s incidents are over by then."""
    profile = CALM + incident("openai", length="10s")
    result = forecast(profile, DESK, agent="stubborn", runs=4000, backoff="1s", backoff_factor=2)
    assert 1 - result.success_rate == about(0.1 * (0.5 + 0.5 * 0.1), 4000)


@pytest.mark.parametrize(
    ("incidents", "lost"),
    [
        (incident("openai", "anthropic"), 0.1),
        (incident("openai") + incident("anthropic"), 0.01),
        (incident("openai"), 0),
    ],
)
def test_a_fallback_does_not_help_where_two_providers_fail_together(incidents, lost):
    result = forecast(CALM + incidents, DESK, agent="switching", runs=3000)
    assert 1 - result.success_rate == about(lost, 3000)


def test_an_incident_has_times_of_its_own():
    def elapsed(**options):
        profile = CALM + incident("openai", share=1, **options)
        return forecast(profile, DESK, agent="plain", runs=1).elapsed_ms

    assert elapsed(more='error_latency = "40ms"') == 40
    assert elapsed(chance=0, more="slowdown = 3") == 3000


def test_two_programs_meet_the_same_incidents():
    def lost(name):
        simulator = under(CALM + incident("openai"), DESK, agent=name).simulator
        return [seed for seed in range(300) if simulator.run(seed).last.error]

    assert lost("plain") == lost("stubborn") != []


def test_the_analysis_says_that_it_has_no_exact_chance():
    run = under(CALM + incident("openai"), DESK, agent="stubborn")
    [analysis] = analyze(run.simulator.plan, run.scenario)
    assert isinstance(analysis.chances, Inexact)


def test_the_fewer_incidents_the_logs_held_the_wider_is_the_interval():
    def width(more):
        profile = CALM + incident("openai", share=0.02, more=more)
        result = forecast(profile, DESK, agent="plain", runs=2000)
        assert ("incidents in the logs" in result.verdict) == bool(more)
        return result.success_interval[1] - result.success_interval[0]

    known, many, few = map(width, ["", "seen = 100", "seen = 3"])
    assert known < many < 1.5 * known and few > 5 * known


def test_an_incident_that_does_no_harm_widens_nothing():
    calm, stormy = (
        forecast(profile, DESK, agent="switching", runs=500).success_interval
        for profile in (CALM, CALM + incident("openai", more="seen = 1"))
    )
    assert calm == stormy


@pytest.mark.parametrize("mean_count", [2, 5, 20])
def test_the_interval_holds_the_true_rate_in_most_weeks(mean_count):
    """Plays weeks whose incidents are Poisson in number and exponential in length."""
    random, requests, length = Random(mean_count), 100_000, 200
    true_rate, holds = 1 - mean_count * length / requests, []
    while len(holds) < 400:
        clock, lengths = 0, []
        while (clock := clock - log(random.random())) < mean_count:
            lengths.append(random.expovariate(1 / length))
        if lost := round(sum(lengths)):
            week, during = Sample(), Sample()
            week.full_times.add(1, requests - lost)
            for each in week, during:
                each.unanswered_times.add(1, lost)
            week.during[IncidentKind(0, (), lost / requests, 1, len(lengths), 1)] = during
            low, high = rate_interval(week, "min_success_rate")
            holds.append(low <= true_rate <= high)
    assert 0.9 < sum(holds) / 400 < 0.999


def test_few_incidents_draw_no_more_runs_and_are_told():
    profile = CALM + incident("openai", share=0.02, more="seen = 2")
    near, far = (
        judged(profile, DESK, {"min_success_rate": x}, agent="plain", runs=2000)
        for x in (0.96, 0.5)
    )
    assert (near.decision, near.worst.extra_runs) == (Decision.HOLDS, 0)
    assert "only 2 incidents" in " ".join(sampling_notes(near))
    assert not list(sampling_notes(far))


def test_traffic_that_meets_no_incident_passes_only_what_one_could_not_break():
    profile, traffic = CALM + incident("openai", share=0.02), {"per_second": 10, "for": "1m"}
    strict, loose = (
        judged(profile, DESK, {"min_success_rate": x}, agent="plain", traffic=traffic, most=2000)
        for x in (0.99, 0.95)
    )
    assert strict.worst.sample.success_rate == 1
    assert [each.kind for each in strict.undecided["min_success_rate"]] == ["incident"]
    assert loose.decision is Decision.HOLDS


def test_traffic_draws_runs_until_it_has_met_the_incidents():
    profile, traffic = CALM + incident("openai", share=0.1), {"per_second": 10, "for": "20s"}
    judgement = judged(
        profile, DESK, {"min_success_rate": 0.97}, agent="plain", traffic=traffic, most=5000
    )
    assert judgement.decision is Decision.FAILS
