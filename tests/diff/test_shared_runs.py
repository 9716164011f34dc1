"""A scenario's verdict and its comparison share their runs, where those are the same."""

from collections import Counter

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.scenario.expectations import Expectations
from intentlang_ls.simulation import sampling
from intentlang_ls.simulation.engine.simulator import Simulator
from intentlang_ls.simulation.judgement import judge
from tests.diff.test_harm import NEW, OLD, SCENARIO, profile
from tests.support.programs import dry_run
from tests.support.texts import HEADER, agent


def test_no_side_runs_a_seed_twice(change, diff, monkeypatch):
    counts, run = Counter(), Simulator.run

    def counted(simulator, seed, *rest):
        model = simulator.plan.agents["a"].models.value
        counts[model, simulator.scenario.runtime, seed] += 1
        return run(simulator, seed, *rest)

    monkeypatch.setattr(Simulator, "run", counted)
    monkeypatch.setattr(sampling, "usable_cores", lambda: 1)
    files = {"main.ias": OLD, "main.sim.toml": SCENARIO, "p.profile.toml": profile(price=2.5)}
    change(files, {"main.ias": NEW})
    assert any(each["regression"] for each in diff())
    assert set(counts.values()) == {1}


@pytest.mark.parametrize(
    ("route", "mark", "is_shared"),
    [({"a": "c"}, "", True), ({}, "", False), ({"a": "c"}, " # PLACEHOLDER", False)],
    ids=["plain", "open route", "placeholder"],
)
def test_a_judgement_lends_only_a_sample_that_it_has_not_steered(project, route, mark, is_shared):
    program = HEADER + agent("a", *(f'delegate to agent "{x}" when "{x}"' for x in "bc"))
    program += agent("b") + agent("c")
    table = f'[model.gpt-4o]\nlatency = "1s"\nerrors = {{ unavailable = 0.2 }}{mark}\n'
    path = project({"p.toml": table}) / "p.toml"
    simulator = dry_run(program, agent="a", runs=40, route=route, profile=str(path)).simulator
    judgement = judge(simulator, Expectations(min_success_rate=0.5), no_progress, cores=1)
    lent = judgement.plain_sample(simulator)
    assert (lent is not None) == is_shared
    if lent:
        plain = sampling.take_sample(simulator, no_progress)
        assert (lent.runs, lent.without_answer) == (40, plain.without_answer)
