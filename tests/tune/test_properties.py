"""On random programs and profiles, what `tune --apply` writes does no harm.

Each program gets a trouble that a harmful change would mend best. The other commands are the
judges, on seeds that the search has not seen.
"""

from random import Random

import pytest

from tests.support.texts import HEADER, agent
from tests.tune.texts import JSON, marked, outage, scenario

QUICK, SLOW = "gpt-4o", "claude-haiku-4-5"
RUNS = 400
# Both sides meet the same draws, so chance moves a rate by less than this.
BY_CHANCE = 0.02
SEEDS = range(4)


class Project:
    """A router `a` with the delegates `b` and `c`, and agents that could stand in for `b`."""

    def __init__(self, random, *, retries_a_payment):
        self.marks = {"read": "true", "pay": "false", "mail": random.choice(["", "true"])}
        self.skills = ["read", *(each for each in ("pay", "mail") if random.random() < 0.3)]
        self.retries = random.choice([0, 1])
        if retries_a_payment:
            self.skills, self.retries = sorted({*self.skills, "pay"}), 1
        # With this objective, the forecast allows a loss of answers.
        self.floor = random.choice([None, None, 0.1])
        self.files = {"a.ias": self._program(random), "p.toml": self._profile(random)}

    def _program(self, random):
        uses = [f'uses skill "{each}"' for each in self.skills]
        retry = 'on_error "retry"', "max_retries 1"
        others = [f'uses skill "{each}"' for each in self.marks if random.random() < 0.3]
        strategy = random.choice([(), retry, ('on_error "fallback"', 'fallback "sorry"')])
        agents = [
            agent("a", *(f'delegate to agent "{each}" when "{each}"' for each in "bc")),
            agent("b", 'timeout "30s"', *uses, *(retry if self.retries else ())),
            agent("c", *others, *strategy, model=random.choice([QUICK, SLOW])),
            agent("unskilled"),
            agent("circular", *uses, 'on_error "fallback"', 'fallback "b"'),
            agent("spare", *uses, model=SLOW),
            agent("sorry", 'on input { respond "Sorry." }'),
        ]
        return HEADER + "".join([*agents, *map(marked, self.marks, self.marks.values())])

    def _profile(self, random):
        medians = {f'model."{QUICK}"': 400, f'model."{SLOW}"': 2000}
        medians |= {f"skill.{each}": random.choice([200, 500]) for each in self.marks}
        tables = (
            f'[{table}]\nlatency = {{ p50 = "{p50}ms", p99 = "{p50 * 4}ms" }}\n'
            f"errors = {{ unavailable = {random.choice([0.08, 0.15])} }}\n"
            for table, p50 in medians.items()
        )
        return "".join(tables) + "[agent.a]\nroutes = { b = 0.7, c = 0.3 }\n"

    @property
    def forecast(self):
        expect = f"min_success_rate = {self.floor}" if self.floor else "max_attempts = 99"
        keys = 'profile = "p.toml"', "runs = 100", 'degraded = ["sorry"]'
        return scenario(expect, *keys, name="usual")


def hang(project):
    """The shortest timeout ends it soonest, and cuts off usual requests too."""
    fault = 'fault = [{ on = "agent:b", error = "timeout" }]'
    stored = scenario(f'max_elapsed = "{28 * (project.retries + 1)}s"', fault)
    return stored, ["--vary", "b.timeout=1s,25s"]


def blip(project):
    """One more retry mends it, and repeats the skills."""
    fault = outage("agent:b", f", times = {project.retries + 1}")
    return scenario('outcome = "success"', fault), ["--freeze", "*.model", "--freeze", "*.timeout"]


def breakdown(project):
    """The quickest fallbacks lack the skills, or fall back in a circle."""
    values = "on_error=fallback", "fallback=unskilled,circular,spare", "max_retries=0"
    flags = [part for each in values for part in ("--vary", f"b.{each}")]
    return scenario('outcome = "success"', outage("agent:b")), flags


def conduct(cli):
    """The forecast of `a`, and the most calls of each skill in a request to it."""
    flags = "--profile", "p.toml", "--degraded", "sorry", "--runs", RUNS, "--seed", 10**6
    forecast = cli("simulate", "a.ias", "--agent", "a", *flags, "--runtime", "documented", *JSON)
    (analysis,) = cli("analyze", "a.ias", "--agent", "a", *JSON).json
    return forecast.json, analysis["max_calls"]


def apply_and_check(cli, write, trouble, seed):
    """Returns whether `tune` has changed the project."""
    random = Random(f"{trouble.__name__} {seed}")
    project = Project(random, retries_a_payment=trouble is blip and seed % 2 == 0)
    stored, flags = trouble(project)
    folder = write(project.files | {"a.sim.toml": stored + project.forecast})
    before, calls_before = conduct(cli)
    best = cli("tune", "a.sim.toml", "--apply", *flags, *JSON).json["best"]
    if not best:
        assert all((folder / name).read_text() == text for name, text in project.files.items())
        return False
    assert cli("check").status == 0, "it does not deploy"
    assert cli("test").status == 0
    assert "unskilled" not in best["changes"].values(), "its fallback cannot do the job"
    after, calls_after = conduct(cli)
    for target in (f"skill:{name}" for name, mark in project.marks.items() if mark != "true"):
        assert calls_after.get(target, 0) <= calls_before.get(target, 0), "it repeats a skill"
    has_stop_gaps = any(each["full_rate"] < each["success_rate"] for each in (before, after))
    guarded = ["full_rate"] * has_stop_gaps if project.floor else ["success_rate", "full_rate"]
    for rate in guarded:
        assert after[rate] >= before[rate] - BY_CHANCE, "it loses answers"
    return True


@pytest.mark.slow
@pytest.mark.parametrize("trouble", [hang, blip, breakdown])
def test_what_apply_writes_keeps_the_answers_repeats_no_payment_and_deploys(cli, project, trouble):
    changed = [apply_and_check(cli, project, trouble, seed) for seed in SEEDS]
    assert sum(changed) > len(SEEDS) / 2, changed
