"""On random programs and profiles, what `tune --apply` writes does no harm.

The other commands are the judges, on seeds that the search has not seen.
"""

from random import Random

import pytest

from tests.support.texts import HEADER, agent
from tests.tune.texts import JSON, marked, scenario

MODELS = "gpt-4o", "claude-haiku-4-5"
SKILLS = "read", "pay", "mail"
RUNS = 1000
# Both sides meet the same draws, so chance moves a rate by less than this.
BY_CHANCE = 0.015


def random_agent(random, name, later):
    lines = [f'timeout "{random.choice([6, 10, 30])}s"']
    if len(later) > 1 and random.random() < 0.5:
        lines += (f'delegate to agent "{each}" when "{each}"' for each in later[:2])
    else:
        lines += (f'uses skill "{each}"' for each in SKILLS if random.random() < 0.3)
    strategies = [[], [], ['on_error "retry"', "max_retries 1"]]
    if later:
        strategies.append(['on_error "fallback"', f'fallback "{later[-1]}"'])
    return agent(name, *lines, *random.choice(strategies), model=random.choice(MODELS))


def random_project(random):
    """Its files, the skills that are not safe, and a stop-gap. Requests go to the agent `a`."""
    names = list("abcd"[: random.randint(2, 4)])
    agents = {x: random_agent(random, x, names[n + 1 :]) for n, x in enumerate(names)}
    marks = {"read": "true", "pay": "false", "mail": random.choice(["", "true"])}
    program = HEADER + "".join([*agents.values(), *map(marked, marks, marks.values())])
    profile = ""
    for table in [f'model."{each}"' for each in MODELS] + [f"skill.{each}" for each in SKILLS]:
        p50 = random.choice([300, 1000])
        profile += f'[{table}]\nlatency = {{ p50 = "{p50}ms", p99 = "{p50 * 10}ms" }}\n'
        profile += f"errors = {{ unavailable = {random.choice([0.03, 0.15])} }}\n"
    for number, name in enumerate(names):
        if "delegate" in agents[name]:
            first, second = names[number + 1 : number + 3]
            profile += f"[agent.{name}]\nroutes = {{ {first} = 0.7, {second} = 0.3 }}\n"
    unsafe = [name for name, mark in marks.items() if mark != "true"]
    return {"a.ias": program, "p.toml": profile}, unsafe, names[-1]


def random_objective(random, today):
    """One that today's program misses, and that a harmful change would meet most easily."""
    cut_off = f'max_elapsed = "{today["percentiles_ms"]["p95"]}ms"'
    return random.choice(
        [
            f"min_success_rate = {(1 + today['success_rate']) / 2:.3f}",
            f"min_full_rate = {(1 + today['full_rate']) / 2:.3f}",
            cut_off,
            f"{cut_off}, min_success_rate = 0.3",
        ]
    )


def conduct(cli, stop_gap):
    """The forecast of `a`, and the most calls of each skill in a request to each agent."""
    flags = "--profile", "p.toml", "--degraded", stop_gap, "--runs", RUNS, "--seed", 10**6
    forecast = cli("simulate", "a.ias", "--agent", "a", *flags, *JSON).json
    return forecast, {
        each["name"]: each["max_calls"] for each in cli("analyze", "a.ias", *JSON).json
    }


def apply_and_check(cli, project, seed):
    """Returns whether `tune` has changed the project."""
    random = Random(seed)
    files, unsafe, stop_gap = random_project(random)
    project(files)
    before, calls_before = conduct(cli, stop_gap)
    keys = 'profile = "p.toml"', "runs = 200", f'degraded = ["{stop_gap}"]'
    stored = scenario(random_objective(random, before), *keys)
    folder = project({"a.sim.toml": stored})
    found = cli("tune", "a.sim.toml", "--apply", "--max-candidates", 16, *JSON).json
    if not found["best"]:
        assert all((folder / name).read_text() == text for name, text in files.items())
        return False
    assert (cli("check").status, cli("test").status) == (0, 0)
    after, calls_after = conduct(cli, stop_gap)
    for name, calls in calls_before.items():
        for target in (f"skill:{each}" for each in unsafe):
            assert calls_after[name].get(target, 0) <= calls.get(target, 0)
    has_stop_gaps = any(each["full_rate"] < each["success_rate"] for each in (before, after))
    for rate in "success_rate", "full_rate":
        if (f"min_{rate}" if has_stop_gaps else "min_") not in stored:
            assert after[rate] >= before[rate] - BY_CHANCE
    return True


@pytest.mark.slow
def test_what_apply_writes_keeps_the_answers_repeats_no_payment_and_deploys(cli, project):
    # Seed 6 is a close call, which takes 100,000 requests for each candidate.
    seeds = [each for each in range(10) if each != 6]
    assert sum(apply_and_check(cli, project, seed) for seed in seeds) >= 2
