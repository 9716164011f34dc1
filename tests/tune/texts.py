"""Short scenarios, profiles and agents for the tests of `tune`."""

from tests.support.texts import agent, skill

JSON = "--output-format", "json"
PROFILE = """
[model.gpt-4o]
latency = { p50 = "1s", p99 = "6s" }
errors = { unavailable = 0.2 }
tokens = { input = 1000, output = 0 }
price = { input = 10, output = 0 }

[model.claude-cheap]
latency = "3s"
tokens = { input = 1000, output = 0 }
price = { input = 1, output = 0 }
"""


def scenario(expect, *keys, name="s"):
    return "\n".join(
        ["[[scenario]]", f'name = "{name}"', 'agent = "a"', *keys, f"expect = {{ {expect} }}\n"]
    )


def outage(on, more=""):
    return f'fault = [{{ on = "{on}", error = "unavailable"{more} }}]'


def forecast(expect, runs=400):
    return scenario(expect, 'profile = "p.toml"', f"runs = {runs}")


def retrying(count, timeout="30s", model="gpt-4o"):
    return agent(
        "a", 'on_error "retry"', f"max_retries {count}", f'timeout "{timeout}"', model=model
    )


def marked(name, mark):
    """A command skill whose `idempotent` is `mark`, or that has no mark."""
    metadata = f'metadata {{ idempotent "{mark}" }} ' if mark else ""
    return skill(name).removesuffix("}\n") + metadata + "}\n"
