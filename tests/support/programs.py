"""Random programs and faults for the simulator."""

from intentlang_ls.commands.dry_run import prepare
from intentlang_ls.common.config.keys import TableOf
from intentlang_ls.common.config.origin import Input
from intentlang_ls.scenario.errors import ERRORS, STALLS
from intentlang_ls.scenario.runtime_names import RuntimeName
from intentlang_ls.scenario.scenario import Scenario
from tests.support.texts import HEADER, load, skill

MODELS = ["claude-a", "claude-b", "gpt-c", "ollama/d"]
SKILLS = ["s0", "s1"]


def dry_run(text, **values):
    sources, files = load(text) if isinstance(text, str) else text
    return prepare(sources, files["main.ias"], TableOf(Scenario).read(Input(values).top))


def random_program(random, *, cycles=False):
    """Its text, its agents' names and its models. `a0` is where requests start."""
    names = [f"a{number}" for number in range(random.randint(1, 5))]
    parts, used = [HEADER, skill("s0", "2s"), skill("s1", "1m")], set()
    for number, name in enumerate(names):
        others = [each for each in names if each != name] if cycles else names[number + 1 :]
        models = random.sample(MODELS, random.choice([1, 1, 2, 3]))
        used.update(models)
        lines = ["prompt system", f"models {models}".replace("'", '"')]
        lines.append(f'timeout "{random.choice(["30s", "30s", "10s", "3s", "2s", "1200ms"])}"')
        lines.append(f"max_turns {random.choice([1, 2, 10])}")
        lines += [f'uses skill "{each}"' for each in SKILLS if random.random() < 0.3]
        strategy = random.choice(["fail", "retry", "fallback" if others else "retry"])
        lines.append(f'on_error "{strategy}"')
        if strategy == "retry":
            lines.append(f"max_retries {random.choice([1, 2, 6])}")
        elif strategy == "fallback":
            lines.append(f'fallback "{random.choice(others)}"')
        shape = random.random()
        if shape < 0.25 and others:
            lines += [f'delegate to agent "{each}"' for each in random.choices(others, k=2)]
        elif shape < 0.5:
            statements = [f"use skill {each}" for each in SKILLS] + ['respond "x"']
            statements += [f"delegate to {each}" for each in others]
            first, second, third = random.choices(statements, k=3)
            branches = f'if input contains "{name}" {{ {second} }} else {{ {third} }}'
            lines.append(f"on input {{\n{first}\n{branches}\n}}")
        elif shape < 0.65:
            lines.append('validate { rule r error max_retries 2 when output != "" }')
        parts.append(f'agent "{name}" {{\n' + "\n".join(lines) + "\n}\n")
    steps = []
    for number in range(random.randint(1, 4)):
        needs = " ".join(f'"t{each}"' for each in range(number) if random.random() < 0.3)
        steps.append(f'step "t{number}" {{ agent "{random.choice(names)}" depends_on [{needs}] }}')
    parts.append(f'pipeline "flow" {{ {" ".join(steps)} }}\n')
    return "".join(parts), names, sorted(used)


def random_target(random, names, models):
    return random.choice(
        [
            *(f"{kind}:{random.choice(names)}" for kind in ("agent", "agent", "output")),
            *(f"provider:{each}" for each in ("anthropic", "openai")),
            f"compaction:{names[0]}",
            f"model:{random.choice(models)}",
            f"skill:{random.choice(SKILLS)}",
        ]
    )


def random_fault(random, names, models):
    on = random_target(random, names, models)
    fault = {"on": on}
    if not on.startswith("output"):
        stalls = () if on.startswith(("skill", "compaction")) else STALLS
        fault["error"] = random.choice([*ERRORS, *stalls, "prompt_too_long", "timeout"])
        fault["delay"] = random.choice([None, None, None, "1s", "9s"])
    limit = random.choice([{}, {"times": 2}, {"rate": 0.5}, {"from": "1s", "until": "6s"}])
    return fault | limit


def random_scenario(random, names, models):
    return {
        **random.choice([{"agent": "a0"}, {"agent": "a0"}, {"pipeline": "flow"}]),
        "fault": [random_fault(random, names, models) for _ in range(random.randint(0, 4))],
        "runtime": random.choice(list(map(str, RuntimeName))),
        "input": " ".join(random.sample(names, len(names) // 2)),
        "seed": random.randrange(1000),
        "jitter": random.choice([0, 0, 0.5]),
        "requests": random.choice([1, 1, 1, 3]),
        "abort_at": random.choice([None, None, None, "0s", "1s", "2s", "2500ms", "12s"]),
        "model_latency": random.choice(["1s", "1s", "1s", "0s"]),
    }
