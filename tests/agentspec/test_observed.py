"""The agentspec runtime against what AgentSpec's server did in the drill.

`python -m tools.agentspec_drill` makes the observations, from our own random programs.
"""

import json
from pathlib import Path

import pytest

from intentlang_ls.drill.prediction import as_drilled, predict
from intentlang_ls.model.agentspec import COMMIT
from tests.support.programs import dry_run
from tests.support.texts import load

LINES = (Path(__file__).parent / f"observed-{COMMIT}.jsonl").read_text("utf-8").splitlines()
PROGRAMS = list(map(json.loads, LINES))


def replayed(programs, runtime):
    """Yields for each case what the server did, and what the dry run does."""
    for each in programs:
        loaded = load({"main.ias": each["program"]})
        for case in each["played"]:
            run = as_drilled(dry_run(loaded, runtime=runtime, **case["scenario"]))
            found = predict(run.plan, run.scenario)
            calls = [[x.provider, x.model, x.error or None] for x in found.calls]
            end = "unfinished" if found.is_endless else found.outcomes[-1]
            yield (each["seed"], case["calls"], case["end"]), (each["seed"], calls, end)


@pytest.mark.parametrize("start", range(0, len(PROGRAMS), 25))
def test_the_dry_run_makes_the_calls_that_the_server_made(start):
    for observed, predicted in replayed(PROGRAMS[start : start + 25], "agentspec"):
        assert predicted == observed


def test_the_observations_tell_the_runtimes_apart():
    pairs = list(replayed(PROGRAMS[:15], "documented"))
    assert sum(observed != predicted for observed, predicted in pairs) > len(pairs) / 3


def test_the_observations_are_of_the_commit_that_is_modelled():
    assert {each["commit"] for each in PROGRAMS} == {COMMIT}
    assert sum(len(each["played"]) for each in PROGRAMS) >= 150
