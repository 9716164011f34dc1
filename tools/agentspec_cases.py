"""Makes seeded random programs and scenarios, to play on AgentSpec's server.

No skill of theirs reaches a network: one runs `echo` inline, and the server refuses the others.
"""

from random import Random
from typing import Any, NamedTuple

_MODELS = {
    "anthropic": ["claude-haiku-4-5", "anthropic/claude-sonnet-4-5", "claude-opus-4-1"],
    "openai": ["gpt-4o", "openai/gpt-4o-mini", "o3-mini"],
    "ollama": ["ollama/llama3.2", "ollama/qwen3"],
}
_ODD_MODELS = ["mistral-large", "llama3.2", "openai/claude-haiku-4-5"]
_NAMES = ["Zed", "alpha", "beta", "desk", "gamma", "omega"]
_TOOLS = {
    "echo": 'tool inline { language "bash" code "echo done" }',
    "broken": 'tool command { binary "true" }',
    "legacy": 'execution command "true"',
}
_ERRORS = [
    *["rate_limit", "unavailable", "network"] * 3,
    *["auth", "quota", "invalid_request", "permission_denied", "prompt_too_long", "cancelled"],
    *["payload_too_large", "media_size", "bad_format", "max_output_tokens", "timeout"],
]
_SCENARIOS = 4


class Case(NamedTuple):
    """A program's text, and the keys of its scenarios."""

    program: str
    scenarios: list[dict[str, Any]]


def random_case(seed: int) -> Case:
    random = Random(seed)
    names = random.sample(_NAMES, random.randint(2, 4))
    providers = random.sample(list(_MODELS), random.choice([1, 1, 1, 2, 3]))
    models = [model for each in providers for model in _MODELS[each]]
    if random.random() < 0.2:
        models.append(random.choice(_ODD_MODELS))
    parts = ['package "p" version "1.0.0" lang "3.0"']
    parts += (f'prompt "of-{name}" {{ content "You are {name}." }}' for name in names)
    for name, tool in _TOOLS.items():
        fields = "input { q string } output { a string }"
        parts.append(f'skill "{name}" {{ description "d" {fields} {tool} }}')
    for number, name in enumerate(names):
        parts.append(_agent(random, name, names[number + 1 :], models))
    subjects = [{"agent": name} for name in [names[0], *names]]
    if random.random() < 0.5:
        parts.append(_pipeline(random, names))
        subjects += [{"pipeline": "flow"}] * 3
    has_environment = random.random() < 0.2
    if has_environment:
        override = f'agent "{names[-1]}" {{ model "{random.choice(_MODELS["openai"])}" }}'
        parts.append(f'environment "prod" {{ {override} }}')
    scenarios = []
    for _ in range(_SCENARIOS):
        keys: dict[str, Any] = {**random.choice(subjects), "input": random.choice(["a", "a,b"])}
        if has_environment:
            keys["environment"] = "prod"
        if random.random() < 0.15:
            keys["requests"] = 2
        targets = [f"provider:{each}" for each in providers] * 3 + [f"agent:{x}" for x in names]
        targets += (f"model:{each}" for each in models if f'"{each}"' in "".join(parts))
        keys["fault"] = [_fault(random, targets) for _ in range(random.choice([0, 1, 1, 1, 1, 2]))]
        scenarios.append(keys)
    return Case("\n".join(parts) + "\n", scenarios)


def _agent(random: Random, name: str, later: list[str], models: list[str]) -> str:
    """Returns an agent that leads only to `later` ones, and now and then to itself."""
    lines = [f'uses prompt "of-{name}"', 'timeout "1s"']
    if random.random() < 0.12:
        listed = ", ".join(f'"{each}"' for each in random.sample(models, random.randint(1, 2)))
        lines.append(f"models [{listed}]")
    else:
        lines.append(f'model "{random.choice(models)}"')
    if later and random.random() < 0.4:
        lines += ['on_error "fallback"', f'fallback "{random.choice(later)}"']
    elif random.random() < 0.5:
        lines += ['on_error "retry"', f"max_retries {random.randint(1, 3)}"]
    rarely = [
        f"token_budget {random.choice([1000, 4095, 4096, 50000])}",
        f'strategy "{random.choice(["plan-and-execute", "reflexion", "map-reduce"])}"',
        f'uses skill "{random.choice(list(_TOOLS))}"',
        f"max_turns {random.randint(1, 3)}",
        'validate { rule never error max_retries 2 "No" when output == "x" }',
    ]
    lines += (each for each in rarely if random.random() < 0.2)
    if (kind := random.random()) < 0.4:
        delegates = [*later, name] if random.random() < 0.15 else later
        lines.append(f"on input {{\n    {_block(random, delegates, depth=0)}\n  }}")
    elif later and kind < 0.6:
        lines += (f'delegate to agent "{each}" when "about {each}"' for each in later)
    return f'agent "{name}" {{\n' + "".join(f"  {line}\n" for line in lines) + "}"


def _block(random: Random, later: list[str], depth: int) -> str:
    statements = []
    for _ in range(random.randint(1, 2)):
        options = ['respond "done"', *(f"use skill {each}" for each in _TOOLS)]
        options += [f"delegate to {each}" for each in later] * 2
        if depth == 0:
            first, second = (_block(random, later, depth + 1) for _ in range(2))
            options.append(f'if input == "a" {{ {first} }} else {{ {second} }}')
            options.append(f'for each item in split(input, ",") {{ {first} }}')
        statements.append(random.choice(options))
    return "\n    ".join(statements)


def _pipeline(random: Random, names: list[str]) -> str:
    """Returns a pipeline whose order in the file need not be that of its `depends_on`."""
    steps = []
    for number in range(random.randint(2, 3)):
        needs = (
            f' depends_on ["s{random.randrange(number)}"]'
            if number and random.random() < 0.7
            else ""
        )
        needs += ' when "false"' * (random.random() < 0.2)
        steps.append(f'  step "s{number}" {{ agent "{random.choice(names)}"{needs} }}\n')
    random.shuffle(steps)
    return f'pipeline "flow" {{\n{"".join(steps)}}}'


def _fault(random: Random, targets: list[str]) -> dict[str, Any]:
    fault: dict[str, Any] = {"on": random.choice(targets), "may_miss": True}
    if random.random() < 0.08:
        return {**fault, "delay": "1300ms", "times": 1}
    fault["error"] = random.choice(_ERRORS)
    if random.random() < 0.6:
        fault["times"] = random.randint(1, 3)
    if fault["error"] == "rate_limit" and random.random() < 0.5:
        fault["retry_after"] = random.choice(["1s", "60s"])
    return fault
