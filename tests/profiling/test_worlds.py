"""Forecasts from logs, against the systems that wrote them.

The weeks here are small, so their limits allow for chance. `make bench ROWS=forecasts` holds weeks
of full size to the limits that the manual states.
"""

from pathlib import Path

import pytest

from tests.profiling.trials import Trial
from tests.support.profiles import read_back
from tests.support.texts import ROOT
from tests.world.conditions import Variation
from tests.world.export import Habits
from tests.world.week import World

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _few_runs(monkeypatch):
    monkeypatch.setattr("intentlang_ls.profiling.backtest._MOST_RUNS", 1500)


@pytest.mark.parametrize("seed", [4, 7])
def test_a_forecast_holds_for_the_same_program_and_a_changed_one(tmp_path, seed):
    trial = Trial(tmp_path, World(seed, Variation.drawn(seed), 3000), Habits.drawn(seed, kept=1))
    assert not trial.draft.backtests["frontdesk"].disagrees
    assert trial.draft.incidents
    errors = trial.errors("a shorter timeout", runs=3000)
    assert max(map(abs, (errors.p95, errors.calls, errors.cost))) < 0.15
    assert abs(errors.misses) < 0.35


def test_the_habits_of_an_instrumentation_change_no_figure(tmp_path, monkeypatch):
    monkeypatch.setattr("intentlang_ls.profiling.backtest._MOST_RUNS", 10)
    world, found = World(5, Variation(), 250), []
    for seed in range(8):
        (folder := tmp_path / str(seed)).mkdir()
        habits = Habits.drawn(seed, kept=1, with_tokens=1)
        profile = read_back(Trial(folder, world, habits).profile.read_text())
        logs = profile.backtests["frontdesk"].logs
        found.append((profile.tables, logs.served_by, logs.calls))
    assert all(each == found[0] for each in found)


def test_the_spans_of_a_real_runtime_are_backtested(project, cli):
    project({})
    log, program = (
        Path(__file__).parent / "samples/drill.jsonl.gz",
        ROOT / "examples/drill/main.ias",
    )
    outcome = cli("profile", str(log), str(program), "--output", "p.profile.toml")
    profile = read_back(Path("p.profile.toml").read_text())
    assert 'Backtest of "frontdesk" on 400 requests' in outcome.out
    assert not profile.backtests["frontdesk"].disagrees
    # The runtime sleeps 100 ms and then 200 ms, and the stand-in is down for 30 of the requests.
    assert 100 <= profile.waits.backoff < 130
    assert sum(each.share for each in profile.incidents) == pytest.approx(30 / 400, rel=0.2)
    assert profile.model["claude-haiku-4-5"].latency.cut.at == pytest.approx(2000, rel=0.1)
