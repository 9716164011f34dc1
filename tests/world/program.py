"""The agents of a help desk, and their text in IntentLang."""

from dataclasses import dataclass, replace

HAIKU, SONNET = "claude-haiku-4-5", "claude-sonnet-4-5"
GPT, MINI = "gpt-4o", "gpt-4o-mini"
# The seconds after which each skill's tool gives up.
TOOL_TIMEOUTS = {"search-docs": 5, "find-invoice": 3, "read-policy": 3, "track-parcel": 4}


@dataclass(frozen=True)
class Agent:
    models: tuple = (HAIKU,)
    timeout: float = 120
    retries: int = 0
    fallback: str | None = None
    skills: tuple = ()
    routes: tuple = ()
    # An agent with one of these three has an `on input` block, and calls no model.
    passes_to: str | None = None
    # The skill and the agent that each item goes to.
    for_each: tuple | None = None
    is_canned: bool = False


def help_desk(*, has_loop):
    routes = ("technical", "billing", "orders") if has_loop else ("technical", "billing")
    agents = {
        "frontdesk": Agent(passes_to="triage", fallback="standby"),
        "triage": Agent(timeout=10, retries=1, routes=routes),
        "technical": Agent((SONNET, GPT), timeout=30, skills=("search-docs",)),
        "billing": Agent((SONNET,), timeout=25, retries=1, skills=("find-invoice", "read-policy")),
        "standby": Agent((MINI,), timeout=10, fallback="autoreply"),
        "autoreply": Agent(is_canned=True),
    }
    if has_loop:
        agents["orders"] = Agent(for_each=("track-parcel", "clerk"))
        agents["clerk"] = Agent((MINI,), timeout=8)
    return agents


def edited(agents, **edits):
    return agents | {name: replace(agents.get(name, Agent()), **x) for name, x in edits.items()}


# What a team might try after reading a forecast, as arguments of `edited`.
CHANGES = {
    "the same program": {},
    "a shorter timeout": {"technical": {"timeout": 12}, "billing": {"timeout": 10}},
    "a longer timeout": {"technical": {"timeout": 60}, "billing": {"timeout": 50}},
    "no retries": {"triage": {"retries": 0}, "billing": {"retries": 0}},
    "more retries": {"triage": {"retries": 4}, "billing": {"retries": 3}},
    "a new fallback": {"billing": {"retries": 0, "fallback": "technical"}},
}


def source(agents):
    parts = ['package "desk" version "1.0.0" lang "3.0"', 'prompt "help" {\n  content "Help."\n}']
    used = {skill for each in agents.values() for skill in (*each.skills, *(each.for_each or ()))}
    parts += (_skill(name, seconds) for name, seconds in TOOL_TIMEOUTS.items() if name in used)
    parts += (_agent(name, agent) for name, agent in agents.items())
    return "\n\n".join(parts) + "\n"


def _skill(name, seconds):
    return f"""\
skill "{name}" {{
  description "Looks something up"
  input {{
    query string required
  }}
  output {{
    found string
  }}
  tool http {{
    method "GET"
    url "https://tools.example.com/{name}"
    timeout "{seconds}s"
  }}
}}"""


def _agent(name, agent):
    lines = ['uses prompt "help"', *(f'uses skill "{each}"' for each in agent.skills)]
    models = ", ".join(f'"{each}"' for each in agent.models)
    lines += [f"models [{models}]" if agent.models[1:] else f"model {models}"]
    lines += [f'timeout "{agent.timeout}s"']
    if agent.fallback:
        lines += ['on_error "fallback"', f'fallback "{agent.fallback}"']
    elif agent.retries:
        lines += ['on_error "retry"', f"max_retries {agent.retries}"]
    lines += (f'delegate to agent "{each}" when "it is for {each}"' for each in agent.routes)
    if agent.passes_to:
        lines += ["on input {", f"  delegate to {agent.passes_to}", "}"]
    elif agent.for_each:
        skill, helper = agent.for_each
        lines += [f'uses skill "{skill}"', "on input {", "  for each order in input.orders {"]
        lines += [f"    use skill {skill}", f"    delegate to {helper}", "  }", "}"]
    elif agent.is_canned:
        lines += ["on input {", '  respond "We will write to you."', "}"]
    return "\n".join([f'agent "{name}" {{', *(f"  {each}" for each in lines), "}"])
