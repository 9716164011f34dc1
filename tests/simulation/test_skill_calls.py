"""The most calls of each skill, held against the engine."""

from random import Random

import pytest

from intentlang_ls.reports.analysis import analysis_reports
from intentlang_ls.simulation.engine.simulator import simulate
from tests.support.programs import dry_run, random_program, random_scenario
from tests.support.texts import HEADER, agent, falls_back, load, retries, skill

USES = 'uses skill "s"'


def with_loops(text, random):
    def looped(line):
        collection = random.choice(['split(input, " ")', "[1, 2]", "[]"])
        is_action = line.startswith(("use skill", "delegate to a")) and '"' not in line
        return f"for each x in {collection} {{ {line} }}" if is_action else line

    return "\n".join(map(looped, text.split("\n")))


@pytest.mark.parametrize("seed", range(60))
def test_no_request_calls_a_skill_more_often_than_the_analysis_says(seed):
    text, names, models = random_program(random := Random(seed))
    program = load(with_loops(text, random))
    for _ in range(4):
        values = random_scenario(random, names, models) | {"runtime": "documented"}
        run = dry_run(program, **values)
        [worst] = analysis_reports(run.plan, run.scenario)
        for request in simulate(run.plan, run.scenario).requests:
            calls = {key: count for key, count in request.calls.items() if key.startswith("skill:")}
            assert all(count <= worst.max_calls[key] for key, count in calls.items())
            assert request.attempts <= worst.max_attempts


@pytest.mark.parametrize("seed", range(40))
def test_a_failure_after_each_call_reaches_the_figure(seed):
    """Each attempt ends with a skill that fails, and each hand-over is its block's last step."""
    random, text = Random(seed), HEADER + skill("s") + skill("last")
    for number in range(4):
        later = [f"a{each}" for each in range(number + 1, 4)]
        ending = (
            f"delegate to {random.choice(later)}"
            if later and random.random() < 0.6
            else "use skill last"
        )
        block = f'on input {{ for each x in split(input, ",") {{ use skill s }}\n{ending} }}'
        if later and random.random() < 0.5:
            text += falls_back(f"a{number}", random.choice(later), block)
        else:
            text += retries(f"a{number}", random.randint(1, 3), block)
    fault = [{"on": "skill:last", "error": "network"}]
    run = dry_run(text, agent="a0", input="," * random.randint(0, 3), fault=fault)
    [worst] = analysis_reports(run.plan, run.scenario)
    assert simulate(run.plan, run.scenario).last.calls == worst.max_calls


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (agent("a", USES, 'validate { rule r error max_retries 2 when output != "" }'), 3),
        (
            agent("a", 'delegate "b"', 'delegate "c"')
            + retries("b", 1, USES)
            + retries("c", 4, USES),
            5,
        ),
        (falls_back("a", "b", USES) + falls_back("b", "a"), None),
        (falls_back("a", "b", USES) + falls_back("b", "c") + falls_back("c", "b"), 1),
    ],
)
def test_regenerations_routes_and_cycles(text, calls):
    run = dry_run(HEADER + skill("s") + text, agent="a")
    assert analysis_reports(run.plan, run.scenario)[0].max_calls == {"skill:s": calls}
