import pickle
import re
from dataclasses import replace
from itertools import product
from math import sqrt
from random import Random

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.reports.analysis import analysis_reports as analyze
from intentlang_ls.reports.json_data import to_json
from intentlang_ls.simulation.engine.simulator import simulate
from tests.support.programs import (
    SKILLS,
    dry_run,
    random_program,
    random_scenario,
    random_target,
)
from tests.support.texts import HEADER, agent, falls_back, load, retries

CLOSED_BY = {
    "call_start": {"call_end"},
    "attempt_start": {"attempt_end"},
    "step_start": {"step_end"},
    "withheld": {"recovered", "surfaced", "recovery_interrupted"},
}
NEED_NO_CAUSE = {"attempt_start", "attempt_end", "call_end"}
BEGINNINGS = {"call_start", "attempt_start", "step_start", "retry", "fallback"}


def check_invariants(random):
    text, names, models = random_program(random, cycles=random.random() < 0.3)
    program = load(text)
    for _ in range(8):
        run = dry_run(program, **random_scenario(random, names, models))
        scenario, trace = run.scenario, run.reporter.trace(simulate(run.plan, run.scenario))
        events = trace.events
        times = [each.at_ms for each in events]
        assert times == sorted(times) and times[-1] == trace.elapsed_ms
        closings = [each for each in events if each.closes is not None]
        opened = [number for number, each in enumerate(events) if each.kind in CLOSED_BY]
        assert sorted(each.closes for each in closings) == opened
        assert all(each.kind in CLOSED_BY[events[each.closes].kind] for each in closings)
        assert all(
            each.reason
            and (each.source or each.fault or each.setting or each.kind in NEED_NO_CAUSE)
            for each in events
        )
        assert (trace.outcome == "aborted") == any(each.kind == "abort" for each in events)
        assert (trace.outcome == "failure") == bool(trace.error)
        assert trace.attempts == sum(each.kind == "attempt_start" for each in events)
        if scenario.abort_at is not None:
            assert trace.elapsed_ms <= scenario.abort_at
            assert all(e.at_ms < scenario.abort_at for e in events if e.kind in BEGINNINGS)
        assert (
            run.reporter.trace(simulate(*pickle.loads(pickle.dumps((run.plan, scenario))))) == trace
        )
        (worst,) = analyze(run.plan, scenario)
        if run.runtime.is_calculable and worst.max_attempts is not None:
            assert trace.attempts <= worst.max_attempts * scenario.requests
            if worst.max_elapsed_ms is None:
                assert scenario.runtime == "agentspec"
            else:
                assert trace.elapsed_ms <= worst.max_elapsed_ms * scenario.requests


@pytest.mark.parametrize("seed", range(150))
@pytest.mark.slow
def test_invariants_repeatability_and_bounds(seed):
    check_invariants(Random(seed))


@pytest.mark.parametrize("seed", range(40))
def test_each_of_many_runs_is_the_run_that_its_seed_gives_alone(seed):
    text, names, models = random_program(random := Random(seed))
    values = random_scenario(random, names, models)
    values["fault"].append({"on": f"model:{models[0]}", "error": "network", "rate": 0.5})
    run = dry_run(text, **values, runs=25)
    # Many runs would mix the open routes, and one alone takes the first.
    run = replace(run, scenario=replace(run.scenario, keeps_to_first_route=True))
    for each in map(run.simulator.run, range(values["seed"], values["seed"] + 25)):
        assert each == replace(simulate(run.plan, replace(run.scenario, seed=each.seed)), events=[])


@pytest.mark.parametrize("seed", range(20))
def test_a_hang_everywhere_reaches_the_bounds_of_a_plain_chain(seed):
    random = Random(seed)
    length = random.randint(0, 4)
    chain = "".join(falls_back(f"a{n}", f"a{n + 1}") for n in range(length))
    last = retries(f"a{length}", random.randint(1, 9), f'timeout "{random.randint(1, 99)}s"')
    hang = [{"on": "provider:openai", "error": "timeout"}]
    run = dry_run(HEADER + chain + last, agent="a0", fault=hang, backoff_factor=1 + random.random())
    trace, (worst,) = simulate(run.plan, run.scenario), analyze(run.plan, run.scenario)
    assert (trace.attempts, trace.elapsed_ms) == (worst.max_attempts, worst.max_elapsed_ms)


@pytest.mark.slow
def test_the_exact_probability_agrees_with_sampling():
    compared, runs = 0, 400
    for random in map(Random, range(120)):
        text, names, models = random_program(random)
        faults = [{"on": random_target(random, names, models), "rate": 0.4} for _ in range(4)]
        for fault in faults:
            if not fault["on"].startswith("output"):
                fault["error"] = random.choice(["network", "auth", "timeout"])
        subject = random.choice([{"agent": "a0"}, {"pipeline": "flow"}])
        run = dry_run(text, **subject, fault=faults, runs=runs)
        (found,) = analyze(run.plan, run.scenario)
        exact = found.success_probability
        # With open routes the figure is that of the worst, which a sample does not keep to.
        if exact is not None and 0 < exact < 1 and found.worst_path is None:
            compared += 1
            margin = 4 * sqrt(exact * (1 - exact) / runs) + 1 / runs
            assert run.sample(no_progress).success_rate == pytest.approx(exact, abs=margin)
    assert compared > 30


@pytest.mark.parametrize("seed", range(60))
def test_weak_points_are_those_found_by_trying_every_route_and_branch(seed):
    text, _, _ = random_program(Random(seed), cycles=seed % 4 == 0)
    program = load(text.replace("max_retries 6", "max_retries 1"))
    base = dry_run(program, agent="a0")
    (found,) = analyze(base.plan, base.scenario)
    agents = base.plan.agents
    scripted = [name for name, each in agents.items() if each.script is not None]
    routers = [name for name, each in agents.items() if each.delegates]
    plans = [
        dry_run(
            program, agent="a0", route=dict(zip(routers, route, strict=True)), input=" ".join(words)
        )
        for route in product(*(set(agents[name].hand_overs) for name in routers))
        for words in product(*(("", name) for name in scripted))
    ]
    used = {m for each in agents.values() if each.script is None for m in each.models.value}
    targets = [f"model:{each}" for each in used]
    targets += [f"skill:{s}" for s in SKILLS if any(s in a.called_skills for a in agents.values())]
    for error, listed in (
        ("unavailable", found.single_points_of_failure),
        ("timeout", found.fatal_hangs),
    ):
        for on in targets:
            faults = dry_run(
                program, agent="a0", fault=[{"on": on, "error": error}]
            ).scenario.faults
            outcomes = {
                simulate(p.plan, replace(p.scenario, faults=faults)).last.outcome for p in plans
            }
            assert ("failure" in outcomes) == (on in listed), (on, error, text)


@pytest.mark.parametrize("seed", range(120))
@pytest.mark.slow
def test_the_standard_cases_fail_at_each_single_point_of_failure(seed):
    text, _, _ = random_program(Random(seed))
    program = load(re.sub(r'timeout "\w+"', 'timeout "9s"', text))
    subject = {"pipeline": "flow"} if seed % 3 == 0 else {"agent": "a0"}
    run = dry_run(program, **subject)
    (found,) = analyze(run.plan, run.scenario)
    cases = [each for each in to_json(run.report(no_progress))["cases"] if "down" in each["case"]]
    failing = {each["faults"][0]["on"] for each in cases if each["outcome"] == "failure"}
    assert failing == {on for on in found.single_points_of_failure if not on.startswith("model:")}
    for each in cases:
        steering = {key: each[key] for key in ("route", "assume")}
        replayed = dry_run(program, **subject, **steering, fault=each["faults"])
        result = to_json(replayed.report(no_progress))
        assert (result["verdict"], result["missed_faults"]) == (each["verdict"], [])


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"fault": [{"on": "agent:a", "error": "no_progress"}]}, "stalls"),
        ({"fault": [{"on": "agent:a", "delay": "1s"}]}, "delay"),
        ({"fault": [{"on": "agent:a", "error": "auth", "times": 1}]}, "times"),
        ({"abort_at": "1s"}, "interrupts"),
        ({"requests": 2}, "requests"),
        ({"model_latency": "31s"}, "deadline"),
    ],
)
def test_there_is_a_reason_where_no_probability_is_exact(values, reason):
    run = dry_run(HEADER + agent("a"), **values)
    (found,) = analyze(run.plan, run.scenario)
    assert found.success_probability is None and reason in found.success_probability_reason
