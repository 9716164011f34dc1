"""Holds `analyze` against sampling, on random programs under random profiles."""

import re
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from intentlang_ls.common.progress import no_progress
from intentlang_ls.reports.analysis import analysis_reports
from intentlang_ls.simulation.engine.simulator import simulate
from tests.support.forecasts import about, under
from tests.support.programs import SKILLS, dry_run, random_program, random_scenario
from tests.support.texts import HEADER, agent, load, skill

STEADY_ERRORS = ["network", "auth", "timeout"]
TURNS = [
    "turns = 1",
    "turns = { 1 = 1, 2 = 1 }\nskills = { s0 = 0.4, s1 = 0.9 }",
    "turns = { 2 = 2, 4 = 1 }\nskills = { s0 = 2 }\nmost_calls = { s0 = 2 }",
    "turns = 2\nparallel_skills = true\nskill_turn_time = 1.5",
    "turns = 3\nreads_skill_errors = true",
]
INCIDENT = """
[[incident]]
on = { "provider:openai" = { network = 0.7 }, "skill:s0" = { timeout = 0.5 } }
share = 0.3
length = "5s"
slowdown = 2
"""


def random_case(random):
    """A program in which apologies are common, and the keys that say who is asked."""
    text, names, models = random_program(random)
    text = re.sub(
        'on_error "fail"',
        lambda found: random.choice([found[0], *['on_error "fallback"\nfallback "sorry"'] * 2]),
        text,
    )
    text += agent("sorry", 'on input { respond "Sorry" }')
    values = {
        **random.choice([{"agent": "a0"}, {"agent": "a0"}, {"pipeline": "flow"}]),
        "degraded": random.choice([None, random.sample([*names, "sorry"], 2)]),
    }
    return text, names, models, values


def random_profile(random, program, names, models, errors, *more):
    agents = dry_run(program).plan.agents
    headers = [
        *(f"provider.{each}" for each in ("anthropic", "openai")),
        *(f'model."{each}"' for each in models),
        *(f"skill.{each}" for each in SKILLS),
        *(f"agent.{each}" for each in names),
    ]
    lines = []
    for header in headers:
        kind, _, name = header.partition(".")
        error = random.choice(STEADY_ERRORS if kind == "skill" else errors)
        lines += [f"[{header}]", f"price = {{ call = {random.randint(1, 9)} }}"]
        optional = [f"errors = {{ {error} = 0.3, rate_limit = 0.1 }}", "down = 0.2", *more]
        lines += [each for each in optional if random.random() < 0.35]
        if kind == "agent" and agents[name].is_router:
            delegates = sorted(set(agents[name].hand_overs))
            weights = ", ".join(f"{each} = {random.randint(1, 4)}" for each in delegates)
            lines.append(f"routes = {{ {weights} }}")
        elif kind == "agent" and random.random() < 0.4:
            lines.append(random.choice(TURNS))
    return "\n".join(lines)


@pytest.mark.parametrize("first", range(0, 120, 20))
@pytest.mark.slow
def test_the_exact_chances_agree_with_sampling(first):
    compared, runs = 0, 400
    for random in map(Random, range(first, first + 20)):
        text, names, models, values = random_case(random)
        program = load(re.sub(r'timeout "(3s|2s|1200ms)"', 'timeout "9s"', text))
        profile = random_profile(random, program, names, models, STEADY_ERRORS)
        run = under(profile, program, **values, runs=runs, input="a1 a3")
        (exact,) = analysis_reports(run.plan, run.scenario)
        if exact.success_probability is not None:
            sample = run.sample(no_progress)
            assert sample.success_rate == about(exact.success_probability, runs), (text, profile)
            assert sample.full_rate == about(exact.full_probability, runs), (text, profile)
            compared += 0 < exact.full_probability < exact.success_probability
    assert compared > 1


@pytest.mark.parametrize("seed", range(60))
def test_no_request_costs_more_than_the_worst_case_and_the_figures_add_up(seed):
    text, names, models, values = random_case(random := Random(seed))
    program, errors = load(text), [*STEADY_ERRORS, "no_progress", "no_progress"]
    more = 'latency = { p50 = "300ms", p99 = "5s" }', "limit = { concurrent = 3, per_minute = 90 }"
    profile = random_profile(random, program, names, models, errors, *more)
    if seed % 2:
        sdk = "[provider.openai]\nsdk = { retries = 2 }"
        profile = profile.replace("[provider.openai]", sdk) + INCIDENT
    faults = random_scenario(random, names, models)["fault"]
    run = under(profile, program, **values, fault=faults, traffic={"per_second": 2, "for": "30s"})
    result, (worst,) = run.result(no_progress), analysis_reports(run.plan, run.scenario)
    assert result.cost is None or result.cost.max <= worst.max_cost
    assert sum(each.share for each in result.causes) == pytest.approx(1 - result.full_rate)
    assert sum(each.requests for each in result.series) == result.requests
    seen = []
    run.simulator.run(0, seen.append)
    chosen = random.choice(seen)
    assert run.simulator.trace(0, chosen.number).requests == [chosen]


@pytest.mark.parametrize("seed", range(100))
def test_degrading_outages_are_those_found_by_trying_every_route_and_branch(seed):
    text, _, _, values = random_case(Random(seed))
    program = load(re.sub(r'timeout "\w+"', 'timeout "9s"', text))
    base = dry_run(program, **values)
    (found,) = analysis_reports(base.plan, base.scenario)
    agents = base.plan.agents
    scripted = [name for name, each in agents.items() if each.script is not None]
    routers = [name for name, each in agents.items() if each.is_router]
    ways = [
        replace(base.scenario, route=dict(zip(routers, route, strict=True)), input=" ".join(words))
        for route in product(*(set(agents[name].hand_overs) for name in routers))
        for words in product(*(("", name) for name in scripted))
    ]
    ways = [each for each in ways if not simulate(base.plan, each).last.is_degraded]
    called = {each for one in agents.values() for each in map(str, one.targets())}
    for on in called - set(found.single_points_of_failure):
        if on.startswith(("model", "provider", "skill")):
            faults = dry_run(program, fault=[{"on": on, "error": "unavailable"}]).scenario.faults
            runs = (simulate(base.plan, replace(each, faults=faults)) for each in ways)
            if any(each.last.is_degraded for each in runs):
                assert on in found.degrading_outages, text
            elif values["degraded"] is None:
                assert on not in found.degrading_outages, text


@pytest.mark.parametrize(
    "keys", ["", "turns = 3", *TURNS[3:], f"{TURNS[3]}\nreads_skill_errors = true"]
)
@pytest.mark.parametrize("timeout", ["2s", "2300ms", "3s", "4s", "5s", "6s", "30s"])
def test_weak_points_under_turns_are_those_that_the_engine_shows(keys, timeout):
    lines = 'uses skill "s0"', 'uses skill "s1"', f'timeout "{timeout}"'
    text = HEADER + skill("s0", "2s") + skill("s1", "1m") + agent("a", *lines)
    program = load(text.replace('model "gpt-4o"', 'models ["gpt-4o", "claude-haiku-4-5"]'))
    profile = f"[agent.a]\nerrors = {{}}\n{keys}"
    base = under(profile, program, agent="a")
    (found,) = analysis_reports(base.plan, base.scenario)
    for error, listed in ("auth", found.single_points_of_failure), ("timeout", found.fatal_hangs):
        for on in "model:gpt-4o", "model:claude-haiku-4-5", "skill:s0", "skill:s1":
            run = under(profile, program, agent="a", fault=[{"on": on, "error": error}])
            assert (run.simulator.run(0).last.outcome == "failure") == (on in listed), (on, error)
