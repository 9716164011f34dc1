"""A pipeline's cases are run step by step."""

from random import Random

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.diff.case_answers import answer_of, case_answers
from intentlang_ls.simulation.standard_cases import CaseRunner
from tests.support.programs import dry_run, random_program
from tests.support.texts import HEADER, agent, load, retries


@pytest.mark.parametrize("seed", range(40))
def test_the_steps_alone_give_the_answer_of_the_whole_pipeline(seed):
    run = dry_run(load(random_program(Random(seed))[0]), pipeline="flow")
    (cases,) = case_answers(run.plan, run.scenario, no_progress).values()
    by_step = {each.scenario.faults: each.answer for each in cases.standard}
    for scenario, whole in CaseRunner(run.plan, no_progress).cases(run.scenario):
        if any(fault.times for fault in scenario.faults):
            # A single error meets only the first step that it can hit. Here it meets each.
            assert not answer_of(whole).is_worse_than(by_step[scenario.faults])
        else:
            assert by_step[scenario.faults] is answer_of(whole)


def pipeline(steps, prefix="a", without_retries=None):
    names = [f"{prefix}{n}" for n in range(steps)]
    agents = (agent(x) if n == without_retries else retries(x, 2) for n, x in enumerate(names))
    lines = (f'step "s{n}" {{ agent "{name}" }}\n' for n, name in enumerate(names))
    return f'{HEADER}{"".join(agents)}pipeline "p" {{\n{"".join(lines)}}}\n'


@pytest.mark.slow
def test_a_long_pipeline_is_compared_whole(change, diff):
    change(pipeline(600), pipeline(600, without_retries=400))
    (row,) = (each for each in diff() if each["name"] == "p" and each["regression"])
    assert (row["case"], row["after"]) == ("one transient error in a400", "none")


def test_a_loss_shows_among_many_renamed_steps(change, diff):
    change(pipeline(30), pipeline(30, "b"))
    assert not any(each["regression"] for each in diff())
    change(pipeline(30), pipeline(30, "b", without_retries=20))
    assert {each["name"] for each in diff() if each["regression"]} == {"b20", "p"}
